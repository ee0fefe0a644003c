// Root's side of one window, for the check: the frame, the channel, and calls by either transport.

import { Peer, reasonOf } from "../static/peer.js";

const frame = document.createElement("iframe");
/** @type {PromiseWithResolvers<string | null>} Why it did not start, or null once it is ready. */
const starting = Promise.withResolvers();
/** @type {Peer | undefined} */
let peer;
let origin = "";
let seconds = 0;

/** @type {<T, L>(work: Promise<T>, late: () => L) => Promise<T | L>} */
const inTime = (work, late) =>
  Promise.race([work, new Promise((resolve) => setTimeout(resolve, seconds * 1000)).then(late)]);

/** @param {() => Promise<unknown>} work */
const answer = (work) => inTime(
  work().then((value) => ({ value }), (failure) => ({ trouble: `it threw (${reasonOf(failure)})` })),
  () => ({ trouble: `it did not answer within ${seconds} s` }));

const handlers = {
  async launch() {
    const token = await (await fetch("/launch")).text();
    if (!token) throw new Error("Nobody is signed in to Root");
    return token;
  },
  "hello": () => ({ place: "/", shortcuts: [], profile: {} }),
  "may-save": () => false,
  "ready": () => starting.resolve(null),
  "failed": (/** @type {{reason: string}} */ { reason }) => starting.resolve(`it could not start: ${reason}`),
};

addEventListener("message", (event) => {
  const [port] = event.ports;
  if (event.source !== frame.contentWindow || event.origin !== origin || event.data?.rootdesk !== 1 || !port) return;
  peer?.close();
  peer = Peer.over(port, handlers);
});

/** @param {{url: string, patience: number}} target */
export async function open({ url, patience }) {
  [origin, seconds] = [new URL(url).origin, patience];
  frame.allow = `tools ${origin}`;
  frame.setAttribute("sandbox", "allow-scripts allow-same-origin allow-forms allow-downloads");
  frame.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";
  frame.src = url;
  const loaded = new Promise((resolve) => frame.addEventListener("load", resolve));
  document.body.append(frame);
  await inTime(Promise.race([loaded, starting.promise]), () => null);
}

export const started = () => inTime(starting.promise, () =>
  `it did not ${peer ? 'say "ready"' : "open the channel"} within ${seconds} s`);

async function nativeTools() {
  const found = await document.modelContext?.getTools?.({ fromOrigins: [origin] }).catch(() => []);
  return (found ?? []).filter((tool) => (tool.source ?? tool.window) === frame.contentWindow);
}

/** @param {{native: boolean}} how */
export const list = ({ native }) => answer(async () => {
  /** @type {ToolDeclaration[]} */
  const tools = native ? await nativeTools() : await peer?.ask("list") ?? [];
  return tools.map(({ name, title, description, inputSchema, annotations }) => ({
    name, description, title: title ?? "", input_schema: inputSchema ?? {}, read_only: Boolean(annotations?.readOnlyHint),
  }));
});

/** @param {{native: boolean, name: string, input: object}} request */
export const call = ({ native, name, input }) => answer(async () => {
  const tool = native && (await nativeTools()).find((each) => each.name === name);
  return tool ? document.modelContext?.executeTool?.(tool, input) : JSON.stringify(await peer?.ask("call", { name, input }));
});

export const isUp = () => answer(() => fetch(`${origin}/healthz`).then(({ ok }) => ok, () => false));

export const leave = () => answer(async () => peer?.ask("leave"));
