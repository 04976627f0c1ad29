/** The practice case: the editor without the server, and the steps of `work/practice.html`. */

/** @import {Edit} from "../edits.js" */
/** @import {Action} from "./state.js" */
import { byId } from "../dom.js";
import { isGap } from "../edits.js";
import { Editor } from "./editor.js";
import { selectedLock } from "./state.js";

/** The name of the step that teaches an edit. @param {Edit} edit */
const stepOf = (edit) => (isGap(edit) ? "insert" : edit.text ? "replace" : "delete");

export class Practice extends Editor {
  #steps = [...byId("how").querySelectorAll("p")];
  #hasTriedLock = false;

  start() {
    this.desk.practise(JSON.parse(byId("practice-case").textContent ?? ""));
    this.#showStep();
  }

  isBegun() {
    return false;
  }

  /** @param {Action} action */
  dispatch(action) {
    super.dispatch(action);
    const isRefused = !!this.state.refusal && !!selectedLock(this.state);
    this.#hasTriedLock ||= isRefused && this.#step === "lock";
    this.#showStep();
  }

  async submit() {
    if (this.#step === "end") /** @type {HTMLFormElement} */ (byId("leave")).requestSubmit();
  }

  /** The first step that is not done. Any word will do, in any variant. */
  get #step() {
    /** @type {unknown[]} */
    const done = this.state.variants.flatMap(({ edits }) => edits.map(stepOf));
    if (this.#hasTriedLock) done.push("lock");
    return this.#steps.map(({ dataset }) => dataset.step).find((step) => !done.includes(step));
  }

  #showStep() {
    const current = this.#step;
    for (const step of this.#steps) step.hidden = step.dataset.step !== current;
    byId("submit").toggleAttribute("disabled", current !== "end");
  }
}
