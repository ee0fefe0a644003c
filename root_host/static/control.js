// Who has each window: the agent's marks and moves, and the person's Take control, Close and Stop.

import { register } from "./commands.js";
import { attempt, confirm } from "./dialogs.js";
import { forget, frame, frameEvents, isPlain } from "./frames.js";
import { taken } from "./relay.js";
import { handlers, insist, on } from "./socket.js";
import { arrange, close, events, fly, ids, labelOf, mark, maximize, minimize, show, stateOf, unload } from "./windows.js";

/** @type {Record<string, string | null>} The wait that each window last showed. */
const asked = {};

/** @type {(type: string, work: (id: string) => Promise<unknown>) => void} */
const onRequest = (type, work) =>
  events.addEventListener(type, (event) => attempt(() => work(/** @type {CustomEvent} */ (event).detail.id)));

/**
 * Drops a frame once its typing is stored. If that fails, the frame stays.
 * @param {string} id
 * @param {() => boolean} [stillWanted]
 */
export async function drop(id, stillWanted = () => true) {
  if (frame(id).ready) await frame(id).peer?.ask("store");
  if (!stillWanted()) return;
  unload(id);
  forget(id);
}

/** @param {string} id */
async function shut(id) {
  close(id);
  await insist("closing", { provider: id });
  await drop(id, () => stateOf(id) === "closed");
  frameEvents.dispatchEvent(new CustomEvent("closed", { detail: { id } }));
}

onRequest("close-request", async (id) => {
  const text = "It holds a draft that you have not saved. The draft will be there when you open it again.";
  if (!frame(id).draft || await confirm(`Close ${labelOf(id)}?`, text, "Close")) await shut(id);
});

onRequest("take-control", async (id) => {
  taken.add(id);
  mark(id, { controlled: true });
  await insist("take-control", { provider: id }).finally(() => taken.delete(id));
});

onRequest("hand-back", (id) => insist("hand-back", { provider: id }));

register({
  id: "stop-everything",
  title: "Stop everything",
  menu: "Agent",
  keys: "Mod+.",
  urgent: true,
  run: () => attempt(() => insist("stop-everything")),
});

on("marks", ({ windows }) => {
  for (const id of ids().filter((each) => each in windows)) {
    const { holder, waiting, key, controlled } = windows[id];
    mark(id, { holder, waiting, controlled: controlled || taken.has(id) });
    if (key && key !== asked[id]) show(id, { focus: false });
    asked[id] = key;
  }
});

on("trips", ({ trips }) => {
  for (const { from, to, label } of trips) fly(from, to, label);
});

on("arrange", ({ providers }) => arrange(providers));

/** @type {Record<string, (id: string) => unknown>} */
const MOVES = {
  open: (id) => show(id, { focus: false }),
  minimize,
  maximize,
  // Root cannot tell whether a plain site holds typing, so its frame stays.
  close: (id) => (isPlain(id) ? close(id) : shut(id)),
};

Object.assign(handlers, {
  "window-states": () => Object.fromEntries(ids().map((id) => [id, stateOf(id)])),
  async "move-window"(/** @type {{provider: string, action: string}} */ { provider, action }) {
    const before = stateOf(provider);
    const draft = action === "close" && frame(provider).draft;
    if (!draft) await MOVES[action](provider);
    return { before, after: stateOf(provider), draft };
  },
});
