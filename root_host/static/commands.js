// One registry feeds the palette, the menus, the keys and every element with `data-command`.

import { hit } from "./elements.js";
import { APPLE, keysOf } from "./keys.js";

/**
 * @typedef {object} Command
 * @property {string} id
 * @property {string} title
 * @property {string} [detail] The palette shows and searches it too.
 * @property {string} [menu] "Root", "Apps", "Window" or "Agent".
 * @property {string} [group] A menu draws a line where this changes.
 * @property {string} [keys] As `keysOf` writes them.
 * @property {boolean} [urgent] Its keys work even while a dialog asks something.
 * @property {() => boolean} [enabled]
 * @property {() => unknown} run
 */

/** @type {Map<string, Command>} */
const registry = new Map();

/** @type {Record<string, string>} */
const GLYPHS = {
  ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓",
  ...(APPLE ? { Mod: "⌘", Ctrl: "⌃", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" }),
};

/**
 * Adds a command, or replaces the one with its id.
 * @param {Command} command
 */
export function register(command) {
  registry.set(command.id, command);
}

export const commands = () => [...registry.values()];

/** @param {Command} command */
export const isEnabled = (command) => command.enabled?.() ?? true;

/**
 * Runs a command if it exists and is enabled, and says whether it did.
 * @param {string} id
 */
export function run(id) {
  const command = registry.get(id);
  if (!command || !isEnabled(command)) return false;
  command.run();
  return true;
}

/** The keys that a frame should forward to the desktop. */
export const shortcuts = () => commands().flatMap((command) => command.keys ?? []);

/**
 * Runs the command bound to these keys, and says whether one ran.
 * @param {string} keys
 */
export function press(keys) {
  const asking = document.querySelector("dialog:modal");
  return commands().some((command) => command.keys === keys && (command.urgent || !asking) && run(command.id));
}

/**
 * Keys as this system's own menus write them.
 * @param {string} keys
 */
export const keyLabel = (keys) => keys.split("+").map((key) => GLYPHS[key] ?? key).join(APPLE ? "" : "+");

document.addEventListener("click", (event) => {
  const id = hit(event, "[data-command]")?.dataset.command;
  if (id) run(id);
});

document.addEventListener("keydown", (event) => {
  const keys = keysOf(event);
  if (event.defaultPrevented || !shortcuts().includes(keys)) return;
  event.preventDefault();
  if (!event.repeat) press(keys);
});
