// Window geometry with no DOM. Rectangles are fractions of the stage, so they follow its size.

/** @typedef {{x: number, y: number, w: number, h: number}} Rect */
/** @typedef {{width: number, height: number}} Size In pixels. */

// In pixels, gutter included. windows.css holds the same minimum.
const MIN_WIDTH = 308;
const MIN_HEIGHT = 188;
const USABLE_WIDTH = 316;
const ROOMY_WIDTH = 480;
const SNAP_MARGIN = 10;
const EPSILON = 0.002;

export const FULL = { x: 0, y: 0, w: 1, h: 1 };

/** @type {Record<string, Rect>} */
export const ZONES = {
  "left": { x: 0, y: 0, w: 0.5, h: 1 },
  "right": { x: 0.5, y: 0, w: 0.5, h: 1 },
  "top-left": { x: 0, y: 0, w: 0.5, h: 0.5 },
  "top-right": { x: 0.5, y: 0, w: 0.5, h: 0.5 },
  "bottom-left": { x: 0, y: 0.5, w: 0.5, h: 0.5 },
  "bottom-right": { x: 0.5, y: 0.5, w: 0.5, h: 0.5 },
};

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Where the nth app first opens.
 * @param {number} index
 */
export function cascade(index) {
  const step = (index % 5) * 0.04;
  return { x: 0.14 + step, y: 0.03 + step, w: 0.58, h: 0.8 };
}

/**
 * A rectangle from stored data, if it is one.
 * @param {any} value
 * @returns {Rect | null}
 */
export function parse(value) {
  const { x, y, w, h } = value ?? {};
  if (![x, y, w, h].every(Number.isFinite) || w <= 0 || h <= 0) return null;
  return { x: clamp(x, 0, 1), y: clamp(y, 0, 1), w: Math.min(w, 1), h: Math.min(h, 1) };
}

/**
 * The rectangle as drawn: no smaller than the minimum, and wholly on the stage.
 * @param {Rect} rect
 * @param {Size} size
 */
export function fit(rect, size) {
  const w = clamp(rect.w, MIN_WIDTH / size.width, 1);
  const h = clamp(rect.h, MIN_HEIGHT / size.height, 1);
  return { x: clamp(rect.x, 0, 1 - w), y: clamp(rect.y, 0, 1 - h), w, h };
}

/** @type {(a: Rect, b: Rect) => boolean} */
export const overlap = (a, b) =>
  Math.min(a.x + a.w, b.x + b.w) - Math.max(a.x, b.x) > EPSILON &&
  Math.min(a.y + a.h, b.y + b.h) - Math.max(a.y, b.y) > EPSILON;

/** @type {(rect: Rect, dx: number, dy: number, size: Size) => Rect} Distances are in pixels. */
export const moved = (rect, dx, dy, size) =>
  fit({ ...rect, x: rect.x + dx / size.width, y: rect.y + dy / size.height }, size);

/**
 * Drags the edges named by compass letters, by pixels. The opposite edges stay put.
 * @param {Rect} rect
 * @param {string} edge
 * @param {number} dx
 * @param {number} dy
 * @param {Size} size
 */
export function resized(rect, edge, dx, dy, { width, height }) {
  let { x, y } = rect;
  let right = x + rect.w;
  let bottom = y + rect.h;
  if (edge.includes("w")) x = clamp(x + dx / width, 0, right - MIN_WIDTH / width);
  if (edge.includes("n")) y = clamp(y + dy / height, 0, bottom - MIN_HEIGHT / height);
  if (edge.includes("e")) right = clamp(right + dx / width, x + MIN_WIDTH / width, 1);
  if (edge.includes("s")) bottom = clamp(bottom + dy / height, y + MIN_HEIGHT / height, 1);
  return { x, y, w: right - x, h: bottom - y };
}

/**
 * Where a window snaps when dropped at this pixel of the stage.
 * @param {number} x
 * @param {number} y
 * @param {Size} size
 */
export function zoneAt(x, y, { width, height }) {
  const side = x < SNAP_MARGIN ? "left" : x > width - SNAP_MARGIN ? "right" : null;
  if (!side) return y < 0 ? FULL : null;
  return ZONES[y < height * 0.2 ? `top-${side}` : y > height * 0.8 ? `bottom-${side}` : side];
}

/**
 * Columns while they stay usable, then a grid. Later windows get the taller cells,
 * since a pass tends to end in a form.
 * @param {number} count
 * @param {Size} size
 */
export function grid(count, { width }) {
  const most = Math.max(1, Math.floor(width / (count > 3 ? ROOMY_WIDTH : USABLE_WIDTH)), width >= 2 * MIN_WIDTH ? 2 : 1);
  const columns = Math.ceil(count / Math.ceil(count / most));
  /** @type {Rect[]} */
  const cells = [];
  for (let column = 0; column < columns; column++) {
    const rows = Math.ceil((count - cells.length) / (columns - column));
    for (let row = 0; row < rows; row++) {
      cells.push({ x: column / columns, y: row / rows, w: 1 / columns, h: 1 / rows });
    }
  }
  return cells;
}

/**
 * The wider strip to the left or right of a rectangle, if a window is usable there.
 * @param {Rect} rect
 * @param {Size} size
 */
export function beside(rect, { width }) {
  const right = rect.x + rect.w;
  const strip = rect.x > 1 - right ? { ...FULL, w: rect.x } : { ...FULL, x: right, w: 1 - right };
  return strip.w * width >= USABLE_WIDTH ? strip : null;
}
