/** The lines above the work, which stay in view: what happened, what is wrong, and a conflict. */

import { call, isTemporary, SIGNED_OUT } from "../api.js";
import { button, byId, element, fill } from "../dom.js";
/** @import {Problem} from "../api.js" */
/** @import {Child} from "../dom.js" */
import { gettext } from "../i18n.js";

const RETRY_MS = 2000;
/** @type {Record<string, string>} */
const GONE = {
  lease_lost: "",
  already_submitted: gettext("Anything that you changed after that was not saved."),
};

/** Show a line, or hide it if there is nothing to say. @param {string} id @param {...Child} children */
export function show(id, ...children) {
  fill(byId(id), ...children);
  byId(id).hidden = !byId(id).textContent;
}

/** Say what has just happened. @param {...Child} children */
export const tell = (...children) => show("happened", ...children);

/** The line that says what is wrong. It goes by itself once the server answers again. */
export class Trouble {
  #timer = 0;
  /** What the person asked for in vain, such as "Not submitted." */
  #failed = "";

  /** @param {string} probe A cheap route to try. @param {string} signIn @param {() => void} goOn */
  constructor(probe, signIn, goOn) {
    this.probe = probe;
    this.signIn = signIn;
    this.goOn = goOn;
  }

  clear() {
    clearTimeout(this.#timer);
    this.#failed = "";
    show("trouble");
  }

  /** Something that the person asked for has failed. @param {string} failed @param {Problem} problem */
  refuse(failed, problem) {
    this.#failed = failed;
    show("trouble");
    this.report(problem);
  }

  /** The outcome of a request in the background. @param {Problem | null} problem */
  report(problem) {
    clearTimeout(this.#timer);
    if (!problem) {
      // The request may have arrived and its answer been lost, so “Not submitted” may be untrue.
      if (this.#failed) tell(gettext("The connection is back. Please try again."));
      return this.clear();
    }
    // A crowd worker leaves the project when their study closes, and its page has their code.
    const { study } = byId("desk").dataset;
    if (study && problem.code === "removed") return location.assign(study);
    if (problem.code === "already_submitted") {
      this.#failed = "";
      tell();
    }
    if (isTemporary(problem)) this.#timer = setTimeout(() => this.#retry(), RETRY_MS);
    const text = [this.#failed, problem.detail, GONE[problem.code]].join(" ").trim();
    if (byId("trouble").textContent?.startsWith(text)) return; // A screen reader has said it.
    show(
      "trouble",
      text,
      " ",
      isTemporary(problem) &&
        gettext("What you have typed is safe in this tab, and you can keep working."),
      " ",
      problem.code === SIGNED_OUT &&
        element(
          "a",
          { href: this.signIn, target: "_blank" },
          gettext("Sign in again in a new tab."),
        ),
      problem.code in GONE && button(gettext("Go to the next case"), this.goOn, "link"),
    );
  }

  async #retry() {
    const timer = this.#timer;
    const { errors } = await call("GET", this.probe);
    if (timer === this.#timer && !byId("trouble").hidden) this.report(errors[0] ?? null);
  }
}
