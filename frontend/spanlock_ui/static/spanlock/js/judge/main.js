/** The page of reviewers and adjudicators. */

/** @import {Original} from "../edits.js" */
/** @import {Variant} from "./row.js" */
/** @import {Action, State, Verdict} from "./state.js" */
import { Desk, open } from "../desk.js";
import { announce, byId, element, fill } from "../dom.js";
import { sentence } from "../sentence.js";
import { described, Row } from "./row.js";
import { begin, lack, reduce, rejects } from "./state.js";

/** @typedef {{author: string, text: string, at: string}} Comment */
/** @typedef {Original & {variants: Variant[], earlier?: Variant[], comments?: Comment[]}} Work */

/** @type {State} */
let state;
/** @type {Row[]} */
let rows = [];
let wasRefused = false;

const desk = new Desk(show);
const isFinal = desk.kind === "adjudication";

/** @param {Work} work @param {Verdict[] | null} draft */
function show(work, draft) {
  state = begin(work.variants, draft);
  wasRefused = false;
  rows = work.variants.map((variant, row) => new Row(work, variant, row, dispatch));
  fill(byId("original"), sentence(work, [], true));
  byId("no-locks").hidden = work.locks.length > 0;
  fill(byId("variants"), ...rows.map((row) => row.node));
  if (work.earlier && work.comments) {
    const earlier = work.earlier.map((variant) => {
      const label = element("div", { class: "muted" }, `Round ${variant.round}: ${variant.status}`);
      return element("div", { class: "revision" }, label, ...described(work, variant));
    });
    fill(byId("earlier"), ...earlier, !earlier.length && "This is the case's first round.");
    fill(byId("comments"), ...work.comments.map(commentNode));
  }
  draw();
  rows[0].node.focus({ preventScroll: true });
}

/** @param {Comment} comment */
function commentNode({ author, text, at }) {
  const when = element("span", { class: "muted" }, ` ${new Date(at).toLocaleString()}`);
  return element("p", {}, element("strong", {}, author), when, element("br"), text);
}

/** @param {Action} action */
function dispatch(action) {
  const before = state;
  state = reduce(state, action);
  if (state.verdicts !== before.verdicts) desk.draft?.change(state.verdicts);
  // A click on a label selects the row first; redrawing then would undo the click on its radio.
  if (state.verdicts !== before.verdicts || state.row !== before.row) draw();
}

function draw() {
  state.verdicts.forEach((verdict, row) => {
    rows[row].draw(verdict, row === state.row, wasRefused ? lack(verdict, isFinal) : "");
  });
}

/** Do it, and put the focus where the next key belongs. @param {Action} action */
function press(action) {
  dispatch(action);
  const verdict = state.verdicts[state.row];
  const { reason, node } = rows[state.row];
  (action.type === "toggle" && rejects(verdict) && !verdict.comment ? reason : node).focus();
  if (action.type === "pass the rest") announce("Every open question is answered with yes.");
  if (action.type === "toggle")
    announce(verdict[action.question] ? action.question : `not ${action.question}`);
}

async function submit() {
  const row = state.verdicts.findIndex((verdict) => lack(verdict, isFinal));
  if (row < 0) {
    const [refusal] = await desk.submit({ verdicts: state.verdicts });
    if (refusal) announce(refusal.detail, true);
    return;
  }
  wasRefused = true;
  press({ type: "select", row });
  draw();
  const verdict = state.verdicts[row];
  if (verdict.correct !== null && verdict.faithful !== null) rows[row].reason.focus();
  announce(`Not submitted. Variant ${row + 1}: ${lack(verdict, isFinal)}`, true);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  a: () => press({ type: "pass the rest" }),
  p: () => press({ type: "pass" }),
  c: () => press({ type: "toggle", question: "correct" }),
  f: () => press({ type: "toggle", question: "faithful" }),
  r: () => rows[state.row].reason.focus(),
  g: () => open("guidelines"),
  "?": () => open("help"),
  f1: () => open("help"),
  arrowdown: () => press({ type: "select", row: state.row + 1 }),
  arrowup: () => press({ type: "select", row: state.row - 1 }),
};

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function shortcutFor({ key, target, ctrlKey, metaKey, altKey, repeat }) {
  if (!(target instanceof Element) || target.closest("dialog, form")) return undefined;
  if (ctrlKey || metaKey || altKey) return key === "Enter" && !repeat ? submit : undefined;
  if (target.matches(".reason")) {
    return ["Enter", "Escape"].includes(key) ? () => rows[state.row].node.focus() : undefined;
  }
  if (key === "Enter") return repeat || target.matches("a, button, summary") ? undefined : submit;
  if (/^[1-9]$/.test(key)) return () => press({ type: "select", row: Number(key) - 1 });
  return KEYS[key.toLowerCase()];
}

addEventListener("keydown", (event) => {
  const shortcut = desk.draft && !event.isComposing && shortcutFor(event);
  if (!shortcut) return;
  event.preventDefault();
  shortcut();
});
byId("all-pass").addEventListener("click", KEYS.a);
byId("submit").addEventListener("click", submit);
document.getElementById("comment-form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  const { ok, data, errors } = await desk.call("POST", "comments/", {
    text: new FormData(form).get("text"),
  });
  form.removeAttribute("aria-busy");
  fill(byId("comment-error"), errors[0]?.detail);
  if (!ok) return;
  byId("comments").append(commentNode(data));
  form.reset();
});

desk.next();
