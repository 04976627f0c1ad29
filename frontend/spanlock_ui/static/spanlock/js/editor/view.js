/** Draw the editor's state, and describe it to screen readers. */

import { remember } from "../desk/storage.js";
import { byId, fill } from "../dom.js";
import { whyLocked, wordsAt } from "../edits.js";
/** @import {Effect} from "./feedback.js" */
/** @import {Finding} from "./row.js" */
/** @import {State, Work} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import { written } from "../language.js";
import { showOriginal } from "../sentence.js";
import { Row } from "./row.js";
import { spanOf, textOf } from "./selection.js";
import { selectedLock, selectedUnits, settled, unitsOf } from "./state.js";

/** @type {Record<string, string>} */
const ACTIONS = {
  replace: gettext("replace"),
  insert: gettext("insert"),
  delete: gettext("delete"),
};

export class View {
  /** @type {Row[]} */
  rows = [];
  list = byId("variants");

  /** Lay out a new case. @param {Work} work */
  open(work) {
    const { actions, max_edits, max_changed_tokens, rounds, suggestions } = work.rules;
    const attempts = { number: work.round, limit: Math.max(rounds, work.round) };
    const names = actions.map((action) => ACTIONS[action]);
    const allowed = new Intl.ListFormat(document.documentElement.lang).format(names);
    showOriginal(work);
    fill(
      byId("returned"),
      interpolate(gettext("Returned to you (attempt %(number)s of %(limit)s)"), attempts),
    );
    fill(
      byId("limits"),
      interpolate(
        gettext(
          "You may %(allowed)s words. Maximum edits per variant: %(edits)s. Maximum changed words per variant: %(words)s, not counting an added sentence.",
        ),
        { allowed, edits: max_edits, words: max_changed_tokens },
      ),
    );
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
    const levels = new Set(found.flat().map(({ level }) => level));
    const isWarned = levels.has("warning") && !levels.has("refusal");
    fill(byId("submit-label"), isWarned ? gettext("Submit anyway") : gettext("Submit"));
    byId("undo").toggleAttribute("disabled", !state.past.length && state.typing === null);
    byId("redo").toggleAttribute("disabled", !state.future.length);
  }

  /** @param {State} state */
  focus(state) {
    const { input } = this.rows[state.row];
    input.focus({ preventScroll: true });
    input.scrollIntoView({ block: "nearest" });
  }

  /** Show or hide the buttons that a newcomer does not need. @param {boolean} isShown */
  showMore(isShown) {
    byId("more-tools").hidden = !isShown;
    byId("more").setAttribute("aria-expanded", String(isShown));
    remember("more-tools", isShown ? "shown" : "");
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
  if (state.isSeeking) return gettext("Type the first letter of a word.");
  if (lock) return whyLocked(state.work, lock);
  if (state.selection.isOpen) return gettext("Type to insert words here.");
  const was = written(language, wordsAt(tokens, spanOf(unitsOf(state), state.selection)));
  const is = textOf(state.work, selectedUnits(state));
  if (!was) return interpolate(gettext("You inserted “%(words)s”."), { words: is });
  if (!is) return interpolate(gettext("You deleted “%(words)s”."), { words: was });
  return was === is
    ? is
    : interpolate(gettext("“%(words)s” replaces “%(old)s”."), { words: is, old: was });
}

/** @param {Finding[]} findings */
export function findingsInWords(findings) {
  return findings
    .map(({ variant, detail }) =>
      interpolate(gettext("Variant %(number)s: %(reason)s"), {
        number: (variant ?? 0) + 1,
        reason: detail,
      }),
    )
    .join(" ");
}
