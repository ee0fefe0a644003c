// For pages outside the desktop whose forms take a passkey.

import { offerPasskey } from "./passkeys.js";

for (const form of document.forms) offerPasskey(form);
