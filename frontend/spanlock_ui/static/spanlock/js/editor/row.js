/**
 * One variant on the screen. Its input stays in place while the words around it are redrawn,
 * because moving an input would end an input method's composition.
 */

import { element, fill } from "../dom.js";
import { targetsOf, wordsAt } from "../edits.js";
/** @import {Original, Span, Unit} from "../edits.js" */
/** @import {Language} from "../language.js" */
/** @import {Effect} from "./feedback.js" */
/** @import {State, Variant} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import { attributesOf, written } from "../language.js";
import {
  distinctTargets,
  firstWords,
  gapNote,
  isClosing,
  markedTarget,
  note,
  referencesToRead,
  spaceBefore,
  unitNode,
} from "../sentence.js";
import { effectInWords } from "./feedback.js";
import { range } from "./selection.js";
import { isDraft, unitsOf } from "./state.js";

/** @typedef {{level?: string, detail: string, variant?: number | null}} Finding */

// In a sentence longer than this, the other variants show only the words around their edits.
const LONG = 70;
const CONTEXT = 6;

export class Row {
  /** @param {number} index @param {boolean} isAccepted @param {Language} [language] */
  constructor(index, isAccepted, language) {
    this.index = index;
    this.before = element("span");
    this.after = element("span");
    this.input = element("input", {
      "aria-label": interpolate(gettext("Variant %(number)s"), { number: index + 1 }),
      "aria-describedby": `how notes-${index}`,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      size: 1,
    });
    this.entry = element("span", { class: "entry", hidden: isAccepted }, this.input);
    this.target = element("p", { class: "target" });
    this.notes = element("div", { id: `notes-${index}` });
    this.node = element(
      "li",
      { class: isAccepted ? "variant accepted" : "variant", "data-row": index },
      element("span", { class: "index", "aria-hidden": "true" }, String(index + 1)),
      element(
        "div",
        {},
        element(
          "div",
          { class: "sentence", ...attributesOf(language) },
          this.before,
          this.entry,
          this.after,
        ),
        this.target,
        this.notes,
      ),
      isAccepted && element("span", { class: "badge success" }, "✓ ", gettext("Accepted")),
    );
  }

  /** @param {State} state @param {Variant} variant as it would be if the typing ended @param {Finding[]} findings @param {Effect[]} effects */
  draw(state, variant, findings, effects) {
    const { work } = state;
    const isActive = state.row === this.index;
    const typing = isActive ? state.typing : null;
    this.node.classList.toggle("active", isActive);
    this.#drawWords(state);
    const composed = (isActive && state.composed) || "";
    if (this.input.value !== (typing ?? composed)) this.input.value = typing ?? composed;
    this.entry.dataset.value = typing ?? composed;
    const isOpen = isActive && (state.selection.isOpen || composed !== "");
    this.entry.dataset.mode = typing !== null ? "typing" : isOpen ? "gap" : "";
    const isBesideGap = referencesToRead(work, variant.edits).size > 0;
    const targets = targetsOf(work, variant.edits).map((tokens) => tokens.join(" "));
    this.target.classList.toggle("to-read", isBesideGap);
    fill(
      this.target,
      ...distinctTargets(targets).map(({ references, label }) =>
        element("span", {}, label, markedTarget(work, variant.edits, references[0])),
      ),
    );
    const { reasons, accepted } = work.variants[this.index];
    const unsaid = reasons.filter((reason) => !findings.some(({ detail }) => detail === reason));
    fill(
      this.notes,
      isBesideGap && !accepted && !findings.some(({ level }) => level === "refusal") && gapNote(),
      !accepted &&
        isDraft(work, variant.edits) &&
        note("", gettext("Draft:"), gettext("A program wrote it. Check it, and fix any mistakes.")),
      isActive &&
        state.isSeeking &&
        note("", gettext("Jump to a word:"), gettext("Type the first letter of a word.")),
      isActive && state.refusal !== "" && note("error", gettext("Not allowed:"), state.refusal),
      ...unsaid.map((reason) => note("reason", gettext("Why it was returned:"), reason)),
      ...findings.map(({ level, detail }) =>
        level === "warning"
          ? note("warning", gettext("Warning:"), detail)
          : note("error", gettext("Refused:"), detail),
      ),
      ...effects.map((it) => note(it.changes?.length ? "breaks" : "", ...effectInWords(it))),
    );
  }

  /** @param {State} state */
  #drawWords(state) {
    const { tokens } = state.work;
    const isActive = state.row === this.index;
    const [from, to] = isActive ? range(state.selection) : [0, 0];
    const { edits } = state.variants[this.index];
    const marks = edits.length ? edits : [{ start: 0, end: CONTEXT }];
    /** @param {Unit} unit */
    const isShown = (unit) =>
      isActive ||
      tokens.length <= LONG ||
      marks.some((at) => unit.end > at.start - CONTEXT && unit.start < at.end + CONTEXT);
    const all = unitsOf(state, this.index);
    const nodes = all.map((unit, index) => {
      const isSelected = from <= index && index < to;
      if (isShown(unit)) {
        const gap = space(unit, spaceBefore(state.work, all, index));
        gap.classList.toggle("unbroken", isClosing(firstWords(state.work, unit)));
        return [gap, word(state.work, unit, isSelected, state.typing !== null)];
      }
      return index && !isShown(all[index - 1]) ? [] : [element("span", { class: "muted" }, " … ")];
    });
    fill(this.before, ...nodes.slice(0, to).flat(), isActive && from === to && " ");
    fill(this.after, ...nodes.slice(to).flat(), space());
  }
}

/** The span of a drawn word; for a space, of the word after it. @param {Element} node @returns {Span | undefined} */
export function spanAt(node) {
  const found = node.closest("[data-start]");
  if (!(found instanceof HTMLElement)) return undefined;
  return { start: Number(found.dataset.start), end: Number(found.dataset.end) };
}

/** @param {Span} [before] none for the space that ends the sentence */
function space(before, text = " ") {
  const attributes = { class: "space", "data-start": before?.start, "data-end": before?.end };
  return element("span", attributes, text);
}

/** @param {Original} original @param {Unit} unit @param {boolean} isSelected @param {boolean} isTyping */
function word(original, unit, isSelected, isTyping) {
  const old = written(original.language, wordsAt(original.tokens, unit));
  const node = isSelected && isTyping ? element("del", {}, old) : unitNode(original, unit);
  node.classList.add("word");
  node.classList.toggle("selected", isSelected && !isTyping);
  Object.assign(node.dataset, { start: unit.start, end: unit.end });
  return node;
}
