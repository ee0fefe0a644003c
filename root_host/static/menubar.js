// The menu bar. Each menu is filled from the command registry as it opens.

import { commands } from "./commands.js";
import { part, parts } from "./elements.js";
import { closeMenu, openMenu } from "./menu.js";

const menu = part("#menubar-menu");
const titles = parts("#menubar [data-menu]");

const expanded = () => titles.find((title) => title.ariaExpanded === "true");

/**
 * @param {HTMLElement} title
 * @param {number | null} start
 */
function open(title, start) {
  const listed = commands().filter((command) => command.menu === title.dataset.menu);
  openMenu(menu, title, listed.sort((a, b) => Number(a.group === "account") - Number(b.group === "account")), start);
}

/**
 * The title that a sideways arrow leads to. Narrow screens hide some.
 * @param {HTMLElement | undefined} title
 * @param {KeyboardEvent} event
 */
function sideways(title, event) {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!title || !by || event.shiftKey) return undefined;
  const visible = titles.filter((each) => each.checkVisibility());
  return visible.at((visible.indexOf(title) + by) % visible.length);
}

for (const title of titles) {
  title.addEventListener("click", (event) => {
    if (expanded() === title) closeMenu(true);
    else open(title, event.detail ? null : 0);
  });
  title.addEventListener("pointerenter", (event) => {
    if (event.pointerType === "mouse" && expanded() && expanded() !== title) open(title, null);
  });
  title.addEventListener("focus", () => {
    for (const each of titles) each.tabIndex = each === title ? 0 : -1;
  });
  title.addEventListener("keydown", (event) => {
    const next = sideways(title, event) ?? { Home: titles[0], End: titles.at(-1) }[event.key];
    const start = event.shiftKey ? undefined : { ArrowDown: 0, ArrowUp: -1 }[event.key];
    if (next) next.focus();
    else if (start !== undefined) open(title, start);
    else return;
    event.preventDefault();
  });
}

menu.addEventListener("keydown", (event) => {
  const next = sideways(expanded(), event);
  if (next) open(next, 0);
});
