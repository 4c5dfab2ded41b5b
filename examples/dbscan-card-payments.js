// Explained in docs/guides/dbscan-card-payments.md.
import { detect, explore, resampleTable } from 'fraudlens';
import { chooseInput, show, ULB } from './setup.js';

const { file, folder, isSimulated, fraudRate } = await chooseInput('dbscan-card-payments', ULB, 12_000);
const space = isSimulated ? { entity: 'none', scale: 'standard' } : { features: ULB.features, scale: 'none' };
const minSamples = isSimulated ? 10 : 56;

// Keep every fraud, and a sample of the genuine rows.
const count = isSimulated ? 1000 : 15_000;
const { before, after } = await resampleTable(file, { kind: 'under', count, out: `${folder}/sample` });
const sample = `${folder}/sample/resampled.csv`;
console.log(`Kept ${after.frauds} frauds, and ${after.genuine} of ${before.genuine} genuine rows.`);

// Take eps from the bend of the k-distance curve, which needs no labels. The report also draws t-SNE.
const { kDistance } = await explore(sample, { ...space, minSamples, out: `${folder}/explore` });
const eps = kDistance.suggestedEps;
console.log(`The curve bends at eps ${eps}. See it, and the t-SNE map, in ${folder}/explore/report.html`);

// Check the noise, first as if the sample were the world, and then at the true fraud rate.
const rule = `${isSimulated ? 'amount' : 'Amount'} >= 100`;
const options = { ...space, method: 'dbscan', set: { eps, minSamples }, split: 'none', flag: 'method', rule: [rule] };
for (const [title, trueFraudRate, name] of [
  ['In the sample', undefined, 'as-sampled'],
  ['At the true fraud rate', fraudRate, 'true-rate'],
]) {
  const { evaluation } = await detect(sample, { ...options, trueFraudRate, checkCost: 5, out: `${folder}/${name}` });
  const ways = [
    ...evaluation.baselines.filter(({ kind }) => kind === 'nothing' || kind === 'rule'),
    { name: 'DBSCAN noise', outcome: evaluation.outcome },
  ];
  show(
    `${title}, at 5 a check`,
    ways.map(({ name, outcome: { checks, caught, money } }) => ({
      name,
      checks,
      caught,
      cost: money.cost,
      saving: money.saving,
    })),
  );
}
