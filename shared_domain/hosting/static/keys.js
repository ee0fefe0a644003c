// Names a key press the same way on the desktop and inside every provider's frame.

export const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
// Ctrl+Alt is AltGr on many layouts, and on a Mac Option+Shift types and selects text.
export const CHORD = APPLE ? "Ctrl+Shift" : "Alt+Shift";

/**
 * "Mod+Shift+K" and the like; modifiers come in the order Mod, Ctrl, Meta, Alt, Shift.
 * Mod is Command on Apple's systems and Control elsewhere. A press that is typing text
 * through AltGr or an input method gives "".
 * @param {KeyboardEvent} event
 */
export function keysOf(event) {
  // Autofill sends key events with no key, and Firefox reports a Mac's Option as AltGr.
  if (!event.key || event.isComposing || (!APPLE && event.getModifierState("AltGraph"))) return "";
  return [
    (APPLE ? event.metaKey : event.ctrlKey) && "Mod",
    APPLE && event.ctrlKey && "Ctrl",
    !APPLE && event.metaKey && "Meta",
    event.altKey && "Alt",
    event.shiftKey && "Shift",
    keyOf(event),
  ].filter(Boolean).join("+");
}

/** @param {KeyboardEvent} event */
function keyOf({ key, code }) {
  if (key === " ") return "Space";
  if (/^[a-z.,]$/i.test(key)) return key.toUpperCase();
  // Shift, Option and non-Latin layouts change the character, so go by the key's place.
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? { Period: ".", Comma: "," }[code];
  return place ?? key;
}
