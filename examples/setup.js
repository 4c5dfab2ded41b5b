import { simulate } from 'fraudlens';

export const ULB = {
  name: 'the ULB card payments',
  source: 'creditcard.csv from https://www.kaggle.com/datasets/mlg-ulb/creditcardfraud',
  fraudRate: 0.001727,
  features: Array.from({ length: 28 }, (_, at) => `V${at + 1}`),
};

export const PAYSIM = {
  name: 'PaySim',
  source: 'the CSV file from https://www.kaggle.com/datasets/ealaxi/paysim1',
  fraudRate: 0.001291,
};

export const BANKSIM = {
  name: 'BankSim',
  source: 'bs140513_032310.csv from https://www.kaggle.com/datasets/ealaxi/banksim1',
};

/** The file named on the command line or, without one, this many simulated payments. Results go to demo/`guide`. */
export async function chooseInput(guide, dataSet, rows) {
  const folder = `demo/${guide}`;
  const [path] = process.argv.slice(2);
  if (path) return { file: path, folder, isSimulated: false, fraudRate: dataSet.fraudRate };
  console.log(`Running on simulated data. For ${dataSet.name}, pass the path of ${dataSet.source}`);
  const { file, frauds } = await simulate({ rows, out: `${folder}/simulated.csv` });
  return { file, folder, isSimulated: true, fraudRate: frauds / rows };
}

/** Prints records under a title, with fractions rounded. */
export function show(title, records) {
  const rounded = (value) => (typeof value === 'number' ? Number(value.toFixed(Math.abs(value) < 100 ? 3 : 0)) : value);
  console.log(`\n${title}`);
  console.table(
    records.map((record) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, rounded(value)]))),
  );
}
