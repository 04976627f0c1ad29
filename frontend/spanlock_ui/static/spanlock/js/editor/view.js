/** Draw the editor's state, and describe it to screen readers. */

/** @import {Effect} from "./feedback.js" */
/** @import {Finding} from "./row.js" */
/** @import {State, Work} from "./state.js" */
import { byId, fill } from "../dom.js";
import { whyLocked, wordsAt } from "../edits.js";
import { written } from "../language.js";
import { showOriginal } from "../sentence.js";
import { Row } from "./row.js";
import { spanOf, textOf } from "./selection.js";
import { selectedLock, selectedUnits, settled, unitsOf } from "./state.js";

export class View {
  /** @type {Row[]} */
  rows = [];
  list = byId("variants");

  /** Lay out a new case. @param {Work} work */
  open(work) {
    const { actions, max_edits, max_changed_tokens, rounds, suggestions } = work.rules;
    const round = `round ${work.round} of ${Math.max(rounds, work.round)}`;
    const limits = `at most ${max_edits} edits and ${max_changed_tokens} tokens`;
    showOriginal(work);
    fill(byId("returned"), `Returned to you · ${round}`);
    fill(byId("limits"), `${actions.join(", ")}; ${limits}, besides an added sentence`);
    byId("returned").hidden = !work.is_return;
    byId("suggest").hidden = !suggestions;
    byId("spare").hidden = !work.spares?.length;
    this.rows = work.variants.map((slot, index) => new Row(index, slot.accepted, work.language));
    fill(this.list, ...this.rows.map((row) => row.node));
  }

  /** @param {State} state @param {(row: number) => Finding[]} findingsOf @param {(row: number) => Effect[]} effectsOf */
  draw(state, findingsOf, effectsOf) {
    const variants = settled(state);
    const found = state.work.variants.map((slot, row) => (slot.accepted ? [] : findingsOf(row)));
    for (const row of this.rows)
      row.draw(state, variants[row.index], found[row.index], effectsOf(row.index));
    const isWarned = found.flat().some(({ level }) => level === "warning");
    fill(byId("submit-label"), isWarned ? "Submit anyway" : "Submit");
    byId("undo").toggleAttribute("disabled", !state.past.length && state.typing === null);
    byId("redo").toggleAttribute("disabled", !state.future.length);
  }

  /** @param {State} state */
  focus(state) {
    const { input } = this.rows[state.row];
    input.focus({ preventScroll: true });
    input.scrollIntoView({ block: "nearest" });
  }

  toggleTargets() {
    const isShown = this.list.classList.toggle("with-targets");
    byId("targets").setAttribute("aria-pressed", String(isShown));
  }
}

/** @param {State} state */
export function selectionInWords(state) {
  const { tokens, language } = state.work;
  const lock = selectedLock(state);
  if (state.isSeeking) return "Type the first letter of a word.";
  if (lock) return whyLocked(state.work, lock);
  if (state.selection.isOpen) return "gap: type to insert";
  const was = written(language, wordsAt(tokens, spanOf(unitsOf(state), state.selection)));
  const is = textOf(state.work, selectedUnits(state));
  if (!was) return `inserted ${is}`;
  return was === is ? is : is ? `${is}, replacing ${was}` : `deleted ${was}`;
}

/** @param {Finding[]} findings */
export function findingsInWords(findings) {
  return findings
    .map(({ variant, detail }) => `Variant ${(variant ?? 0) + 1}: ${detail}`)
    .join(" ");
}
