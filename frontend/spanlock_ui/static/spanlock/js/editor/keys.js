/** What each key does inside a variant. The help sheet in `work/annotate.html` lists the same. */

/** @import {Action, State} from "./state.js" */
import { letterOf } from "../shortcuts.js";

const JUMP = 5;
/** @type {Record<string, string>} */
const MIRRORED = { ArrowLeft: "ArrowRight", ArrowRight: "ArrowLeft" };

/**
 * @typedef {Pick<KeyboardEvent, "key" | "code" | "keyCode" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">} Key
 * @typedef {Pick<HTMLInputElement, "selectionStart" | "selectionEnd" | "value">} Caret
 */

/**
 * @param {Key} event @param {State} state @param {Caret} input
 * @returns {Action | undefined} nothing for a key that the input should have
 */
export function actionFor(event, state, input) {
  // From here on, “right” is onwards in the sentence.
  const key = (state.work.language?.direction === "rtl" && MIRRORED[event.key]) || event.key;
  const extend = event.shiftKey;
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isCommand && letterOf(event) === "z") return { type: extend ? "redo" : "undo" };
  if (isCommand && letterOf(event) === "y") return { type: "redo" };
  if (state.isSeeking && /^\S$/u.test(key) && !isCommand) {
    return { type: "seek", letter: key === "/" ? state.letter : key };
  }
  switch (key) {
    case "Enter":
      return isCommand ? undefined : { type: "row", by: extend ? -1 : 1 };
    case "ArrowDown":
      return { type: "row", by: 1 };
    case "ArrowUp":
      return { type: "row", by: -1 };
    case "Escape":
      return { type: "cancel" };
    case "F2":
      return { type: "edit" };
  }
  const step = isCommand || event.altKey ? JUMP : 1;
  if (state.typing !== null) {
    // The arrows move within the typed text, and leave it at either end.
    const { selectionStart, selectionEnd, value } = input;
    if (key === "ArrowLeft" && !extend && selectionEnd === 0) return { type: "move", by: -step };
    if (key === "ArrowRight" && !extend && selectionStart === value.length)
      return { type: "move", by: step };
    return undefined;
  }
  switch (key) {
    case "ArrowLeft":
      return { type: "move", by: -step, extend };
    case "ArrowRight":
      return { type: "move", by: step, extend };
    case "Home":
      return { type: "move", by: -Infinity, extend };
    case "End":
      return { type: "move", by: Infinity, extend };
    case "/":
      // In an open gap it can only be text.
      return state.selection.isOpen ? undefined : { type: "slash" };
    case " ":
      return { type: "gap", side: extend ? "start" : "end" };
    case "Backspace":
    case "Delete":
      return { type: isCommand ? "reset" : "delete" };
  }
  return undefined;
}

/**
 * What the input's text does. An input method reports no keys, so its jumps arrive here as text.
 * @param {string} text @param {State} state
 * @param {{isComposing: boolean, isSlashKey: boolean}} how `isSlashKey`: the text began with that
 *   key, for which Chinese and Japanese input methods type marks of their own.
 * @returns {Action}
 */
export function actionForText(text, state, { isComposing, isSlashKey }) {
  const slash = isSlashKey ? /^[/／、・]/ : /^[/／]/;
  const canJump = state.typing === null && !state.selection.isOpen;
  const beginsJump = canJump && slash.test(text) && (isComposing || text.length === 1);
  if (!state.isSeeking && !beginsJump) return { type: "type", text };
  if (isComposing) return { type: "compose", text };
  if (!text) return { type: "cancel" };
  const [letter] = text.replace(slash, "");
  if (letter) return { type: "seek", letter };
  return state.hasSlash ? { type: "seek", letter: state.letter } : { type: "slash" };
}
