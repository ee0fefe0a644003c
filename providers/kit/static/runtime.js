// What any provider's page needs: the channel to Root, the sign-in, and its tools.
// It draws nothing, so a page that renders itself can use it too.

import { keysOf } from "./keys.js";
import { Peer, reasonOf } from "./peer.js";
import { registerTools } from "./webmcp.js";

/** @import { Handlers } from "./peer.js" */
/**
 * @typedef {object} Page
 * @property {(place: string) => Promise<unknown>} open Shows the first view.
 * @property {() => boolean} busy Whether a person's draft is on screen.
 * @property {() => Promise<object>} before Stores unsent typing, and gives more fields for the call's request.
 * @property {(reply: any) => void} show
 */
/**
 * @typedef {object} Adapter How a page adds tools of its own, or wraps those of its server.
 * @property {(served: ToolDeclaration[]) => ToolDeclaration[]} list `settle` must stay last.
 * @property {(name: string, input: any, served: (name: string, input: any) => Promise<unknown>) => Promise<unknown>} call
 */

// The visit's cookie lasts 90 seconds.
const RENEW_MS = 60_000;
const html = document.documentElement;

/** The server's reason for not carrying out a request. */
export class Refusal extends Error {
  /** @param {{code: string, message: string, recovery?: string}} fault */
  constructor(fault) {
    super(fault.message);
    this.fault = fault;
  }
}

/** @type {Handlers} What Root may ask of this page. Other modules add to it. */
export const handlers = {};
const { port1, port2 } = new MessageChannel();
export const root = Peer.over(port1, handlers);

/** @type {Promise<unknown> | undefined} */
let launching;
let launchedAt = 0;
/** @type {ToolDeclaration[]} */
let tools = [];
let edition = "";
/** @type {string[]} */
let shortcuts = [];
/** @type {Page} */
let page;
/** @type {Adapter} */
let adapter = { list: (served) => served, call: (name, input, served) => served(name, input) };

/**
 * @param {string} name
 * @param {BodyInit} body
 * @param {boolean} [keepalive]
 */
export async function send(name, body, keepalive = false) {
  const response = await fetch(`/app/${name}`, { method: "POST", body, keepalive }).catch(() => {
    throw new Error(`${document.title} cannot reach its server`);
  });
  if (response.ok) return response;
  const message = `${document.title} answered ${response.status} ${response.statusText}`;
  const { error } = await response.json().catch(() => ({ error: { code: "PROVIDER_UNAVAILABLE", message } }));
  throw new Refusal(error);
}

/**
 * @param {string} name
 * @param {object} body
 * @param {boolean} [keepalive]
 */
export const post = async (name, body, keepalive) => (await send(name, JSON.stringify(body), keepalive)).json();

/** Makes sure of a current sign-in. Nothing is on a timer, which a hidden tab would throttle. */
export async function signedIn() {
  if (Date.now() - launchedAt < RENEW_MS) return;
  launching ??= root.ask("launch")
    .then((token) => post("launch", { token }))
    .then(() => (launchedAt = Date.now()))
    .finally(() => (launching = undefined));
  await launching;
}

/**
 * @param {string} name
 * @param {object} [body]
 */
export async function request(name, body = {}) {
  await signedIn();
  const reply = await post(name, body).catch(async (failure) => {
    if (failure.fault?.code !== "AUTH_REQUIRED") throw failure;
    launchedAt = 0;
    await signedIn();
    return post(name, body);
  });
  // The server tells of an erasure again until Root's answer reaches it.
  for (const seal of reply.erasures ?? []) root.ask("erased", { seal }).then((answer) => request("forgotten", { seal: answer })).catch(() => {});
  if (edition && reply.edition !== edition && name !== "tools") await offerTools();
  return reply;
}

/**
 * Errors are values here, since WebMCP drops the message of anything thrown.
 * @param {string} name
 * @param {any} input
 */
async function call(name, input) {
  const waits = () => name !== "settle" && page.busy();
  try {
    if (waits() && input?._ticket) return { busy: true };
    const reply = await request("call", { ...await page.before(), tool: name, arguments: input });
    // The person may have begun to type meanwhile. The same call is safe to send again.
    if (waits()) return { busy: true };
    page.show(reply);
    return { outcome: reply.outcome };
  } catch (failure) {
    const fault = failure instanceof Refusal ? failure.fault : { code: "PROVIDER_UNAVAILABLE", message: reasonOf(failure) };
    return { ok: false, error: fault };
  }
}

async function register() {
  if (!("registerTools" in html.dataset)) return;
  await registerTools(adapter.list(tools), (name, input) => adapter.call(name, input, call), [html.dataset.root ?? ""]);
}

/** @param {Adapter} next Give it again whenever its list would differ. */
export async function adapt(next) {
  adapter = next;
  if (edition) await register();
}

async function offerTools() {
  const offered = await request("tools");
  if (offered.edition !== edition) {
    ({ tools, edition } = offered);
    await register();
  }
  return offered;
}

/** @param {{shortcuts?: string[], profile?: Record<string, string>}} settings */
function configure(settings) {
  shortcuts = settings.shortcuts ?? shortcuts;
  for (const [name, value] of Object.entries(settings.profile ?? {})) html.setAttribute(`data-${name.replace("_", "-")}`, value);
}

Object.assign(handlers, {
  configure,
  list: () => adapter.list(tools),
  call: (/** @type {{name: string, input: unknown}} */ { name, input }) => adapter.call(name, input, call),
  async leave() {
    await page.before();
    launchedAt = 0;
    await post("leave", {});
  },
});

addEventListener("keydown", (event) => {
  const keys = keysOf(event);
  if (event.defaultPrevented || !shortcuts.includes(keys)) return;
  event.preventDefault();
  if (!event.repeat) root.tell("keys", { keys });
});
addEventListener("focus", () => root.tell("focus"));
addEventListener("pointerdown", () => root.tell("focus"));
addEventListener("pagehide", () => root.tell("bye"));

/**
 * Says what the app offers once the page is ready, or null if it failed.
 * @param {Page} shown
 */
export async function connect(shown) {
  page = shown;
  parent.postMessage({ rootdesk: 1 }, html.dataset.root ?? "", [port2]);
  try {
    const { supports, approves } = await offerTools();
    const { place, ...settings } = await root.ask("hello", { supports, approves });
    configure(settings);
    await page.open(place);
    root.tell("ready");
    return { approves };
  } catch (failure) {
    root.tell("failed", { reason: reasonOf(failure) });
    return null;
  }
}
