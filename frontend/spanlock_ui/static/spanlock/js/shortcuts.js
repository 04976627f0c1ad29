/** Read a shortcut's letter on any keyboard layout. */

const IS_APPLE = /^(Mac|iP)/.test(globalThis.navigator?.platform ?? "");

/**
 * The Latin letter of a key, in lower case. It follows the layout where that has Latin letters, as
 * AZERTY and Dvorak do. On other layouts it is the letter that a US keyboard has in that place.
 * @param {Pick<KeyboardEvent, "key" | "code" | "keyCode" | "altKey">} event
 * @returns {string} empty if the key has no such letter
 */
export function letterOf({ key, code, keyCode, altKey }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (/^[ -~]$/.test(key) && !(IS_APPLE && altKey)) return "";
  // Option changes `key` on a Mac, and only `keyCode` still follows the layout.
  const known = String.fromCharCode(keyCode);
  if (/^[A-Z]$/.test(known)) return known.toLowerCase();
  if (/^[\p{Script=Latin} -~]$/u.test(key)) return "";
  return /^Key([A-Z])$/.exec(code)?.[1].toLowerCase() ?? "";
}

/**
 * Whether a key that is pressed with Alt is part of a word, as ß, ł and accents are on a Mac.
 * Elsewhere, Alt with a Cyrillic or Greek letter types nothing.
 * @param {Pick<KeyboardEvent, "key">} event
 */
export function typesWithAlt({ key }) {
  const letters = IS_APPLE ? /^[\p{L}@]$/u : /^\p{Script=Latin}$/u;
  return key === "Dead" || (letters.test(key) && !/^[a-z]$/i.test(key));
}

/** Whether a Mac would type a character for this key. @param {Pick<KeyboardEvent, "key">} event */
export const typesWithOption = ({ key }) => IS_APPLE && [...key].length === 1;
