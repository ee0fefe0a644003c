// Starts the set-up form on the browser's time zone, since few would look for theirs in the list.

import { part } from "./elements.js";

const list = /** @type {HTMLSelectElement} */ (part("#time_zone"));
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
if ([...list.options].some(({ value }) => value === timeZone)) list.value = timeZone;
