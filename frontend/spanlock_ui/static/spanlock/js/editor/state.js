/** The editor's state, and the pure function that changes it. */

import { same } from "../dom.js";
import { collide, units, whyLocked } from "../edits.js";
/** @import {Assignment} from "../desk/drafts.js" */
/** @import {Edit, Original, Span} from "../edits.js" */
/** @import {Rewrite} from "./pasting.js" */
/** @import {Selection} from "./selection.js" */
import { gettext, interpolate } from "../i18n.js";
import { tooLong } from "../limits.js";
import { lockAt, lockedGap, tidied } from "./perturbing.js";
import { gapBefore, indexOf, moved, range, sought, spanOf, textOf, unitAt } from "./selection.js";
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
 * @property {string[]} [targets]
 * @property {string} token_pattern
 */
/**
 * @typedef {Assignment<Variant[]> & Original
 *   & {case: number, round: number, is_return: boolean, variants: Slot[], rules: Rules,
 *   spares?: Edit[][]}} Work
 */
/** @typedef {{variants: Variant[], row: number, selection: Selection}} Snapshot */
/**
 * @typedef {object} Session
 * @property {Work} work
 * @property {string | null} typing Text on its way to replacing the selection.
 * @property {string} refusal Why the last action was not allowed.
 * @property {boolean} isSeeking Whether a jump has begun, and waits for its letter.
 * @property {boolean} [hasSlash] Whether the jump's slash is complete, so that another repeats.
 * @property {string} [composed] What an input method shows so far of the jump's letter.
 * @property {string} letter The letter that was last sought.
 * @property {Snapshot[]} past
 * @property {Snapshot[]} future
 */
/** @typedef {Snapshot & Session} State */
/**
 * A mouse names what it points at by span, since ending the typing may renumber the units.
 * @typedef {{type: "select", row: number, span?: Span, from?: Span, extend?: boolean}
 *   | {type: "open", row: number, before?: Span}
 *   | {type: "move", by: number, extend?: boolean}
 *   | {type: "row", by: number}
 *   | {type: "seek", letter: string}
 *   | {type: "gap", side: "start" | "end"}
 *   | {type: "type", text: string}
 *   | {type: "compose", text: string}
 *   | {type: "suggestion", span: Span, text: string}
 *   | {type: "rewrite", rewrite: Rewrite}
 *   | {type: "slash" | "edit" | "commit" | "cancel" | "delete" | "reset" | "undo" | "redo"}
 *   | {type: "spare"}} Action
 */

/** @param {Work} work @param {Variant[] | null} draft @returns {State} */
export function begin(work, draft) {
  const variants = work.variants.map((slot, row) => {
    if (slot.accepted) return { edits: slot.edits, assisted: !!slot.assisted };
    const { edits, assisted } = draft?.[row] ?? slot;
    return { edits: shown(work, edits), assisted: !!assisted };
  });
  const open = work.variants.flatMap((slot, row) => (slot.accepted ? [] : [row]));
  const row =
    open.find((at) => work.variants[at].reasons.length || !variants[at].edits.length) ?? open[0];
  const all = units(work, variants[row].edits);
  const first = all.find((unit) => unit.edit) ?? all.find((unit) => !unit.lock) ?? all[0];
  const idle = { typing: null, refusal: "", isSeeking: false, letter: "", past: [], future: [] };
  return { work, variants, row, selection: unitAt(all.indexOf(first)), ...idle };
}

/** The words, locks and edits of a variant. @param {State} state */
export const unitsOf = (state, row = state.row) => units(state.work, state.variants[row].edits);

/** @param {State} state */
export const selectedUnits = (state) => unitsOf(state).slice(...range(state.selection));

/** The lock that is selected, or whose gap is open. @param {State} state */
export function selectedLock(state) {
  const { start } = spanOf(unitsOf(state), state.selection);
  if (state.selection.isOpen) return lockedGap(state.work, start);
  return selectedUnits(state).find((unit) => unit.lock)?.lock;
}

/** The variants as they would be if the typing ended now. @param {State} state */
export const settled = (state) => commit(state).variants;

