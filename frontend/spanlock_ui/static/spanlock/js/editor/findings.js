/** Ask the server's checks about the draft, in the background. Typing never waits for them. */

/** @import {Desk} from "../desk.js" */
/** @import {Finding} from "./row.js" */
/** @import {Variant} from "./state.js" */
import { same } from "../dom.js";

const QUIET_MS = 250;

export class Findings {
  #timer = 0;
  /** @type {Variant[]} */
  #variants = [];
  /** @type {Finding[]} */
  #found = [];

  /** @param {Desk} desk @param {(fresh: Finding[]) => void} onAnswer */
  constructor(desk, onAnswer) {
    this.desk = desk;
    this.onAnswer = onAnswer;
  }

  /** Start afresh on other work. @param {Variant[]} variants */
  reset(variants) {
    [this.#variants, this.#found] = [[], []];
    this.update(variants);
  }

  /** Drop what no longer applies, and ask again soon. @param {Variant[]} variants */
  update(variants) {
    if (same(variants, this.#variants)) return;
    this.#found = this.#found.filter(({ variant }) =>
      same(variants[variant ?? 0], this.#variants[variant ?? 0]),
    );
    this.#variants = variants;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#ask(variants), QUIET_MS);
  }

  /** Show why a submit was refused. @param {Finding[]} refusals */
  refused(refusals) {
    clearTimeout(this.#timer);
    this.#variants = [...this.#variants]; // An answer still on its way must not replace these.
    this.#found = [...refusals, ...this.#found.filter(({ level }) => level === "warning")];
  }

  /** @param {number} row */
  of(row) {
    return this.#found.filter(({ variant }) => variant === row);
  }

  /** @param {Variant[]} variants */
  async #ask(variants) {
    if (!this.desk.draft) return; // The case was handed in meanwhile.
    const { ok, data } = await this.desk.call("POST", "check/", { variants });
    if (!ok || variants !== this.#variants) return;
    const known = this.#found;
    // A variant not yet begun is no fault until the submit.
    this.#found = data.findings.filter(
      (/** @type {Finding} */ { variant }) => variants[variant ?? 0].edits.length,
    );
    this.onAnswer(this.#found.filter((finding) => !known.some((old) => same(old, finding))));
  }
}
