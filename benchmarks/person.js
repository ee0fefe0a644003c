// A person with no reaction time. It runs in every document of a benchmark's desktop.

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);
const answered = new WeakSet();
let lastForm = "";

/** The seconds for which password dialogs were open, which count as the person's time. */
globalThis.person = { password: "PASSWORD", seconds: 0, approvals: 0 };

function approve() {
  const dialog = find("dialog[aria-label=Approve][open]");
  if (!dialog || answered.has(dialog)) return;
  answered.add(dialog);
  const opened = performance.now();
  dialog.addEventListener("close", () => {
    globalThis.person.seconds += (performance.now() - opened) / 1000;
    globalThis.person.approvals++;
  });
  find("dialog[open] [name=password]").value = globalThis.person.password;
  find("dialog[open] form").requestSubmit();
}

function answerTheAgent() {
  const form = find("form.write:not([data-own])");
  if (form && form.dataset.lineage !== lastForm) {
    lastForm = form.dataset.lineage;
    form.requestSubmit();
  }
  const all = find("#view [data-choose-all]");
  if (all && !answered.has(all)) {
    answered.add(all);
    all.click();
    find("#view [data-pick-chosen]").click();
  }
}

new MutationObserver(window === top ? approve : answerTheAgent).observe(document, { childList: true, subtree: true });
