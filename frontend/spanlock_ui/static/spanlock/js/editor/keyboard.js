/** Join the keyboard and the clipboard to the editor. */

/** @import {Editor} from "./editor.js" */
import { open } from "../desk/dialogs.js";
import { apply } from "../edits.js";
import { written } from "../language.js";
import { letterOf, typesWithAlt } from "../shortcuts.js";
import { actionFor, actionForText } from "./keys.js";
import { rewrite } from "./pasting.js";
import { tokenize } from "./tokens.js";

/** @param {Editor} editor */
export function listenToKeys(editor) {
  const { list } = editor.view;
  const input = () => editor.view.rows[editor.state.row].input;
  let isSlashKey = false;
  /** @param {boolean} isComposing */
  const takeText = (isComposing) =>
    editor.dispatch(actionForText(input().value, editor.state, { isComposing, isSlashKey }));

  addEventListener("keydown", (event) => {
    if (!event.isComposing) isSlashKey = event.code === "Slash";
    if (!editor.desk.isReady || event.isComposing || event.keyCode === 229) return;
    const shortcut = shortcutFor(event, editor);
    if (shortcut) {
      event.preventDefault();
      if (!event.repeat) shortcut();
      return;
    }
    if (!(event.target instanceof Element) || keepsKey(event.target, event.key)) return;
    const action = actionFor(event, editor.state, input());
    // After a click beside the variants, keys still go to the selection that is shown.
    if (action || event.key.length === 1) {
      const isCopying = !action && (event.ctrlKey || event.metaKey) && letterOf(event) !== "v";
      if (!isCopying) editor.focus();
    }
    if (!action) return;
    event.preventDefault();
    editor.dispatch(action);
  });

  // The browser's own undo knows only the input's text, which is not the variant.
  list.addEventListener("beforeinput", (event) => {
    if (!event.inputType.startsWith("history")) return;
    event.preventDefault();
    editor.dispatch({ type: event.inputType === "historyUndo" ? "undo" : "redo" });
  });
  list.addEventListener("input", (event) => {
    // Some browsers report a composition once more, when its jump has emptied the input.
    if (!input().value && editor.state.typing === null && !editor.state.isSeeking) return;
    takeText(event instanceof InputEvent && event.isComposing);
  });
  list.addEventListener("compositionend", () => editor.state.isSeeking && takeText(false));
  list.addEventListener("focusin", ({ target }) => {
    const row = editor.view.rows.findIndex((one) => one.input === target);
    if (row >= 0 && row !== editor.state.row) editor.dispatch({ type: "select", row });
  });
  list.addEventListener("paste", (event) => {
    const { work } = editor.state;
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const found = rewrite(work, tokenize(text, work.rules.token_pattern, work.tokens));
    if (!found) return;
    event.preventDefault();
    editor.dispatch({ type: "rewrite", rewrite: found });
  });
  list.addEventListener("copy", (event) => {
    const { work, variants, row, typing } = editor.state;
    if (typing !== null) return;
    event.preventDefault();
    const source = apply(work.tokens, variants[row].edits).join(" ");
    event.clipboardData?.setData("text/plain", written(work.language, source));
  });
}

/** Whether a key is for the link, button or scrolling text that has the focus. @param {Element} target @param {string} key */
function keepsKey(target, key) {
  if (target.closest("a, button, summary")) return key === "Enter";
  const scrolls = target.matches(".original") && target.scrollHeight > target.clientHeight;
  return scrolls && ["ArrowUp", "ArrowDown"].includes(key);
}

/**
 * Commands need a modifier or a function key, so that no typed text is one.
 * @param {KeyboardEvent} event @param {Editor} editor @returns {(() => void) | undefined}
 */
function shortcutFor(event, editor) {
  const { key, code, altKey, ctrlKey, metaKey, shiftKey } = event;
  const isCommand = ctrlKey || metaKey;
  if (key === "Enter" && isCommand) return () => editor.submit();
  if (!altKey || isCommand || shiftKey) return undefined;
  if (editor.state.typing !== null && typesWithAlt(event)) return undefined;
  const choice = editor.suggestions.choices[Number(code.replace("Digit", "")) - 1];
  if (choice) return () => editor.dispatch(choice);
  return {
    t: () => editor.view.toggleTargets(),
    n: () => editor.dispatch({ type: "spare" }),
    s: () => editor.suggest(),
    k: () => editor.desk.skip(),
    l: () => editor.desk.hasWork && open("flag"),
    g: () => open("guidelines"),
  }[letterOf(event)];
}