/** @param {State} before @param {Action} action @returns {State} */
export function reduce(before, action) {
  const state = { ...before, refusal: "", isSeeking: false, hasSlash: false, composed: "" };
  switch (action.type) {
    case "compose":
      return { ...before, refusal: "", isSeeking: true, composed: action.text };
    case "type":
      return refuseLock(state) ?? { ...state, typing: action.text, refusal: unsaved(action.text) };
    case "edit": {
      const typing = state.typing ?? textOf(state.work, selectedUnits(state));
      return refuseLock(state) ?? { ...state, typing };
    }
    case "cancel":
      return {
        ...state,
        typing: null,
        selection: moved(unitsOf(state), state.selection, 0, false),
      };
    case "suggestion":
      return takeSuggestion({ ...state, typing: null }, action.span, action.text);
    case "delete":
      return refuseLock(state) ?? remove({ ...state, typing: null });
  }
  // Everything else first ends the typing, and waits if that is refused.
  const typed = commit(state);
  return typed.refusal ? typed : act(typed, action);
}

/** @param {State} state with no typing under way @param {Action} action @returns {State} */
function act(state, action) {
  const all = unitsOf(state);
  switch (action.type) {
    case "rewrite": {
      const { edits, refusal } = action.rewrite;
      return edits ? change(state, tidied(state.work, edits)) : { ...state, refusal };
    }
    case "reset":
      return change(state, []);
    case "spare":
      return swapForSpare(state);
    case "select":
      return select(state, action);
    case "open": {
      if (state.work.variants[action.row].accepted) return state;
      const there = unitsOf(state, action.row);
      const index = action.before ? indexOf(there, action.before) : there.length;
      return openGap({ ...state, row: action.row }, index);
    }
    case "gap":
      return openGap(state, range(state.selection)[Number(action.side === "end")]);
    case "move":
      return { ...state, selection: moved(all, state.selection, action.by, !!action.extend) };
    case "slash":
      return { ...state, isSeeking: true, hasSlash: true };
    case "seek": {
      const { letter } = action;
      const selection = sought(state.work.tokens, all, state.selection, letter);
      const refusal = selection
        ? ""
        : interpolate(gettext("No word that you can change begins with “%(letter)s”."), { letter });
      return { ...state, selection: selection ?? state.selection, letter, refusal };
    }
    case "row":
      return select(state, { row: nextRow(state, action.by) });
    case "undo":
      return travel(state, "past", "future");
    case "redo":
      return travel(state, "future", "past");
    default:
      return state;
  }
}

/**
 * In Chinese, the word that a suggestion replaces may be longer than the selection.
 * @param {State} state @param {Span} span @param {string} text @returns {State}
 */
function takeSuggestion(state, span, text) {
  const { work, variants, row } = state;
  const others = variants[row].edits.filter((edit) => !collide(edit, span));
  const before = others.filter((edit) => edit.end <= span.start);
  const edits = [
    ...before,
    { ...span, text: tokenised(work, text) },
    ...others.slice(before.length),
  ];
  return change(state, tidied(work, edits), true);
}

/**
 * The next draft that no variant has: the spares, and then those that they displaced.
 * @param {State} state @returns {State}
 */
function swapForSpare(state) {
  const { work, variants, row } = state;
  const drafts = draftsOf(work);
  /** @param {Edit[]} edits */
  const rowOf = (edits) => variants.findIndex((variant) => same(variant.edits, edits));
  const next = drafts.findIndex((edits) => rowOf(edits) === row) + 1;
  const spare = [...drafts.slice(next), ...drafts].find((it) => it.length && rowOf(it) < 0);
  return spare
    ? change(state, spare, true)
    : { ...state, refusal: gettext("This case has no other draft.") };
}

/** Whether a program wrote exactly this. @param {Work} work @param {Edit[]} edits */
export const isDraft = (work, edits) =>
  edits.length > 0 && draftsOf(work).some((draft) => same(draft, edits));

/** @param {Work} work */
function draftsOf(work) {
  const first = work.variants.filter((slot) => slot.synthetic).map((slot) => slot.edits);
  return [...(work.spares ?? []), ...first].map((edits) => shown(work, edits));
}

