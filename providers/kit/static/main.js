// A provider's window, as the kit's templates draw it.

import "./chooser.js";
import "./transfer.js";
import { hit, part } from "./elements.js";
import { finder } from "./finder.js";
import { decide, recover, store } from "./forms.js";
import { listen } from "./live.js";
import { connect, handlers, request, root } from "./runtime.js";
import { attempt, current, hasDraft, load, showStep, view } from "./view.js";

/**
 * Leaves the page only once its typing is stored.
 * @param {string} name
 * @param {object} body
 */
const leaveFor = (name, body) => attempt(async () => {
  await store();
  await load(name, body);
});

/** @param {string} place */
const go = (place) => leaveFor("view", { place });

const redrawn = finder(view, go, (ids) => decide((key) => load("pick", { key, ids })));
/** @type {string | null} */
let picking = null;

finder(part("#pending"), go, () => {});

view.addEventListener("shown", () => {
  redrawn(current.key !== picking);
  picking = current.key;
});

/**
 * Opens a form. Another app's record is read afresh from its owner, or else left for the person to pick.
 * @param {DOMStringMap} data
 */
async function begin(data) {
  /** @type {Record<string, Record<string, string>>} */
  const { records, parcels } = { records: {}, parcels: {} };
  for (const [name, value = ""] of Object.entries(data)) {
    const [, kind, field] = name.toLowerCase().match(/^(record|bring)(.+)/) ?? [];
    if (kind === "record") records[field] = value;
    if (kind !== "bring") continue;
    const [entity, id] = value.split(/\/(.*)/);
    const parcel = await root.ask("deliver", { entity, id }).catch(() => null);
    if (parcel) parcels[field] = parcel;
  }
  leaveFor("begin", { tool: data.begin, records, parcels, place: current.key ? "/" : current.place });
}

view.addEventListener("click", (event) => {
  const data = hit(event, "[data-begin], [data-use], [data-visit]")?.dataset ?? {};
  if (data.begin) begin(data);
  if (data.use) attempt(() => root.ask("use-in", { entity: data.use, id: data.id, label: data.label }));
  if (data.visit) attempt(() => root.ask("visit", { entity: data.visit, id: data.id }));
});

Object.assign(handlers, {
  go: (/** @type {{place: string}} */ { place }) => go(place),
  use: (/** @type {object} */ delivery) => leaveFor("begin", { ...delivery, place: current.key ? "/" : current.place }),
  find: async (/** @type {object} */ query) => (await request("find", query)).found,
  store,
});

connect({
  async open(place) {
    // The form may be gone, or the browser may deny a frame its storage.
    await recover().catch(() => {});
    await load("view", { place, resume: true });
  },
  busy: hasDraft,
  async before() {
    await store();
    return { key: current.key ?? "" };
  },
  show: showStep,
}).then((offered) => offered && listen(offered));
