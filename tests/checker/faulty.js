/* global settings */
import { Peer } from "./peer.js";
import { registerTools } from "./webmcp.js";

const has = (fault) => settings.faults.includes(fault);
const post = (name, body) => fetch(`/${name}`, {
  method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body),
}).then((response) => response.json());

async function launch() {
  const { error } = await post("launch", { token: await root.ask("launch") });
  if (error) throw new Error(error.message);
}

async function call(name, input) {
  let reply = await post("call", { name, input });
  if (reply.error?.code === "AUTH_REQUIRED") reply = await launch().then(() => post("call", { name, input }), () => reply);
  document.querySelector("main").innerHTML = reply.form ? "<button>Reject</button><button>Save</button>" : "Memos";
  return reply;
}

const { port1, port2 } = new MessageChannel();
const root = Peer.over(port1, {
  list: () => settings.tools.slice(has("two-lists") ? 1 : 0),
  call: ({ name, input }) => call(name, input),
  leave: () => post("leave", {}),
});
parent.postMessage({ rootdesk: 1 }, settings.root, [port2]);
try {
  if (has("needs-webmcp")) document.modelContext.addEventListener("toolchange", () => {});
  await launch();
  await registerTools(settings.tools, call, has("unexposed") ? [] : [settings.root, ...has("overexposed") ? [location.origin] : []]);
  root.tell("ready");
} catch (failure) {
  root.tell("failed", { reason: failure.message });
}