/**
 * A draft may be older than the locks, or imported with tokens that the server would split.
 * @param {Work} work @param {Edit[]} edits
 */
const shown = (work, edits) =>
  edits
    .filter((edit) => !lockAt(work, edit))
    .map((edit) => ({ ...edit, text: tokenised(work, edit.text) }));

/** @param {State} state @returns {State | undefined} */
function refuseLock(state) {
  const lock = selectedLock(state);
  return lock && { ...state, typing: null, refusal: whyLocked(state.work, lock) };
}

/** @param {State} state @param {number} index */
function openGap(state, index) {
  const opened = { ...state, selection: gapBefore(index) };
  return refuseLock(opened) ?? opened;
}

/** @param {string} text */
const unsaved = (text) =>
  tooLong(text) && interpolate(gettext("Not saved. %(reason)s"), { reason: tooLong(text) });

/** @param {Work} work @param {string} text */
const tokenised = (work, text) => tokenize(text, work.rules.token_pattern, work.tokens).join(" ");

/** @param {State} state @returns {State} */
function commit(state) {
  if (state.typing === null) return state;
  // A word that is opened and left as it was keeps its tokens, whatever they are.
  const isSame = state.typing === textOf(state.work, selectedUnits(state));
  const edits = isSame
    ? state.variants[state.row].edits
    : replaced(state, tokenised(state.work, state.typing));
  const changed = change(state, edits);
  return changed.refusal ? changed : { ...changed, typing: null };
}

/** Delete the selected words; on an edit, take that edit back. @param {State} state */
function remove(state) {
  const [only, ...more] = selectedUnits(state);
  const others = state.variants[state.row].edits.filter((edit) => edit !== only?.edit);
  return change(state, only?.edit && !more.length ? others : replaced(state, ""));
}

/** The variant's edits with `text` in place of the selection. @param {State} state @param {string} text */
function replaced(state, text) {
  const all = unitsOf(state);
  const [from, to] = range(state.selection);
  const [before, after] = [all.slice(0, from), all.slice(to)].map((some) =>
    some.flatMap((unit) => unit.edit ?? []),
  );
  return tidied(state.work, [...before, { ...spanOf(all, state.selection), text }, ...after]);
}

/** @param {State} state @param {Edit[]} edits @returns {State} */
function change(state, edits, assisted = false) {
  const { variants, row, selection } = state;
  if (same(edits, variants[row].edits)) return state;
  const refusal = edits.map((edit) => unsaved(edit.text)).find(Boolean);
  if (refusal) return { ...state, refusal };
  const variant = { edits, assisted: edits.length > 0 && (assisted || variants[row].assisted) };
  const span = spanOf(unitsOf(state), selection);
  return {
    ...state,
    variants: variants.with(row, variant),
    selection: unitAt(indexOf(units(state.work, edits), span)),
    past: [...state.past, { variants, row, selection }],
    future: [],
  };
}

/**
 * Select the unit at `span`, or those from `from` to it. With no span, keep the place.
 * @param {State} state @param {{row: number, span?: Span, from?: Span, extend?: boolean}} where
 * @returns {State}
 */
function select(state, { row, span, from, extend }) {
  if (state.work.variants[row].accepted) return state;
  const [here, there] = [unitsOf(state), unitsOf(state, row)];
  const { anchor, head, isOpen } = state.selection;
  const to = indexOf(there, span ?? here[Math.min(head, here.length - 1)]);
  const isExtended = extend && row === state.row && !isOpen;
  const start = from ? indexOf(there, from) : isExtended ? anchor : to;
  return { ...state, row, selection: { anchor: start, head: to, isOpen: false } };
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
  const span = spanOf(units(state.work, then.variants[then.row].edits), then.selection);
  const selection = unitAt(indexOf(unitsOf(state, then.row), span));
  const now = { variants: state.variants, row: then.row, selection };
  return { ...state, ...then, [from]: state[from].slice(0, -1), [to]: [...state[to], now] };
}
