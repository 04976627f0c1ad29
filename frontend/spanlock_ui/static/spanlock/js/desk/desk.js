/** What annotating, reviewing and adjudicating share: take work, keep its draft, hand it in. */

import { call } from "../api.js";
import { button, byId, fill, onClick } from "../dom.js";
/** @import {Answer, Problem} from "../api.js" */
/** @import {Assignment} from "./drafts.js" */
/** @import {Activity} from "./standing.js" */
import { gettext, interpolate } from "../i18n.js";
import { confirmed, isDialogOpen, open } from "./dialogs.js";
import { Draft } from "./drafts.js";
import { show, Trouble, tell } from "./notices.js";
import { showStanding } from "./standing.js";

const POLL_MS = 3000;
const STATUS = {
  saving: gettext("Saving…"),
  saved: gettext("Draft saved"),
  local: gettext("Draft saved in this browser only"),
  unsaved: gettext("Your draft is not saved. Keep this tab open."),
};

/**
 * What a page does with its work.
 * @template Work, Value
 * @typedef {object} Page
 * @property {(work: Work, draft: Value | null) => void} show Draws the work.
 * @property {() => void} focus Puts the focus where the next key belongs.
 * @property {() => boolean} isBegun Whether the person has put anything into the work.
 */

/**
 * @template {Assignment<Value> & {case?: number, progress?: string}} Work
 * @template Value The form of a draft.
 */
export class Desk {
  #isBusy = false;
  #isLooking = false;
  #timer = 0;
  /** @type {Work | null} */
  #work = null;
  /** @type {Draft<Value> | null} */
  #draft = null;

  /** @param {Page<Work, Value>} page */
  constructor(page) {
    const { project, kind, signIn = "" } = byId("desk").dataset;
    this.page = page;
    this.project = `projects/${project}/`;
    this.activity = /** @type {Activity} */ (kind);
    this.heading = byId("title").textContent;
    this.trouble = new Trouble(`${this.project}standing/`, signIn, () => this.next());
    onClick(byId("skip"), () => this.skip());
    onClick(byId("look-again"), () => this.next());
    for (const opener of document.querySelectorAll("button[data-opens]")) {
      onClick(opener, () => open(opener.getAttribute("data-opens") ?? ""));
    }
    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.addEventListener("close", () => this.isReady && page.focus());
    }
    addEventListener("keydown", (event) => {
      if (event.key !== "F1" || isDialogOpen()) return;
      event.preventDefault();
      open("help");
    });
    addEventListener("online", () => this.#draft?.save());
    addEventListener("visibilitychange", () => document.hidden && this.#draft?.save());
    addEventListener("beforeunload", (event) => this.#draft?.isAtRisk && event.preventDefault());
  }

  /** Whether the work on the screen is the server's, which a practice case is not. */
  get hasWork() {
    return !!this.#draft;
  }

  /** Whether there is work on the screen that may be changed now. */
  get isReady() {
    return !!this.#work && !this.#isBusy && !isDialogOpen();
  }

  /** Keep this as the draft. @param {Value} value */
  change(value) {
    this.#draft?.change(value);
  }

  /** Show work that has no draft, so that nothing about it reaches the server. @param {Work} work */
  practise(work) {
    this.#work = work;
    byId("work").hidden = false;
    this.page.show(work, null);
    this.page.focus();
  }

  /**
   * Show the next work, or keep looking for some.
   * @param {Work | null} [given] What a submit has answered with already.
   */
  async next(given) {
    if (this.#isLooking) return;
    const wasWorking = !!this.#work || byId("empty").hidden;
    this.#isLooking = true;
    this.#putAway();
    /** @type {Answer<Work | null>} */
    const { data, ok, errors } =
      given === undefined
        ? await call("POST", `${this.project}${this.activity}s/next/`)
        : { ok: true, data: given, errors: [] };
    this.#isLooking = false;
    // A crowd worker waits for nothing: the study's page says how their part has ended.
    const { study } = byId("desk").dataset;
    const isOver = ok ? !data : ["paused", "removed", "not_qualified"].includes(errors[0].code);
    if (study && isOver) return location.assign(study);
    this.trouble.report(errors[0] ?? null);
    this.#lay(data);
    byId("empty").hidden = !ok || !!data;
    if (wasWorking || data) showStanding(`${this.project}standing/`, this.activity);
    if (!data) this.#lookAgainSoon();
  }

  /**
   * Hand the work in and go on.
   * @param {object} body
   * @param {() => Promise<Answer | undefined>} [first] A request that must succeed before.
   * @returns {Promise<Problem[]>} the refusals of single variants
   */
  async submit(body, first) {
    const errors = await this.#finish(
      async (draft) => {
        const answer = await first?.();
        return answer?.ok === false
          ? answer
          : draft.send("POST", "submit/", { ...body, next: true });
      },
      (number) =>
        tell(
          number
            ? interpolate(gettext("You submitted case #%(number)s."), { number })
            : gettext("You submitted the previous case."),
        ),
    );
    const general = errors.find(({ variant }) => typeof variant !== "number");
    if (general?.code === "stale_draft")
      tell(gettext("Not submitted. Choose which draft to keep."));
    else if (general) this.trouble.refuse(gettext("Not submitted."), general);
    return errors.filter(({ variant }) => typeof variant === "number");
  }

  /** Leave the work to others, after a question if it has been begun. */
  async skip() {
    if (!this.isReady || (this.page.isBegun() && !(await confirmed("skipping")))) return;
    const [problem] = await this.#finish(
      (draft) => this.#leave(draft, "skip/"),
      (number, path) => {
        const news = number
          ? interpolate(gettext("You skipped case #%(number)s. Someone else will get it."), {
              number,
            })
          : gettext("You skipped the previous case. Someone else will get it.");
        if (byId("desk").dataset.study) return tell(news);
        const back = button(gettext("Take it back"), () => this.#takeBack(path), "link");
        tell(news, back);
      },
    );
    if (problem) this.trouble.refuse(gettext("Not skipped."), problem);
  }

  /**
   * Send a faulty original to the admin.
   * @param {string} reason @param {() => void} onSent Called before the next work is shown.
   * @returns {Promise<Problem | undefined>}
   */
  async flag(reason, onSent) {
    const [problem] = await this.#finish(
      (draft) => this.#leave(draft, "flag/", { reason }),
      (number) => {
        onSent();
        tell(
          number
            ? interpolate(
                gettext("You flagged case #%(number)s. The admin will see your reason."),
                { number },
              )
            : gettext("You flagged the previous case. The admin will see your reason."),
        );
      },
    );
    if (problem) this.trouble.refuse(gettext("Not flagged."), problem);
    return problem;
  }

  /**
   * A request about the work on the screen.
   * @template Data
   * @param {string} method @param {string} action @param {object} [body]
   * @returns {Promise<Answer<Data>>}
   */
  call(method, action, body) {
    return call(method, this.#draft?.path + action, body);
  }

  /** @param {Draft<Value>} draft @param {string} action @param {object} [body] */
  async #leave(draft, action, body) {
    await draft.save();
    return call("POST", draft.path + action, body);
  }

  /**
   * End the work by a request, and show the next.
   * @param {(draft: Draft<Value>) => Promise<Answer>} request
   * @param {(number: number | undefined, path: string) => void} onDone Gets the case's number,
   *   unless the person was not shown one.
   * @returns {Promise<Problem[]>}
   */
  async #finish(request, onDone) {
    const [work, draft] = [this.#work, this.#draft];
    if (this.#isBusy || !work || !draft) return [];
    tell();
    return this.#frozen(async () => {
      const { ok, data, errors } = await request(draft);
      if (!ok) return errors;
      draft.close(true);
      onDone(work.progress ? undefined : work.case, draft.path);
      await this.next(/** @type {{next?: Work | null} | null} */ (data)?.next);
      return [];
    });
  }

