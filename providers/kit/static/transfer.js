// Import and export. The server holds an import and decides each step; the page only keeps asking for the next.

import { hit, make, parts } from "./elements.js";
import { handlers, request, root, send, signedIn } from "./runtime.js";
import { attempt, show, view } from "./view.js";

const POLL_MS = 300;

/** @type {Set<string>} */
const driven = new Set();
/** @type {Promise<unknown>} */
let last = Promise.resolve();

const importer = () => /** @type {HTMLElement | null} */ (view.querySelector("#importer"));
/** @param {Element} control */
const valueOf = (control) => control instanceof HTMLInputElement && control.type === "checkbox"
  ? String(control.checked) : /** @type {HTMLSelectElement} */ (control).value;

/** @param {any} reply */
function draw(reply) {
  const bar = view.querySelector("progress");
  if (reply.view) {
    const opened = parts("details[open]", view);
    show(reply, true);
    for (const details of opened) details.toggleAttribute("open", true);
  } else if (bar && reply.progress) {
    bar.labels[0].textContent = reply.progress.text;
    if (reply.progress.done !== null) bar.value = reply.progress.done;
  }
}

/**
 * One request at a time, so that no older view replaces a newer one. It is drawn only if its import is on screen.
 * @param {string} name
 * @param {{key?: string, entity?: string} & Record<string, unknown>} body
 */
function act(name, body) {
  const asked = last.then(async () => {
    const reply = await request(name, body);
    const shown = importer()?.dataset;
    if (shown && shown.of === body.entity && shown.import === body.key) draw(reply);
    return reply;
  });
  last = asked.catch(() => {});
  return asked;
}

/**
 * Goes on, also while the window shows something else, until the import waits for the person or is gone.
 * @param {string} key
 * @param {string} [entity]
 */
async function drive(key, entity) {
  if (driven.has(key)) return;
  driven.add(key);
  try {
    for (let said = {}; ;) {
      const { phase, progress, match, turn } = await act("import_step", { key, entity, ...said });
      if (!progress && phase !== "clearing") return;
      said = { field: phase, ...match && { basis: turn, parcel: await root.ask("match", match) } };
      if (phase === "reading") await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (failure) {
    view.querySelector("[data-import-retry]")?.removeAttribute("hidden");
    throw failure;
  } finally {
    driven.delete(key);
  }
}

/**
 * @param {string} name
 * @param {object} [more]
 */
async function decide(name, more = {}) {
  const { import: key = "", of: entity } = importer()?.dataset ?? {};
  const { phase, progress } = await act(name, { key, entity, ...more });
  if (progress || phase === "clearing") await drive(key, entity);
}

/** @param {HTMLInputElement} input */
async function upload(input) {
  const [file, entity] = [input.files?.[0], importer()?.dataset.of];
  if (!file) return;
  input.value = "";
  if (file.size > Number(input.dataset.most)) throw new Error(input.dataset.tooLarge);
  const { key } = await act("import_begin", { entity, field: file.name.slice(0, 200) });
  await send(`import/${key}`, file).catch(async (failure) => {
    await act("import_discard", { key, entity });
    throw failure;
  });
}

/**
 * Fetched rather than linked, so that a refusal or a stream that breaks off is never saved as a file.
 * @param {HTMLElement} button
 */
async function download(button) {
  const { download: path = "", name = "" } = button.dataset;
  button.toggleAttribute("disabled", true);
  try {
    await signedIn();
    const href = URL.createObjectURL(await (await send(path, "")).blob());
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } finally {
    button.removeAttribute("disabled");
  }
}

function resume() {
  view.querySelector("[data-import-retry]")?.setAttribute("hidden", "");
  for (const { dataset } of parts("[data-working]", view)) attempt(() => drive(dataset.working ?? "", dataset.of));
}

view.addEventListener("shown", resume);

view.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !importer()) return;
  if (target instanceof HTMLInputElement && target.files) attempt(() => upload(target));
  else attempt(() => decide("import_choose", { texts: { [target.name]: valueOf(target) } }));
});

view.addEventListener("click", (event) => {
  const button = hit(event, "button");
  const data = button?.dataset ?? {};
  if (data.importGo) handlers.go({ place: data.importGo });
  if (button && data.download) attempt(() => download(button));
  if ("importRetry" in data) resume();
  if ("importAgain" in data) attempt(() => decide("import_choose", { texts: { again: "" } }));
  if ("importDiscard" in data) attempt(() => decide("import_discard"));
  if ("importSave" in data) {
    const texts = Object.fromEntries(parts("[name^='agree:']", view).map((box) => [box.getAttribute("name"), valueOf(box)]));
    attempt(() => decide("import_save", { basis: importer()?.dataset.round, texts }));
  }
});

handlers.match = async (/** @type {{entity: string, field: string, values: string[]}} */ { entity, field, values }) =>
  (await request("match", { entity, field, ids: values })).parcel;
