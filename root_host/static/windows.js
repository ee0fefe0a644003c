// The window manager. A frame is created once and never moved in the DOM, which would reload it.
//
// `events` carries "change", "frame", "wanted", "close-request", "take-control" and "hand-back", each
// with `detail.id`. The last three are requests: the listener decides, then calls `close` or `mark`.

import { dockLayout, drawDock, restoreDock } from "./dock.js";
import "./drag.js";
import { hit, part } from "./elements.js";
import { beside, overlap, parse } from "./geometry.js";
import { commit, emit, front, lift, order, paneOf, panes, phone, place, rectOf, size, snap, spread } from "./stage.js";
import { drawMarks } from "./titlebar.js";

export { fly } from "./fly.js";
export { events } from "./stage.js";

/** @import { Marks, Pane } from "./stage.js" */

export const ids = () => panes.map((pane) => pane.id);
/** @param {string} id */
export const labelOf = (id) => paneOf(id).label;
/** @param {string} id */
export const originOf = (id) => paneOf(id).origin;
/** @param {string} id */
export const frameOf = (id) => paneOf(id).frame;
/** @param {string} id */
export const elementOf = (id) => paneOf(id).element;
export const topmost = () => front()?.id ?? null;

/**
 * @param {string} id
 * @returns {"closed" | "minimized" | "open" | "maximized"}
 */
export function stateOf(id) {
  const { state, maximized } = paneOf(id);
  return state === "open" && maximized ? "maximized" : state;
}

/**
 * Makes sure that the frame exists. A closed window becomes minimised.
 * @param {string} id
 */
export function load(id) {
  const pane = paneOf(id);
  if (pane.state === "closed") {
    pane.state = "minimized";
    commit(pane);
  }
  ensureFrame(pane);
}

/**
 * Opens or restores a window and raises it. Without `focus` it keeps clear of the person's work.
 * @param {string} id
 * @param {{focus?: boolean}} [options]
 */
export function show(id, { focus = true } = {}) {
  const pane = paneOf(id);
  if (!focus) return present([pane]);
  emit("wanted", id);
  if (front() !== pane) {
    pane.state = "open";
    lift(pane);
    commit(pane);
  }
  const frame = ensureFrame(pane);
  (pane.marks.ready && !pane.marks.problem ? frame : pane.element).focus({ preventScroll: true });
}

/** @param {string} id */
export function raise(id) {
  const pane = paneOf(id);
  if (pane.state !== "open" || front() === pane) return;
  lift(pane);
  commit(pane);
}

/** @param {string} id */
export function minimize(id) {
  putAway(paneOf(id), "minimized");
}

/** @param {string} id */
export function maximize(id) {
  const pane = paneOf(id);
  pane.state = "open";
  pane.maximized = true;
  lift(pane);
  commit(pane);
  ensureFrame(pane);
}

/**
 * Hides a window. Its frame lives on until `unload`.
 * @param {string} id
 */
export function close(id) {
  putAway(paneOf(id), "closed");
}

/**
 * Drops the frame and leaves the layout as it is.
 * @param {string} id
 */
export function unload(id) {
  const pane = paneOf(id);
  const { frame } = pane;
  if (!frame) return;
  pane.frame = null;
  mark(id, { ready: false });
  // Removing a same-site frame during a tool call can crash the tab; blanking it first does not.
  frame.hidden = true;
  frame.removeAttribute("title");
  frame.addEventListener("load", () => frame.remove());
  setTimeout(() => frame.remove(), 3000);
  frame.src = "about:blank";
}

/**
 * Shows these windows side by side, without moving the focus.
 * @param {string[]} group
 */
export function arrange(group) {
  present([...new Set(group)].map(paneOf));
}

export function tile() {
  const open = panes.filter((pane) => pane.state === "open");
  spread(open);
  commit(...open);
}

/**
 * @param {string} id
 * @param {Partial<Marks>} changes
 */
export function mark(id, changes) {
  const pane = paneOf(id);
  const asked = pane.marks.waiting;
  const fresh = Object.entries(changes).filter(
    ([name, value]) => value !== undefined && value !== pane.marks[/** @type {keyof Marks} */ (name)],
  );
  if (!fresh.length) return;
  Object.assign(pane.marks, Object.fromEntries(fresh));
  drawMarks(pane);
  drawDock(pane);
  if (phone.matches && asked !== pane.marks.waiting) {
    // Only one card shows, so it should be one with a question.
    const next = order.findLast((each) => each.state === "open" && each.marks.waiting);
    if (next) present([next]);
  }
}

export function layout() {
  const windows = panes.map(({ id, state, maximized, rect }) => [id, { state, maximized, rect: { ...rect } }]);
  return { windows: Object.fromEntries(windows), order: order.map((pane) => pane.id), dock: dockLayout() };
}

