/** Derive the edits from a whole rewritten sentence. */

/** @import {Edit, Original} from "../edits.js" */
/** @import {Result} from "./perturbing.js" */
import { checked, lockAt } from "./perturbing.js";
import { tokenize } from "./tokens.js";

const MOST_TOKENS = 2000;
// Keeping one locked word outweighs keeping any number of others.
const LOCKED = 10_000;

/** Word processors curl quotes. @param {string} token */
const straight = (token) => token.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");

/**
 * @param {Original} original @param {string} text @param {string} pattern
 * @returns {Result | null} null if the text is a few words rather than this sentence
 */
export function rewrite(original, text, pattern) {
  const pasted = asInOriginal(original.tokens, text, pattern).slice(0, MOST_TOKENS);
  const matches = commonTokens(original, pasted);
  if (matches.length < Math.max(2, original.tokens.length / 2)) return null;
  /** @type {Edit[]} */
  const edits = [];
  let [start, from] = [0, 0];
  for (const [end, to] of [...matches, [original.tokens.length, pasted.length]]) {
    if (start < end || from < to)
      edits.push({ start, end, text: pasted.slice(from, to).join(" ") });
    [start, from] = [end + 1, to + 1];
  }
  return checked(original, edits);
}

/**
 * The text's tokens, left whole wherever the corpus has them whole, as it may `well-known`.
 * @param {string[]} tokens @param {string} text @param {string} pattern
 */
function asInOriginal(tokens, text, pattern) {
  const wholes = tokens
    .map((token) => ({ token, parts: tokenize(token, pattern) }))
    .filter(({ parts }) => parts.length > 1);
  const parts = tokenize(text, pattern);
  const result = [];
  for (let at = 0; at < parts.length; ) {
    const whole = wholes.find((one) => one.parts.every((part, step) => part === parts[at + step]));
    result.push(whole?.token ?? parts[at]);
    at += whole?.parts.length ?? 1;
  }
  return result;
}

/**
 * The heaviest common subsequence, as pairs of positions.
 * @param {Original} original @param {string[]} pasted @returns {[number, number][]}
 */
function commonTokens(original, pasted) {
  const [left, right] = [original.tokens.map(straight), pasted.map(straight)];
  const weights = left.map((_, start) =>
    lockAt(original, { start, end: start + 1 }) ? LOCKED : 1,
  );
  const best = Array.from({ length: left.length + 1 }, () => new Uint32Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const matched = left[i] === right[j] ? weights[i] + best[i + 1][j + 1] : 0;
      best[i][j] = Math.max(matched, best[i + 1][j], best[i][j + 1]);
    }
  }
  /** @type {[number, number][]} */
  const matches = [];
  for (let [i, j] = [0, 0]; i < left.length && j < right.length; ) {
    if (left[i] === right[j] && best[i][j] === weights[i] + best[i + 1][j + 1])
      matches.push([i++, j++]);
    else if (best[i][j] === best[i + 1][j]) i++;
    else j++;
  }
  return matches;
}
