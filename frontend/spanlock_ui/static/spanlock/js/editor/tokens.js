/** Tokenise typed text with the pattern that the server hands over: see `spanlock.tokens`. */

/** @param {string} text @param {string} pattern @returns {string[]} */
export function tokenize(text, pattern) {
  const plain = text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .normalize("NFC")
    .replace(/(?<=\p{L})’(?=\p{L})/gu, "'");
  return plain.match(new RegExp(pattern, "giu")) ?? [];
}
