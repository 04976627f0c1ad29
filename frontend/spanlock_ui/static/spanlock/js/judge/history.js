/** What an adjudicator has below the variants: the earlier rounds, and the comment thread. */

import { KeptField } from "../desk/storage.js";
import { byId, element, fill } from "../dom.js";
/** @import {Answer} from "../api.js" */
/** @import {Desk} from "../desk/desk.js" */
/** @import {Work} from "./judge.js" */
/** @import {Verdict} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import { tooLong } from "../limits.js";
import { described } from "./row.js";

/** @typedef {{author: string, text: string, at: string}} Comment */

/** What can have become of a variant that was reviewed. @type {Record<string, string>} */
const STATUSES = {
  accepted: gettext("accepted"),
  returned: gettext("returned to the annotator"),
  superseded: gettext("no longer used"),
  review: gettext("in review"),
  disputed: gettext("reviewers disagree"),
};

export class History {
  /** @type {HTMLTextAreaElement} */
  #field = byId("comment");
  #kept = new KeptField(this.#field);
  /** @type {Promise<Answer | undefined> | null} */
  #posting = null;

  /** @param {Desk<Work, Verdict[]>} desk */
  constructor(desk) {
    this.desk = desk;
    byId("comment-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.post();
    });
  }

  get hasUnsent() {
    return this.#field.value.trim() !== "";
  }

  /** @param {Work} work */
  show(work) {
    const earlier = (work.earlier ?? []).map((variant) => {
      const { round = 1, number, status = "" } = variant;
      const label = interpolate(gettext("Round %(round)s, variant %(number)s: %(status)s"), {
        round,
        number,
        status: STATUSES[status] ?? status,
      });
      const heading = element("div", { class: "muted" }, label);
      return element("div", { class: "revision" }, heading, ...described(work, variant));
    });
    fill(
      byId("earlier"),
      ...earlier,
      !earlier.length && gettext("This case has no earlier rounds."),
    );
    fill(byId("comments"), ...(work.comments ?? []).map(commentNode));
    fill(byId("comment-error"));
    this.#kept.open(work);
  }

  /** Add what has been typed to the thread, once. @returns {Promise<Answer | undefined>} */
  post() {
    this.#posting ??= this.#send().finally(() => {
      this.#posting = null;
    });
    return this.#posting;
  }

  /** @returns {Promise<Answer | undefined>} */
  async #send() {
    if (!this.hasUnsent) return undefined;
    const text = this.#field.value;
    const detail = tooLong(text);
    /** @type {Answer<Comment>} */
    const answer = detail
      ? {
          ok: false,
          data: null,
          errors: [
            {
              code: "too_long",
              detail: interpolate(gettext("Your comment is too long. %(reason)s"), {
                reason: detail,
              }),
            },
          ],
        }
      : await this.desk.call("POST", "comments/", { text });
    fill(
      byId("comment-error"),
      !answer.ok &&
        interpolate(gettext("Your comment was not added. %(reason)s"), {
          reason: answer.errors[0].detail,
        }),
    );
    if (answer.ok) {
      byId("comments").append(commentNode(answer.data));
      this.#kept.sent(text);
    }
    return answer;
  }
}

/** @param {Comment} comment */
function commentNode({ author, text, at }) {
  const when = element(
    "span",
    { class: "muted" },
    ` ${new Date(at).toLocaleString(document.documentElement.lang)}`,
  );
  return element("p", {}, element("strong", {}, author), when, element("br"), text);
}
