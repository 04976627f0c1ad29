/** One variant with its two questions, and for an adjudicator the verdicts that were given. */

import { button, element, fill } from "../dom.js";
import { targetsOf } from "../edits.js";
/** @import {Edit, Original} from "../edits.js" */
/** @import {Action, Answers, Question, Verdict} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import {
  distinctTargets,
  gapNote,
  markedTarget,
  note,
  plainText,
  referencesToRead,
  sentence,
} from "../sentence.js";
import { REJECTING_KEYS } from "./keys.js";
import { needsReason, QUESTIONS, statement } from "./state.js";

/** @typedef {{by: string, correct: boolean, faithful: boolean, comment: string}} Given */
/**
 * @typedef {object} Variant
 * @property {number} id
 * @property {number} number
 * @property {Edit[]} edits
 * @property {string} target
 * @property {string[]} other_targets
 * @property {{detail: string}[]} warnings
 * @property {Given[]} [verdicts]
 * @property {number} [round]
 * @property {string} [status]
 */

const LABELS = { correct: gettext("Correct"), faithful: gettext("Faithful") };

export class Row {
  /**
   * @param {Original} original @param {Variant} variant
   * @param {(action?: Action) => void} act Chooses this variant, and does the action to it.
   */
  constructor(original, variant, act) {
    const { number } = variant;
    this.isFinal = !!variant.verdicts;
    /** @type {[Question, boolean, HTMLInputElement][]} */
    this.radios = [];
    const questions = QUESTIONS.map((question) => {
      const answers = [true, false].map((answer) => {
        const radio = element("input", { type: "radio", name: `${question}-${number}` });
        radio.addEventListener("change", () => {
          act({ type: "answer", answers: { [question]: answer } });
        });
        this.radios.push([question, answer, radio]);
        return element(
          "label",
          { class: answer ? "yes" : "no" },
          radio,
          answer ? gettext("Yes") : gettext("No"),
        );
      });
      const attributes = { role: "radiogroup", "aria-label": statement(number, question, true) };
      const key = element(
        "kbd",
        { title: gettext("Press this key to answer No.") },
        REJECTING_KEYS[question],
      );
      return element("div", attributes, element("span", {}, LABELS[question]), ...answers, key);
    });
    this.reason = element("input", {
      class: "reason",
      "aria-label": interpolate(gettext("Reason for variant %(number)s"), { number }),
      placeholder: this.isFinal
        ? gettext("Your reason")
        : gettext("What is wrong? The annotator will read this."),
      autocomplete: "off",
    });
    this.reason.addEventListener("input", () => act({ type: "reason", text: this.reason.value }));
    /** @param {Answers} answers @param {string} text */
    const agree = (answers, text) => {
      act({ type: "agree", answers, text });
      this.focus();
    };
    this.lacking = element("div");
    this.node = element(
      "li",
      { class: "variant", tabindex: -1 },
      element("span", { class: "index", "aria-hidden": "true" }, String(number)),
      element("div", {}, ...described(original, variant, agree), this.reason, this.lacking),
      element("div", { class: "questions" }, ...questions),
    );
    this.node.addEventListener("focusin", () => act());
    // After a click, typing goes to the reason. The arrow keys click on radio buttons too.
    let isPointed = false;
    this.node.addEventListener("pointerdown", () => {
      isPointed = true;
    });
    this.node.addEventListener("keydown", () => {
      isPointed = false;
    });
    for (const event of ["click", "change"]) {
      this.node.addEventListener(event, ({ target }) => {
        if (target === this.reason) return;
        act();
        // A drag has selected words to copy.
        if (isPointed && (event === "change" || getSelection()?.isCollapsed)) this.focus();
      });
    }
  }

  /**
   * The reason has the focus even before it is shown, because an input method works only in a
   * field. On a touch screen that would open the keyboard, so there it waits until it is needed.
   */
  focus() {
    const isUnused = this.reason.classList.contains("unused");
    if (isUnused && matchMedia("(pointer: coarse)").matches) this.node.focus();
    else this.write();
    this.node.scrollIntoView({ block: "nearest" });
  }

  /** Put the caret at the end of the reason, unless it is in the reason already. */
  write() {
    if (document.activeElement === this.reason) return;
    this.reason.focus({ preventScroll: true });
    this.reason.setSelectionRange(this.reason.value.length, this.reason.value.length);
  }

  /** @param {Verdict} verdict @param {boolean} isActive @param {string} lack @param {string} hint */
  draw(verdict, isActive, lack, hint) {
    this.node.classList.toggle("active", isActive);
    for (const [question, answer, radio] of this.radios)
      radio.checked = verdict[question] === answer;
    this.reason.classList.toggle("unused", !needsReason(verdict, this.isFinal) && !verdict.comment);
    if (this.reason.value !== verdict.comment) this.reason.value = verdict.comment;
    fill(
      this.lacking,
      lack !== "" && note("error", gettext("To do:"), lack),
      hint !== "" && note("", gettext("Your answer has changed."), hint),
    );
  }
}

/**
 * @param {Original} original @param {Variant} variant
 * @param {(answers: Answers, reason: string) => void} [adopt] takes over one of the given verdicts
 */
export function described(original, variant, adopt) {
  const given = (variant.verdicts ?? []).map(({ by, correct, faithful, comment }) => {
    const reason = comment || gettext("It is correct and faithful.");
    return element(
      "div",
      { class: `notice ${correct && faithful ? "success" : "error"}` },
      element("strong", {}, interpolate(summary({ correct, faithful }), { by }), " "),
      `${comment} `,
      adopt && button(gettext("Agree"), () => adopt({ correct, faithful }, reason)),
    );
  });
  return [
    sentence(original, variant.edits),
    ...targets(original, variant),
    ...variant.warnings.map(({ detail }) => note("warning", gettext("Warning:"), detail)),
    given.length > 0 && element("div", { class: "given" }, ...given),
  ];
}

/** @param {Answers} answers */
function summary({ correct, faithful }) {
  if (correct)
    return faithful ? gettext("%(by)s: correct and faithful.") : gettext("%(by)s: not faithful.");
  return faithful
    ? gettext("%(by)s: not correct.")
    : gettext("%(by)s: not correct and not faithful.");
}

/**
 * The variant's target under every reference.
 * @param {Original} original @param {Variant} variant
 */
function targets(original, { edits, target, other_targets }) {
  const derived = targetsOf(original, edits).map((tokens) => tokens.join(" "));
  const toRead = referencesToRead(original, edits);
  const lines = distinctTargets([target, ...other_targets]).map(({ text, references, label }) => {
    // An earlier round may have had other locks, and then these would mark the wrong words.
    const at = text ? derived.indexOf(text) : -1;
    const words = at < 0 ? plainText(original, text || "∅") : markedTarget(original, edits, at);
    const isBesideGap = references.some((reference) => toRead.has(reference));
    return element("p", { class: isBesideGap ? "target to-read" : "target" }, label, words);
  });
  return [...lines, toRead.size > 0 && gapNote()];
}
