// What the desktop itself asks or says.

import { hit, make, part } from "./elements.js";
import { reasonOf } from "./peer.js";

const TOAST_MS = 8000;
const toast = part("#toast");
let toastTimer = 0;

/**
 * @param {string} text
 * @param {"ok" | "danger"} [tone]
 */
export function say(text, tone = "ok") {
  toast.textContent = text.replace(/\.?$/, ".");
  toast.className = `banner toast ${tone}`;
  // As a popover it lies above an open dialog too.
  toast.hidePopover();
  toast.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.hidePopover(), tone === "ok" ? TOAST_MS / 3 : TOAST_MS);
}

/**
 * Runs something that the person asked for, and shows why if it fails.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (failure) {
    say(reasonOf(failure), "danger");
  }
}

/**
 * Opens a dialog. When it is dismissed the keyboard goes back, which Chromium does not do for a frame.
 * @param {HTMLDialogElement} dialog
 */
export function showModal(dialog) {
  const { activeElement } = document;
  dialog.returnValue = "";
  dialog.showModal();
  dialog.addEventListener("close", () => {
    const unclaimed = document.activeElement === document.body || dialog.contains(document.activeElement);
    if (activeElement instanceof HTMLIFrameElement && unclaimed && !dialog.returnValue) activeElement.focus();
  }, { once: true });
}

/**
 * A modal dialog. `closed` gives the value of the `data-answer` button pressed, or of `close(value)`; else "".
 * @param {string} label
 * @param {string | Node} content A string is HTML that Root's server rendered.
 */
export function modal(label, content) {
  const dialog = /** @type {HTMLDialogElement} */ (make("dialog", { "aria-label": label }));
  if (typeof content === "string") dialog.innerHTML = content;
  else dialog.append(content);
  dialog.addEventListener("click", (event) => {
    const button = hit(event, "[data-answer], [data-cancel]");
    if (button) dialog.close(button.dataset.answer ?? "");
  });
  document.body.append(dialog);
  showModal(dialog);
  /** @type {Promise<string>} */
  const closed = new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue);
  }));
  return { dialog, closed };
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} verb
 */
export async function confirm(title, text, verb) {
  const buttons = make("div", { class: "row end" },
    make("button", { "data-cancel": "" }, "Cancel"), make("button", { "class": "primary", "data-answer": "yes" }, verb));
  const content = make("div", { class: "stack" }, make("h2", {}, title), make("p", { class: "muted" }, text), buttons);
  return Boolean(await modal(title, content).closed);
}
