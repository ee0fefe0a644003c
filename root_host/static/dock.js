// The dock: each app's state at a glance, pinning and reordering.

import { register } from "./commands.js";
import { hit, part, parts } from "./elements.js";
import { openMenu } from "./menu.js";
import { emit, events, paneOf, panes } from "./stage.js";
import { statusOf } from "./titlebar.js";

/** @import { Command } from "./commands.js" */
/** @import { Pane } from "./stage.js" */

const SLOP = 6;
const dock = part("#dock");
const apps = part("#dock-apps");
/** @type {Set<string>} */
const unpinned = new Set();

/** @param {string} id */
const buttonOf = (id) => part(`[data-app="${CSS.escape(id)}"]`, apps);
/** @param {HTMLElement} button */
const idOf = (button) => button.dataset.app ?? "";
const shown = () => parts("[data-app]:not([hidden])", apps);

/** @param {Pane} pane */
export function drawDock(pane) {
  const button = buttonOf(pane.id);
  const { mood } = statusOf(pane);
  const running = pane.state !== "closed";
  button.hidden = !running && unpinned.has(pane.id);
  button.classList.toggle("running", running);
  button.dataset.mood = mood;
  button.ariaDescription =
    mood === "waiting" ? "Waiting for you" : mood === "held" ? "The agent is working here" : running ? "Running" : null;
}

export const dockLayout = () => ({ order: parts("[data-app]", apps).map(idOf), unpinned: [...unpinned] });

/** @param {any} stored */
export function restoreDock(stored) {
  /** @type {(list: unknown) => string[]} */
  const known = (list) => (Array.isArray(list) ? list.filter((id) => panes.some((pane) => pane.id === id)) : []);
  apps.prepend(...known(stored?.order).map(buttonOf));
  unpinned.clear();
  for (const id of known(stored?.unpinned)) unpinned.add(id);
  panes.forEach(drawDock);
}

/** @param {Pane} pane */
function togglePin(pane) {
  if (!unpinned.delete(pane.id)) unpinned.add(pane.id);
  drawDock(pane);
  emit("change", pane.id);
}

/** @type {(button: HTMLElement, by: number) => HTMLElement | undefined} */
const neighbour = (button, by) => shown()[shown().indexOf(button) + by];

/**
 * Moves the neighbour instead of the button itself, which would lose the focus.
 * @param {HTMLElement} button
 * @param {number} by -1 or 1
 */
function shift(button, by) {
  const other = neighbour(button, by);
  if (other) button[by < 0 ? "after" : "before"](other);
}

/**
 * @param {Pane} pane
 * @returns {Command[]}
 */
function pinCommands(pane) {
  const run = () => togglePin(pane);
  return [
    { id: `pin:${pane.id}`, title: `Pin ${pane.label} to the dock`, enabled: () => unpinned.has(pane.id), run },
    { id: `unpin:${pane.id}`, title: `Unpin ${pane.label} from the dock`, enabled: () => !unpinned.has(pane.id), run },
  ];
}

/** @type {(button: HTMLElement, by: number) => Command} */
const moveCommand = (button, by) => ({
  id: `dock-move:${by}`,
  title: by < 0 ? "Move left" : "Move right",
  group: "order",
  keys: by < 0 ? "Shift+ArrowLeft" : "Shift+ArrowRight",
  enabled: () => Boolean(neighbour(button, by)),
  run() {
    shift(button, by);
    emit("change", idOf(button));
  },
});

apps.addEventListener("contextmenu", (event) => {
  const button = hit(event, "[data-app]");
  if (!button) return;
  event.preventDefault();
  const pane = paneOf(idOf(button));
  openMenu(part("#dock-menu"), button, [
    ...pinCommands(pane).filter((command) => command.enabled?.()),
    moveCommand(button, -1),
    moveCommand(button, 1),
    { id: "close", title: "Close", enabled: () => pane.state !== "closed", run: () => emit("close-request", pane.id) },
  ]);
});

dock.addEventListener("keydown", (event) => {
  const button = hit(event, ".dock-button");
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!button || !by || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const all = parts(".dock-button:not([hidden])", dock);
  if (!event.shiftKey) all.at((all.indexOf(button) + by) % all.length)?.focus();
  else if (idOf(button)) moveCommand(button, by).run();
});

apps.addEventListener("pointerdown", (down) => {
  const button = hit(down, "[data-app]");
  // A finger scrolls the dock; its long press opens the menu, which can reorder too.
  if (!button || down.button !== 0 || down.pointerType === "touch") return;
  const gesture = new AbortController();
  const { signal } = gesture;
  const slots = shown().map((each) => each.getBoundingClientRect());
  const home = slots[shown().indexOf(button)];

  addEventListener("pointermove", ({ clientX, buttons }) => {
    if (!buttons) return end();
    const dx = clientX - down.clientX;
    if (!button.classList.contains("lifted") && Math.abs(dx) < SLOP) return;
    // With the list holding the pointer, the release is no click on the button.
    apps.setPointerCapture(down.pointerId);
    button.classList.add("lifted");
    const target = Math.max(0, slots.findLastIndex((slot) => slot.left <= clientX));
    const steps = target - shown().indexOf(button);
    for (let step = 0; step < Math.abs(steps); step++) shift(button, Math.sign(steps));
    button.style.translate = `${home.left + dx - slots[target].left}px`;
  }, { signal });

  const end = () => {
    gesture.abort();
    button.style.translate = "";
    if (button.classList.contains("lifted")) emit("change", idOf(button));
    button.classList.remove("lifted");
  };
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
});

events.addEventListener("change", (event) => drawDock(paneOf(/** @type {CustomEvent} */ (event).detail.id)));
panes.flatMap(pinCommands).forEach(register);