/**
 * Applies what makes sense of a stored `layout()`.
 * @param {any} stored
 */
export function restore(stored) {
  const known = panes.filter((pane) => ["closed", "minimized", "open"].includes(stored?.windows?.[pane.id]?.state));
  for (const pane of known) {
    const { state, maximized, rect } = stored.windows[pane.id];
    place(pane, parse(rect) ?? pane.rect);
    Object.assign(pane, { state, maximized: maximized === true });
  }
  for (const id of Array.isArray(stored?.order) ? stored.order : []) {
    if (ids().includes(id)) lift(paneOf(id));
  }
  restoreDock(stored?.dock);
  commit(...known);
  known.filter((pane) => pane.state !== "closed").forEach(ensureFrame);
}

/** @param {Pane} pane */
function ensureFrame(pane) {
  if (pane.frame) return pane.frame;
  const frame = document.createElement("iframe");
  frame.title = pane.label;
  frame.allow = `tools ${pane.origin}`;
  frame.setAttribute("sandbox", "allow-scripts allow-same-origin allow-forms allow-downloads");
  frame.src = pane.element.dataset.url ?? "";
  pane.frame = frame;
  part(".window-body", pane.element).prepend(frame);
  emit("frame", pane.id);
  return frame;
}

/** @type {(a: Pane, b: Pane) => boolean} */
const collide = (a, b) => a !== b && (phone.matches || overlap(rectOf(a), rectOf(b)));

/** @param {Pane} pane */
const inView = (pane) =>
  pane.state === "open" &&
  !order.slice(order.indexOf(pane)).some((other) => other.state === "open" && collide(pane, other));

/** The window that nothing may cover unasked. */
function inUse() {
  if (!phone.matches) return panes.find((pane) => pane.state === "open" && pane.frame && pane.frame === document.activeElement);
  const top = front();
  const typing = visualViewport && visualViewport.height * visualViewport.scale < innerHeight * 0.8;
  return top && (typing || top.marks.waiting) ? top : undefined;
}

/**
 * Brings windows into view, clear of each other, of the one in use and of those that wait for the person.
 * @param {Pane[]} wanted
 */
function present(wanted) {
  if (!wanted.every(inView)) {
    const asking = panes.filter((pane) => !phone.matches && pane.state === "open" && pane.marks.waiting);
    const group = [...asking.filter((pane) => !wanted.includes(pane)), ...wanted];
    const used = inUse();
    const others = group.filter((pane) => pane !== used);
    const shifted = phone.matches ? [] : makeRoom(group, used);
    for (const pane of phone.matches ? others.toReversed() : others) {
      pane.state = "open";
      lift(pane);
    }
    if (used) lift(used);
    commit(...new Set([...shifted, ...group]));
  }
  wanted.forEach(ensureFrame);
}

/**
 * Moves as little as it can, and returns the windows that it moved.
 * @param {Pane[]} group
 * @param {Pane | undefined} used
 */
function makeRoom(group, used) {
  // A person who maximised their window wants it whole: the others wait behind it.
  const bystander = used && !used.maximized && !group.includes(used) ? used : null;
  const all = bystander ? [bystander, ...group] : group;
  if (!all.some((a) => all.some((b) => collide(a, b)))) return [];
  const strip = bystander && group.length === 1 && beside(rectOf(bystander), size);
  if (strip) snap(group[0], strip);
  else spread(all);
  return strip ? group : all;
}

/**
 * @param {Pane} pane
 * @param {"closed" | "minimized"} state
 */
function putAway(pane, state) {
  if (pane.state === state) return;
  const hadFocus = pane.element.contains(document.activeElement);
  pane.state = state;
  commit(pane);
  if (state === "minimized") ensureFrame(pane);
  // The next window's frame is not focused, so that stray typing lands in no other app.
  if (hadFocus) (front()?.element ?? part("#dock")).focus({ preventScroll: true });
}

/** @param {Pane} pane */
function toggleMaximized(pane) {
  pane.maximized = !pane.maximized;
  commit(pane);
}

for (const pane of panes) {
  const { id, element } = pane;
  element.addEventListener("pointerdown", () => raise(id));
  element.addEventListener("focusin", () => raise(id));
  element.addEventListener("dblclick", (event) => {
    if (hit(event, ".titlebar") && !hit(event, "button") && !phone.matches) toggleMaximized(pane);
  });
  element.addEventListener("click", (event) => {
    const action = hit(event, "[data-action]")?.dataset.action;
    if (action === "minimize") minimize(id);
    else if (action === "maximize") toggleMaximized(pane);
    // Hand back appears where Take control was, so a double click must not press both.
    else if (action && (event.detail < 2 || action !== "hand-back")) emit(action, id);
  });
  drawMarks(pane);
}
