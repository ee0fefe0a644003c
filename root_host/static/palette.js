// The command palette: commands at once, then whatever the added sources find.

import { commands, isEnabled, keyLabel, register, shortcuts } from "./commands.js";
import { showModal } from "./dialogs.js";
import { hit, make, part, parts } from "./elements.js";
import { keysOf } from "./keys.js";
import { TITLED, ranked, score } from "./ranking.js";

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
/** @type {Result | undefined} The one that the person moved to, which late answers leave chosen. */
let held;
/** Whether answers still to come could put a better match first. */
let unsure = false;
let entered = false;
let search = new AbortController();

/**
 * Adds results from elsewhere. It is asked with an empty query too, when the palette opens.
 * @param {Source} source
 */
export function addSource(source) {
  sources.push(source);
}

/**
 * @param {string} query
 * @returns {Result[]}
 */
function matchingCommands(query) {
  return commands()
    .filter((command) => command.id !== "palette" && isEnabled(command) && score(command, query))
    .map((command) => ({ ...command, group: (!query && command.menu) || "Commands" }))
    .sort((a, b) => Number(a.group === "Commands") - Number(b.group === "Commands"));
}

function update() {
  search.abort();
  search = new AbortController();
  const { signal } = search;
  const query = input.value.trim();
  // In the order of the sources, whichever answers first.
  const answers = [matchingCommands(query)];
  let pending = sources.length;
  let failed = false;

  function refresh() {
    const found = ranked(answers.flat(), query);
    spinner.hidden = !pending;
    unsure = pending > 0 && !(found.length && score(found[0], query) >= TITLED);
    draw(found);
    const nothing = pending ? "Searching…" : `Nothing matches “${query}”.`;
    note.textContent = failed ? "Some results could not be loaded." : found.length ? "" : nothing;
    if (entered && !unsure) accept();
  }

  /** @type {(source: Source, index: number) => Promise<void>} */
  async function ask(source, index) {
    if (signal.aborted) return;
    try {
      answers[index + 1] = await source(query, signal);
    } catch {
      failed = true;
    }
    pending--;
    if (!signal.aborted) refresh();
  }

  held = undefined;
  entered = false;
  refresh();
  setTimeout(() => sources.forEach(ask), query ? DEBOUNCE_MS : 0);
}

/** @param {Result[]} found Those of one group stand together. */
function draw(found) {
  results = found;
  const groups = [...Map.groupBy(found, (result) => result.group)];
  list.replaceChildren(...groups.map(([name, members]) => make(
    "div",
    { "role": "group", "aria-label": name },
    make("div", { "class": "palette-group", "aria-hidden": "true" }, name),
    ...members.map(option),
  )));
  list.hidden = !results.length;
  input.ariaExpanded = String(!list.hidden);
  choose(held ? results.indexOf(held) : 0);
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

/** @param {number} index */
function hold(index) {
  held = results[index];
  entered = false;
  choose(index);
}

/** @param {Event} event */
function point(event) {
  const index = parts("[role=option]", list).findIndex((each) => each === hit(event, "[role=option]"));
  if (index >= 0 && index !== active) hold(index);
  return index >= 0;
}

function accept() {
  const result = results[active];
  if (!result || !dialog.open) return;
  dialog.close("run");
  result.run();
}

function open() {
  input.value = "";
  showModal(dialog);
  update();
}

input.addEventListener("input", update);
input.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(by || event.key === "Enter")) return;
  event.preventDefault();
  if (by) hold((active + by + results.length) % results.length || 0);
  // Someone who types ahead of the answers gets the best match, not the first to arrive.
  else if (unsure && !held) entered = true;
  else accept();
});
// The keys that the palette lists work from it too; its own only close it.
dialog.addEventListener("keydown", (event) => {
  const keys = keysOf(event);
  if (event.repeat || !shortcuts().includes(keys)) return;
  dialog.close(keys === KEYS ? "" : "run");
  if (keys === KEYS) event.preventDefault();
});
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("pointermove", point);
list.addEventListener("click", (event) => point(event) && accept());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => dialog.open || search.abort());

register({ id: "palette", title: "Search and commands…", menu: "Root", keys: KEYS, run: open });
part(".palette-button kbd").textContent = keyLabel(KEYS);
