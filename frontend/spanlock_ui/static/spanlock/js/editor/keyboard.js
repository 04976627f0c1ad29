/** Join the keyboard and the clipboard to the editor. */

/** @import {Editor} from "./editor.js" */
import { open } from "../desk/dialogs.js";
import { apply } from "../edits.js";
import { written } from "../language.js";
import { actionFor } from "./keys.js";
import { rewrite } from "./pasting.js";
import { tokenize } from "./tokens.js";

/** @param {Editor} editor */
export function listenToKeys(editor) {
  const { list } = editor.view;
  const input = () => editor.view.rows[editor.state.row].input;

  addEventListener("keydown", (event) => {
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
      const isCopying = !action && (event.ctrlKey || event.metaKey) && event.key !== "v";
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
  list.addEventListener("input", () => editor.dispatch({ type: "type", text: input().value }));
  list.addEventListener("focusin", ({ target }) => {
    const row = editor.view.rows.findIndex((one) => one.input === target);
    if (row >= 0 && row !== editor.state.row) editor.dispatch({ type: "select", row });
  });
  list.addEventListener("paste", (event) => {
    const { work } = editor.state;
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const found = rewrite(work, tokenize(text, work.rules.token_pattern));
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
function shortcutFor({ key, code, altKey, ctrlKey, metaKey, shiftKey }, editor) {
  const isCommand = ctrlKey || metaKey;
  if (key === "F1") return () => open("help");
  if (key === "Enter" && isCommand) return () => editor.submit();
  if (!altKey || isCommand || shiftKey) return undefined;
  // On a Mac, Alt also types letters such as ß and ł.
  if (editor.state.typing !== null && /^(?![a-z])[\p{L}@]$/iu.test(key)) return undefined;
  const choice = editor.suggestions.choices[Number(code.replace("Digit", "")) - 1];
  if (choice) return () => editor.dispatch(choice);
  // By the key's place, since Alt changes its character on a Mac.
  return {
    KeyT: () => editor.view.toggleTargets(),
    KeyN: () => editor.dispatch({ type: "spare" }),
    KeyS: () => editor.suggest(),
    KeyK: () => editor.desk.skip(),
    KeyL: () => open("flag"),
    KeyG: () => open("guidelines"),
  }[code];
}
