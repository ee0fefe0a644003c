// Asks for the password on Root's own origin when a Save needs more than a click.

import { modal } from "./dialogs.js";
import { part } from "./elements.js";
import { frameHandlers } from "./frames.js";
import { reasonOf } from "./peer.js";
import { ask, insist } from "./socket.js";

frameHandlers.approve = async (provider, { challenge }) => {
  const { dialog, closed } = modal("Approve", await insist("approval-form", { provider, challenge }));
  const password = /** @type {HTMLInputElement} */ (part("[name=password]", dialog));
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      dialog.close(await ask("approve", { provider, challenge, password: password.value }));
    } catch (failure) {
      part(".error", dialog).textContent = reasonOf(failure);
      password.select();
    }
  });
  return await closed || null;
};
