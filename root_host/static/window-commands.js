// The commands of the Apps and Window menus. Those for one window act on the topmost.

import { register } from "./commands.js";
import { steer } from "./drag.js";
import { part } from "./elements.js";
import { ZONES } from "./geometry.js";
import { CHORD } from "./keys.js";
import { commit, emit, front, panes, phone, snap } from "./stage.js";
import { minimize, show, tile } from "./windows.js";

/** @import { Command } from "./commands.js" */
/** @import { Pane } from "./stage.js" */

const running = () => panes.filter((pane) => pane.state !== "closed");
const movable = () => Boolean(front()) && !phone.matches;

/**
 * @param {Omit<Command, "run">} command
 * @param {(pane: Pane) => void} act
 */
function onFront(command, act) {
  register({
    menu: "Window",
    enabled: () => Boolean(front()),
    ...command,
    run() {
      const pane = front();
      if (pane) act(pane);
    },
  });
}

/** @param {number} by */
function cycle(by) {
  const ring = running();
  const at = ring.findIndex((pane) => pane === front());
  show(ring[at < 0 ? 0 : (at + by + ring.length) % ring.length].id);
}

panes.forEach(({ id, label }, index) => register({
  id: `open:${id}`,
  title: `Open ${label}`,
  menu: "Apps",
  keys: index < 9 ? `${CHORD}+${index + 1}` : undefined,
  run: () => show(id),
}));

register({ id: "tile", title: "Tile all windows", menu: "Window", keys: `${CHORD}+G`, enabled: movable, run: tile });
onFront({ id: "minimize", title: "Minimise", keys: `${CHORD}+ArrowDown` }, (pane) => minimize(pane.id));
onFront({ id: "maximize", title: "Maximise or restore", keys: `${CHORD}+ArrowUp`, enabled: movable }, (pane) => {
  pane.maximized = !pane.maximized;
  commit(pane);
});
onFront({ id: "steer", title: "Move or resize with the keys", keys: `${CHORD}+M`, enabled: movable }, steer);

for (const [name, zone] of Object.entries(ZONES)) {
  const keys = { left: `${CHORD}+ArrowLeft`, right: `${CHORD}+ArrowRight` }[name];
  const title = `Snap ${name.replace("-", " ")}`;
  onFront({ id: `snap:${name}`, title, group: "snap", keys, enabled: movable }, (pane) => {
    snap(pane, zone);
    commit(pane);
  });
}

const go = { menu: "Window", group: "go" };
const any = () => running().length > 0;
register({ ...go, id: "next-window", title: "Next window", keys: `${CHORD}+J`, enabled: any, run: () => cycle(1) });
register({ ...go, id: "previous-window", title: "Previous window", keys: `${CHORD}+K`, enabled: any, run: () => cycle(-1) });
register({ ...go, id: "focus-dock", title: "Go to the dock", keys: `${CHORD}+D`, run: () => part(".dock-button:not([hidden])").focus() });
register({ ...go, id: "focus-menubar", title: "Go to the menu bar", keys: `${CHORD}+F`, run: () => part("[data-menu]").focus() });
onFront({ id: "close", title: "Close window", group: "close", keys: `${CHORD}+Q` }, (pane) => emit("close-request", pane.id));
