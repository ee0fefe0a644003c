// Starts the desktop, keeps its layout, and ends it on sign-out or when another tab takes over.

import "./approve.js";
import "./gateway.js";
import "./menubar.js";
import "./palette.js";
import "./window-commands.js";
import { visit } from "./by-hand.js";
import { register } from "./commands.js";
import { drop } from "./control.js";
import { attempt, confirm } from "./dialogs.js";
import { part } from "./elements.js";
import { frame, isPlain } from "./frames.js";
import { connect, handlers, on, tell } from "./socket.js";
import { events, frameOf, ids, labelOf, layout, originOf, restore } from "./windows.js";

const LAYOUT_MS = 250;
const connection = part("#connection");
const elsewhere = /** @type {HTMLDialogElement} */ (part("#elsewhere"));
let started = false;
let layoutTimer = 0;

const keepLayout = () => tell("layout", { layout: layout() });
/** @param {string} name */
const askAll = (name) => Promise.allSettled(ids().map((id) => frame(id).ready && frame(id).peer?.ask(name)));

/**
 * The page's headers list the origins, so a change needs a new page.
 * @param {{origins: Record<string, string>}} now
 */
async function checkOrigins({ origins }) {
  if (Object.keys(origins).length === ids().length && ids().every((id) => origins[id] === originOf(id))) return;
  // Root cannot store what is typed in a plain site.
  const open = ids().filter((id) => id in origins && isPlain(id) && frameOf(id)).map(labelOf);
  const loss = `The list of apps has changed. Anything unsaved in ${open.join(", ")} will be lost, so you can also reload later.`;
  if (open.length && !await confirm("Reload the desktop?", loss, "Reload")) return;
  await askAll("store");
  location.reload();
}

on("origins", checkOrigins);

on("welcome", (welcome) => {
  connection.hidden = true;
  checkOrigins(welcome);
  if (started) return keepLayout();
  started = true;
  restore(welcome.layout);
  const query = new URLSearchParams(location.search);
  const id = query.get("open") ?? "";
  if (!ids().includes(id)) return;
  history.replaceState(null, "", "/");
  attempt(() => visit(id, query.get("at") ?? "/"));
});

events.addEventListener("change", () => {
  clearTimeout(layoutTimer);
  layoutTimer = setTimeout(keepLayout, LAYOUT_MS);
});
addEventListener("pagehide", keepLayout);

on("offline", () => (connection.hidden = false));
on("signed-out", () => location.assign("/sign-in"));
on("elsewhere", () => {
  connection.hidden = true;
  elsewhere.showModal();
  for (const id of ids()) drop(id).catch(() => {});
});
elsewhere.addEventListener("cancel", (event) => event.preventDefault());
part("button", elsewhere).addEventListener("click", () => location.reload());

handlers.leave = () => askAll("leave").then(() => null);

register({
  id: "sign-out",
  title: "Sign out",
  menu: "Root",
  group: "account",
  // The server then takes back open forms, has the frames leave, and closes the socket.
  run: () => attempt(() => fetch("/sign-out", { method: "POST" })),
});

// Features' modules register their handlers first.
addEventListener("DOMContentLoaded", connect);
