// Shows a window's marks: who holds it, what it waits for, and whether it has loaded.

import { part } from "./elements.js";

/** @import { Pane } from "./stage.js" */

const news = part("#window-news");

/**
 * The one thing that a window and its dock icon say about it.
 * @param {Pane} pane
 */
export function statusOf({ marks: { controlled, waiting, holder } }) {
  if (controlled) return { mood: "controlled", text: "You have control" };
  if (waiting) return { mood: "waiting", text: `Waiting for you · ${waiting}` };
  if (holder) return { mood: "held", text: holder };
  return { mood: "idle", text: "" };
}

/** @param {Pane} pane */
export function drawMarks(pane) {
  const { element, frame, marks } = pane;
  const { mood, text } = statusOf(pane);
  const status = part(".window-status", element);
  if (mood === "waiting" && status.title !== text) news.textContent = `${pane.label}: ${text}`;
  if (mood !== "waiting" && news.textContent === `${pane.label}: ${status.title}`) news.textContent = "";
  element.dataset.mood = mood;
  status.textContent = text || new URL(pane.origin).host;
  status.title = text;

  const take = part("[data-action=take-control]", element);
  const back = part("[data-action=hand-back]", element);
  const [shown, gone] = marks.controlled ? [back, take] : [take, back];
  take.classList.toggle("quiet", mood === "idle");
  shown.hidden = false;
  if (document.activeElement === gone) shown.focus();
  gone.hidden = true;

  part(".window-loading", element).hidden = marks.ready || Boolean(marks.problem);
  part(".window-problem", element).hidden = !marks.problem;
  part(".window-problem p", element).textContent = marks.problem;
  if (frame) frame.inert = Boolean(marks.problem);
}
