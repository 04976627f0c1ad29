/** The person's own figures, and word of work that has gone to a colleague. */

import { call } from "../api.js";
import { button, byId, fill } from "../dom.js";
/** @import {Answer} from "../api.js" */
import { gettext, interpolate } from "../i18n.js";
import { show } from "./notices.js";
import { recall, remember } from "./storage.js";

/** @typedef {"annotation" | "review" | "adjudication"} Activity */
/**
 * @typedef {object} Standing
 * @property {number} annotations
 * @property {number} reviews
 * @property {number} adjudications
 * @property {{rate: number | null}} acceptance
 * @property {string} hint
 * @property {{id: number, kind: Activity, detail: string}[]} handed_on
 */

/** @param {string} path @param {Activity} activity */
export async function showStanding(path, activity) {
  /** @type {Answer<Standing>} */
  const { ok, data } = await call("GET", path);
  if (!ok) return;
  const { rate } = data.acceptance;
  const isAnnotating = activity === "annotation";
  const message =
    isAnnotating && rate !== null
      ? gettext("Cases submitted: %(count)s · Variants accepted: %(share)s")
      : gettext("Cases submitted: %(count)s");
  const share = `${Math.round(100 * (rate ?? 0))}%`;
  fill(byId("standing"), interpolate(message, { count: data[`${activity}s`], share }));
  fill(byId("hint"), isAnnotating && data.hint);

  const name = `handed-on:${path}${activity}`;
  const handedOn = data.handed_on.filter(({ kind }) => kind === activity);
  const news = handedOn.filter(({ id }) => !recall(name).split(" ").includes(String(id)));
  const dismiss = () => {
    remember(name, handedOn.map(({ id }) => id).join(" "));
    show("handed-on");
  };
  const details = new Set(news.map(({ detail }) => detail));
  show(
    "handed-on",
    [...details].join(" "),
    details.size > 0 && button(gettext("Dismiss"), dismiss, "link"),
  );
}
