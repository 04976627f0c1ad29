/**
 * The keys that give verdicts. They are function keys, because every other kind of key types text
 * on some keyboard: a letter does so with AltGr or Option too. Of the function keys, F2 and F8 are
 * the two that browsers leave to the page. The help sheet in `work/judge.html` lists the same.
 */

/** @import {Action, Question, State} from "./state.js" */

/** @type {Record<Question, string>} */
export const REJECTING_KEYS = { correct: "F2", faithful: "Shift F2" };

/**
 * @param {Pick<KeyboardEvent, "key" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} event
 * @param {State} state
 * @returns {Action | undefined} nothing for a key that the reason's field should have
 */
export function actionFor({ key, shiftKey, ctrlKey, metaKey, altKey }, { verdicts, row }) {
  if (ctrlKey || metaKey || altKey) return undefined;
  if (key === "F8") return { type: shiftKey ? "pass" : "pass the rest" };
  if (key === "F2") {
    const question = shiftKey ? "faithful" : "correct";
    return { type: "answer", answers: { [question]: verdicts[row][question] === false } };
  }
  if (shiftKey) return undefined;
  if (key === "ArrowDown") return { type: "select", row: row + 1 };
  if (key === "ArrowUp") return { type: "select", row: row - 1 };
  return undefined;
}
