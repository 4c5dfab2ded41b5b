import type { Workspace } from '../../compute/workspace.js';
import { type HistoryPlan, isFromLabels, MEASURES, partnersOf } from './plan.js';

/** The kernel's inputs and outputs, for a batch of rows or for one. */
export interface Batch {
  readonly times: Float64Array;
  readonly amounts: Float64Array;
  readonly labels: Float32Array;
  /** NaN unless the label became known after the label delay. */
  readonly knownAts: Float64Array;
  readonly refs: Uint32Array;
  /** The hashed values of each partner column. */
  readonly keys: ReadonlyMap<string, Float64Array>;
  readonly out: Float32Array;
  readonly cols: number;
}

export function reserveBatch(plan: HistoryPlan, space: Workspace, rows: number): Batch {
  const cols = plan.features.length + plan.gaps.length;
  const partners = new Set(plan.features.flatMap(({ partner }) => partner ?? []));
  return {
    times: space.reserve(Float64Array, rows),
    amounts: space.reserve(Float64Array, rows).fill(Number.NaN),
    labels: space.zeros(Float32Array, rows),
    knownAts: space.reserve(Float64Array, rows).fill(Number.NaN),
    refs: space.reserve(Uint32Array, rows),
    keys: new Map([...partners].map((column) => [column, space.reserve(Float64Array, rows)])),
    out: space.reserve(Float32Array, rows * cols),
    cols,
  };
}

/** Writes the kernel's `Layout` for one entity column, and returns its address. */
export function describeLayout(plan: HistoryPlan, entity: string, batch: Batch, space: Workspace): number {
  const own = plan.features.filter((feature) => feature.entity === entity);
  const windowsOf = (features: typeof own) => [
    ...new Set(features.flatMap(({ window, recent }) => [window, recent ?? window])),
  ];
  const amountLags = [0, ...windowsOf(own.filter((feature) => !isFromLabels(feature)))];
  const labelWindows = own.some(isFromLabels) ? [0, ...windowsOf(own.filter(isFromLabels))] : [];
  const lags = [...amountLags, ...labelWindows.map((window) => window + (plan.labelDelay ?? 0))];
  const partners = partnersOf(own, entity);
  const features = own.flatMap((feature) => [
    MEASURES.indexOf(feature.measure),
    (isFromLabels(feature) ? labelWindows : amountLags).indexOf(feature.window),
    Math.max(0, partners.indexOf(feature.partner ?? '')),
    amountLags.indexOf(feature.recent ?? 0),
    plan.features.indexOf(feature),
  ]);
  const keys = partners.map((partner) => batch.keys.get(partner)?.byteOffset ?? 0);
  const fields = [
    ...new Uint32Array(Float64Array.of(plan.horizon).buffer),
    partners.length,
    amountLags.length,
    labelWindows.length,
    space.copy(Float64Array.from(lags)).byteOffset,
    own.length,
    space.copy(Int32Array.from(features)).byteOffset,
    space.copy(Uint32Array.from(keys)).byteOffset,
    ...[batch.times, batch.amounts, batch.labels, batch.knownAts, batch.refs, batch.out].map(
      (array) => array.byteOffset,
    ),
    batch.cols,
  ];
  return space.copy(Uint32Array.from(fields)).byteOffset;
}

/** 53 bits that stand for a text, or NaN for none. Two lanes of multiply and shift, so that any bits make a slot. */
export function hashKey(text: string | undefined): number {
  if (text === undefined) return Number.NaN;
  let low = text.length;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ low, 0xc2b2ae35);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + ((low ^ Math.imul(high, 0x27d4eb2f)) >>> 0);
}
