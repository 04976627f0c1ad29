/** The API's limit on an edit, a reason or a comment. No field cuts text off: the page says so. */

import { gettext, interpolate } from "./i18n.js";

const MOST_CHARACTERS = 2000;

/** Why the server would refuse this text, or nothing. @param {string} text */
export function tooLong(text) {
  const { length } = [...text];
  if (length <= MOST_CHARACTERS) return "";
  return interpolate(
    gettext("This text has %(length)s characters, and the limit is %(limit)s. Shorten it."),
    { length, limit: MOST_CHARACTERS },
  );
}
