// A pop-up menu of commands, for the menu bar and the dock. One is open at a time.

import { isEnabled, keyLabel } from "./commands.js";
import { hit, make, parts } from "./elements.js";

/** @import { Command } from "./commands.js" */

const GAP = 6;

/** @type {{menu: HTMLElement, anchor: HTMLElement, listeners: AbortController} | null} */
let current = null;

/** @param {boolean} [refocus] Whether the focus goes back to what opened the menu. */
export function closeMenu(refocus = false) {
  if (!current) return;
  const { menu, anchor, listeners } = current;
  current = null;
  listeners.abort();
  if (anchor.ariaHasPopup) anchor.ariaExpanded = "false";
  if (refocus) anchor.focus();
  menu.hidePopover();
}

/**
 * @param {HTMLElement} menu
 * @param {HTMLElement} anchor
 * @param {Command[]} commands
 * @param {number | null} [start] The item to focus; -1 is the last.
 */
export function openMenu(menu, anchor, commands, start = null) {
  closeMenu();
  current = { menu, anchor, listeners: new AbortController() };
  const { signal } = current.listeners;
  menu.replaceChildren(...commands.flatMap((command, index) =>
    index && command.group !== commands[index - 1].group ? [make("hr"), item(command)] : [item(command)]));
  menu.ariaLabel = anchor.textContent.trim();
  if (anchor.ariaHasPopup) anchor.ariaExpanded = "true";
  menu.showPopover();

  const box = anchor.getBoundingClientRect();
  const below = box.top < innerHeight / 2;
  menu.style.left = "0";
  menu.style.left = `${Math.max(GAP, Math.min(box.left, innerWidth - menu.offsetWidth - GAP))}px`;
  menu.style.top = `${below ? box.bottom + GAP : box.top - menu.offsetHeight - 2 * GAP}px`;
  ((start === null ? null : parts("button", menu).at(start)) ?? menu).focus();

  menu.addEventListener("keydown", (event) => navigate(event, parts("button", menu)), { signal });
  menu.addEventListener("pointermove", (event) => hit(event, "button")?.focus(), { signal });
  /** @param {Event} event */
  const dismiss = (event) => event.composedPath().some((node) => node === menu || node === anchor) || closeMenu();
  addEventListener("pointerdown", dismiss, { signal });
  addEventListener("focusin", dismiss, { signal });
  // A click inside a frame reaches this document only as a blur.
  addEventListener("blur", () => closeMenu(), { signal });
  addEventListener("resize", () => closeMenu(), { signal });
}

/** @param {Command} command */
function item(command) {
  const button = make("button", { type: "button", role: "menuitem", tabindex: "-1" }, command.title);
  if (command.keys) button.append(make("kbd", { "aria-hidden": "true" }, keyLabel(command.keys)));
  if (!isEnabled(command)) button.ariaDisabled = "true";
  button.addEventListener("click", () => {
    if (!isEnabled(command)) return;
    closeMenu(true);
    command.run();
  });
  return button;
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement[]} items
 */
function navigate(event, items) {
  const { key } = event;
  if (key === "Escape" || key === "Tab") return closeMenu(true);
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const at = items.findIndex((each) => each === document.activeElement);
  const onward = [...items.slice(at + 1), ...items.slice(0, at + 1)];
  const next = key.length === 1
    ? onward.find((each) => each.textContent.toLowerCase().startsWith(key.toLowerCase()))
    : { ArrowDown: onward[0], ArrowUp: items.at(Math.max(at, 0) - 1), Home: items[0], End: items.at(-1) }[key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
