/** The page of reviewers and adjudicators: the verdicts, their keys and their buttons. */

import { open } from "../desk/dialogs.js";
import { tell } from "../desk/notices.js";
import { byId, onClick } from "../dom.js";
import { gettext } from "../i18n.js";
import { letterOf, typesWithAlt, typesWithOption } from "../shortcuts.js";
import { Judge } from "./judge.js";
import { actionFor } from "./keys.js";

const judge = new Judge();

/** Commands that work wherever the focus is. @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function shortcutFor(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey) return key === "Enter" && !altKey ? () => judge.submit() : undefined;
  const isWriting =
    target instanceof Element && target.matches(":is(.reason, textarea):not(:placeholder-shown)");
  if (!altKey || typesWithAlt(event) || (isWriting && typesWithOption(event))) return undefined;
  return { g: () => open("guidelines"), k: () => judge.desk.skip() }[letterOf(event)];
}

/** Commands for the chosen variant. @param {KeyboardEvent} event @param {Element} target @returns {(() => void) | undefined} */
function commandFor(event, target) {
  const action = actionFor(event, judge.state);
  if (action) return () => judge.press(action);
  if (event.key !== "Enter" || target.matches("a, button, summary")) return undefined;
  return () => {
    judge.endLine();
    tell(gettext("To submit, press Ctrl Enter."));
  };
}

/** Whether a key types or pastes text. Ctrl and Alt together are AltGr. @param {KeyboardEvent} event */
function isText(event) {
  const { key, ctrlKey, metaKey, altKey } = event;
  if (metaKey || (ctrlKey && !altKey)) return letterOf(event) === "v";
  return [...key].length === 1 || ["Dead", "Process"].includes(key);
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (!judge.desk.isReady || event.isComposing || !(target instanceof Element)) return;
  const isInComment = target.matches("textarea");
  const command = shortcutFor(event) ?? (isInComment ? undefined : commandFor(event, target));
  // An input method has taken a key with the code 229.
  if (command && event.keyCode !== 229) {
    event.preventDefault();
    // A key that is held down would judge variants that nobody has read.
    if (!event.repeat || event.key.startsWith("Arrow")) command();
  } else if (isText(event) && !target.matches(".reason, textarea")) {
    judge.write(); // The browser then types the character there.
  }
});
onClick(byId("all-pass"), () => judge.press({ type: "pass the rest" }));
onClick(byId("pass"), () => judge.press({ type: "pass" }));
onClick(byId("submit"), () => judge.submit());
judge.desk.next();
