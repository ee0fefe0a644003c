// Shows one server-rendered panel in the inspector, and wires what panels and their dialogs declare:
//
//   data-call="handler"   a form or button asks this over the socket; with data-auto, on every change
//   data-args='{…}'       JSON added to the form's fields, or the query of data-open
//   data-confirm="Why"    asks first
//   data-open="panel"     opens that panel
//   data-query            a form whose fields are the panel's query
//   data-copy="text"      copies it
//
// A reply may hold `dialog` and `title`, `notice`, or `open` and `query`; `started` says that a run needs the windows.
// `panelEvents` carries "moved" and "drawn"; a called element gets "answered", with the reply as `detail`.

import { proven } from "./approve.js";
import { register } from "./commands.js";
import { attempt, confirm, modal, say } from "./dialogs.js";
import { hit, make, part, parts } from "./elements.js";
import { Gone, reasonOf } from "./peer.js";
import { ask, on } from "./socket.js";
import { Idiomorph } from "./vendor/idiomorph/idiomorph.esm.js";

const CANCELLED = Symbol();
const REDRAW_MS = 50;
const inspector = part("#inspector");
const body = part("#panel");

/** Whether the inspector lies over the windows rather than beside them. */
export const covers = matchMedia("(max-width: 940px)");
/** Whether it leaves too little room for a run's windows to stand side by side. */
export const crowds = matchMedia("(width < 1280px)");
export const panelEvents = new EventTarget();
/** @type {{name: string, query: Record<string, string>}} */
export let shown = { name: "activity", query: {} };
/** @type {WeakSet<EventTarget>} Fields that hold what the person typed, which a redraw leaves alone. */
const touched = new WeakSet();
let edits = 0;
let drawn = "";
let turn = 0;
let landed = 0;
let timer = 0;

/** @type {(name: string, element: Element) => boolean} */
function mayUpdate(name, element) {
  if (name === "open" || name === "aria-busy") return false;
  return !(["value", "checked", "selected"].includes(name) && touched.has(element.closest("select") ?? element));
}

async function draw() {
  if (inspector.hidden) return;
  const [mine, asked] = [++turn, shown];
  try {
    const { html, tab, wide } = await ask("draw-panel", asked);
    if (mine < landed || asked !== shown) return;
    landed = mine;
    if (drawn === asked.name) {
      const callbacks = { beforeAttributeUpdated: mayUpdate, beforeNodeRemoved: (/** @type {any} */ node) => node.id !== "refusal" };
      Idiomorph.morph(body, html, { morphStyle: "innerHTML", callbacks });
    } else {
      body.innerHTML = html;
      body.scrollTop = 0;
    }
    drawn = asked.name;
    inspector.toggleAttribute("data-wide", wide);
    for (const button of parts(":scope > nav [data-open]", inspector)) button.ariaCurrent = String(button.dataset.open === tab);
    panelEvents.dispatchEvent(new Event("drawn"));
  } catch (failure) {
    if (failure instanceof Gone || mine !== turn) return;
    drawn = "";
    body.replaceChildren(make("p", { class: "banner danger", role: "alert" }, reasonOf(failure)));
  }
}

/** Draws the open panel again soon. Many calls make one request, and a hidden tab makes none. */
export function redraw() {
  if (timer || inspector.hidden || document.hidden) return;
  timer = setTimeout(() => {
    timer = 0;
    draw();
  }, REDRAW_MS);
}

/** @type {(name: string, query?: Record<string, string>, options?: {focus?: boolean}) => Promise<void>} */
export async function openPanel(name, query = {}, { focus = true } = {}) {
  // A panel that was only hidden comes back with what was typed in it.
  if (query !== shown.query) drawn = "";
  shown = { name, query };
  inspector.hidden = false;
  body.ariaBusy = "true";
  panelEvents.dispatchEvent(new Event("moved"));
  const { activeElement } = document;
  await draw();
  body.ariaBusy = null;
  if (focus && [activeElement, document.body].includes(document.activeElement)) /** @type {HTMLElement} */ (body.querySelector("[autofocus]") ?? body.querySelector("h2") ?? body).focus();
}

