// Applies the interface profile, or a preview of one, to the desktop and its windows.

import { frame, frameEvents, greeters } from "./frames.js";
import { panelEvents } from "./panels.js";
import { insist, on } from "./socket.js";
import { ids } from "./windows.js";

/** @typedef {{desktop: Record<string, string>, windows: Record<string, Record<string, string>>}} Looks */

/** @type {Looks} As the server last gave them. */
let kept = { desktop: {}, windows: {} };
let applied = "";

function apply() {
  const preview = document.querySelector("#inspector:not([hidden]) [data-preview]")?.getAttribute("data-preview");
  const text = preview ?? JSON.stringify(kept);
  if (text === applied) return;
  applied = text;
  /** @type {Looks} */
  const { desktop, windows } = JSON.parse(text);
  for (const [name, value] of Object.entries(desktop)) document.documentElement.setAttribute(`data-${name.replace("_", "-")}`, value);
  for (const id of ids()) frame(id).peer?.tell("configure", { profile: windows[id] ?? {} });
}

/** @param {Looks} looks */
function keep(looks) {
  kept = looks;
  apply();
}

on("welcome", ({ looks }) => keep(looks));
on("looks", keep);
for (const name of ["drawn", "moved"]) panelEvents.addEventListener(name, apply);
frameEvents.addEventListener("ready", apply);

greeters.push(async (provider, hello) => {
  const { profile } = await insist("greet-window", { ...hello, provider });
  kept.windows[provider] = profile;
  return { profile };
});
