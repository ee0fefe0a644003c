// The dock: each app's state at a glance, pinning and reordering.

import { register } from "./commands.js";
import { hit, part, parts } from "./elements.js";
import { clamp } from "./geometry.js";
import { track } from "./gesture.js";
import { openMenu } from "./menu.js";
import { emit, events, paneOf, panes } from "./stage.js";
import { statusOf } from "./titlebar.js";

/** @import { Command } from "./commands.js" */
/** @import { Pane } from "./stage.js" */

const dock = part("#dock");
const apps = part("#dock-apps");
/** @type {Set<string>} */
const unpinned = new Set();
let dragged = false;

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
 * Moves the others instead of the button itself, which would lose the focus and the pointer.
 * @param {HTMLElement} button
 * @param {number} index Among those shown.
 */
function moveTo(button, index) {
  const all = shown();
  const now = all.indexOf(button);
  button.after(...all.slice(index, now));
  button.before(...all.slice(now + 1, index + 1));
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
    moveTo(button, shown().indexOf(button) + by);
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
  dragged = false;
  const button = hit(down, "[data-app]");
  // A finger scrolls the dock; its long press opens the menu, which can reorder too.
  if (!button || down.button !== 0 || down.pointerType === "touch") return;
  const [home, last, width] = [shown().indexOf(button), shown().length - 1, button.offsetWidth];

  track(button, down, (dx) => {
    dragged = true;
    const at = clamp(home + dx / width, 0, last);
    moveTo(button, Math.round(at));
    button.classList.add("lifted");
    button.style.translate = `${(at - Math.round(at)) * width}px`;
  }, (keep) => {
    button.classList.remove("lifted");
    button.style.translate = "";
    if (keep) emit("change", idOf(button));
    else moveTo(button, home);
  });
});
// The release of a drag does not open the app. A click by keyboard has no `detail`.
apps.addEventListener("click", (event) => dragged && event.detail && event.stopPropagation());

events.addEventListener("change", (event) => drawDock(paneOf(/** @type {CustomEvent} */ (event).detail.id)));
panes.flatMap(pinCommands).forEach(register);
