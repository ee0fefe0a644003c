// Redraws what is on screen when a colleague changes something, unless the person is working in it.

import { handlers, request, root, signedIn } from "./runtime.js";
import { current, refresh, view } from "./view.js";

const MAX_PAUSE_MS = 30_000;
let beat = 0;
let pause = 0;
let approves = false;
let told = "[]";
let drawing = false;

const awaiting = async () => (approves ? (await request("awaiting")).items : []);

async function redraw() {
  // Nor does a list move under someone who is picking from it.
  const held = current.key || view.querySelector("form:not([role=search]), [data-still]");
  if (drawing || held || document.hidden || current.beat >= beat) return;
  drawing = true;
  const [before, heard] = [current, beat];
  const drawn = await refresh().catch(() => false);
  drawing = false;
  // The count goes back when a backup is restored.
  if (drawn && beat === heard) beat = current.beat;
  if (current !== before) redraw();
}

async function changed() {
  redraw();
  if (!approves) return;
  // It may be the decision that a run waits for.
  root.tell("nudge");
  const items = await awaiting();
  if (told !== (told = JSON.stringify(items))) root.tell("awaiting", { items });
}

function again() {
  setTimeout(open, pause);
  pause = Math.min(pause * 2 + 500, MAX_PAUSE_MS);
}

async function open() {
  try {
    await signedIn();
  } catch {
    return again();
  }
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/app/live`);
  socket.onmessage = ({ data }) => {
    [beat, pause] = [Number(data), 0];
    changed().catch(() => {});
  };
  socket.onclose = again;
}

/** @param {{approves: boolean}} offered */
export function listen(offered) {
  ({ approves } = offered);
  open();
}

// A change may have been announced while this view was on its way.
view.addEventListener("shown", () => queueMicrotask(redraw));
document.addEventListener("visibilitychange", redraw);
Object.assign(handlers, { awaiting });
