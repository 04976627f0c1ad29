/** What annotating, reviewing and adjudicating share: take work, keep its draft, hand it in. */

/** @import {Answer, Problem} from "./api.js" */
import { call, SIGNED_OUT, UNREACHABLE } from "./api.js";
import { announce, button, byId, element, fill } from "./dom.js";
import { Draft } from "./drafts.js";

const POLL_MS = 3000;
// After this many empty answers the page stops asking, so that an idle tab holds no lease.
const POLLS = 40;
const STATUS = {
  saving: "Saving…",
  saved: "Draft saved",
  local: "Draft kept in this browser",
  unsaved: "Draft not saved: keep this tab open",
};
const GONE = ["lease_lost", "already_submitted"];

export class Desk {
  #busy = false;
  #timer = 0;
  /** @type {Draft | null} */
  draft = null;

  /** @param {(work: any, draft: any) => void} show Draws the work, from a draft or from null. */
  constructor(show) {
    this.show = show;
    const { project, kind, signIn } = byId("desk").dataset;
    this.project = `projects/${project}/`;
    this.kind = kind;
    this.signIn = signIn;
    byId("skip").addEventListener("click", () => this.leave("skip/"));
    byId("look-again").addEventListener("click", () => this.next());
    for (const opener of document.querySelectorAll("[data-opens]")) {
      opener.addEventListener("click", () => open(opener.getAttribute("data-opens") ?? ""));
    }
    addEventListener("online", () => this.draft?.save());
    addEventListener("visibilitychange", () => document.hidden && this.draft?.save());
    addEventListener("beforeunload", (event) => this.draft?.isAtRisk && event.preventDefault());
  }

  async next(polls = POLLS) {
    clearTimeout(this.#timer);
    this.draft?.close();
    this.draft = null;
    const { data, ok, errors } = await call("POST", `${this.project}${this.kind}s/next/`);
    this.#trouble(errors[0] ?? null);
    const work = ok && data;
    byId("work").hidden = !work;
    byId("empty").hidden = !ok || !!work;
    if (polls === POLLS) this.#showStanding();
    fill(byId("saved"), work?.draft && STATUS.saved);
    if (!work) {
      if (polls) this.#timer = setTimeout(() => this.next(polls - 1), POLL_MS);
      return;
    }
    this.draft = new Draft(`${this.kind}s/${work.id}/`, work, {
      status: (state) => fill(byId("saved"), STATUS[state]),
      trouble: (problem) => this.#trouble(problem),
      conflict: (theirs, version) => this.#conflict(work, theirs, version),
    });
    this.draft.recover();
    scrollTo(0, 0);
    this.show(work, this.draft.value);
  }

  /** Hand the work in and go on. Returns the refusals, if any. @param {object} body */
  submit(body) {
    return this.#finish((draft) => draft.send("POST", "submit/", body), true);
  }

  /** Skip or flag. @param {string} action @param {object} [body] */
  leave(action, body) {
    return this.#finish(async (draft) => {
      await draft.save();
      return call("POST", draft.path + action, body);
    }, false);
  }

  /** A request about the work in hand. @param {string} method @param {string} action @param {object} [body] */
  call(method, action, body) {
    return call(method, this.draft?.path + action, body);
  }

  /** @param {(draft: Draft) => Promise<Answer>} request @param {boolean} isSubmit @returns {Promise<Problem[]>} */
  async #finish(request, isSubmit) {
    if (this.#busy || !this.draft) return [];
    this.#busy = true;
    try {
      const { ok, errors } = await request(this.draft);
      if (ok) {
        this.draft.close(true);
        announce(isSubmit ? "Submitted." : "Left for others.");
        await this.next();
        return [];
      }
      if (errors[0].code === "stale_draft") return [];
      const general = errors.find((error) => typeof error.variant !== "number");
      this.#trouble(general ?? null, true);
      return errors.filter((error) => typeof error.variant === "number");
    } finally {
      this.#busy = false;
    }
  }

  /** @param {Problem | null} problem */
  #trouble(problem, wasAsked = false) {
    const banner = byId("trouble");
    const code = problem?.code ?? "";
    if (banner.dataset.code === code && !wasAsked) return;
    banner.dataset.code = code;
    banner.hidden = !problem;
    const waits = [UNREACHABLE, SIGNED_OUT].includes(code) && this.draft;
    fill(
      banner,
      problem?.detail,
      waits && " Keep working: your draft is kept here, and saved as soon as it can be. ",
      code === SIGNED_OUT &&
        element("a", { href: this.signIn, target: "_blank" }, " Sign in again in a new tab."),
      GONE.includes(code) && button("Go to the next case", () => this.next(), "link"),
    );
  }

  /** @param {any} work @param {any} theirs @param {number} version */
  #conflict(work, theirs, version) {
    const banner = byId("conflict");
    /** @param {boolean} keepMine */
    const settle = (keepMine) => () => {
      banner.hidden = true;
      const value = keepMine ? this.draft?.value : theirs;
      this.draft?.resolve(value, theirs, version);
      this.show(work, value);
    };
    banner.hidden = false;
    fill(
      banner,
      "This case has a newer draft, from another tab or device. Nothing was overwritten. ",
      button("Load that draft", settle(false)),
      " ",
      button("Keep the one here", settle(true)),
    );
  }

  async #showStanding() {
    byId("conflict").hidden = true;
    const { ok, data } = await call("GET", `${this.project}standing/`);
    if (!ok) return;
    const { rate } = data.acceptance;
    const isAnnotating = this.kind === "annotation";
    fill(
      byId("standing"),
      `${data[`${this.kind}s`]} submitted`,
      isAnnotating && rate !== null && ` · ${Math.round(100 * rate)}% of your variants accepted`,
    );
    fill(byId("hint"), isAnnotating && data.hint);
  }
}

/** @param {string} id */
export function open(id) {
  /** @type {HTMLDialogElement} */ (byId(id)).showModal();
}
