// The desktop's one connection to Root. It reconnects by itself, and requests wait for it.
//
// `news` carries the server's notices by name, and "offline", "elsewhere" and "signed-out".

import { Gone, Peer } from "./peer.js";

/** @import { Handlers } from "./peer.js" */

const ELSEWHERE = 4001;
const SIGNED_OUT = 4002;
// A connection that is silent for two of these is given up, well before a step would time out.
const PING_MS = 5000;
const tab = crypto.randomUUID();
const news = new EventTarget();

/** @type {Handlers} What the server may ask of this tab. Other modules add to it. */
export const handlers = {};
/** @type {Peer | null} */
let peer = null;
/** @type {PromiseWithResolvers<Peer>} */
let next = Promise.withResolvers();
/** @type {any} */
let welcome;
let failures = 0;

/** @type {(name: string, detail?: unknown) => void} */
const announce = (name, detail) => void news.dispatchEvent(new CustomEvent(name, { detail }));

/**
 * Listens for a notice. A module that loads late still hears the current "welcome".
 * @param {string} name
 * @param {(data: any) => unknown} listener
 */
export function on(name, listener) {
  news.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  if (name === "welcome" && peer) listener(welcome);
}

/**
 * Rejects with `Gone` if the connection drops after the request was sent.
 * @param {string} name
 * @param {object} [data]
 */
export const ask = async (name, data) => (peer ?? await next.promise).ask(name, data);

/**
 * For requests that are safe to repeat: sent again until Root answers.
 * @param {string} name
 * @param {object} [data]
 * @param {AbortSignal} [signal]
 */
export async function insist(name, data, signal) {
  for (let again = false; ; again = true) {
    const connected = peer ?? await next.promise;
    signal?.throwIfAborted();
    try {
      return await connected.ask(name, { ...data, again });
    } catch (failure) {
      if (!(failure instanceof Gone)) throw failure;
    }
  }
}

/** @type {(name: string, data?: object) => void} Dropped while offline. */
export const tell = (name, data) => peer?.tell(name, data);

export function connect() {
  // Opening the page takes the desktop from another tab; reconnecting does not.
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket?tab=${tab}${welcome ? "" : "&take"}`);
  const mine = new Peer((message) => socket.send(JSON.stringify(message)), handlers);
  let silent = false;
  // When a network goes away, neither end is told.
  const pings = setInterval(() => {
    if (silent) return closed();
    silent = true;
    if (peer === mine) mine.tell("ping");
  }, PING_MS);
  socket.onmessage = (event) => {
    silent = false;
    const message = JSON.parse(event.data);
    if (message.name === "welcome") {
      [peer, welcome, failures] = [mine, message.data, 0];
      next.resolve(mine);
    }
    if (message.name && message.id === undefined) announce(message.name, message.data);
    else mine.receive(message);
  };
  socket.onclose = ({ code }) => closed(code);

  /** @param {number} [code] */
  function closed(code) {
    clearInterval(pings);
    socket.onmessage = socket.onclose = null;
    socket.close();
    if (peer) next = Promise.withResolvers();
    peer = null;
    mine.close();
    if (code === ELSEWHERE || code === SIGNED_OUT) {
      next.promise.catch(() => {});
      next.reject(new Error(code === ELSEWHERE ? "Root is open in another tab" : "The operator has signed out"));
      return announce(code === ELSEWHERE ? "elsewhere" : "signed-out");
    }
    announce("offline");
    setTimeout(connect, Math.min(50 * 2 ** failures++, 1500) * (0.5 + Math.random()));
  }
}
