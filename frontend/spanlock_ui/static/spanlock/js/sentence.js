/** Draw a sentence with its locks and edits, in the markup of the `sentence` template tag. */

/** @import {Edit, Lock, Original, Unit} from "./edits.js" */
import { byId, element, fill } from "./dom.js";
import { anyOf, inOrder, isGap, units, withCorrections, wordsAt } from "./edits.js";
import { attributesOf, between, written } from "./language.js";

/** @param {Original} original @param {Lock} lock @param {boolean} explained */
function lockNode({ tokens, language }, lock, explained) {
  const arrow = language?.direction === "rtl" ? "←" : "→";
  const correction = written(language, lock.correction) || "∅";
  const fix = lock.type === "UNK" ? "uncorrected" : `${arrow} ${correction}`;
  const others = (lock.alternatives ?? []).map((text) => written(language, text));
  const more = others.length ? `, or ${anyOf(others)}` : "";
  return element(
    "span",
    { class: isGap(lock) ? "lock gap" : "lock", title: `Locked: ${fix} (${lock.type})${more}` },
    element("span", { class: "hidden" }, isGap(lock) ? "locked: missing word" : "locked: "),
    written(language, wordsAt(tokens, lock)),
    explained &&
      element(
        "span",
        { class: "fix" },
        `${fix} `,
        element("span", { class: "type" }, lock.type),
        more && element("span", { class: "more" }, ` +${others.length}`),
      ),
  );
}

/** @param {Original} original @param {Unit} unit */
export function unitNode(original, unit, explained = false) {
  const { tokens, language } = original;
  const words = written(language, wordsAt(tokens, unit));
  if (unit.lock) return lockNode(original, unit.lock, explained);
  if (!unit.edit) return element("span", {}, words);
  const text = written(language, unit.edit.text);
  return element(
    "span",
    {},
    words && element("del", {}, words),
    words && text && between(language, words, text),
    text && element("ins", {}, text),
  );
}

/** The space before a unit, if one is written. @param {Original} original @param {Unit[]} all @param {number} index */
export function spaceBefore({ tokens, language }, all, index) {
  const [before, unit] = [all[index - 1], all[index]];
  const left = before ? before.edit?.text || wordsAt(tokens, before) : "";
  return between(language, left, wordsAt(tokens, unit) || (unit.edit?.text ?? ""));
}

/** Tokenised text without marks. @param {Original} original @param {string} text */
export const plainText = ({ language }, text) =>
  element("bdi", attributesOf(language), written(language, text));

/**
 * A variant's target for one reference, with its new words and the corrections marked.
 * @param {Original} original @param {Edit[]} edits
 */
export function markedTarget(original, edits, reference = 0) {
  const { tokens, language } = original;
  const locks = original.locks.filter((lock) => lock.type !== "UNK");
  /** @type {[string, ("u" | "mark")?][]} */
  const parts = [];
  let done = 0;
  for (const edit of withCorrections({ locks }, edits, reference).sort(inOrder)) {
    parts.push([wordsAt(tokens, { start: done, end: edit.start })]);
    parts.push([edit.text, edits.includes(edit) ? "u" : "mark"]);
    done = edit.end;
  }
  parts.push([tokens.slice(done).join(" ")]);
  const nodes = parts
    .filter(([text]) => text)
    .flatMap(([text, tag], index, all) => [
      index > 0 && between(language, all[index - 1][0], text),
      element(tag ?? "span", {}, written(language, text)),
    ]);
  return element("bdi", attributesOf(language), ...nodes);
}

/**
 * The references with a gap that one of `edits` stands beside. No check knows every word that could
 * fill it, so people must read those targets. A planted fault looks like any other variant here,
 * since only the locks and the edits decide.
 * @param {Original} original @param {Edit[]} edits
 */
export function referencesToRead({ locks }, edits) {
  const gaps = locks.filter(
    (lock) => isGap(lock) && edits.some(({ start, end }) => [start, end].includes(lock.start)),
  );
  return new Set(gaps.map((gap) => gap.reference ?? 0));
}

export const gapNote = () =>
  note("", "Beside a gap:", "Read the target. The missing words must still be needed.");

/** `explained` shows each lock's correction and type. @param {Original} original @param {Edit[]} edits */
export function sentence(original, edits, explained = false) {
  const nodes = units(original, edits).flatMap((unit, index, all) => [
    index > 0 && spaceBefore(original, all, index),
    unitNode(original, unit, explained),
  ]);
  return element("span", { class: "sentence", ...attributesOf(original.language) }, ...nodes);
}

/** @param {string} kind @param {string} label @param {string} text */
export function note(kind, label, text) {
  return element("p", { class: `note ${kind}` }, element("strong", {}, label), " ", text);
}

/** Lines that stay folded until asked for. @param {string} summary @param {HTMLElement[]} lines */
export const folded = (summary, lines) =>
  element("details", { class: "references" }, element("summary", {}, summary), ...lines);

/** Each reference as its corrections of the source. @param {Original} original */
function references(original) {
  const others = original.other_targets ?? [];
  if (!others.length) return false;
  const lines = Array.from({ length: others.length + 1 }, (_, reference) => {
    const corrected = { locks: original.locks.filter((lock) => lock.type !== "UNK") };
    const edits = withCorrections(corrected, [], reference);
    return element("p", {}, sentence({ ...original, locks: [] }, edits));
  });
  return folded(`${lines.length} references`, lines);
}

/** Fill the card above the variants. @param {Original} original */
export function showOriginal(original) {
  fill(byId("original"), sentence(original, [], true), references(original));
  byId("no-locks").hidden = original.locks.length > 0;
}
