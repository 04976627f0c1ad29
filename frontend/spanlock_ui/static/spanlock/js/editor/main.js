/** The annotator's page: joins the reducer to the keyboard, the mouse, the screen and the desk. */

/** @import {Action, State, Variant, Work} from "./state.js" */
import { Desk, open } from "../desk.js";
import { announce, byId, fill, same } from "../dom.js";
import { apply, isGap, sameSpan, whyLocked, wordsAt } from "../edits.js";
import { sentence } from "../sentence.js";
import { Findings } from "./findings.js";
import { actionFor, Seeking } from "./keys.js";
import { rewrite } from "./pasting.js";
import { lockAt } from "./perturbing.js";
import { Row, spanOf } from "./row.js";
import { begin, reduce, selectedText, selection, settled } from "./state.js";
import { Suggestions } from "./suggestions.js";

/** @type {State} */
let state;
/** @type {Row[]} */
let rows = [];

const list = byId("variants");
const desk = new Desk(show);
const suggestions = new Suggestions(desk, (text) => dispatch({ type: "suggestion", text }));
const findings = new Findings(desk, (fresh) => {
  draw();
  if (fresh.length) announce(fresh.map(inWords).join(" "));
});

/** @param {Work} work @param {Variant[] | null} draft */
function show(work, draft) {
  state = begin(work, draft);
  rows = work.variants.map((slot, index) => new Row(index, slot.accepted));
  const { actions, max_edits, max_changed_tokens, rounds } = work.rules;
  fill(byId("title"), `Case #${work.case}`);
  fill(
    byId("returned"),
    `Returned to you · round ${work.round} of ${Math.max(rounds, work.round)}`,
  );
  byId("returned").hidden = !work.is_return;
  fill(byId("original"), sentence(work, [], true));
  byId("no-locks").hidden = work.locks.length > 0;
  fill(
    byId("limits"),
    `${actions.join(", ")}; at most ${max_edits} edits and ${max_changed_tokens} tokens`,
  );
  byId("suggest").hidden = !work.rules.suggestions;
  fill(list, ...rows.map((row) => row.node));
  suggestions.clear();
  findings.reset(state.variants);
  draw();
  focus();
}

/** @param {Action} action */
function dispatch(action) {
  const before = state;
  state = reduce(state, action);
  const variants = settled(state);
  if (!same(variants, settled(before))) desk.draft?.change(variants);
  // Half a word is nothing to warn about, so the checks see typing only once it ends.
  findings.update(state.variants);
  suggestions.clear();
  draw();
  focus();
  if (state.refusal) announce(state.refusal, true);
  else if (state.typing === null) announce(describeSelection());
}

function draw() {
  const variants = settled(state);
  let isDoubted = false;
  for (const row of rows) {
    const found = state.work.variants[row.index].accepted ? [] : findings.of(row.index);
    isDoubted ||= found.some(({ level }) => level === "warning");
    row.draw(state, variants[row.index], found);
  }
  fill(byId("submit-label"), isDoubted ? "Submit anyway" : "Submit");
  byId("undo").toggleAttribute("disabled", !state.past.length && state.typing === null);
  byId("redo").toggleAttribute("disabled", !state.future.length);
}

function focus() {
  if (document.querySelector("dialog[open]")) return;
  const { input } = rows[state.row];
  input.focus({ preventScroll: true });
  input.scrollIntoView({ block: "nearest" });
}

function describeSelection() {
  const span = selection(state);
  const lock = lockAt(state.work, span);
  if (lock) return whyLocked(state.work.tokens, lock);
  const [was, is] = [wordsAt(state.work.tokens, span), selectedText(state)];
  if (isGap(span)) return is ? `inserted ${is}` : "gap: type to insert";
  return was === is ? is : is ? `${is}, replacing ${was}` : `deleted ${was}`;
}

/** @param {{variant?: number | null, detail: string}} finding */
function inWords({ variant, detail }) {
  return `Variant ${(variant ?? 0) + 1}: ${detail}`;
}

async function submit() {
  dispatch({ type: "commit" });
  if (state.refusal) return;
  const refusals = await desk.submit({ variants: state.variants });
  if (!refusals.length) return;
  findings.refused(refusals);
  dispatch({ type: "select", row: refusals[0].variant ?? state.row });
  announce(`Not submitted. ${refusals.map(inWords).join(" ")}`, true);
}

function suggest() {
  dispatch({ type: "cancel" });
  if (state.work.rules.suggestions) suggestions.ask(state);
}

function toggleTargets() {
  byId("targets").setAttribute("aria-pressed", String(list.classList.toggle("with-targets")));
}

