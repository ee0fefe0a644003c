// What the palette finds besides commands: playbooks, and records through each app's own window.

import { visit } from "./by-hand.js";
import { attempt } from "./dialogs.js";
import { askFrame } from "./frames.js";
import { addSource } from "./palette.js";
import { openPanel } from "./panels.js";
import { score } from "./ranking.js";
import { ask, on } from "./socket.js";
import { ids } from "./windows.js";

let patience = 0;
/** @type {string[]} No other site learns what the person types. */
let trusted = [];

on("welcome", (welcome) => ({ trusted, patience } = welcome));

addSource(async (query) => {
  /** @type {{name: string, title: string, description: string}[]} */
  const playbooks = await ask("playbook-titles");
  return playbooks.filter(({ title }) => score({ title, detail: "playbook" }, query)).map(({ name, title, description }) => (
    { group: "Playbooks", title, detail: description, run: () => openPanel("playbook", { playbook: name }) }));
});

for (const id of ids()) {
  addSource(async (query) => {
    if (query.length < 2 || !trusted.includes(id)) return [];
    /** @type {{group: string, label: string, summary: string, place: string}[]} */
    const found = await new Promise((resolve, reject) => {
      askFrame(id, "find", { query }).then(resolve, reject);
      setTimeout(reject, patience * 1000);
    });
    return found.map(({ group, label, summary, place }) => ({ group, title: label, detail: summary, run: () => attempt(() => visit(id, place)) }));
  });
}
