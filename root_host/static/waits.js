// What waits for the person: the counts, the tab's title, notifications, and the way there.
// Nothing here is on a timer, which a hidden tab would throttle.

import { visit } from "./by-hand.js";
import { register } from "./commands.js";
import { attempt, say } from "./dialogs.js";
import { hit, parts } from "./elements.js";
import { frame, frameEvents, frameHandlers } from "./frames.js";
import { CHORD } from "./keys.js";
import { openPanel } from "./panels.js";
import { ask, on, tell } from "./socket.js";
import { ids, labelOf, load, show } from "./windows.js";

/** @typedef {{key: string, provider: string | null, place: string | null, panel: string | null}} Wait */

const TITLE = document.title;
/** @type {Wait[]} */
let waits = [];
/** @type {Map<string, Notification>} One for each wait, kept until it ends so that it is shown once. */
const toasts = new Map();
let notifying = false;
let marked = "";
let turn = 0;

/** @param {Wait | undefined} wait */
function go(wait) {
  if (wait?.panel) return void openPanel(wait.panel);
  if (!wait?.provider) return;
  const { provider, place } = wait;
  if (place) attempt(() => visit(provider, place));
  else show(provider);
}

function notify() {
  for (const [key, toast] of toasts) {
    const ended = !waits.some((wait) => wait.key === key);
    if (ended || !document.hidden) toast.close();
    if (ended) toasts.delete(key);
  }
  if (!notifying || !document.hidden || globalThis.Notification?.permission !== "granted") return;
  for (const wait of waits.filter(({ key }) => !toasts.has(key))) {
    // A question may name a record, so only the app is named.
    const toast = new Notification(`${wait.provider ? labelOf(wait.provider) : TITLE} is waiting for you`, { tag: wait.key });
    toast.onclick = () => {
      focus();
      go(wait);
    };
    toasts.set(wait.key, toast);
  }
}

/** @param {Wait[]} now */
function showWaits(now) {
  waits = now;
  document.title = waits.length ? `(${waits.length}) ${TITLE}` : TITLE;
  for (const count of parts("[data-count]")) Object.assign(count, { textContent: waits.length, hidden: !waits.length });
  notify();
}

async function refresh() {
  const mine = ++turn;
  const now = await ask("open-waits").catch(() => waits);
  if (mine === turn) showWaits(now);
}

async function watch() {
  for (const id of await ask("watched-windows").catch(() => [])) if (ids().includes(id)) load(id);
}

/** @param {string} provider */
async function askRequests(provider) {
  const items = await frame(provider).peer?.ask("awaiting").catch(() => null);
  if (items) tell("awaiting", { provider, items });
}

frameHandlers.awaiting = (provider, { items }) => tell("awaiting", { provider, items });
frameEvents.addEventListener("ready", (event) => askRequests(/** @type {CustomEvent} */ (event).detail.id));
frameEvents.addEventListener("closed", watch);

on("welcome", ({ preferences }) => {
  notifying = preferences.notifications;
  // A server that restarted has forgotten what the windows told it.
  ids().filter((id) => frame(id).ready).forEach(askRequests);
  watch();
  refresh();
});
on("preferences", (preferences) => (notifying = preferences.notifications));
on("watch", watch);
on("role", watch);
on("redraw", refresh);
on("elsewhere", () => showWaits([]));
on("marks", ({ windows }) => marked !== (marked = Object.values(windows).map(({ key }) => key).join()) && refresh());
document.addEventListener("visibilitychange", notify);
addEventListener("pagehide", () => toasts.forEach((toast) => toast.close()));

document.addEventListener("click", (event) => go(waits.find(({ key }) => key === hit(event, "[data-go]")?.dataset.go)));

// The browser is asked for its permission only as the person turns notifications on.
document.addEventListener("change", async (event) => {
  const form = /** @type {HTMLFormElement | null} */ (hit(event, "#notifications"));
  if (!form?.notifications.checked || globalThis.Notification?.permission === "granted") return;
  event.stopPropagation();
  if (await globalThis.Notification?.requestPermission() === "granted") return form.requestSubmit();
  form.notifications.checked = false;
  say("This browser does not let Root notify you. Allow it in the site's settings", "danger");
}, { capture: true });

register({
  id: "go-to-wait",
  title: "Go to what is waiting",
  menu: "Agent",
  keys: `${CHORD}+Y`,
  enabled: () => waits.length > 0,
  run: () => go(waits[0]),
});
