/** The editor as its inputs see it: one state, and the commands that change or hand it in. */

import { Desk } from "../desk/desk.js";
import { tell } from "../desk/notices.js";
import { recall } from "../desk/storage.js";
import { announce, same } from "../dom.js";
/** @import {Action, State, Variant, Work} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import { effectInWords, Feedback } from "./feedback.js";
import { Findings } from "./findings.js";
import { Flag } from "./flag.js";
import { begin, reduce, settled } from "./state.js";
import { Suggestions } from "./suggestions.js";
import { findingsInWords, selectionInWords, View } from "./view.js";

/** @param {string} reason */
const notSubmitted = (reason) => interpolate(gettext("Not submitted. %(reason)s"), { reason });

export class Editor {
  /** @type {State | undefined} */
  #state;
  #wasRefused = false;
  view = new View();
  /** @type {Desk<Work, Variant[]>} */
  desk = new Desk(this);
  flag = new Flag(this.desk);
  suggestions = new Suggestions(this.desk, (action) => this.dispatch(action));
  findings = new Findings(this.desk, (fresh) => {
    this.#draw();
    if (fresh.length) announce(findingsInWords(fresh));
  });
  feedback = new Feedback(this.desk, (fresh) => {
    this.#draw();
    const own = fresh.filter(
      ({ variant, changes }) => variant === this.state.row && changes?.length,
    );
    if (own.length) announce(own.flatMap(effectInWords).join(" "));
  });

  get state() {
    if (!this.#state) throw new Error("No case has been shown yet.");
    return this.#state;
  }

  start() {
    this.view.showMore(!!recall("more-tools"));
    this.desk.next();
  }

  /** @param {Work} work @param {Variant[] | null} draft */
  show(work, draft) {
    this.#state = begin(work, draft);
    this.#wasRefused = false;
    this.view.open(work);
    this.flag.reason.open(work);
    this.suggestions.clear();
    this.findings.reset(this.state.variants);
    this.feedback.reset(work, this.state.variants);
    this.#draw();
  }

  focus() {
    this.view.focus(this.state);
  }

  isBegun() {
    return !same(settled(this.state), begin(this.state.work, null).variants);
  }

  /** @param {Action} action */
  dispatch(action) {
    if (!this.desk.isReady) return;
    const before = this.state;
    const state = reduce(before, action);
    this.#state = state;
    if (!same(settled(state), settled(before))) {
      this.desk.change(settled(state));
      if (this.#wasRefused) tell(); // Each variant goes on saying what is wrong with it.
    }
    // Half a word is nothing to warn about, so the checks see typing only once it ends.
    this.findings.update(state.variants);
    this.feedback.update(state.variants);
    this.suggestions.clear();
    this.#draw();
    this.focus();
    if (state.refusal) announce(state.refusal, true);
    else if (state.typing === null) announce(selectionInWords(state));
  }

  async submit() {
    if (!this.desk.isReady) return;
    this.dispatch({ type: "commit" });
    this.#wasRefused = true; // Unless another case is shown.
    if (this.state.refusal) return tell(notSubmitted(this.state.refusal));
    const refusals = await this.desk.submit({ variants: this.state.variants });
    if (!refusals.length) return;
    this.findings.refused(refusals);
    this.dispatch({ type: "select", row: refusals[0].variant ?? this.state.row });
    tell(notSubmitted(gettext("Fix the variants that are marked “Refused”.")));
    announce(notSubmitted(findingsInWords(refusals)), true);
  }

  suggest() {
    this.dispatch({ type: "commit" });
    if (this.state.work.rules.suggestions && !this.state.refusal) this.suggestions.ask(this.state);
  }

  #draw() {
    this.view.draw(
      this.state,
      (row) => this.findings.of(row),
      (row) => this.feedback.of(row),
    );
  }
}
