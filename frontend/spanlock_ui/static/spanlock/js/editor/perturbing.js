/**
 * Keep a variant's edits small and clear of the locks. Whether new words beside a locked gap fill
 * it is the server's to say: see `spanlock.checks.gaps`.
 */

/** @import {Edit, Original, Span} from "../edits.js" */
import { collide, isGap, places, split } from "../edits.js";
import { straightened } from "./tokens.js";

/** @param {Original} original @param {Span} span */
export const lockAt = (original, span) => places(original).find((lock) => collide(lock, span));

/** @param {Original} original @param {number} at */
export const lockedGap = (original, at) =>
  places(original).find((lock) => isGap(lock) && lock.start === at);

/**
 * Whether the edit puts a sentence before or after the original. The limit on changed tokens
 * leaves it out while it is an edit by itself: see `spanlock.perturbations.neighbours`.
 * @param {Original} original @param {Edit} edit
 */
const addsSentence = ({ tokens }, { start, end, text }) =>
  (end === 0 || start === tokens.length) && /\p{Sentence_Terminal}[\s\p{P}]*$/u.test(text);

/**
 * The same sentence by the smallest edits. Those side by side are joined, unless a locked gap
 * parts them or one adds a sentence.
 * @param {Original} original @param {Edit[]} edits In reading order, and clear of the locks.
 */
export function tidied(original, edits) {
  /** @type {Edit[]} */
  const joined = [];
  for (const edit of edits.flatMap((one) => trimmed(original, one))) {
    const last = joined.at(-1);
    const isApart =
      lockedGap(original, edit.start) ||
      (last && !collide(last, edit) && [last, edit].some((it) => addsSentence(original, it)));
    if (last?.end === edit.start && !isApart) {
      const text = `${last.text} ${edit.text}`.trim();
      joined[joined.length - 1] = { start: last.start, end: edit.end, text };
    } else {
      joined.push(edit);
    }
  }
  return joined.flatMap((edit) => trimmed(original, edit));
}

/**
 * The edit without the words that it leaves as they were: “house” to “big house” is an insertion.
 * Nothing is inserted at a locked gap, so there the word stays in the edit, and tells on which
 * side of the missing words the new ones stand.
 * @param {Original} original @param {Edit} edit @returns {Edit[]} none if it changes nothing
 */
function trimmed(original, { start, end, text }) {
  const words = split(text);
  /** @param {string | undefined} word @param {number} token @param {number} gap */
  const canDrop = (word, token, gap) =>
    start < end &&
    straightened(word ?? "") === straightened(original.tokens[token]) &&
    !(end - start === 1 && words.length > 1 && lockedGap(original, gap));
  while (canDrop(words[0], start, end)) {
    words.shift();
    start += 1;
  }
  while (canDrop(words.at(-1), end - 1, start)) {
    words.pop();
    end -= 1;
  }
  return isGap({ start, end }) && !words.length ? [] : [{ start, end, text: words.join(" ") }];
}
