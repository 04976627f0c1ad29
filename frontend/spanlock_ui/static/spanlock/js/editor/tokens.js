/** Tokenise typed text with the pattern that the server hands over: see `spanlock.tokens`. */

/** Text with plain spaces and composed accents. @param {string} text */
export const plain = (text) => text.replace(/[\s\p{Cc}]+/gu, " ").normalize("NFC");

/** Plain text, with straight apostrophes inside its words. @param {string} text */
export const straightened = (text) => plain(text).replace(/(?<=\p{L})’(?=\p{L})/gu, "'");

/**
 * @param {string} text @param {string} pattern
 * @param {string[]} beside The sentence's tokens. If they have a curly apostrophe, the text keeps its own.
 * @returns {string[]}
 */
export function tokenize(text, pattern, beside = []) {
  const read = beside.some((token) => token.includes("’")) ? plain : straightened;
  return read(text.toWellFormed()).match(new RegExp(pattern, "giu")) ?? [];
}