/** It comes back with this panel. */
export function closePanel(name = shown.name, query = name === shown.name ? shown.query : {}) {
  shown = { name, query };
  inspector.hidden = true;
  panelEvents.dispatchEvent(new Event("moved"));
}

/**
 * A name that ends in [] gives a list, a lone checkbox true or false, and "values.x" an entry of `values`.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export function valuesOf(form, submitter) {
  const data = new FormData(form, submitter);
  /** @type {Record<string, any>} */
  const values = Object.fromEntries([...data].filter(([name]) => !name.endsWith("[]")));
  for (const { name, type, checked } of /** @type {HTMLInputElement[]} */ (parts("[name]", form))) {
    if (name.endsWith("[]")) values[name.slice(0, -2)] = data.getAll(name);
    else if (type === "checkbox") values[name] = checked;
  }
  for (const name of Object.keys(values).filter((each) => each.startsWith("values."))) {
    values.values = { ...values.values, [name.slice("values.".length)]: values[name] };
    delete values[name];
  }
  return values;
}

/**
 * Asks the element's handler, and shows the reply or the refusal.
 * @param {HTMLElement} element
 * @param {object} [values]
 */
export async function call(element, values = {}) {
  const { call: name = "", args = "{}", confirm: why, auto } = element.dataset;
  const verb = (element.querySelector("button:not([type=button])") ?? element).textContent?.trim() || "Go on";
  if (element.ariaBusy && auto === undefined) return;
  if (why && !await confirm(`${element.ariaLabel ?? verb}?`, why, verb)) return;
  const form = element instanceof HTMLFormElement ? element : null;
  document.querySelector("#refusal")?.remove();
  element.ariaBusy = "true";
  const sent = edits;
  try {
    const reply = await proven(name, { ...JSON.parse(args), ...values }, CANCELLED);
    if (reply === CANCELLED) return draw();
    // What was changed while the request was under way has not been sent, so it stays.
    if (form && edits === sent) {
      for (const field of form.elements) touched.delete(field);
      if (auto === undefined) form.reset();
    }
    element.dispatchEvent(new CustomEvent("answered", { bubbles: true, detail: reply }));
    element.closest("dialog")?.close();
    if (reply?.started && crowds.matches) closePanel(reply.open, reply.query);
    else await (reply?.open ? openPanel(reply.open, reply.query) : draw());
    if (reply?.dialog) modal(reply.title, reply.dialog);
    if (reply?.notice) say(reply.notice);
  } catch (failure) {
    if (!form?.isConnected) return say(reasonOf(failure), "danger");
    const refusal = make("p", { id: "refusal", class: "error", role: "alert" }, reasonOf(failure));
    form.insertBefore(refusal, form.querySelector(":scope > .row:last-child"));
  } finally {
    element.ariaBusy = null;
  }
}

document.addEventListener("click", (event) => {
  const element = hit(event, "button[data-call], [data-open], [data-copy]");
  if (!element) return;
  const { open, copy, args = "{}" } = element.dataset;
  if (open) openPanel(open, JSON.parse(args), { focus: !element.closest("nav") });
  else if (copy === undefined) call(element);
  else attempt(() => navigator.clipboard.writeText(copy).then(() => say("Copied.")));
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement | null} */ (hit(event, "form[data-call], form[data-query]"));
  if (!form || event.defaultPrevented) return;
  event.preventDefault();
  if (form.dataset.call) call(form, valuesOf(form, event.submitter));
});

document.addEventListener("change", (event) => /** @type {HTMLFormElement | null} */ (hit(event, "form[data-auto]"))?.requestSubmit());

body.addEventListener("input", (event) => {
  edits++;
  if (event.target) touched.add(event.target);
  const form = /** @type {HTMLFormElement | null} */ (hit(event, "form[data-query]"));
  if (!form) return;
  shown = { name: shown.name, query: Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])) };
  draw();
});

on("redraw", redraw);
on("welcome", redraw);
document.addEventListener("visibilitychange", redraw);

for (const entry of parts(":scope > data", inspector)) {
  const name = entry.getAttribute("value") ?? "";
  register({ id: `panel:${name}`, title: entry.textContent ?? "", detail: entry.title, menu: "Root", group: entry.dataset.group, run: () => openPanel(name) });
}
