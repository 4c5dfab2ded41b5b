import { countOf, formatNumber, formatValue, optional } from '../../../core/wording.js';
import type { Exploration, KTrial } from '../../../workflows/explore/exploration.js';
import { card, SERIES_COLOURS, table } from '../blocks.js';
import { chart, type Layer, type Point } from '../chart.js';
import type { Html } from '../html.js';

export function kDistanceCard({ kDistance: { k, curve, suggestedEps }, dbscan }: Exploration): Html {
  // The farthest few rows would flatten the bend.
  const ceiling = 4 * Math.max(suggestedEps, dbscan.eps);
  const points = curve
    .filter(({ distance }) => distance <= ceiling)
    .map(({ percentile, distance }): Point => [percentile / 100, distance]);
  return card(
    'The k-distance curve',
    `Each row’s distance to the farthest of its ${countOf(k, 'nearest neighbour')}. Rows past the bend are isolated.`,
    chart(
      { label: 'Rows, from the most crowded', format: 'share', domain: [0, 1] },
      { label: `Distance (${dbscan.metric})`, fromZero: true },
      [
        { mark: 'line', name: `${k}-distance`, colour: 'blue', points },
        { mark: 'level', name: `Suggested eps ${formatValue(suggestedEps)}`, colour: 'ink', at: suggestedEps },
      ],
    ),
  );
}

export function epsSweep({ dbscan }: Exploration): Html {
  const oneChanged = dbscan.sweep.filter(
    ({ eps, minSamples }) => eps === dbscan.eps || minSamples === dbscan.minSamples,
  );
  const listing = table(
    oneChanged.length > 1 ? oneChanged : dbscan.sweep,
    [
      { heading: 'eps', cell: ({ eps }) => formatValue(eps) },
      { heading: 'minSamples', cell: ({ minSamples }) => minSamples },
      { heading: 'Clusters', cell: ({ clusters }) => formatNumber(clusters) },
      { heading: 'Noise', cell: ({ noise }) => formatNumber(noise) },
      { heading: 'Frauds in it', cell: ({ fraudsInNoise }) => optional(fraudsInNoise, formatNumber) },
    ],
    ({ eps, minSamples }) => eps === dbscan.eps && minSamples === dbscan.minSamples,
  );
  return card('Other settings', 'A smaller eps leaves more rows as noise. sweep.csv has every pair.', listing);
}

function againstK({ kmeans }: Exploration, label: string, figure: (trial: KTrial) => number | undefined): Html {
  const points = kmeans.elbow.map((trial): Point => [trial.k, figure(trial) ?? Number.NaN]);
  return chart({ label: 'Clusters (k)', format: 'whole' }, { label }, [
    { mark: 'joined-dots', colour: 'blue', points },
    { mark: 'upright', name: `Chosen: k = ${kmeans.k}`, colour: 'ink', at: kmeans.k },
  ]);
}

export function elbow(exploration: Exploration): Html {
  const drawing = againstK(exploration, 'Inertia (sum of squared distances)', ({ inertia }) => inertia);
  return card('Elbow', 'Past a bend, more clusters explain little more.', drawing);
}

export function silhouetteCard(exploration: Exploration): Html {
  const drawing = againstK(exploration, 'Mean silhouette (−1 to 1)', ({ silhouette }) => silhouette);
  return card(
    'Silhouette',
    `Higher means better separated. From ${countOf(exploration.kmeans.silhouetteRows, 'row')}.`,
    drawing,
  );
}

export function explainedVariance({ explainedVariance: scalers }: Exploration): Html {
  const layers = scalers.map(({ scale, ratios }, at): Layer => {
    const points: Point[] = [[0, 0]];
    for (const ratio of ratios) points.push([points.length, points[points.length - 1][1] + ratio]);
    return { mark: 'line', name: scale === 'none' ? 'unscaled' : scale, colour: SERIES_COLOURS[at], points };
  });
  return card(
    'Explained variance, by scaler',
    'A curve that leaps to 100% means that one wide column rules every distance.',
    chart(
      { label: 'Principal components', format: 'whole' },
      { label: 'Share of the variance', format: 'share', domain: [0, 1] },
      layers,
    ),
  );
}
