// The windows' state and how it is drawn. Everything here only writes to the DOM; the stage's
// size is cached, so no call forces a layout. The rest of Root uses windows.js.

import { part, parts } from "./elements.js";
import { FULL, cascade, fit, grid } from "./geometry.js";

/** @import { Rect } from "./geometry.js" */
/**
 * @typedef {object} Marks
 * @property {string | null} holder Who is working in the window.
 * @property {string | null} waiting The question put to the person.
 * @property {boolean} controlled The person has taken control.
 * @property {boolean} ready
 * @property {string | null} problem
 */
/**
 * @typedef {object} Pane
 * @property {string} id
 * @property {string} label
 * @property {string} origin
 * @property {HTMLElement} element
 * @property {HTMLIFrameElement | null} frame
 * @property {"closed" | "minimized" | "open"} state
 * @property {boolean} maximized Outlasts minimising.
 * @property {Rect} rect
 * @property {Rect | null} loose Its size before snapping, which dragging it away brings back.
 * @property {Marks} marks
 */

export const events = new EventTarget();
export const stage = part("#stage");
export const phone = matchMedia("(max-width: 700px)");
export const size = { width: stage.clientWidth || 1, height: stage.clientHeight || 1 };

/** @type {Pane[]} */
export const panes = parts(".window", stage).map((element, index) => ({
  id: element.dataset.window ?? "",
  label: element.getAttribute("aria-label") ?? "",
  origin: element.dataset.origin ?? "",
  element,
  frame: null,
  state: "closed",
  maximized: false,
  rect: cascade(index),
  loose: null,
  marks: { holder: null, waiting: null, controlled: false, ready: false, problem: null },
}));

/** Back to front. */
export const order = [...panes];

/** @type {Pane[]} The last tiling, kept up as the stage resizes until one of them is moved. */
let tiled = [];

/** @param {string} id */
export function paneOf(id) {
  const pane = panes.find((each) => each.id === id);
  if (!pane) throw new Error(`There is no window "${id}"`);
  return pane;
}

export const front = () => order.findLast((pane) => pane.state === "open") ?? null;

/** @param {Pane} pane */
export const rectOf = (pane) => (pane.maximized ? FULL : fit(pane.rect, size));

/** @type {(type: string, id: string) => void} */
export const emit = (type, id) => void events.dispatchEvent(new CustomEvent(type, { detail: { id } }));

/**
 * @param {HTMLElement} element
 * @param {Rect} rect
 */
export function position(element, rect) {
  for (const [name, value] of Object.entries(rect)) element.style.setProperty(`--${name}`, String(value));
}

/** @param {Pane} pane */
function draw({ element, state, maximized, rect }) {
  element.hidden = state === "closed";
  element.inert = state !== "open";
  element.dataset.state = state;
  part("[data-action=maximize]", element).ariaPressed = String(maximized);
  position(element, maximized ? FULL : rect);
}

/**
 * Draws these windows and the stacking order, then announces the change.
 * @param {...Pane} changed
 */
export function commit(...changed) {
  const top = front();
  changed.forEach(draw);
  order.forEach((pane, index) => {
    pane.element.style.zIndex = String(index + 1);
    pane.element.classList.toggle("active", pane === top);
  });
  for (const pane of changed) emit("change", pane.id);
}

/**
 * Moves a window to the front, or to just behind another.
 * @param {Pane} pane
 * @param {Pane | null} [behind]
 */
export function lift(pane, behind) {
  order.splice(order.indexOf(pane), 1);
  order.splice(behind ? order.indexOf(behind) : order.length, 0, pane);
}

/**
 * @param {Pane} pane
 * @param {Rect} rect
 * @param {Rect | null} [loose]
 */
export function place(pane, rect, loose = null) {
  if (tiled.includes(pane)) tiled = [];
  Object.assign(pane, { rect, loose, maximized: false });
}

/**
 * @param {Pane} pane
 * @param {Rect} zone
 */
export function snap(pane, zone) {
  if (zone === FULL) pane.maximized = true;
  else place(pane, zone, pane.loose ?? pane.rect);
}

/** @param {Pane[]} group */
export function spread(group) {
  grid(group.length, size).forEach((cell, index) => snap(group[index], cell));
  tiled = group;
}

new ResizeObserver(([{ contentRect }]) => {
  size.width = contentRect.width || 1;
  size.height = contentRect.height || 1;
  if (phone.matches || tiled.some((pane) => pane.maximized)) return;
  const before = JSON.stringify(tiled.map((pane) => pane.rect));
  if (before === JSON.stringify(grid(tiled.length, size))) return;
  spread(tiled);
  commit(...tiled);
}).observe(stage);
