/** What the systems under test make of each variant. Nothing ever waits for it. */

import { pause } from "../api.js";
import { same } from "../dom.js";
/** @import {Answer} from "../api.js" */
/** @import {Desk} from "../desk/desk.js" */
/** @import {Variant, Work} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";

/** @typedef {{variant: number, system: string, changes: string[] | null}} Effect */
/** @typedef {{id: number, state: string, effects: Effect[], silent: string[]}} Reply */

const QUIET_MS = 150;
const FIRST_POLL_MS = 80;
const POLLS = 60;
const THROTTLED_MS = 10_000;

export class Feedback {
  #timer = 0;
  #isOn = false;
  /** @type {Variant[]} */
  #variants = [];
  /** @type {Effect[]} */
  #effects = [];

  /** @param {Desk<Work, Variant[]>} desk @param {(fresh: Effect[]) => void} onAnswer */
  constructor(desk, onAnswer) {
    this.desk = desk;
    this.onAnswer = onAnswer;
  }

  /** Start afresh on other work. @param {Work} work @param {Variant[]} variants */
  reset(work, variants) {
    [this.#variants, this.#effects, this.#isOn] = [[], [], !!work.rules.targets?.length];
    this.update(variants);
  }

  /** Drop what no longer applies, and ask again soon. @param {Variant[]} variants */
  update(variants) {
    if (!this.#isOn || same(variants, this.#variants)) return;
    const before = this.#variants;
    this.#effects = this.#effects.filter(({ variant }) => same(variants[variant], before[variant]));
    this.#variants = variants;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#ask(variants), QUIET_MS);
  }

  /** @param {number} row */
  of(row) {
    return this.#effects.filter(({ variant }) => variant === row);
  }

  /** @param {Variant[]} variants */
  async #ask(variants) {
    const isWanted = () => variants === this.#variants && this.desk.hasWork;
    if (!isWanted()) return;
    /** @type {Answer<Reply>} */
    let answer = await this.desk.call("POST", "feedback/", { variants });
    if (answer.errors[0]?.code === "throttled" && isWanted()) {
      this.#timer = setTimeout(() => this.#ask(variants), THROTTLED_MS);
    }
    for (let polls = 1; answer.ok && answer.data.state !== "done" && polls <= POLLS; polls++) {
      await pause(FIRST_POLL_MS * polls);
      if (!isWanted()) return;
      answer = await this.desk.call("GET", `feedback/${answer.data.id}/`);
      if (answer.ok && isWanted()) this.#show(answer.data);
    }
  }

  /** Show what has come so far, so that a slow system holds up no other. @param {Reply} reply */
  #show({ effects, silent }) {
    const begun = this.#variants.flatMap(({ edits }, variant) => (edits.length ? [variant] : []));
    const come = [
      ...effects,
      ...silent.flatMap((system) => begun.map((variant) => ({ variant, system, changes: null }))),
    ];
    const fresh = come.filter((effect) => !this.#effects.some((old) => same(old, effect)));
    const awaited = this.#effects.filter(({ system }) => !come.some((it) => it.system === system));
    this.#effects = [...come, ...awaited];
    if (fresh.length) this.onAnswer(fresh);
  }
}

/** A label and a text. @param {Effect} effect @returns {[string, string]} */
export function effectInWords({ system, changes }) {
  const label = interpolate(gettext("System “%(system)s”:"), { system });
  if (!changes) return [label, gettext("It did not answer.")];
  if (!changes.length)
    return [label, gettext("It corrects this variant in the same way as the original.")];
  return [
    interpolate(gettext("★ This variant changes the corrections of the system “%(system)s”."), {
      system,
    }),
    `(${changes.join("; ")})`,
  ];
}
