// Lists and calls a window's tools for the server: by native WebMCP where that works, else by the channel.

import { frame, frameEvents, isPlain, ready } from "./frames.js";
import { handlers } from "./socket.js";
import { frameOf, originOf } from "./windows.js";

/** @import { Peer } from "./peer.js" */

// The server refuses far less than this. The cut keeps a huge result from closing the socket.
const MAX_REPLY = 2_100_000;

/** @type {Map<string, {revision: string, transport: string, tools: string}>} */
const listings = new Map();
/** @type {WeakSet<Peer>} Documents whose tools the browser lists but cannot call. */
const uncallable = new WeakSet();
/** @type {Map<string, AbortController>} For each window, how to abort its latest call. */
const latest = new Map();
/** @type {Set<string>} Windows that the person has taken, whether or not the server has heard yet. */
export const taken = new Set();

/** @param {string} id */
export const transportOf = (id) => listings.get(id)?.transport ?? null;

/** @param {string} id */
export async function nativeTools(id) {
  const origin = originOf(id);
  const view = frameOf(id)?.contentWindow;
  const found = await document.modelContext?.getTools?.({ fromOrigins: [origin] }).catch(() => []);
  return (found ?? []).filter((tool) => tool.origin === origin && (tool.source ?? tool.window) === view);
}

/**
 * Fields are read by name: in some browsers a tool cannot be spread or stringified.
 * @param {ToolDeclaration} tool
 */
const contractOf = ({ name, title, description, inputSchema, annotations }) => ({
  name,
  read_only: annotations?.readOnlyHint === true,
  title: title ?? "",
  description,
  input_schema: (typeof inputSchema === "string" ? JSON.parse(inputSchema) : inputSchema) ?? {},
});

/** @param {string} id */
async function discover(id) {
  const { peer } = await ready(id);
  const found = peer && uncallable.has(peer) ? [] : await nativeTools(id);
  // A provider registers `settle` last, so a list without it is not whole.
  const native = isPlain(id) || found.some((tool) => tool.name === "settle") ? found : null;
  const transport = native ? "native" : "channel";
  const tools = JSON.stringify((native ?? await peer?.ask("list") ?? []).map(contractOf)).slice(0, MAX_REPLY);
  let listing = listings.get(id);
  if (listing?.tools !== tools || listing.transport !== transport) {
    listings.set(id, listing = { revision: crypto.randomUUID(), transport, tools });
    frameEvents.dispatchEvent(new CustomEvent("transport", { detail: { id } }));
  }
  return { listing, native, peer };
}

/** @param {{provider: string, revision: string | null}} request */
async function list({ provider, revision }) {
  const { listing } = await discover(provider);
  return listing.revision === revision ? null : listing;
}

/**
 * With a revision, the call is made only if the tools are still those of that revision.
 * @param {{provider: string, name: string, input: object, revision: string | null}} request
 */
async function call({ provider, name, input, revision }) {
  const { listing, native, peer } = await discover(provider);
  if (revision && revision !== listing.revision) return { listing };
  if (revision && taken.has(provider)) return { reply: JSON.stringify({ busy: true }), unsent: true };
  const tool = native?.find((each) => each.name === name);
  if (!tool) return { reply: JSON.stringify(await peer?.ask("call", { name, input }) ?? null).slice(0, MAX_REPLY) };
  const controller = new AbortController();
  const { signal } = controller;
  latest.set(provider, controller);
  try {
    if (!document.modelContext?.executeTool) throw new Error("this browser cannot call a frame's tools");
    return { reply: (await document.modelContext.executeTool(tool, input, { signal })).slice(0, MAX_REPLY).toWellFormed() };
  } catch (failure) {
    // A provider's tools never throw. The server decides whether to send the call again.
    if (peer && frame(provider).peer === peer && !signal.aborted) uncallable.add(peer);
    throw failure;
  }
}

Object.assign(handlers, { list, call, abort: (/** @type {{provider: string}} */ { provider }) => latest.get(provider)?.abort() });
