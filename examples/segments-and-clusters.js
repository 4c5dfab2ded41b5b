// Explained in docs/guides/segments-and-clusters.md.
import { dbscan, explore, kmeans, matrix } from 'fraudlens';
import { BANKSIM, chooseInput, show } from './setup.js';

const { file, folder, isSimulated } = await chooseInput('segments-and-clusters', BANKSIM, 3000);

// What was bought, and for how much. Labels are counted afterwards, and form no cluster.
const options = { features: ['amount', 'category'], entity: 'none', time: 'none', points: isSimulated ? 500 : 3000 };
const found = await explore(file, { ...options, k: 6, out: folder });
const describe = ({ cluster, rows, frauds, traits }) => ({
  cluster: cluster < 0 ? 'noise' : cluster,
  rows,
  frauds,
  'fraud rate': frauds / rows,
  'set apart by': `${traits[0].gap > 0 ? 'high' : 'low'} ${traits[0].feature}`,
});
show('k-means segments', found.kmeans.profiles.map(describe));
show(`DBSCAN clusters, at eps ${found.dbscan.eps}`, found.dbscan.profiles.map(describe));
console.log(`The maps are in ${folder}/report.html`);

// Two shapes whose groups are known. Each has 300 points in one group, and then 300 in the other.
const GROUP = 300;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const around = (centre, radiusOf) =>
  Array.from({ length: GROUP }, (_, at) => {
    const radius = radiusOf((at + 0.5) / GROUP);
    return [centre + radius * Math.cos(at * GOLDEN_ANGLE), radius * Math.sin(at * GOLDEN_ANGLE)];
  });
const ring = (radius) => around(0, (share) => radius + 0.2 * share);
const disc = (centre, radius) => around(centre, (share) => radius * Math.sqrt(share));
const shapes = {
  'a ring within a ring': [...ring(1), ...ring(3)],
  'a tight disc beside a loose one': [...disc(0, 0.5), ...disc(12, 6)],
};

/** The share of points that lie in the cluster that best stands for their group. Each cluster stands for one. */
function shareRight(labels) {
  const clusters = [...new Set(labels)].filter((cluster) => cluster >= 0);
  const count = (group, cluster) =>
    labels.slice(group * GROUP, (group + 1) * GROUP).filter((each) => each === cluster).length;
  const pairings = clusters.flatMap((first) => [
    Math.max(count(0, first), count(1, first)),
    ...clusters.filter((second) => second !== first).map((second) => count(0, first) + count(1, second)),
  ]);
  return Math.max(0, ...pairings) / labels.length;
}

const trials = [];
for (const [shape, points] of Object.entries(shapes)) {
  const x = matrix(points);
  const dense = await dbscan(x, { eps: 0.4, minSamples: 5 });
  trials.push({
    shape,
    'k-means right': shareRight((await kmeans(x, { k: 2 })).labels),
    'DBSCAN right': shareRight(dense.labels),
    'DBSCAN noise': dense.labels.filter((cluster) => cluster < 0).length,
  });
}
show('Shapes with known groups', trials);
