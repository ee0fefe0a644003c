// Asks for the password or a passkey on Root's own origin when a request needs more than a click.

import { modal } from "./dialogs.js";
import { part } from "./elements.js";
import { frameHandlers } from "./frames.js";
import { offerPasskey } from "./passkeys.js";
import { reasonOf } from "./peer.js";
import { ask } from "./socket.js";

/**
 * Makes a request of a `guarded` handler. Gives its result, or `cancelled` if the person cancels.
 * @param {string} name
 * @param {object} [data]
 * @param {unknown} [cancelled]
 * @returns {Promise<any>}
 */
export async function proven(name, data, cancelled = null) {
  const first = await ask(name, data);
  if (!first?.prove) return first;
  const { dialog, closed } = modal("Approve", first.prove);
  const form = /** @type {HTMLFormElement} */ (part("form", dialog));
  /** @type {Promise<void> | undefined} */
  let sending;
  let result = cancelled;

  async function send() {
    part("[data-trouble]", form).textContent = "";
    try {
      result = await ask(name, { ...data, proof: Object.fromEntries(new FormData(form)) });
      dialog.close();
    } catch (failure) {
      part("[data-trouble]", form).textContent = reasonOf(failure);
      /** @type {HTMLInputElement} */ (part("[name=password]", form)).select();
    }
    sending = undefined;
  }

  offerPasskey(form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending ??= send();
  });
  await closed;
  // Closing the dialog cannot take back a proof that is on its way.
  await sending;
  return result;
}

frameHandlers.approve = (provider, { challenge }) => proven("approve", { provider, challenge });
