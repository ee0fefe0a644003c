// The inspector's place on the desktop, and what the menu bar says about runs and the browser.

import "./looks.js";
import "./sources.js";
import "./waits.js";
import { register } from "./commands.js";
import { attempt } from "./dialogs.js";
import { part } from "./elements.js";
import { frameEvents } from "./frames.js";
import { registered } from "./gateway.js";
import { CHORD } from "./keys.js";
import { call, closePanel, covers, crowds, openPanel, panelEvents, redraw, shown } from "./panels.js";
import { transportOf } from "./relay.js";
import { ask, on, tell } from "./socket.js";
import { events } from "./windows.js";

const MODES = { "native": "Native WebMCP", "top-level": "Top-level WebMCP", "channel": "Message channel", "off": "Browser tools off" };
const inspector = part("#inspector");
const button = part("#inspector-button");
const chip = part("#mode");
/** @type {{preferences: {pace: string, inspector: boolean}, trusted: string[], tools: unknown[]} | undefined} */
let known;

function toggle() {
  const opening = Boolean(inspector.hidden);
  if (!crowds.matches) tell("prefer", { inspector: opening });
  if (opening) return openPanel(shown.name, shown.query);
  if (inspector.contains(document.activeElement)) button.focus();
  return closePanel();
}

async function showMode() {
  const nested = document.modelContext?.executeTool && !known?.trusted.some((id) => transportOf(id) === "channel");
  const mode = !known?.tools.length ? "off" : !await registered.promise ? "channel" : nested ? "native" : "top-level";
  document.body.dataset.mode = mode;
  part("span", chip).textContent = MODES[mode];
  chip.hidden = false;
}

on("welcome", (welcome) => {
  if (!known && inspector.hidden && welcome.preferences.inspector && !crowds.matches) openPanel("activity", {}, { focus: false });
  known = welcome;
  showMode();
});
on("preferences", (preferences) => known && (known.preferences = preferences));
on("moved", () => inspector.querySelector("[data-live]") && redraw());
on("marks", ({ running }) => (part("#stop-everything").hidden = !running));
frameEvents.addEventListener("transport", showMode);
panelEvents.addEventListener("moved", () => (button.ariaExpanded = String(!inspector.hidden)));
inspector.addEventListener("keydown", (event) => event.key === "Escape" && covers.matches && toggle());
events.addEventListener("wanted", () => covers.matches && closePanel());

register({ id: "inspector", title: "Show or hide the inspector", menu: "Window", group: "inspector", keys: `${CHORD}+S`, run: toggle });
for (const [pace, title] of [["watch", "Slow runs to Watch pace"], ["instant", "Run at full speed"]]) {
  const run = () => attempt(() => ask("prefer", { pace }).then(redraw));
  register({ id: `pace:${pace}`, title, menu: "Agent", group: "pace", enabled: () => known?.preferences.pace !== pace, run });
}
if (document.querySelector("#try-it")) register({ id: "try-it", title: "Try it", menu: "Agent", group: "try", run: () => call(part("#try-it")) });
