/** Change a variant's edits, keeping them small and clear of the locks. */

/** @import {Edit, Lock, Original, Span} from "../edits.js" */
import { collide, inOrder, isGap, split } from "../edits.js";

/** @typedef {{edits: Edit[], lock?: undefined} | {lock: Lock, edits?: undefined}} Result */

/** @param {Original} original @param {Span} span */
export const lockAt = ({ locks }, span) => locks.find((lock) => collide(lock, span));

/**
 * Put `words` in place of the span, and of any edits within it.
 * @param {Original} original @param {Edit[]} edits @param {Span} span @param {string[]} words
 * @returns {Result}
 */
export function put(original, edits, span, words) {
  const others = edits.filter((edit) => !collide(edit, span));
  const added = trimmed(original.tokens, {
    start: span.start,
    end: span.end,
    text: words.join(" "),
  });
  /** @type {Edit[]} */
  const joined = [];
  for (const edit of [...others, ...added].sort(inOrder)) {
    const last = joined.at(-1);
    const touches = last?.end === edit.start;
    if (last && touches && !lockAt(original, { start: edit.start, end: edit.start })) {
      joined[joined.length - 1] = {
        ...last,
        end: edit.end,
        text: `${last.text} ${edit.text}`.trim(),
      };
    } else {
      joined.push(edit);
    }
  }
  return checked(
    original,
    joined.flatMap((edit) => trimmed(original.tokens, edit)),
  );
}

/** @param {Original} original @param {Edit[]} edits @returns {Result} */
export function checked(original, edits) {
  const lock = edits.map((edit) => lockAt(original, edit)).find(Boolean);
  return lock ? { lock } : { edits };
}

/**
 * The edit without the words that it leaves as they were: “house” to “big house” is an insertion.
 * @param {string[]} tokens @param {Edit} edit @returns {Edit[]} none if it changes nothing
 */
function trimmed(tokens, { start, end, text }) {
  const words = split(text);
  while (start < end && words[0] === tokens[start]) {
    words.shift();
    start += 1;
  }
  while (start < end && words.at(-1) === tokens[end - 1]) {
    words.pop();
    end -= 1;
  }
  return isGap({ start, end }) && !words.length ? [] : [{ start, end, text: words.join(" ") }];
}
