// The channel to each window's document, and whether that document is ready.
//
// `frameEvents` carries "ready" and "state", each with `detail.id`.

import { press, shortcuts } from "./commands.js";
import { Peer } from "./peer.js";
import { insist, on, tell } from "./socket.js";
import { events, frameOf, ids, load, mark, originOf, raise, topmost } from "./windows.js";

/**
 * @typedef {object} Frame
 * @property {Peer | null} peer None for a plain site.
 * @property {PromiseWithResolvers<void>} loading
 * @property {boolean} ready
 * @property {string | null} problem
 * @property {string} place
 * @property {boolean} draft
 * @property {string | null} selection
 * @property {number} turn Raised by each document, so that what watched the last one stops.
 */

const RETRY_MS = 500;

export const frameEvents = new EventTarget();
/** @type {Record<string, (id: string, data: any) => unknown>} What a frame may ask. Other modules add to it. */
export const frameHandlers = {};
/** @type {((id: string, hello: {supports: string[]}) => object | Promise<object>)[]} Add to a frame's settings. */
export const greeters = [];

/** @type {Map<string, Frame>} */
const frames = new Map();
/** @type {string[]} */
let plain = [];
let patience = 15;

/** @param {string} id */
export function frame(id) {
  const known = frames.get(id) ?? {
    peer: null, loading: Promise.withResolvers(), ready: false, problem: null, place: "/", draft: false, selection: null, turn: 0,
  };
  frames.set(id, known);
  return known;
}

/** @param {string} id */
export const isPlain = (id) => plain.includes(id);

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @type {(id: string, problem: string | null) => void} */
function setProblem(id, problem) {
  if (frame(id).problem === problem) return;
  frame(id).problem = problem;
  mark(id, { problem });
  report(id);
}

/** @param {string} id */
export function forget(id) {
  const state = frame(id);
  state.peer?.close();
  if (state.ready) state.loading = Promise.withResolvers();
  Object.assign(state, { peer: null, ready: false, draft: false, selection: null, turn: state.turn + 1 });
  mark(id, { ready: false });
  report(id);
}

/** @param {string} id */
export function reload(id) {
  const element = frameOf(id);
  if (!element) return;
  element.src = `${element.src}`;
  setProblem(id, null);
  expect(id);
}

/**
 * A frame never says that it failed to load, so its server is probed meanwhile.
 * @param {string} id
 */
async function expect(id) {
  forget(id);
  const state = frame(id);
  const { turn } = state;
  const waiting = () => state.turn === turn && !state.ready && frameOf(id);
  const origin = originOf(id);
  pause(patience * 1000).then(() => waiting() && setProblem(id,
    `${origin} did not connect to Root. Check that it is running, and that its frame-ancestors allows ${location.origin}.`));
  if (isPlain(id)) return;
  const answers = () => fetch(`${origin}/healthz`, { cache: "no-store" }).then(({ ok }) => ok, () => false);
  // The server can also go away half-way through the load.
  for (let wasDown = false; waiting(); await pause(RETRY_MS)) {
    const isUp = await answers();
    if (!waiting() || (isUp && !wasDown && state.problem)) return;
    if (isUp && wasDown) return reload(id);
    if (!isUp) setProblem(id, `${origin} cannot be reached. Root keeps trying.`);
    wasDown = !isUp;
  }
}

/** @param {string} id */
function becomeReady(id) {
  const state = frame(id);
  state.ready = true;
  setProblem(id, null);
  mark(id, { ready: true });
  state.loading.resolve();
  tell("nudge", { provider: id });
  frameEvents.dispatchEvent(new CustomEvent("ready", { detail: { id } }));
}

/**
 * Loads a window, minimised if it was closed, and waits for its document.
 * @param {string} id
 */
export async function ready(id) {
  const state = frame(id);
  // A window that is being closed is still asked to take back its forms, and must stay closed.
  if (!frameOf(id)) load(id);
  if (state.problem && !state.ready) reload(id);
  while (!state.ready) await state.loading.promise;
  return state;
}

/** @type {(id: string, name: string, data?: object) => Promise<any>} */
export async function askFrame(id, name, data) {
  const { peer } = await ready(id);
  if (!peer) throw new Error("That site does not speak Root's protocol");
  return peer.ask(name, data);
}

/** @param {string} id */
function report(id) {
  const { place, selection, problem } = frame(id);
  tell("state", { provider: id, place, selection, problem });
}

Object.assign(frameHandlers, /** @type {typeof frameHandlers} */ ({
  "launch": (id) => insist("launch", { provider: id }),
  "erased": (id, { seal }) => insist("erased", { provider: id, seal }),
  "may-save": (_id, { key }) => insist("may-save", { key }),
  "nudge": (id, said) => tell("nudge", { provider: id, outcome: said?.outcome }),
  "keys": (id, { keys }) => document.activeElement === frameOf(id) && press(keys),
  async "focus"(id) {
    // In another process, the frame may know that it has the focus before this document does.
    const top = topmost();
    if (document.activeElement !== frameOf(id)) await pause(RETRY_MS / 2);
    if (document.activeElement === frameOf(id) && topmost() === top) raise(id);
  },
  "ready": becomeReady,
  "bye": expect,
  async "hello"(id, hello) {
    const extras = await Promise.all(greeters.map((greeter) => greeter(id, hello)));
    return Object.assign({ place: frame(id).place, shortcuts: shortcuts() }, ...extras);
  },
  async "failed"(id, { reason }) {
    const { turn } = frame(id);
    setProblem(id, `It could not start: ${reason}`);
    await pause(4 * RETRY_MS);
    if (frame(id).turn === turn) reload(id);
  },
  "state"(id, { place, draft, selection }) {
    Object.assign(frame(id), { place, draft, selection });
    report(id);
    frameEvents.dispatchEvent(new CustomEvent("state", { detail: { id } }));
  },
}));

addEventListener("message", ({ data, origin, source, ports: [port] }) => {
  const id = ids().find((each) => source && frameOf(each)?.contentWindow === source && originOf(each) === origin);
  if (!id || isPlain(id) || data?.rootdesk !== 1 || !port) return;
  forget(id);
  const bound = Object.entries(frameHandlers).map(([name, handle]) => [name, (/** @type {any} */ body) => handle(id, body)]);
  frame(id).peer = Peer.over(port, Object.fromEntries(bound));
});

events.addEventListener("frame", (event) => {
  const { id } = /** @type {CustomEvent} */ (event).detail;
  const element = frameOf(id);
  setProblem(id, null);
  expect(id);
  if (isPlain(id)) element?.addEventListener("load", () => frameOf(id) === element && becomeReady(id));
});

on("welcome", (welcome) => {
  ({ plain, patience } = welcome);
  for (const id of ids()) {
    if (frames.has(id)) report(id);
    else frame(id).place = welcome.places[id] ?? "/";
  }
});
