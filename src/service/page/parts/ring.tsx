import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from 'd3-force';
import { useMemo } from 'preact/hooks';
import { countOf, withoutReversals } from '../../../core/wording.js';
import type { CaseDetail } from '../../review/shapes.js';
import { Icon, iconOf } from './icon.js';

type Graph = CaseDetail['graph'];
type GraphNode = Graph['nodes'][number];

const MOST_NAMED = 30;
const LONG_NAME = /^(.{14}).{2,}$/su;
const MARGIN = 48;
/** The page waits for the layout. A crowd gets fewer steps, since a step's time grows with the nodes. */
const STEPS = { most: 200, fewest: 40, timesNodes: 12_000 };

const radiusOf = ({ payments, isShared }: GraphNode) =>
  isShared ? 11 : Math.min(20, 11 + 2 * Math.log2(payments || 1));

function layOut({ nodes, edges }: Graph) {
  const isCrowded = nodes.length > MOST_NAMED;
  const points = nodes.map((node) => ({ key: node.key, room: radiusOf(node), x: Number.NaN, y: Number.NaN }));
  type Point = (typeof points)[number];
  const links = forceLink<Point, { source: string; target: string }>(edges.map((edge) => ({ ...edge })));
  const steps = Math.max(STEPS.fewest, Math.min(STEPS.most, Math.round(STEPS.timesNodes / nodes.length)));
  forceSimulation(points)
    // However many the steps, the forces fade to a hundredth over them.
    .alphaDecay(1 - 0.01 ** (1 / steps))
    .force('link', links.id(({ key }) => key).distance(isCrowded ? 70 : 90))
    .force('apart', forceManyBody().strength(isCrowded ? -130 : -600))
    .force(
      'room',
      forceCollide<Point>(({ room }) => room + (isCrowded ? 4 : 26)),
    )
    .force('x', forceX().strength(0.01))
    .force('y', forceY().strength(isCrowded ? 0.25 : 0.45))
    .stop()
    .tick(steps);
  const span = (values: number[], least: number) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const size = Math.max(least, high - low + 2 * MARGIN);
    return [(low + high - size) / 2, size];
  };
  const [left, width] = span(
    points.map(({ x }) => x),
    340,
  );
  const [top, height] = span(
    points.map(({ y }) => y),
    240,
  );
  return {
    box: `${left} ${top} ${width} ${height}`,
    width,
    places: new Map(points.map((point) => [point.key, point])),
  };
}

const toneOf = ({ frauds, alerts, isShared }: GraphNode) =>
  isShared ? 'common' : frauds > 0 ? 'red' : alerts > 0 ? 'amber' : 'blue';

const TONES = {
  red: 'Known fraud',
  amber: 'Has an alert',
  blue: 'Linked, no alert',
  common: 'Shared by many: links nothing',
};

/** A case's entities, joined where they paid together. The table of payments has the same links for a keyboard. */
export function Ring({ graph }: { graph: Graph }) {
  const { nodes, edges } = graph;
  const { box, width, places } = useMemo(() => layOut(graph), [nodes.map(({ key }) => key).join(), edges.length]);
  const columns = [...new Set(nodes.map(({ column }) => column))];
  const placeOf = ({ key }: GraphNode) => `translate(${places.get(key)?.x} ${places.get(key)?.y})`;
  const isNamed = (node: GraphNode) => nodes.length <= MOST_NAMED || node.alerts > nodes.length / 5;
  return (
    <figure class="ring">
      <svg viewBox={box} style={{ maxWidth: `${1.3 * width}px` }} aria-label="Linked accounts">
        {edges.map(({ source, target, payments }) => {
          const [from, to] = [places.get(source), places.get(target)];
          const thickness = Math.min(4, 1 + Math.log10(payments));
          return (
            <line key={source + target} x1={from?.x} y1={from?.y} x2={to?.x} y2={to?.y} stroke-width={thickness} />
          );
        })}
        {nodes.map((node) => {
          const { key, column, value, payments, frauds } = node;
          const radius = radiusOf(node);
          return (
            <a key={key} href={`#/entities/${key}`} tabindex={-1} class={toneOf(node)}>
              <title>{`${column} ${value}: ${countOf(payments, 'payment')}, ${countOf(frauds, 'known fraud')}`}</title>
              <g transform={placeOf(node)}>
                <circle r={radius} />
                <path class="icon" d={iconOf(column)} transform={`scale(${radius / 13}) translate(-8 -8)`} />
              </g>
            </a>
          );
        })}
        {nodes.filter(isNamed).map((node) => (
          <text key={node.key} transform={placeOf(node)} y={radiusOf(node) + 11}>
            {withoutReversals(`${node.value}`).replace(LONG_NAME, '$1…')}
          </text>
        ))}
      </svg>
      <figcaption class="line quiet">
        {Object.entries(TONES).map(([tone, meaning]) => (
          <span key={tone}>
            <i class={`dot ${tone}`} /> {meaning}
          </span>
        ))}
        <span class="grows" />
        {columns.map((column) => (
          <span key={column}>
            <Icon path={iconOf(column)} /> {column}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
