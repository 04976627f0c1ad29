/** The editor's state, and the pure function that changes it. */

/** @import {Edit, Original, Span, Unit} from "../edits.js" */
/** @import {Result} from "./perturbing.js" */
import { collide, inOrder, isGap, sameSpan, units, whyLocked, wordsAt } from "../edits.js";
import { lockAt, put } from "./perturbing.js";
import { tokenize } from "./tokens.js";

/** @typedef {{edits: Edit[], assisted: boolean}} Variant */
/** @typedef {Variant & {accepted: boolean, synthetic?: boolean, reasons: string[]}} Slot */
/**
 * @typedef {object} Rules
 * @property {string[]} actions
 * @property {number} max_edits
 * @property {number} max_changed_tokens
 * @property {number} rounds
 * @property {boolean} suggestions
 * @property {string} token_pattern
 */
/** @typedef {Original & {case: number, round: number, is_return: boolean, variants: Slot[], rules: Rules}} Work */
/** @typedef {{variants: Variant[], row: number, anchor: Span, head: Span}} Snapshot */
/**
 * The selection runs from `anchor` to `head`, in variant `row`. `typing` is text on its way to
 * replacing the selection; `refusal` says why the last action was not allowed.
 * @typedef {Snapshot & {work: Work, typing: string | null, refusal: string, past: Snapshot[], future: Snapshot[]}} State
 */
/**
 * @typedef {{type: "select", row: number, span?: Span, extend?: boolean}
 *   | {type: "move", by: number, extend?: boolean}
 *   | {type: "row", by: number}
 *   | {type: "seek", letter: string}
 *   | {type: "gap", side: "start" | "end"}
 *   | {type: "type", text: string}
 *   | {type: "suggestion", text: string}
 *   | {type: "rewrite", result: Result}
 *   | {type: "edit" | "commit" | "cancel" | "delete" | "reset" | "undo" | "redo"}} Action
 */

/** @param {Work} work @param {Variant[] | null} draft @returns {State} */
export function begin(work, draft) {
  const variants = work.variants.map((slot, row) => {
    const from = slot.accepted ? slot : (draft?.[row] ?? slot);
    // A draft may be older than the locks.
    return { edits: from.edits.filter((edit) => !lockAt(work, edit)), assisted: !!from.assisted };
  });
  const open = work.variants.flatMap((slot, row) => (slot.accepted ? [] : [row]));
  const row =
    open.find((at) => work.variants[at].reasons.length || !variants[at].edits.length) ?? open[0];
  const all = units(work, variants[row].edits);
  const head = all.find((unit) => unit.edit) ?? all.find((unit) => !unit.lock) ?? all[0];
  return {
    work,
    variants,
    row,
    anchor: head,
    head,
    typing: null,
    refusal: "",
    past: [],
    future: [],
  };
}

/** @param {Snapshot} state @returns {Span} */
export function selection({ anchor, head }) {
  return { start: Math.min(anchor.start, head.start), end: Math.max(anchor.end, head.end) };
}

/** The variants as they would be if the typing ended now. @param {State} state */
export const settled = (state) => commit(state).variants;

/** @param {State} before @param {Action} action @returns {State} */
export function reduce(before, action) {
  const state = { ...before, refusal: "" };
  switch (action.type) {
    case "type":
      return refuseLock(state) ?? { ...state, typing: action.text };
    case "edit":
      return refuseLock(state) ?? { ...state, typing: state.typing ?? selectedText(state) };
    case "cancel":
      return { ...state, typing: null, anchor: state.head };
    case "suggestion":
      return refuseLock(state) ?? commit({ ...state, typing: action.text }, true);
    case "rewrite":
      return change({ ...state, typing: null }, action.result);
    case "reset":
      return change({ ...state, typing: null }, { edits: [] });
    case "delete":
      return refuseLock(state) ?? remove({ ...state, typing: null });
  }
  // Everything else first ends the typing, and waits if that is refused.
  const typed = commit(state);
  if (typed.refusal) return typed;
  switch (action.type) {
    case "select":
      return select(typed, action.row, action.span ?? typed.head, action.extend);
    case "move":
      return move(typed, action.by, action.extend);
    case "seek":
      return seek(typed, action.letter);
    case "row":
      return move(select(typed, nextRow(typed, action.by), typed.head), 0);
    case "gap": {
      const at = selection(typed)[action.side];
      const moved = select(typed, typed.row, { start: at, end: at });
      return refuseLock(moved) ?? moved;
    }
    case "undo":
      return travel(typed, "past", "future");
    case "redo":
      return travel(typed, "future", "past");
    default:
      return typed;
  }
}

