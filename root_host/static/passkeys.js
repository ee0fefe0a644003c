// The browser's half of passkeys. Root's server writes the options and checks the answers.

import { make, part } from "./elements.js";

/** @param {() => Promise<Credential | null>} ceremony */
async function answerOf(ceremony) {
  try {
    return JSON.stringify(await ceremony());
  } catch (cause) {
    const known = cause instanceof DOMException && cause.name === "InvalidStateError";
    const reason = known ? "This device already holds a passkey for your account." : "The browser gave no passkey: it was cancelled, or none is on this device.";
    throw new Error(reason, { cause });
  }
}

/** @param {string} options */
export const createPasskey = (options) => answerOf(() =>
  navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(JSON.parse(options)) }));

/**
 * Lets a form's `data-passkey` button submit it, with the signature in place of a password.
 * @param {HTMLFormElement} form
 */
export function offerPasskey(form) {
  const button = form.querySelector("[data-passkey]");
  button?.addEventListener("click", async () => {
    const options = JSON.parse(button.getAttribute("data-passkey") ?? "");
    try {
      const value = await answerOf(() => navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }));
      const field = form.appendChild(make("input", { type: "hidden", name: "passkey", value }));
      form.noValidate = true;
      form.requestSubmit(part("button.primary", form));
      form.noValidate = false;
      field.remove();
    } catch (failure) {
      part("[data-trouble]", form).textContent = /** @type {Error} */ (failure).message;
    }
  });
}
