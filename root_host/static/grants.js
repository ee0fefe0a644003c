// The page's part in custom sites: what a test can see of one, and the question before a call.

import { hit, make, part, parts } from "./elements.js";
import { frame, isPlain, reload } from "./frames.js";
import { call, openPanel, panelEvents, redraw, shown } from "./panels.js";
import { handlers, insist, on } from "./socket.js";
import { elementOf, ids, originOf, show } from "./windows.js";

const PROBE_MS = 5000;
const RELIST_MS = 200;

/** @type {Map<string, string>} The wait that each window's question is for. */
const asked = new Map();
/** @type {Set<string | undefined>} Origins whose redirect to another origin the browser has blocked. */
const strayed = new Set();
let relisting = 0;

// A blocked frame is not named, but the probe meets the same redirect, and is.
document.addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
  if (effectiveDirective === "connect-src") strayed.add(URL.parse(blockedURI)?.origin);
});

Object.assign(handlers, {
  async "open-site"(/** @type {{provider: string, url: string, reload: boolean}} */ { provider, url, reload: again }) {
    strayed.delete(originOf(provider));
    if (again) reload(provider);
    show(provider, { focus: false });
    const probe = fetch(isPlain(provider) ? url : `${url}healthz`, {
      mode: "no-cors", credentials: "omit", cache: "no-store", signal: AbortSignal.timeout(PROBE_MS),
    });
    // A server that is slow is there all the same.
    const answers = await probe.then(() => true, (failure) => failure.name === "TimeoutError");
    return { answers, webmcp: Boolean(document.modelContext?.getTools) };
  },
  "site-left": (/** @type {{provider: string}} */ { provider }) => strayed.has(originOf(provider)),
});

/** A site may register its tools one by one, or change them, while the person reads the list. */
function relist() {
  relisting ||= setTimeout(() => {
    relisting = 0;
    const { provider } = shown.query;
    if (shown.name === "site" && frame(provider).ready) insist("relist-site", { provider }).then(redraw, () => {});
  }, RELIST_MS);
}

document.modelContext?.addEventListener?.("toolchange", relist);
panelEvents.addEventListener("moved", relist);

on("abort", (notice) => handlers.abort(notice));

on("welcome", async ({ untested }) => {
  if (!ids().includes(untested)) return;
  await openPanel("site", { provider: untested });
  call(part("#test-site"));
});

on("marks", ({ windows }) => {
  for (const id of ids().filter((each) => each in windows)) {
    const wait = windows[id].waiting ? `${windows[id].key} ${windows[id].waiting}` : "";
    if (wait !== (asked.get(id) ?? "")) drawQuestion(id, wait).catch(() => {});
  }
});

/**
 * @param {string} id
 * @param {string} wait
 */
async function drawQuestion(id, wait) {
  asked.set(id, wait);
  const body = part(".window-body", elementOf(id));
  body.querySelector(".call-cover")?.remove();
  const html = wait && await insist("call-question", { provider: id });
  if (!html || asked.get(id) !== wait) return;
  const cover = make("div", { class: "call-cover" });
  cover.innerHTML = html;
  // The next question appears where this one was, so a double click must not answer both.
  cover.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation());
  body.append(cover);
}

document.addEventListener("change", (event) => {
  const all = /** @type {HTMLInputElement | null} */ (hit(event, "[data-all-tools]"));
  if (!all?.form) return;
  for (const box of /** @type {HTMLInputElement[]} */ (parts("[name='tools[]']:enabled", all.form))) {
    // A click, so that a redraw of the panel keeps it as the person's own.
    if (box.checked !== all.checked) box.click();
  }
});
