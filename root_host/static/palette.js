// The command palette: commands at once, then whatever the added sources find.

import { commands, isEnabled, keyLabel, register } from "./commands.js";
import { hit, make, part, parts } from "./elements.js";

/** @typedef {{group: string, title: string, detail?: string, keys?: string, run: () => unknown}} Result */
/** @typedef {(query: string, signal: AbortSignal) => Promise<Result[]>} Source */

const KEYS = "Mod+K";
const DEBOUNCE_MS = 120;

const dialog = /** @type {HTMLDialogElement} */ (part("#palette"));
const input = /** @type {HTMLInputElement} */ (part("input", dialog));
const list = part("#palette-results");
const note = part(".palette-note", dialog);
const spinner = part(".spinner", dialog);

/** @type {Source[]} */
const sources = [];
/** @type {Result[]} In the order shown. */
let results = [];
let active = 0;
let search = new AbortController();

/**
 * Adds results from elsewhere. It is asked with an empty query too, when the palette opens.
 * @param {Source} source
 */
export function addSource(source) {
  sources.push(source);
}

/** @param {string} text */
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * 0 for no match; then initials or skipped letters, all the words, and the very start.
 * @param {string} title
 * @param {string} query
 */
export function score(title, query) {
  const [text, wanted] = [fold(title), fold(query)];
  if (text.startsWith(wanted)) return 3;
  if (wanted.split(/\s+/).every((word) => text.includes(word))) return 2;
  // Each letter must start a word or stay within the current one, or nearly everything would match.
  const letters = wanted.match(/[\p{L}\d]/gu) ?? [];
  if (!letters.length || letters.length > 12) return 0;
  return new RegExp(`\\b${letters.join("(?:\\w?|.*?\\s)")}`).test(text) ? 1 : 0;
}

/**
 * @param {string} query
 * @returns {Result[]}
 */
function matchingCommands(query) {
  return commands()
    .filter((command) => command.id !== "palette" && isEnabled(command))
    .map((command) => ({ command, rank: score(command.title, query) }))
    .filter(({ rank }) => rank)
    .sort((a, b) => b.rank - a.rank)
    .map(({ command: { menu, title, keys, run } }) => ({ group: (!query && menu) || "Commands", title, keys, run }))
    .sort((a, b) => Number(a.group === "Commands") - Number(b.group === "Commands"));
}

function update() {
  search.abort();
  search = new AbortController();
  const { signal } = search;
  const query = input.value.trim();
  const found = matchingCommands(query);
  let pending = sources.length;
  let failed = false;

  function refresh() {
    spinner.hidden = !pending;
    draw(found);
    const nothing = pending ? "Searching…" : `Nothing matches “${query}”.`;
    note.textContent = failed ? "Some results could not be loaded." : found.length ? "" : nothing;
  }

  /** @param {Source} source */
  async function ask(source) {
    if (signal.aborted) return;
    try {
      found.push(...await source(query, signal));
    } catch {
      failed = true;
    }
    pending--;
    if (!signal.aborted) refresh();
  }

  results = [];
  refresh();
  setTimeout(() => sources.forEach(ask), query ? DEBOUNCE_MS : 0);
}

/**
 * Late answers never move the choice off the result that the person is about to run.
 * @param {Result[]} found
 */
function draw(found) {
  const chosen = results[active];
  const groups = [...Map.groupBy(found, (result) => result.group)];
  results = groups.flatMap(([, members]) => members);
  list.replaceChildren(...groups.map(([name, members]) => make(
    "div",
    { "role": "group", "aria-label": name },
    make("div", { "class": "palette-group", "aria-hidden": "true" }, name),
    ...members.map(option),
  )));
  list.hidden = !results.length;
  input.ariaExpanded = String(!list.hidden);
  choose(Math.max(0, results.indexOf(chosen)));
}

/** @param {Result} result */
function option(result) {
  return make(
    "div",
    { role: "option", id: `palette-option-${results.indexOf(result)}` },
    make("span", { class: "truncate" }, result.title),
    make("span", { class: "truncate muted grow" }, result.detail ?? ""),
    result.keys ? make("kbd", { "aria-hidden": "true" }, keyLabel(result.keys)) : "",
  );
}

/** @param {number} index */
function choose(index) {
  const options = parts("[role=option]", list);
  active = index;
  options.forEach((each, at) => (each.ariaSelected = String(at === index)));
  input.setAttribute("aria-activedescendant", options[index]?.id ?? "");
  options[index]?.scrollIntoView({ block: "nearest" });
}

/** @param {Event} event */
function point(event) {
  const index = parts("[role=option]", list).findIndex((each) => each === hit(event, "[role=option]"));
  if (index >= 0 && index !== active) choose(index);
  return index >= 0;
}

function accept() {
  const result = results[active];
  if (!result) return;
  dialog.close();
  result.run();
}

function toggle() {
  if (dialog.open) return dialog.close();
  input.value = "";
  dialog.showModal();
  update();
}

input.addEventListener("input", update);
input.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(by || event.key === "Enter")) return;
  event.preventDefault();
  if (!by) accept();
  else if (results.length) choose((active + by + results.length) % results.length);
});
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("pointermove", point);
list.addEventListener("click", (event) => point(event) && accept());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => dialog.open || search.abort());

register({ id: "palette", title: "Search and commands…", menu: "Root", keys: KEYS, run: toggle });
part(".palette-button kbd").textContent = keyLabel(KEYS);
