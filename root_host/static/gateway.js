// Offers Root's gateway to an agent in this browser. Every call is answered by the server.

import { reasonOf } from "./peer.js";
import { insist, on } from "./socket.js";
import { registerTools } from "./webmcp.js";

// Past the server's limit, so that it gives the refusal, and well short of the socket's.
const MAX_INPUT = 300_000;
const PATIENCE_MS = 28_000;

/** @type {PromiseWithResolvers<boolean>} Whether the browser took the gateway's tools. */
export const registered = Promise.withResolvers();
let offered = "";

/**
 * @param {string} name
 * @param {unknown} input
 */
async function call(name, input) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const late = new Promise((_, reject) => signal.addEventListener("abort", () => reject(new Error("Root cannot be reached"))));
  try {
    const text = JSON.stringify(input ?? {}).slice(0, MAX_INPUT).toWellFormed();
    return await Promise.race([insist("gateway", { name, input: text, call: crypto.randomUUID() }, signal), late]);
  } catch (failure) {
    const recovery = `Ask the operator to open ${location.origin}/ in this tab. Inspect a run before repeating it.`;
    return { ok: false, action: name, changed: false, error: { code: "DESKTOP_OFFLINE", message: `${reasonOf(failure)}.`, recovery } };
  }
}

on("welcome", async ({ tools }) => {
  // Registering anew would cut short the calls that wait for this reconnection.
  if (offered === JSON.stringify(tools)) return;
  offered = JSON.stringify(tools);
  registered.resolve(await registerTools(tools, call) && tools.length > 0);
});
