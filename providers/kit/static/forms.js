// A write's form: stores typing as it happens, keeps the preview true, and saves or rejects.

import { hit, parts } from "./elements.js";
import { post, request, root } from "./runtime.js";
import { attempt, current, load, morph, report, view } from "./view.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const formOf = () => /** @type {HTMLFormElement | null} */ (view.querySelector("form.write"));
const controls = () => /** @type {Control[]} */ (parts("form.write [name]", view));
const texts = () => Object.fromEntries(controls().map((each) =>
  [each.name, each instanceof HTMLInputElement && each.type === "checkbox" ? String(each.checked) : each.value]));

const UNSENT = "unsent";
let unsent = false;
/** @type {Promise<void> | undefined} */
let storing;
/** @type {{lineage?: string, key: string | null, texts: Record<string, string>} | undefined} */
let carried;
let deciding = false;

async function storeAll() {
  while (unsent && formOf()) {
    const { key } = current;
    unsent = false;
    const { preview } = await request("enter", { key, texts: texts() }).catch((failure) => {
      unsent = true;
      throw failure;
    });
    const shown = view.querySelector("#preview");
    if (preview !== undefined && shown instanceof HTMLElement && key === current.key) morph(shown, preview);
  }
}

/** Resolves once the server has everything that was typed. */
export const store = () => (storing ??= storeAll().finally(() => (storing = undefined)));

/**
 * Takes one decision at a time. If its reply brought Root no outcome, Root is told to ask.
 * @param {(key: string | null) => Promise<any>} work Gives the server's last reply.
 */
export function decide(work) {
  if (deciding) return;
  deciding = true;
  let told = false;
  attempt(async () => (told = Boolean((await work(current.key))?.outcome))).finally(() => {
    deciding = false;
    if (!told) root.tell("nudge");
  });
}

/**
 * Has other apps' records read again. That can take seconds, in which the form must stay what was saved.
 * @param {object[]} records
 */
async function reading(records) {
  const form = formOf();
  form?.toggleAttribute("inert", true);
  return root.ask("reread", { records }).finally(() => form?.removeAttribute("inert"));
}

/** @param {string | null} key */
async function save(key) {
  // The preview that was on screen at the click is the one that the person agreed to.
  const basis = view.querySelector("[data-basis]")?.getAttribute("data-basis") ?? "";
  const own = formOf()?.hasAttribute("data-own");
  const allowed = async () => (own || await root.ask("may-save", { key })) && key === current.key;
  /** @type {(approval?: string, records?: object[]) => Promise<any>} */
  async function send(approval, records) {
    const reread = records?.length ? await reading(records) : undefined;
    if (!await allowed()) return null;
    const reply = await load("save", { key, basis, texts: texts(), approval, reread });
    return reply.reread && !reread ? send(approval, reply.reread) : reply;
  }
  await store();
  const reply = await send();
  const approval = reply?.challenge && await root.ask("approve", { challenge: reply.challenge });
  return approval ? send(approval, reply.reread_next) : reply;
}

/**
 * @param {string} field
 * @param {string | null} type With none, the field is emptied.
 */
async function put(field, type) {
  const { key } = current;
  await store();
  const parcel = type ? await root.ask("pick-from", { type }) : "";
  if (parcel === null) return;
  await store();
  await (key === current.key ? load : request)("put", { key, field, parcel });
}

view.addEventListener("input", (event) => {
  const form = hit(event, "form.write");
  if (!form) return;
  if ("own" in form.dataset && !("draft" in form.dataset)) {
    form.dataset.draft = "";
    report();
  }
  unsent = true;
  attempt(store);
});

view.addEventListener("submit", (event) => {
  event.preventDefault();
  if (hit(event, "form.write")) decide(save);
});

view.addEventListener("click", (event) => {
  // The run's next form may already lie under the second half of a double click.
  if (event.detail > 1 && hit(event, ".actions button, [data-pick]")) {
    event.preventDefault();
    return event.stopImmediatePropagation();
  }
  const { pickFrom, field, clear } = hit(event, "[data-pick-from], [data-clear]")?.dataset ?? {};
  if (field ?? clear) attempt(() => put(field ?? clear ?? "", pickFrom ?? null));
  if (hit(event, "[data-reject]")) {
    decide(async (key) => {
      unsent = false;
      await storing;
      return load("reject", { key });
    });
  }
}, { capture: true });

// Keys pressed while a request was under way must survive the view that it brings.
view.addEventListener("leaving", () => {
  carried = unsent || storing ? { lineage: formOf()?.dataset.lineage, key: current.key, texts: texts() } : undefined;
  unsent = false;
});

view.addEventListener("shown", () => {
  if (!carried?.lineage) return;
  const { lineage, key, texts: typed } = carried;
  if (formOf()?.dataset.lineage !== lineage) return void request("enter", { key, texts: typed }).catch(() => {});
  for (const control of controls()) {
    if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = typed[control.name] === "true";
    else if (control.value !== typed[control.name]) control.value = typed[control.name];
  }
  unsent = true;
  attempt(store);
});

addEventListener("pagehide", () => {
  if (!formOf() || !(unsent || storing)) return;
  const typed = { key: current.key, texts: texts() };
  post("enter", typed, true).catch(() => {});
  // The server may be down, and this page will not hear of it.
  sessionStorage.setItem(UNSENT, JSON.stringify(typed));
});

/** Stores what the last page in this window could not. Only once, or it might overwrite later typing. */
export async function recover() {
  const typed = sessionStorage.getItem(UNSENT);
  sessionStorage.removeItem(UNSENT);
  if (typed) await request("enter", JSON.parse(typed));
}
