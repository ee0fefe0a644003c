// Moving, resizing and snapping windows, by pointer and by keyboard.

import { hit, part } from "./elements.js";
import { moved, resized, zoneAt } from "./geometry.js";
import { track } from "./gesture.js";
import { commit, panes, phone, place, position, rectOf, size, snap, stage } from "./stage.js";

/** @import { Rect } from "./geometry.js" */
/** @import { Pane } from "./stage.js" */

const STEP = 24;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] };

const preview = part("#snap-preview");
const hint = part("#keyboard-hint");

/**
 * @param {Pane} pane
 * @param {PointerEvent} down
 */
function drag(pane, down) {
  const handle = hit(down, "[data-edge], .titlebar");
  if (!handle || hit(down, "button") || down.button !== 0 || !down.isPrimary || phone.matches) return;
  const { edge } = handle.dataset;
  const { left, top } = stage.getBoundingClientRect();
  const start = edge ? rectOf(pane) : unsnapped(pane, (down.clientX - left) / size.width);
  let rect = start;
  /** @type {Rect | null} */
  let zone = null;

  track(handle, down, (dx, dy) => {
    rect = edge ? resized(start, edge, dx, dy, size) : moved(start, dx, dy, size);
    zone = edge ? null : zoneAt(down.clientX + dx - left, down.clientY + dy - top, size);
    position(pane.element, rect);
    preview.hidden = !zone;
    preview.style.zIndex = String(panes.length - 1);
    if (zone) position(preview, zone);
  }, (keep) => {
    preview.hidden = true;
    if (keep && zone) snap(pane, zone);
    else if (keep) place(pane, rect);
    commit(pane);
  });
}

/**
 * A snapped or maximised window at its earlier size, still under the pointer.
 * @param {Pane} pane
 * @param {number} pointer
 */
function unsnapped(pane, pointer) {
  const now = rectOf(pane);
  const { w, h } = pane.loose ?? (pane.maximized ? pane.rect : now);
  return { x: pointer - ((pointer - now.x) / now.w) * w, y: now.y, w, h };
}

/**
 * Lets the arrow keys move and resize a window, until Enter, Escape or a change of focus.
 * @param {Pane} pane
 */
export function steer(pane) {
  const { element, rect, loose, maximized } = pane;
  if (element.classList.contains("steered")) return;
  const mode = new AbortController();
  const { signal } = mode;

  function end() {
    mode.abort();
    hint.textContent = "";
    element.classList.remove("steered");
  }

  element.focus();
  element.classList.add("steered");
  hint.textContent = "Arrows move · Shift and arrows resize · Enter keeps · Esc undoes";
  element.addEventListener("blur", end, { signal });
  element.addEventListener("keydown", (event) => {
    const step = event.altKey || event.ctrlKey || event.metaKey ? undefined : ARROWS[event.key];
    if (step) {
      const now = rectOf(pane);
      place(pane, event.shiftKey ? resized(now, "se", ...step, size) : moved(now, ...step, size));
    } else if (event.key === "Escape") Object.assign(pane, { rect, loose, maximized });
    else if (event.key !== "Enter") return;
    event.preventDefault();
    if (!step) end();
    commit(pane);
  }, { signal });
}

for (const pane of panes) pane.element.addEventListener("pointerdown", (event) => drag(pane, event));
