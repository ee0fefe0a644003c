// Shows what the server renders. The document itself never navigates, so no call is cut short.

import { hit, part } from "./elements.js";
import { reasonOf } from "./peer.js";
import { request, root } from "./runtime.js";
import { Idiomorph } from "./vendor/idiomorph/idiomorph.esm.js";

/**
 * @typedef {object} View
 * @property {string} place
 * @property {string} html
 * @property {string} banner
 * @property {string | null} key The operation on screen.
 * @property {{entity: string, id: string, seal: string} | null} selection
 */
/** @typedef {{view?: View, banner?: string, beat: number}} Reply */

const HOLD_MS = 120;

export const view = part("#view");
const pending = part("#pending");
const problem = part("#problem");

/** @type {View & {beat: number}} */
export let current = { place: "/", html: "", banner: "", key: null, selection: null, beat: 0 };
let turn = 0;
/** @type {{timer: number, view: View} | undefined} What a step brought that is not on screen yet. */
let held;

export const hasDraft = () => Boolean(view.querySelector("[data-draft]"));

export function report() {
  const { place, selection } = held?.view ?? current;
  root.tell("state", { place, draft: hasDraft(), selection: selection?.seal ?? null });
}

function dropHeld() {
  if (!held) return;
  clearTimeout(held.timer);
  held = undefined;
  report();
}

/**
 * Updates an element in place, leaving the focus and the text under the caret alone.
 * @param {HTMLElement} element
 * @param {string} html
 */
export function morph(element, html) {
  Idiomorph.morph(element, html, { morphStyle: "innerHTML", ignoreActiveValue: true });
}

/** @param {string} place */
const pathOf = (place) => place.replace(/(-own)?(\?.*)?$/, "");

/**
 * `#view` gets "leaving" before the swap and "shown" after it.
 * @param {Reply} reply
 * @param {boolean} [byHand]
 */
export function show({ view: next, banner, beat }, byHand = false) {
  const html = next?.banner ?? banner;
  if (html !== undefined && html !== current.banner) pending.innerHTML = current.banner = html;
  if (!next) return;
  turn++;
  clearTimeout(held?.timer);
  held = undefined;
  const stays = pathOf(next.place) === pathOf(current.place) && (byHand || next.key !== null);
  view.dispatchEvent(new Event("leaving"));
  if (stays) morph(view, next.html);
  else view.innerHTML = next.html;
  // What an agent brings must not get the caret back.
  if (!byHand) caret = null;
  current = { ...next, beat };
  problem.hidden = true;
  view.dispatchEvent(new Event("shown"));
  // Focusing in a frame that the person is not in would take the keyboard from them. A form that
  // an agent brings gets no field focused, so that a stray Enter cannot save it.
  if (document.hasFocus() && !document.querySelector("dialog[open]")) {
    const fresh = byHand && !stays && "[data-own] :is(input, textarea, select, [data-pick-from])";
    const target = view.querySelector("[aria-invalid]") ?? (fresh ? view.querySelector(fresh) : null);
    const heading = view.contains(document.activeElement) ? null : view.querySelector("#notice, h1");
    /** @type {HTMLElement | null} */ (target ?? heading)?.focus();
  }
  report();
}

/**
 * Shows what a step brings. Drawing takes longer than a step, so a view that asks nothing of the person
 * waits a moment, in which the run's next step or the person may replace it.
 * @param {Reply} reply
 */
export function showStep(reply) {
  if (!reply.view || reply.view.key || current.key || document.hidden) return show(reply);
  turn++;
  clearTimeout(held?.timer);
  held = { timer: setTimeout(() => (hasDraft() ? dropHeld() : show(reply)), HOLD_MS), view: reply.view };
  report();
}

/** Redraws the place on screen, keeping its notice, unless the person or a run has moved on meanwhile. */
export async function refresh() {
  const mine = turn;
  const { view: next, beat } = await request("view", { place: current.place });
  if (mine !== turn || held || "loading" in document.documentElement.dataset) return false;
  const opened = [...view.querySelectorAll("details[open]")];
  const notice = view.querySelector("#notice")?.outerHTML ?? "";
  morph(view, next.html.replace(/<main[^>]*>/, (/** @type {string} */ tag) => tag + notice));
  for (const details of opened) details.toggleAttribute("open", true);
  current = { ...current, selection: next.selection, beat };
  report();
  return true;
}

/**
 * Runs something that the person asked for, and shows why if it fails.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (failure) {
    problem.textContent = reasonOf(failure).replace(/\.?$/, ".");
    problem.hidden = false;
  }
}

/**
 * Sends a request and shows its view, unless a later one has been asked for or shown since.
 * @param {string} name
 * @param {object} body
 */
export async function load(name, body) {
  const mine = ++turn;
  dropHeld();
  document.documentElement.dataset.loading = "";
  try {
    const reply = await request(name, { ...body, view_later: true });
    // First, so that the run goes on while this is drawn.
    if (reply.outcome) root.tell("nudge", { outcome: reply.outcome });
    const drawn = reply.place && mine === turn ? await request("view", { place: reply.place }) : reply;
    if (mine === turn) show(drawn, true);
    return reply;
  } finally {
    delete document.documentElement.dataset.loading;
  }
}

/** @type {HTMLElement | null} A browser forgets the caret when the keyboard leaves a frame. */
let caret = null;
view.addEventListener("focusin", (event) => (caret = hit(event, "input, textarea, select")));
addEventListener("pointerdown", () => (caret = null), { capture: true });
addEventListener("focus", () => setTimeout(() =>
  document.hasFocus() && document.activeElement === document.body && caret?.focus({ preventScroll: true })));
