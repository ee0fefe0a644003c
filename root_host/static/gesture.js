// Follows one press of the pointer until it is released, wherever that is.

import { stage } from "./stage.js";

const SLOP = 5;

/**
 * Neither function is called for a mere click. Escape ends the gesture with `keep` false.
 * @param {HTMLElement} handle
 * @param {PointerEvent} down
 * @param {(dx: number, dy: number) => void} follow
 * @param {(keep: boolean) => void} finish
 */
export function track(handle, down, follow, finish) {
  const gesture = new AbortController();
  const { signal } = gesture;
  let moving = false;

  /** @param {boolean} keep */
  function end(keep) {
    gesture.abort();
    stage.classList.remove("dragging");
    if (moving) finish(keep);
  }

  // Capture alone is not always honoured over another process's frame, so the class shields them.
  handle.setPointerCapture(down.pointerId);
  stage.classList.add("dragging");
  handle.addEventListener("pointermove", ({ clientX, clientY }) => {
    const [dx, dy] = [clientX - down.clientX, clientY - down.clientY];
    moving ||= Math.hypot(dx, dy) >= SLOP;
    if (moving) follow(dx, dy);
  }, { signal });
  handle.addEventListener("pointercancel", () => end(false), { signal });
  handle.addEventListener("pointerup", () => end(true), { signal });
  handle.addEventListener("lostpointercapture", () => end(true), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && end(false), { signal });
}
