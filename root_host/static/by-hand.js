// Moves records between windows for the person. None of it queues behind an agent.

import { modal } from "./dialogs.js";
import { make } from "./elements.js";
import { askFrame, frameHandlers } from "./frames.js";
import { insist } from "./socket.js";
import { arrange, fly, ids, labelOf, show } from "./windows.js";

const PATIENCE_MS = 15_000;

/**
 * The window that owns a type of record, if both it and the asker may exchange records.
 * @param {string} asker
 * @param {string} type
 */
async function ownerFor(asker, type) {
  const [owner] = type.split(".");
  if (!ids().includes(owner)) throw new Error(`The app "${owner}" is not on this desktop`);
  await Promise.all([asker, owner].map((provider) => insist("may-exchange", { provider })));
  return owner;
}

/** @type {(owner: string, provider: string, parcel: string) => Promise<string>} */
const deliver = (owner, provider, parcel) => insist("deliver", { owner, provider, parcel });

/**
 * A delivery of records as they are now. The person waits for it, so an owner that is down is reported.
 * @param {string} asker
 * @param {{entity: string, ids: string[], partial?: boolean}} wanted
 */
async function read(asker, wanted) {
  const owner = await ownerFor(asker, wanted.entity);
  const silence = new Promise((_, reject) => {
    setTimeout(() => reject(new Error(`${labelOf(owner)} did not answer, and its records are needed for this. Try again once it is back`)), PATIENCE_MS);
  });
  return deliver(owner, asker, await Promise.race([askFrame(owner, "parcel", wanted), silence]));
}

/** @type {(id: string, place: string) => Promise<void>} */
export async function visit(id, place) {
  show(id);
  await askFrame(id, "go", { place });
  show(id);
}

/**
 * @param {string} label
 * @param {{uses: {provider: string, title: string}[], missing: string[]}} found
 */
function chooseUse(label, { uses, missing }) {
  const choices = uses.map(({ provider, title }, index) =>
    make("button", { "data-answer": String(index) }, title, " ", make("span", { class: "muted" }, labelOf(provider))));
  const notes = [!uses.length && "No other app takes this kind of record.", missing.length && `Not available: ${missing.join(", ")}.`];
  return modal("Use in", make("div", { class: "stack" },
    make("h2", {}, `Use ${label} in…`),
    make("div", { class: "choices" }, ...choices),
    ...notes.flatMap((note) => (note ? make("p", { class: "muted" }, note) : [])),
    make("div", { class: "row end" }, make("button", { "data-cancel": "" }, "Cancel")))).closed;
}

Object.assign(frameHandlers, /** @type {typeof frameHandlers} */ ({
  async "pick-from"(id, { type }) {
    const owner = await ownerFor(id, type);
    arrange([id, owner]);
    show(owner);
    const parcel = await askFrame(owner, "choose", { type });
    show(id);
    return parcel && deliver(owner, id, parcel);
  },
  async "match"(id, wanted) {
    const owner = await ownerFor(id, wanted.entity);
    return deliver(owner, id, await askFrame(owner, "match", wanted));
  },
  "deliver": (id, { entity, id: record }) => read(id, { entity, ids: [record] }),
  "reread": (id, { records }) => Promise.all(records.map((/** @type {{entity: string, ids: string[]}} */ each) =>
    read(id, { entity: each.entity, ids: each.ids, partial: true }))),
  async "use-in"(id, { entity, id: record, label }) {
    await ownerFor(id, entity);
    const found = await insist("uses", { entity });
    const chosen = await chooseUse(label, found);
    if (!chosen) return;
    const { provider, tool, field } = found.uses[chosen];
    const parcel = await deliver(id, provider, await askFrame(id, "parcel", { entity, ids: [record] }));
    arrange([id, provider]);
    show(provider);
    fly(id, provider, label);
    await askFrame(provider, "use", { tool, field, parcel });
  },
  async "visit"(id, { entity, id: record }) {
    await visit(await ownerFor(id, entity), `/${entity}/${encodeURIComponent(record)}`);
  },
}));
