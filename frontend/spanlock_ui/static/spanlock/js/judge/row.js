/** One variant with its two questions, and for an adjudicator the verdicts that were given. */

/** @import {Edit, Original} from "../edits.js" */
/** @import {Action, Question, Verdict} from "./state.js" */
import { button, element, fill } from "../dom.js";
import { note, sentence } from "../sentence.js";
import { rejects } from "./state.js";

/** @typedef {{by: string, correct: boolean, faithful: boolean, comment: string}} Given */
/**
 * @typedef {object} Variant
 * @property {number} id
 * @property {Edit[]} edits
 * @property {string} target
 * @property {{detail: string}[]} warnings
 * @property {Given[]} [verdicts]
 * @property {number} [round]
 * @property {string} [status]
 */

/** @type {Record<Question, string>} */
const QUESTIONS = { correct: "Correct", faithful: "Faithful" };

export class Row {
  /** @param {Original} original @param {Variant} variant @param {number} row @param {(action: Action) => void} dispatch */
  constructor(original, variant, row, dispatch) {
    /** @param {Partial<Verdict>} values */
    const set = (values) => dispatch({ type: "set", row, values });
    this.isFinal = !!variant.verdicts;
    /** @type {[Question, boolean, HTMLInputElement][]} */
    this.radios = [];
    const questions = /** @type {Question[]} */ (Object.keys(QUESTIONS)).map((question) => {
      const answers = [true, false].map((answer) => {
        const radio = element("input", { type: "radio", name: `${question}-${row}` });
        radio.addEventListener("change", () => {
          set({ [question]: answer });
          // What is typed next is a reason, and would otherwise be taken for shortcuts.
          if (!answer || this.isFinal) this.reason.focus();
        });
        this.radios.push([question, answer, radio]);
        return element("label", { class: answer ? "yes" : "no" }, radio, answer ? "Yes" : "No");
      });
      const attributes = { role: "radiogroup", "aria-label": `Variant ${row + 1} is ${question}` };
      const key = element("kbd", {}, question[0].toUpperCase());
      return element(
        "div",
        attributes,
        element("span", {}, `${QUESTIONS[question]} `, key),
        ...answers,
      );
    });
    this.reason = element("input", {
      class: "reason",
      "aria-label": `Reason for variant ${row + 1}`,
      placeholder: this.isFinal ? "Your reason" : "What is wrong? The annotator will read this.",
      maxlength: 2000,
      autocomplete: "off",
    });
    this.reason.addEventListener("input", () => set({ comment: this.reason.value }));
    this.lacking = element("div");
    this.node = element(
      "li",
      { class: "variant", tabindex: -1 },
      element("span", { class: "index", "aria-hidden": "true" }, String(row + 1)),
      element("div", {}, ...described(original, variant, set), this.reason, this.lacking),
      element("div", { class: "questions" }, ...questions),
    );
    for (const event of ["focusin", "click"]) {
      this.node.addEventListener(event, () => dispatch({ type: "select", row }));
    }
  }

  /** @param {Verdict} verdict @param {boolean} isActive @param {string} lack */
  draw(verdict, isActive, lack) {
    this.node.classList.toggle("active", isActive);
    for (const [question, answer, radio] of this.radios)
      radio.checked = verdict[question] === answer;
    this.reason.hidden = !this.isFinal && !rejects(verdict) && !verdict.comment;
    if (this.reason.value !== verdict.comment) this.reason.value = verdict.comment;
    fill(this.lacking, lack !== "" && note("error", "Missing:", lack));
  }
}

/**
 * @param {Original} original @param {Variant} variant
 * @param {(values: Partial<Verdict>) => void} [adopt] takes over one of the given verdicts
 */
export function described(original, variant, adopt) {
  const given = (variant.verdicts ?? []).map(({ by, correct, faithful, comment }) => {
    const faults = [!correct && "not correct", !faithful && "not faithful"].filter(Boolean);
    const reason = comment || "It is correct and faithful.";
    return element(
      "div",
      { class: `notice ${faults.length ? "error" : "success"}` },
      element("strong", {}, `${by}: ${faults.join(", ") || "passed"}. `),
      `${comment} `,
      adopt && button("Agree", () => adopt({ correct, faithful, comment: reason })),
    );
  });
  return [
    sentence(original, variant.edits),
    element("p", { class: "target" }, `Target: ${variant.target}`),
    ...variant.warnings.map(({ detail }) => note("warning", "Warning:", detail)),
    given.length > 0 && element("div", { class: "given" }, ...given),
  ];
}