/** @param {Event} event */
function rowOf(event) {
  const node = event.target instanceof Element ? event.target.closest("[data-row]") : null;
  return node ? Number(node.getAttribute("data-row")) : undefined;
}

// The keyboard

const seeking = new Seeking();
list.addEventListener("keydown", edit);

/** @param {KeyboardEvent} event */
function edit(event) {
  if (event.isComposing || event.keyCode === 229) return;
  const offered = suggestions.words[Number(event.key) - 1];
  /** @type {Action | undefined} */
  const action = offered
    ? { type: "suggestion", text: offered }
    : (seeking.actionFor(event, state) ?? actionFor(event, state));
  if (!action) return;
  event.preventDefault();
  dispatch(action);
}

/** After a click beside the variants, keys still go to the selection that is shown. @param {KeyboardEvent} event */
function editFromElsewhere(event) {
  const { key, target } = event;
  if (!(target instanceof Element) || target.closest("#variants, a, button, summary")) return;
  const scrolls = target.matches(".original") && target.scrollHeight > target.clientHeight;
  if (scrolls && ["ArrowUp", "ArrowDown"].includes(key)) return;
  const isTyped = key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
  if (!isTyped && !actionFor(event, state)) return;
  focus();
  edit(event);
}

// The browser's own undo knows only the input's text, which is not the variant.
list.addEventListener("beforeinput", (event) => {
  if (!event.inputType.startsWith("history")) return;
  event.preventDefault();
  dispatch({ type: event.inputType === "historyUndo" ? "undo" : "redo" });
});
list.addEventListener("input", () => dispatch({ type: "type", text: rows[state.row].input.value }));
list.addEventListener("focusin", (event) => {
  const row = rowOf(event);
  if (row !== undefined && row !== state.row) dispatch({ type: "select", row });
});
list.addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const result = rewrite(state.work, text, state.work.rules.token_pattern);
  if (!result) return;
  event.preventDefault();
  dispatch({ type: "rewrite", result });
});
list.addEventListener("copy", (event) => {
  if (state.typing !== null) return;
  event.preventDefault();
  const source = apply(state.work.tokens, state.variants[state.row].edits);
  event.clipboardData?.setData("text/plain", source.join(" "));
});

/** By the key's place, since Alt changes its character on a Mac. @type {Record<string, () => void>} */
const WITH_ALT = {
  KeyT: toggleTargets,
  KeyS: suggest,
  KeyK: () => desk.leave("skip/"),
  KeyL: () => open("flag"),
  KeyG: () => open("guidelines"),
};
addEventListener("keydown", (event) => {
  if (!desk.draft || event.isComposing || document.querySelector("dialog[open]")) return;
  const isCommand = event.ctrlKey || event.metaKey;
  let shortcut = event.altKey && !isCommand && !event.shiftKey ? WITH_ALT[event.code] : undefined;
  if (event.key === "F1") shortcut = () => open("help");
  if (event.key === "Enter" && isCommand && !event.repeat) shortcut = submit;
  if (!shortcut) return editFromElsewhere(event);
  event.preventDefault();
  shortcut();
});

// The mouse

let isDragging = false;
list.addEventListener("mousedown", (event) => {
  const row = rowOf(event);
  if (row === undefined || event.button || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  isDragging = true;
  const span = spanOf(event.target);
  dispatch({ type: "select", row, span, extend: event.shiftKey });
  const isLocked = span && row === state.row && lockAt(state.work, selection(state));
  if (isLocked || (span && event.detail === 2)) dispatch({ type: "edit" });
});
list.addEventListener("mousemove", (event) => {
  const span = spanOf(event.target);
  if (!isDragging || !span || isGap(span) || sameSpan(span, state.head)) return;
  if (rowOf(event) === state.row) dispatch({ type: "select", row: state.row, span, extend: true });
});
addEventListener("mouseup", () => {
  isDragging = false;
});

/** @type {Record<string, () => void>} */
const BUTTONS = {
  edit: () => dispatch({ type: "edit" }),
  insert: () => dispatch({ type: "gap", side: "end" }),
  delete: () => dispatch({ type: "delete" }),
  undo: () => dispatch({ type: "undo" }),
  redo: () => dispatch({ type: "redo" }),
  reset: () => dispatch({ type: "reset" }),
  targets: toggleTargets,
  suggest,
  submit,
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("mousedown", (event) => event.preventDefault()); // The input keeps the focus.
  byId(id).addEventListener("click", action);
}
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => desk.draft && focus());
}
byId("flag-form").addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  desk.leave("flag/", { reason: new FormData(form).get("reason") }).then(() => form.reset());
});

desk.next();