  /** Undo a skip. @param {string} path */
  async #takeBack(path) {
    if (this.#isBusy) return;
    await this.#frozen(async () => {
      clearTimeout(this.#timer);
      await this.#draft?.save();
      /** @type {Answer<Work>} */
      const { ok, data, errors } = await call("POST", `${path}unskip/`);
      if (ok) {
        this.#putAway();
        this.#lay(data);
        tell(gettext("This case is yours again."));
      } else {
        this.trouble.refuse(gettext("You could not take the case back."), errors[0]);
        if (!this.#work) this.#lookAgainSoon();
      }
    });
  }

  /**
   * While a request decides what is stored, nothing on the screen may change.
   * @template Result
   * @param {() => Promise<Result>} task
   */
  async #frozen(task) {
    this.trouble.clear();
    this.#setBusy(true);
    try {
      return await task();
    } finally {
      this.#setBusy(false);
      if (this.isReady) this.page.focus();
    }
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    this.#isBusy = byId("work").inert = isBusy;
    byId("work").ariaBusy = String(isBusy);
    byId("sending").hidden = !isBusy;
  }

  #putAway() {
    clearTimeout(this.#timer);
    this.#draft?.close();
    this.#work = this.#draft = null;
    show("conflict");
  }

  /** Put work on the screen, or clear it. @param {Work | null} work */
  #lay(work) {
    this.#work = work;
    byId("work").hidden = !work;
    byId("empty").hidden = byId("returned").hidden = true;
    const name = work?.case && interpolate(gettext("Case #%(number)s"), { number: work.case });
    fill(byId("title"), work?.progress || name || this.heading);
    fill(byId("saved"), !!work?.draft && STATUS.saved);
    if (!work) return;
    const draft = new Draft(`${this.activity}s/${work.id}/`, work, {
      status: (state) => fill(byId("saved"), STATUS[state]),
      trouble: (problem) => this.trouble.report(problem),
      conflict: (theirs, version) => this.#conflict(work, draft, theirs, version),
    });
    this.#draft = draft;
    draft.recover();
    scrollTo(0, 0);
    this.page.show(work, draft.value);
    if (this.isReady) this.page.focus();
  }

  /** A tab that nobody sees takes no work, which it would keep from others. */
  #lookAgainSoon() {
    const look = () => (document.hidden ? this.#lookAgainSoon() : this.next());
    clearTimeout(this.#timer);
    this.#timer = setTimeout(look, POLL_MS);
  }

  /** @param {Work} work @param {Draft<Value>} draft @param {Value | null} theirs @param {number} version */
  #conflict(work, draft, theirs, version) {
    /** @param {boolean} keepMine */
    const choose = (keepMine) => () => {
      show("conflict");
      const value = keepMine ? draft.value : theirs;
      draft.resolve(value, theirs, version);
      this.page.show(work, value);
      this.page.focus();
    };
    show(
      "conflict",
      gettext("This case has a newer draft from another tab or device. Choose which one to keep."),
      " ",
      button(gettext("Use the other draft"), choose(false)),
      " ",
      button(gettext("Keep this draft"), choose(true)),
    );
  }
}
