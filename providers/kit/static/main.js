// A provider's window, as the kit's templates draw it.

import "./chooser.js";
import { hit, part } from "./elements.js";
import { finder } from "./finder.js";
import { decide, store } from "./forms.js";
import { connect, handlers, request, root } from "./runtime.js";
import { attempt, current, hasDraft, load, show, view } from "./view.js";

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

view.addEventListener("click", (event) => {
  const data = hit(event, "[data-begin], [data-use], [data-visit]")?.dataset ?? {};
  if (data.begin) {
    const records = Object.entries(data).filter(([name]) => name.startsWith("record"));
    const named = records.map(([name, id]) => [name.slice("record".length).toLowerCase(), id]);
    leaveFor("begin", { tool: data.begin, records: Object.fromEntries(named), place: current.place });
  }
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
  open: (place) => load("view", { place, resume: true }),
  busy: hasDraft,
  async before() {
    await store();
    return { key: current.key ?? "" };
  },
  show,
});
