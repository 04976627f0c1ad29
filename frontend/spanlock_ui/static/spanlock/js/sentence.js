/** Draw a sentence with its locks and edits, in the markup of the `sentence` template tag. */

import { byId, element, fill } from "./dom.js";
import { anyOf, inOrder, isGap, units, withCorrections, wordsAt } from "./edits.js";
/** @import {Edit, Lock, Original, Unit} from "./edits.js" */
import { gettext, interpolate, ngettext } from "./i18n.js";
import { attributesOf, between, written } from "./language.js";

// Tokens that must not begin a line. A straight quote may open too, so it is not among them.
const CLOSING = /^(?:[\p{Pe}\p{Pf}\p{Terminal_Punctuation}…%]|n['’]t|'\p{L}|'')/u;

/** Whether no line may break before this text. @param {string} text */
export const isClosing = (text) => CLOSING.test(text.split(" ")[0]);

/** A space, if one is written, which keeps a closing mark on its line. @param {string} space @param {string} next */
const joint = (space, next) =>
  space && isClosing(next) ? element("span", { class: "unbroken" }, space) : space;

/** Tokenised text as it is written. @param {Original} original @param {string} text */
const wordNodes = ({ language }, text) =>
  written(language, text)
    .split(" ")
    .flatMap((word, index) => (index ? [joint(" ", word), word] : [word]));

/** What a unit begins with. A gap begins with what is missing there. @param {Original} original @param {Unit} unit */
export const firstWords = ({ tokens }, unit) =>
  wordsAt(tokens, unit) || (unit.edit?.text ?? unit.lock?.correction ?? "");

/** The page's table of error types: see `web.error_types`. @type {Record<string, string>} */
const TYPES = JSON.parse(byId("error-types").textContent ?? "");
/** @type {Record<string, string>} */
const OPERATIONS = {
  "M:": gettext("missing %(what)s"),
  "U:": gettext("unnecessary %(what)s"),
  "R:": gettext("wrong %(what)s"),
};

/** `M:PRON` is “missing pronoun”. A corpus's own type stays as it is. @param {string} type */
function typeInWords(type) {
  const [operation, what] = [type.slice(0, 2), type.slice(2)];
  if (Object.hasOwn(TYPES, type)) return TYPES[type];
  return operation in OPERATIONS ? interpolate(OPERATIONS[operation], { what }) : type;
}

/** @param {Original} original @param {Lock} lock @param {boolean} explained */
function lockNode({ tokens, language }, lock, explained) {
  const arrow = language?.direction === "rtl" ? "←" : "→";
  const corrections = [lock.correction, ...(lock.alternatives ?? [])].map((text) =>
    written(language, text),
  );
  const others = corrections.length - 1;
  const isCorrected = lock.type !== "UNK";
  const type = lock.type.split(" ").map(typeInWords).join(", ");
  const title = isCorrected
    ? interpolate(gettext("This error is locked (%(type)s). The correction is %(wanted)s."), {
        type,
        wanted: anyOf(corrections),
      })
    : gettext("This error is locked. No correction is known for it.");
  const spoken = isGap(lock) ? gettext("locked: missing word") : gettext("locked: ");
  return element(
    "span",
    { class: isGap(lock) ? "lock gap" : "lock", title },
    element("span", { class: "hidden", lang: document.documentElement.lang }, spoken),
    written(language, wordsAt(tokens, lock)),
    explained &&
      element(
        "span",
        { class: "fix" },
        isCorrected && `${arrow} ${corrections[0] || "∅"} `,
        element("span", { class: "type", lang: document.documentElement.lang }, type),
        others > 0 && element("span", { class: "more" }, ` +${others}`),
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
    text && element("ins", {}, ...wordNodes(original, unit.edit.text)),
  );
}

/** The space before a unit, if one is written. @param {Original} original @param {Unit[]} all @param {number} index */
export function spaceBefore({ tokens, language }, all, index) {
  const [before, unit] = [all[index - 1], all[index]];
  const left = before ? before.edit?.text || wordsAt(tokens, before) : "";
  return between(language, left, wordsAt(tokens, unit) || (unit.edit?.text ?? ""));
}

/** Tokenised text without marks. @param {Original} original @param {string} text */
export const plainText = (original, text) =>
  element("bdi", attributesOf(original.language), ...wordNodes(original, text));

/**
 * A variant's target for one reference, with its new words and the corrections marked.
 * Where words are gone, the mark is empty.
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
  let before = "";
  const nodes = parts.flatMap(([text, tag]) => {
    if (!text)
      return tag ? [element(tag, { class: "gone", title: gettext("Words are deleted here") })] : [];
    const space = before && joint(between(language, before, text), text);
    before = text;
    return [space, element(tag ?? "span", {}, ...wordNodes(original, text))];
  });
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
  note(
    "",
    gettext("Next to a missing word:"),
    gettext("Read the corrected sentence, and check that the missing word is still needed."),
  );

/** `explained` shows each lock's correction and type. @param {Original} original @param {Edit[]} edits */
export function sentence(original, edits, explained = false) {
  const nodes = units(original, edits).flatMap((unit, index, all) => [
    index > 0 && joint(spaceBefore(original, all, index), firstWords(original, unit)),
    unitNode(original, unit, explained),
  ]);
  return element("span", { class: "sentence", ...attributesOf(original.language) }, ...nodes);
}

/** @param {string} kind @param {string} label @param {string} text */
export function note(kind, label, text) {
  return element("p", { class: `note ${kind}` }, element("strong", {}, label), " ", text);
}

/**
 * Each different target once, with a label that names the references which give it.
 * @param {string[]} targets One for each reference.
 */
export function distinctTargets(targets) {
  return [...new Set(targets)].map((text) => {
    const references = targets.flatMap((other, at) => (other === text ? [at] : []));
    const numbers = references.map((at) => at + 1).join(", ");
    const message =
      targets.length > 1
        ? ngettext(
            "Corrected sentence (reference %(numbers)s):",
            "Corrected sentence (references %(numbers)s):",
            references.length,
          )
        : gettext("Corrected sentence:");
    const label = element("span", { class: "label" }, interpolate(message, { numbers }), " ");
    return { text, references, label };
  });
}

/** Each reference as its corrections of the source. @param {Original} original @param {boolean} isOpen */
function references(original, isOpen) {
  const others = original.other_targets ?? [];
  if (!others.length) return false;
  const lines = Array.from({ length: others.length + 1 }, (_, reference) => {
    const corrected = { locks: original.locks.filter((lock) => lock.type !== "UNK") };
    const edits = withCorrections(corrected, [], reference);
    const name = interpolate(gettext("Reference %(number)s:"), { number: reference + 1 });
    const label = element("span", { class: "label" }, name, " ");
    return element("p", {}, label, sentence({ ...original, locks: [] }, edits));
  });
  const summary = element(
    "summary",
    {},
    interpolate(gettext("%(count)s references (ways to correct this sentence)"), {
      count: lines.length,
    }),
  );
  return element("details", { class: "references", open: isOpen }, summary, ...lines);
}

/** Fill the card above the variants. @param {Original} original */
export function showOriginal(original, { opensReferences = false } = {}) {
  fill(byId("original"), sentence(original, [], true), references(original, opensReferences));
  byId("no-locks").hidden = original.locks.length > 0;
}
