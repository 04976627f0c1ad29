/** The review or adjudication on the screen: one state, and the commands that change or submit it. */

import { Desk } from "../desk/desk.js";
import { tell } from "../desk/notices.js";
import { announce, byId, fill, same } from "../dom.js";
/** @import {Assignment} from "../desk/drafts.js" */
/** @import {Original} from "../edits.js" */
/** @import {Comment} from "./history.js" */
/** @import {Variant} from "./row.js" */
/** @import {Action, State, Verdict} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import { showOriginal } from "../sentence.js";
import { History } from "./history.js";
import { Row } from "./row.js";
import { begin, isReversed, lack, QUESTIONS, reduce, statement } from "./state.js";

/**
 * @typedef {Assignment<Verdict[]> & Original
 *   & {variants: Variant[], earlier?: Variant[], comments?: Comment[], follows_fault?: boolean}} Work
 */

export class Judge {
  /** @type {Desk<Work, Verdict[]>} */
  desk = new Desk(this);
  #history = this.desk.activity === "adjudication" ? new History(this.desk) : null;
  state = begin([], null, false);
  /** @type {Row[]} */
  #rows = [];
  #wasRefused = false;

  /** @param {Work} work @param {Verdict[] | null} draft */
  show(work, draft) {
    this.state = begin(work.variants, draft, !!this.#history);
    this.#wasRefused = false;
    this.#rows = work.variants.map(
      (variant, row) => new Row(work, variant, (action) => this.#actOn(row, action)),
    );
    showOriginal(work, { opensReferences: true });
    byId("follows-fault").hidden = !work.follows_fault;
    fill(byId("variants"), ...this.#rows.map((row) => row.node));
    this.#history?.show(work);
    this.#draw();
  }

  focus() {
    this.#rows[this.state.row].focus();
  }

  /** Put the caret in the chosen variant's reason. */
  write() {
    this.#rows[this.state.row].write();
  }

  /** A reason has one line, so a line break in it is a space. */
  endLine() {
    const { comment } = this.state.verdicts[this.state.row];
    this.press({ type: "reason", text: comment.replace(/\S$/, "$& ") });
  }

  isBegun() {
    const isTouched = this.state.verdicts.some(
      ({ correct, faithful, comment }) => correct !== null || faithful !== null || comment,
    );
    return isTouched || !!this.#history?.hasUnsent;
  }

  /** Do an action, and put the focus where the next key belongs. @param {Action} action */
  press(action) {
    if (!this.desk.isReady) return;
    this.#set(reduce(this.state, action));
    this.focus();
  }

  async submit() {
    if (!this.desk.isReady) return;
    const { verdicts, numbers, isFinal } = this.state;
    const row = verdicts.findIndex((verdict) => lack(verdict, isFinal));
    if (row >= 0) {
      this.#wasRefused = true;
      this.press({ type: "select", row });
      const values = { number: numbers[row], reason: lack(verdicts[row], isFinal) };
      return tell(interpolate(gettext("Not submitted. Variant %(number)s: %(reason)s"), values));
    }
    // A comment that is typed but not yet added belongs to this case, so it goes first.
    const [refusal] = await this.desk.submit({ verdicts }, async () => this.#history?.post());
    if (refusal)
      tell(interpolate(gettext("Not submitted. %(reason)s"), { reason: refusal.detail }));
  }

  /** @param {number} row @param {Action} [action] */
  #actOn(row, action) {
    // A click on a label selects the row first; redrawing then would undo the click on its radio.
    if (!action && row === this.state.row) return;
    const chosen = reduce(this.state, { type: "select", row });
    this.#set(action ? reduce(chosen, action) : chosen);
  }

  /** @param {State} state */
  #set(state) {
    const before = this.state;
    this.state = state;
    if (!same(state.verdicts, before.verdicts)) {
      this.desk.change(state.verdicts);
      if (this.#wasRefused) tell(); // Each variant goes on saying what it lacks.
    }
    const [old, verdict] = [before, state].map(({ verdicts }) => verdicts[state.row]);
    const isDoubtful =
      isReversed(old, verdict) && verdict.comment.trim() !== state.copied[state.row];
    const hint = isDoubtful ? gettext("Check that your reason still matches it.") : "";
    this.#draw(hint);
    const news = `${inWords(before, state)} ${hint}`.trim();
    if (news) announce(news);
  }

  #draw(hint = "") {
    const { verdicts, row: active, isFinal } = this.state;
    verdicts.forEach((verdict, row) => {
      const lacking = this.#wasRefused ? lack(verdict, isFinal) : "";
      this.#rows[row].draw(verdict, row === active, lacking, row === active ? hint : "");
    });
  }
}

/** The answers that have changed, for screen readers. @param {State} before @param {State} after */
function inWords(before, after) {
  const changes = after.verdicts.flatMap((verdict, row) =>
    QUESTIONS.filter((question) => verdict[question] !== before.verdicts[row][question]).map(
      (question) => statement(after.numbers[row], question, !!verdict[question]),
    ),
  );
  return changes.join(" ");
}
