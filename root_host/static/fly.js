import { make } from "./elements.js";
import { paneOf, phone, rectOf, size, stage } from "./stage.js";

/** @import { Pane } from "./stage.js" */

const calm = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * The middle of a window, or the dock for one that is not on show.
 * @param {Pane} pane
 */
function spot(pane) {
  const { x, y, w, h } = pane.state === "open" ? rectOf(pane) : { x: 0, y: 1, w: 1, h: 0 };
  return `${(x + w / 2) * size.width}px ${(y + h / 3) * size.height}px`;
}

/**
 * Sends a chip from one window to another, to show a record's trip. Nothing waits for it.
 * @param {string} fromId
 * @param {string} toId
 * @param {string} label
 */
export function fly(fromId, toId, label) {
  const still = calm.matches || document.documentElement.dataset.motion === "reduced";
  if (still || document.hidden || phone.matches || fromId === toId) return;
  const [from, to] = [paneOf(fromId), paneOf(toId)];
  const chip = make(
    "div",
    { "class": "chip flying", "aria-hidden": "true", "data-tint": from.element.dataset.tint ?? "" },
    from.element.querySelector(".app-icon .icon")?.cloneNode(true) ?? "",
    make("span", { class: "chip-label" }, label),
  );
  stage.append(chip);
  const flight = chip.animate([
    { translate: spot(from), opacity: 0 },
    { translate: spot(from), opacity: 1, offset: 0.12, easing: "ease-in-out" },
    { translate: spot(to), opacity: 1, offset: 0.8 },
    { translate: spot(to), opacity: 0 },
  ], 950);
  flight.onfinish = flight.oncancel = () => chip.remove();
}
