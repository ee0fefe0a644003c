// The behaviour of a list: searching as one types, paging, and picking one row or several.

import { hit, part, parts } from "./elements.js";

/**
 * @param {HTMLElement} area
 * @param {(place: string) => void} go
 * @param {(ids: string[]) => void} pick No ids means none of them.
 * @returns {(fresh: boolean) => void} Call after each redraw. Ticks outlast a search unless `fresh`.
 */
export function finder(area, go, pick) {
  /** @type {Set<string>} */
  const chosen = new Set();
  const boxes = () => /** @type {HTMLInputElement[]} */ (parts("[data-choice]", area));

  function draw() {
    const all = area.querySelector("[data-choose-all]");
    if (!(all instanceof HTMLInputElement)) return;
    for (const box of boxes()) box.checked = chosen.has(box.value);
    all.checked = chosen.size > 0 && boxes().every((box) => box.checked);
    const button = part("[data-pick-chosen]", area);
    button.toggleAttribute("disabled", !chosen.size);
    button.textContent = chosen.size ? `Pick ${chosen.size} selected` : "Pick selected";
  }

  area.addEventListener("input", (event) => {
    const { target } = event;
    const form = hit(event, "form[role=search]");
    if (form instanceof HTMLFormElement) {
      const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
      go(`${form.getAttribute("action")}?${query}`);
    } else if (target instanceof HTMLInputElement && target.matches("[data-choice], [data-choose-all]")) {
      for (const { value } of "choice" in target.dataset ? [target] : boxes()) chosen[target.checked ? "add" : "delete"](value);
      draw();
    }
  });

  area.addEventListener("submit", (event) => event.preventDefault());

  area.addEventListener("click", (event) => {
    const link = hit(event, "a[href^='/']:not([download])");
    const one = hit(event, "[data-pick]")?.dataset.pick;
    if (link) {
      event.preventDefault();
      go(link.getAttribute("href") ?? "/");
    } else if (one) pick([one]);
    else if (hit(event, "[data-pick-chosen]")) pick([...chosen]);
    else if (hit(event, "[data-pick-none]")) pick([]);
  });

  return (fresh) => {
    if (fresh) chosen.clear();
    draw();
  };
}
