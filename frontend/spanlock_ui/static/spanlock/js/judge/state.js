/** The verdicts on the reviewer's screen, and the pure function that changes them. */

import { gettext, interpolate } from "../i18n.js";
import { tooLong } from "../limits.js";

/** @typedef {"correct" | "faithful"} Question */
/** @typedef {Record<Question, boolean | null>} Answers null where a question is still open */
/** @typedef {Answers & {variant: number, comment: string}} Verdict */
/**
 * @typedef {object} State
 * @property {Verdict[]} verdicts
 * @property {number[]} numbers What each variant is called, as in its author's editor.
 * @property {number} row
 * @property {boolean} isFinal Whether this is an adjudication, where every verdict needs a reason.
 * @property {string[]} copied For each variant, the part of its reason that “Agree” put there.
 */
/**
 * @typedef {{type: "select", row: number}
 *   | {type: "answer", answers: Partial<Answers>}
 *   | {type: "reason", text: string}
 *   | {type: "agree", answers: Answers, text: string}
 *   | {type: "pass" | "pass the rest"}} Action
 */

/** @type {Question[]} */
export const QUESTIONS = ["correct", "faithful"];

/**
 * @param {{id: number, number: number}[]} variants @param {Verdict[] | null} draft
 * @param {boolean} isFinal @returns {State}
 */
export function begin(variants, draft, isFinal) {
  const blank = { correct: null, faithful: null, comment: "" };
  const verdicts = variants.map(
    ({ id }) => draft?.find((kept) => kept.variant === id) ?? { variant: id, ...blank },
  );
  const numbers = variants.map(({ number }) => number);
  return { verdicts, numbers, row: 0, isFinal, copied: variants.map(() => "") };
}

/** An answer as a sentence. @param {number} number The variant's. @param {Question} question @param {boolean} answer */
export function statement(number, question, answer) {
  const [yes, no] = {
    correct: [
      gettext("Variant %(number)s is correct."),
      gettext("Variant %(number)s is not correct."),
    ],
    faithful: [
      gettext("Variant %(number)s is faithful."),
      gettext("Variant %(number)s is not faithful."),
    ],
  }[question];
  return interpolate(answer ? yes : no, { number });
}

/** @param {Answers} answers */
const rejects = ({ correct, faithful }) => correct === false || faithful === false;

/** @param {Answers} answers */
const isOpen = ({ correct, faithful }) => correct === null || faithful === null;

/** The answers, with Yes to each open question. @param {Answers} answers */
const elseYes = ({ correct, faithful }) => ({
  correct: correct ?? true,
  faithful: faithful ?? true,
});

/** @param {State} state @param {Action} action @returns {State} */
export function reduce(state, action) {
  const { verdicts, row } = state;
  switch (action.type) {
    case "select":
      return { ...state, row: Math.max(0, Math.min(verdicts.length - 1, action.row)) };
    case "answer": {
      const answered = changed(state, action.answers);
      return isReversed(verdicts[row], answered.verdicts[row]) ? copy(answered, "") : answered;
    }
    case "reason":
      return changed(state, { comment: action.text });
    case "agree":
      return copy(changed(state, action.answers), action.text);
    case "pass": {
      const passed = reduce(state, { type: "answer", answers: { correct: true, faithful: true } });
      const verdict = passed.verdicts[row];
      const needsWords = verdict.comment ? isReversed(verdicts[row], verdict) : state.isFinal;
      return needsWords ? passed : reduce(passed, { type: "select", row: row + 1 });
    }
    case "pass the rest":
      return { ...state, verdicts: verdicts.map((one) => ({ ...one, ...elseYes(one) })) };
  }
}

/** @param {State} state @param {Partial<Verdict>} values of the chosen variant @returns {State} */
function changed(state, values) {
  const { verdicts, row } = state;
  return { ...state, verdicts: verdicts.with(row, { ...verdicts[row], ...values }) };
}

/**
 * Put a reviewer's reason in place of the one that was copied before. What was typed stays.
 * @param {State} state @param {string} text @returns {State}
 */
function copy(state, text) {
  const { verdicts, copied, row } = state;
  const typed = verdicts[row].comment.replace(copied[row], "");
  const comment = text ? `${typed.trim()} ${text}`.trim() : typed;
  return { ...changed(state, { comment }), copied: copied.with(row, text) };
}

/** Whether a pass has become a rejection, or the reverse. @param {Answers} before @param {Answers} after */
export const isReversed = (before, after) =>
  rejects(before) ? !rejects(after) : rejects(after) && !isOpen(before);

/** Whether a verdict needs a reason. @param {Verdict} verdict @param {boolean} isFinal */
export const needsReason = (verdict, isFinal) => isFinal || rejects(verdict);

/** What keeps a verdict from being sent. @param {Verdict} verdict @param {boolean} isFinal */
export function lack(verdict, isFinal) {
  if (isOpen(verdict)) return gettext("Answer both questions.");
  if (needsReason(verdict, isFinal) && !verdict.comment.trim()) return gettext("Give a reason.");
  return tooLong(verdict.comment);
}
