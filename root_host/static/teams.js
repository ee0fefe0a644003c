// Makes a passkey once the Account panel's form has been approved with the password.

import { attempt, say } from "./dialogs.js";
import { hit } from "./elements.js";
import { redraw } from "./panels.js";
import { createPasskey } from "./passkeys.js";
import { ask } from "./socket.js";

document.addEventListener("answered", (event) => {
  if (!hit(event, "#new-passkey")) return;
  const { name, challenge, options } = /** @type {CustomEvent} */ (event).detail;
  attempt(async () => {
    await ask("add-passkey", { name, challenge, answer: await createPasskey(options) });
    say("Passkey added.");
    redraw();
  });
});
