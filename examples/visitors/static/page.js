// The page draws itself. The runtime signs it in, registers its tools and carries Root's calls.

import { connect, handlers, request, root } from "/app/static/runtime.js";

const $ = (selector) => document.querySelector(selector);
const texts = () => Object.fromEntries(new FormData($("#write")));
const busy = () => Boolean($("[data-draft]"));
let shown = { place: "/", key: null, selection: null };
let queue = Promise.resolve();

const report = () => root.tell("state", { place: shown.place, draft: busy(), selection: shown.selection?.seal ?? null });

function show({ view, banner }) {
  $("#pending").innerHTML = view?.banner ?? banner ?? "";
  if (!view) return;
  shown = view;
  $("#view").innerHTML = view.html;
  report();
}

const load = async (name, body) => show(await request(name, body));

/** One request at a time, so that what was typed is stored before the page moves on. */
function inTurn(work) {
  return (queue = queue.then(work).then(
    () => Object.assign($("#problem"), { hidden: true }),
    (failure) => Object.assign($("#problem"), { hidden: false, textContent: failure.message })));
}

const go = (place) => inTurn(() => load("view", { place }));
/** The nudge has Root ask for the outcome now, instead of at its next poll. */
const decide = (work) => inTurn(work).then(() => root.tell("nudge"));

document.addEventListener("input", ({ target: { form } }) => {
  if (form?.id !== "write") return;
  form.toggleAttribute("data-draft", "own" in form.dataset);
  report();
  const typed = { key: shown.key, texts: texts() };
  inTurn(async () => {
    const { preview } = await request("enter", typed);
    if (preview !== undefined && shown.key === typed.key) $("#preview").innerHTML = preview;
  });
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.id !== "write") return go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
  const agreed = { key: shown.key, texts: texts(), basis: $("[data-basis]")?.dataset.basis ?? "" };
  decide(async () => await root.ask("may-save", { key: agreed.key }) && load("save", agreed));
});

document.addEventListener("click", (event) => {
  const { key, place } = shown;
  const control = event.target.closest("a, button");
  const { begin, pick, reject, ...records } = control?.dataset ?? {};
  // The next form may already lie under the second half of a double click.
  if (control?.href || (control && event.detail > 1)) event.preventDefault();
  if (event.detail > 1) return;
  if (control?.href) go(control.getAttribute("href"));
  if (begin) inTurn(() => load("begin", { tool: begin, records, place }));
  if (pick !== undefined) decide(() => load("pick", { key, ids: pick ? [pick] : [] }));
  if (reject !== undefined) decide(() => load("reject", { key }));
});

Object.assign(handlers, {
  go: ({ place }) => go(place).then(() => null),
  store: () => queue.then(() => null),
  find: async (query) => (await request("find", query)).found,
});

connect({
  open: (place) => load("view", { place, resume: true }),
  before: () => queue.then(() => ({ key: shown.key ?? "" })),
  busy,
  show,
});
