import { loadPanel, mapPanel, panelBytes, panelValue, storeSquaredLengths } from './panel';

/** Each row's float32 coordinates along `count` axes through `mean`. `scratch` holds three of the wider panel a thread. */
export function projectRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  mean: usize,
  axes: usize,
  count: i32,
  scratch: usize,
  out: usize,
): void {
  const size = panelBytes(max(cols, count));
  const panel = scratch + usize(thread) * 3 * size;
  const coordinates = panel + size;
  let at = out + usize(from) * (usize(count) << 2);
  for (let first = from; first < to; first += 8) {
    loadPanel(x, cols, first, to, mean, panel);
    mapPanel(panel, cols, axes, count, false, coordinates);
    for (let lane = 0, lanes = min(8, to - first); lane < lanes; lane++) {
      for (let axis = 0; axis < count; axis++, at += 4) store<f32>(at, panelValue(coordinates, axis, lane));
    }
  }
}

/** The squared distance from each row to its projection, or with `byColumn` each column's part of it and then 0. */
export function residualRows(
  from: i32,
  to: i32,
  thread: i32,
  x: usize,
  cols: i32,
  mean: usize,
  axes: usize,
  transposedAxes: usize,
  count: i32,
  byColumn: i32,
  scratch: usize,
  out: usize,
): void {
  const panel = scratch + usize(thread) * 3 * panelBytes(cols);
  const coordinates = panel + panelBytes(cols);
  const residuals = coordinates + panelBytes(cols);
  let at = out + usize(from) * (usize(byColumn ? cols + 1 : 1) << 3);
  for (let first = from; first < to; first += 8) {
    loadPanel(x, cols, first, to, mean, panel);
    mapPanel(panel, cols, axes, count, false, coordinates);
    mapPanel(coordinates, count, transposedAxes, cols, false, residuals);
    for (let offset: usize = 0; offset < usize(cols) << 5; offset += 16) {
      v128.store(residuals + offset, f32x4.sub(v128.load(panel + offset), v128.load(residuals + offset)));
    }
    storeSquaredLengths(residuals, cols, panel);
    for (let lane = 0, lanes = min(8, to - first); lane < lanes; lane++, at += 8) {
      for (let col = 0; byColumn && col < cols; col++, at += 8) {
        const residual = f64(panelValue(residuals, col, lane));
        store<f64>(at, residual * residual);
      }
      store<f64>(at, byColumn ? 0 : panelValue(panel, 0, lane));
    }
  }
}
