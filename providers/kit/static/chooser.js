// Picking a record for another app's form. It lies over the window, so it disturbs no draft or run.

import { part } from "./elements.js";
import { finder } from "./finder.js";
import { handlers, request } from "./runtime.js";
import { attempt, current, morph } from "./view.js";

const dialog = /** @type {HTMLDialogElement} */ (part("#chooser"));
/** @type {((ids: string[]) => void) | undefined} */
let answer;
let turn = 0;

/** @param {string} place */
async function go(place) {
  const mine = ++turn;
  const { view } = await request("view", { place });
  if (mine !== turn) return;
  morph(dialog, view.html);
  redrawn(false);
}

const redrawn = finder(dialog, (place) => attempt(() => go(place)), (ids) => answer?.(ids));

dialog.addEventListener("cancel", () => answer?.([]));

/** @param {{entity: string, ids: string[]}} records */
const parcel = async (records) => (await request("parcel", records)).parcel;

/** @param {{type: string}} wanted */
async function choose({ type }) {
  const entity = type.replace("[]", "");
  /** @type {PromiseWithResolvers<string[]>} */
  const { promise, resolve } = Promise.withResolvers();
  answer?.([]);
  answer = resolve;
  redrawn(true);
  await go(`/choose/${type}?current=${current.selection?.entity === entity ? current.selection.id : ""}`);
  dialog.showModal();
  const ids = await promise;
  if (answer === resolve) dialog.close();
  return ids.length ? parcel({ entity, ids }) : null;
}

Object.assign(handlers, { choose, parcel });
