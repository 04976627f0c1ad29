/** Edits and locks on a tokenised sentence: the browser's copy of `spanlock.edits`. */

/** @import {Language} from "./language.js" */
import { gettext, interpolate } from "./i18n.js";
import { written } from "./language.js";

/** @typedef {{start: number, end: number}} Span Tokens start to end. An empty span is a gap. */
/** @typedef {Span & {text: string}} Edit */
/** @typedef {Span & {correction: string, type: string, reference?: number, alternatives?: string[]}} Lock */
/** @typedef {{tokens: string[], locks: Lock[], other_targets?: string[], language?: Language}} Original */
/** @typedef {Span & {lock?: Lock, edit?: Edit}} Unit A word, a lock or an edit. */

/** @param {Span} span */
export const isGap = (span) => span.start === span.end;

/** @param {Span} one @param {Span} other */
export const sameSpan = (one, other) => one.start === other.start && one.end === other.end;

/** @param {Span} one @param {Span} other */
export const inOrder = (one, other) => one.start - other.start || one.end - other.end;

/** Whether two spans share a token or a gap. @param {Span} one @param {Span} other */
export function collide(one, other) {
  if (isGap(one) && isGap(other)) return one.start === other.start;
  return one.start < other.end && other.start < one.end;
}

/** @param {string} text */
export const split = (text) => text.split(" ").filter(Boolean);

/** @param {string[]} tokens @param {Span} span */
export const wordsAt = (tokens, span) => tokens.slice(span.start, span.end).join(" ");

/** @param {string[]} tokens @param {Edit[]} edits */
export function apply(tokens, edits) {
  const result = [];
  let done = 0;
  for (const edit of edits.toSorted(inOrder)) {
    result.push(...tokens.slice(done, edit.start), ...split(edit.text));
    done = edit.end;
  }
  return [...result, ...tokens.slice(done)];
}

/** @param {Lock} lock */
const referenceOf = (lock) => lock.reference ?? 0;

/**
 * The edits that derive a variant's target for one reference.
 * @param {{locks: Lock[]}} original @param {Edit[]} edits
 */
export function withCorrections({ locks }, edits, reference = 0) {
  const own = locks.filter((lock) => referenceOf(lock) === reference);
  return [...edits, ...own.map(({ start, end, correction }) => ({ start, end, text: correction }))];
}

/** A variant's targets, one for each reference. @param {Original} original @param {Edit[]} edits */
export function targetsOf(original, edits) {
  return Array.from({ length: 1 + (original.other_targets?.length ?? 0) }, (_, reference) =>
    apply(original.tokens, withCorrections(original, edits, reference)),
  );
}

/**
 * The locks in reading order. Those of several references that overlap become one, with the
 * correction of the first that has one, and the others' as `alternatives`.
 * @param {Original} original @returns {Lock[]}
 */
export function places({ tokens, locks }) {
  if (!locks.some(referenceOf)) return locks;
  /** @type {(Span & {locks: Lock[]})[]} */
  const groups = [];
  for (const lock of locks.toSorted(inOrder)) {
    const last = groups.at(-1);
    if (last && collide(last, lock)) {
      last.end = Math.max(last.end, lock.end);
      last.locks.push(lock);
    } else {
      groups.push({ start: lock.start, end: lock.end, locks: [lock] });
    }
  }
  return groups.map(({ start, end, locks }) => {
    const references = [...new Set(locks.map(referenceOf))].sort((one, other) => one - other);
    const readings = references.map((reference) => {
      const corrected = apply(tokens.slice(0, end), withCorrections({ locks }, [], reference));
      return corrected.slice(start).join(" ");
    });
    const [correction, ...alternatives] = new Set(readings);
    const types = locks.filter((lock) => referenceOf(lock) === references[0]).map((it) => it.type);
    return { start, end, correction, type: [...new Set(types)].join(" "), alternatives };
  });
}

/** Corrections for a message: “a” or “the”. @param {string[]} corrections */
export const anyOf = (corrections) =>
  corrections
    .map((text) => (text ? `“${text}”` : gettext("nothing")))
    .reduce((one, other) => interpolate(gettext("%(one)s or %(other)s"), { one, other }));

/** A variant in reading order. @param {Original} original @param {Edit[]} edits @returns {Unit[]} */
export function units({ tokens, locks }, edits) {
  const marked = [
    ...places({ tokens, locks }).map((lock) => ({ start: lock.start, end: lock.end, lock })),
    ...edits.map((edit) => ({ start: edit.start, end: edit.end, edit })),
  ];
  const words = tokens.map((_, start) => ({ start, end: start + 1 }));
  const plain = words.filter((word) => !marked.some((unit) => collide(unit, word)));
  return [...marked, ...plain].sort(inOrder);
}

/** Why a lock cannot be changed. @param {Original} original @param {Lock} lock */
export function whyLocked({ tokens, language }, lock) {
  if (lock.type === "UNK")
    return gettext("There is an error here, so you cannot change this part.");
  const wanted = anyOf(
    [lock.correction, ...(lock.alternatives ?? [])].map((it) => written(language, it)),
  );
  const values = { words: written(language, wordsAt(tokens, lock)), wanted };
  if (isGap(lock)) {
    return interpolate(
      gettext(
        "This gap is locked: %(wanted)s is missing, and it must stay missing. To add other words here, select the word next to the gap and type it again with your new words.",
      ),
      values,
    );
  }
  const message =
    lock.correction || lock.alternatives?.length
      ? gettext(
          "“%(words)s” is locked because it is an error: it should be %(wanted)s. Leave it as it is.",
        )
      : gettext(
          "“%(words)s” is locked because it is an error: it is not needed. Leave it as it is.",
        );
  return interpolate(message, values);
}
