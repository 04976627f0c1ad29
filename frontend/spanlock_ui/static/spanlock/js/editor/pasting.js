/** Derive the edits from a whole rewritten sentence. */

import { isGap, places, split, whyLocked } from "../edits.js";
/** @import {Edit, Original} from "../edits.js" */
import { gettext, interpolate } from "../i18n.js";
import { lockAt, lockedGap } from "./perturbing.js";
import { plain } from "./tokens.js";

/** @typedef {{edits: Edit[], refusal?: undefined} | {refusal: string, edits?: undefined}} Rewrite */

const MOST_TOKENS = 1000;
// Keeping one locked word outweighs keeping any number of others.
const LOCKED = 10_000;

/** Word processors curl quotes. @param {string} token */
const straight = (token) => plain(token).replace(/[“”]/g, '"').replace(/[‘’]/g, "'");

/**
 * @param {Original} original @param {string[]} pasted The pasted text's tokens.
 * @returns {Rewrite | null} null if the text is a few words rather than this sentence
 */
export function rewrite(original, pasted) {
  if (pasted.length > MOST_TOKENS) {
    const message = gettext(
      "Nothing was pasted. The text has %(count)s words, and the limit is %(limit)s.",
    );
    return { refusal: interpolate(message, { count: pasted.length, limit: MOST_TOKENS }) };
  }
  const matches = commonTokens(original, pasted);
  if (matches.length < Math.max(2, original.tokens.length / 2)) return null;
  /** @type {Edit[]} */
  const changes = [];
  let [start, from] = [0, 0];
  for (const [end, to] of [...matches, [original.tokens.length, pasted.length]]) {
    if (start < end || from < to)
      changes.push({ start, end, text: pasted.slice(from, to).join(" ") });
    [start, from] = [end + 1, to + 1];
  }
  const edits = besideGaps(
    original,
    changes.flatMap((edit) => partedAtGaps(original, edit)),
  );
  const lock = edits.map((edit) => lockAt(original, edit)).find(Boolean);
  return lock ? { refusal: whyLocked(original, lock) } : { edits };
}

/**
 * An edit across a locked gap as one on each side. The left keeps its number of words.
 * @param {Original} original @param {Edit} edit @returns {Edit[]}
 */
function partedAtGaps(original, { start, end, text }) {
  const gap = places(original).find(
    (lock) => isGap(lock) && start < lock.start && lock.start < end,
  );
  if (!gap) return [{ start, end, text }];
  const [words, at] = [split(text), gap.start];
  return [
    { start, end: at, text: words.slice(0, at - start).join(" ") },
    ...partedAtGaps(original, { start: at, end, text: words.slice(at - start).join(" ") }),
  ];
}

/**
 * New words at a locked gap join the word after it or, if that is locked, the word before.
 * @param {Original} original @param {Edit[]} edits
 */
function besideGaps(original, edits) {
  const { tokens } = original;
  /** @type {Edit[]} */
  const result = [];
  /** @param {number} start */
  const isFree = (start) =>
    start in tokens &&
    !lockAt(original, { start, end: start + 1 }) &&
    result.at(-1)?.end !== start + 1;
  for (const edit of edits) {
    const { start, text } = edit;
    const isAtGap = isGap(edit) && lockedGap(original, start);
    const last = result.at(-1);
    if (isAtGap && isFree(start)) {
      result.push({ start, end: start + 1, text: `${text} ${plain(tokens[start])}` });
    } else if (isAtGap && isFree(start - 1)) {
      result.push({ start: start - 1, end: start, text: `${plain(tokens[start - 1])} ${text}` });
    } else if (isAtGap && last?.end === start) {
      last.text += ` ${text}`;
    } else {
      result.push(edit);
    }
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