/** @param {State} state */
const rowUnits = (state) => units(state.work, state.variants[state.row].edits);

/** @param {State} state @returns {State | undefined} */
function refuseLock(state) {
  const lock = lockAt(state.work, selection(state));
  return lock && { ...state, typing: null, refusal: whyLocked(state.work.tokens, lock) };
}

/** What the selection reads as in the variant. @param {State} state */
export function selectedText(state) {
  const span = selection(state);
  const inside = rowUnits(state).filter((unit) => collide(unit, span));
  const texts = inside.map((unit) => unit.edit?.text ?? wordsAt(state.work.tokens, unit));
  return texts.filter(Boolean).join(" ");
}

/** @param {State} state @returns {State} */
function commit(state, assisted = false) {
  if (state.typing === null) return state;
  const words = tokenize(state.typing, state.work.rules.token_pattern);
  const result = put(state.work, state.variants[state.row].edits, selection(state), words);
  return change(result.lock ? state : { ...state, typing: null }, result, assisted);
}

/** Delete the selected words; on an edit, take that edit back. @param {State} state */
function remove(state) {
  const span = selection(state);
  const { edits } = state.variants[state.row];
  const others = edits.filter((edit) => !sameSpan(edit, span));
  return change(
    state,
    others.length < edits.length ? { edits: others } : put(state.work, edits, span, []),
  );
}

/** @param {State} state @param {Result} result @returns {State} */
function change(state, { edits, lock }, assisted = false) {
  if (lock) return { ...state, refusal: whyLocked(state.work.tokens, lock) };
  const old = state.variants[state.row];
  if (JSON.stringify(edits) === JSON.stringify(old.edits)) return state;
  const variant = { edits, assisted: edits.length > 0 && (assisted || old.assisted) };
  const changed = {
    ...state,
    variants: state.variants.with(state.row, variant),
    past: [...state.past, snapshot(state)],
    future: [],
  };
  return select(changed, state.row, selection(state));
}

/** Select the unit at a span, or the gap. @param {State} state @param {number} row @param {Span} span @returns {State} */
function select(state, row, span, extend = false) {
  if (state.work.variants[row].accepted) return state;
  const all = units(state.work, state.variants[row].edits);
  /** @type {Unit} */
  const head =
    all.find((unit) => sameSpan(unit, span)) ?? all.find((unit) => collide(unit, span)) ?? span;
  return { ...state, row, head, anchor: extend && row === state.row ? state.anchor : head };
}

/** @param {State} state @param {number} by */
function move(state, by, extend = false) {
  const all = rowUnits(state);
  const order = all.findIndex((unit) => inOrder(unit, state.head) >= 0);
  const at = order < 0 ? all.length : order;
  // From a bare gap, the unit after it is already one step to the right.
  const isBetween = isGap(state.head) && !(all[at] && sameSpan(all[at], state.head));
  const to = at + by - Number(isBetween && by > 0);
  return select(state, state.row, all[Math.max(0, Math.min(all.length - 1, to))], extend);
}

/** The next free word that begins with this letter, going round at the end. @param {State} state @param {string} letter */
function seek(state, letter) {
  const words = rowUnits(state).filter((unit) => {
    const text = unit.edit?.text || wordsAt(state.work.tokens, unit);
    return !unit.lock && text.toLowerCase().startsWith(letter.toLowerCase());
  });
  const found = words.find((unit) => inOrder(unit, state.head) > 0) ?? words[0];
  return found ? select(state, state.row, found) : state;
}

/** @param {State} state @param {number} by */
function nextRow({ work, row }, by) {
  let to = row + by;
  while (work.variants[to]?.accepted) to += by;
  return work.variants[to] ? to : row;
}

/** @param {State} state @param {"past" | "future"} from @param {"past" | "future"} to @returns {State} */
function travel(state, from, to) {
  const then = state[from].at(-1);
  if (!then) return state;
  const now = { ...then, variants: state.variants };
  const moved = { ...state, ...then, [from]: state[from].slice(0, -1), [to]: [...state[to], now] };
  return select(moved, then.row, selection(then));
}

/** @param {State} state @returns {Snapshot} */
function snapshot({ variants, row, anchor, head }) {
  return { variants, row, anchor, head };
}
