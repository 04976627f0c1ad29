/**
 * One variant on the screen. Its input stays in place while the words around it are redrawn,
 * because moving an input would end an input method's composition.
 */

/** @import {Span, Unit} from "../edits.js" */
/** @import {State, Variant} from "./state.js" */
import { element, fill } from "../dom.js";
import {
  apply,
  collide,
  inOrder,
  isGap,
  sameSpan,
  units,
  withCorrections,
  wordsAt,
} from "../edits.js";
import { note, unitNode } from "../sentence.js";
import { selection } from "./state.js";

/** @typedef {{level?: string, detail: string, variant?: number | null}} Finding */

// In a sentence longer than this, the other variants show only the words around their edits.
const LONG = 70;
const CONTEXT = 6;

export class Row {
  /** @param {number} index @param {boolean} isAccepted */
  constructor(index, isAccepted) {
    this.index = index;
    this.before = element("span");
    this.after = element("span");
    this.input = element("input", {
      "aria-label": `Variant ${index + 1}`,
      "aria-describedby": `how notes-${index}`,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      maxlength: 500,
      size: 1,
    });
    this.entry = element("span", { class: "entry", hidden: isAccepted }, this.input);
    this.target = element("p", { class: "target" });
    this.notes = element("div", { id: `notes-${index}` });
    this.node = element(
      "li",
      { class: isAccepted ? "variant accepted" : "variant", "data-row": index },
      element("span", { class: "index", "aria-hidden": "true" }, String(index + 1)),
      element(
        "div",
        {},
        element("div", { class: "sentence" }, this.before, this.entry, this.after),
        this.target,
        this.notes,
      ),
      isAccepted && element("span", { class: "badge success" }, "✓ Accepted"),
    );
  }

  /** @param {State} state @param {Variant} variant as it would be if the typing ended @param {Finding[]} findings */
  draw(state, variant, findings) {
    const { work } = state;
    const isActive = state.row === this.index;
    const typing = isActive ? state.typing : null;
    const selected = isActive ? selection(state) : null;
    this.node.classList.toggle("active", isActive);
    this.#drawWords(state, selected, typing !== null);
    if (this.input.value !== (typing ?? "")) this.input.value = typing ?? "";
    this.entry.dataset.value = typing ?? "";
    this.entry.dataset.mode = typing !== null ? "typing" : selected && isGap(selected) ? "gap" : "";
    fill(
      this.target,
      "Target: ",
      apply(work.tokens, withCorrections(work, variant.edits)).join(" "),
    );
    const { reasons, synthetic } = work.variants[this.index];
    const unsaid = reasons.filter((reason) => !findings.some(({ detail }) => detail === reason));
    fill(
      this.notes,
      !!synthetic && note("", "Draft:", "A program wrote it. Check it, and mend it if need be."),
      isActive && state.refusal !== "" && note("error", "Not allowed:", state.refusal),
      ...unsaid.map((reason) => note("reason", "Returned:", reason)),
      ...findings.map(({ level, detail }) =>
        level === "warning"
          ? note("warning", "Warning:", detail)
          : note("error", "Refused:", detail),
      ),
    );
  }

  /** @param {State} state @param {Span | null} selected @param {boolean} isTyping */
  #drawWords({ work, variants }, selected, isTyping) {
    const { edits } = variants[this.index];
    const isShort = selected || work.tokens.length <= LONG;
    const marks = edits.length ? edits : [{ start: 0, end: CONTEXT }];
    /** @type {Node[][]} */
    const [before, after] = [[], []];
    let wasShown = true;
    for (const unit of units(work, edits)) {
      const isSelected = !!selected && collide(unit, selected);
      const side = isSelected || (selected && inOrder(unit, selected) < 0) ? before : after;
      const isShown =
        isShort ||
        marks.some((at) => unit.end > at.start - CONTEXT && unit.start < at.end + CONTEXT);
      if (isShown) side.push(space(unit.start), word(work.tokens, unit, isSelected, isTyping));
      else if (wasShown) side.push(element("span", { class: "muted" }, " … "));
      wasShown = !!isShown;
    }
    if (selected && isGap(selected) && !before.some((node) => isAt(node, selected))) {
      before.push(space(selected.start));
    }
    fill(this.before, ...before);
    fill(this.after, ...after, space(work.tokens.length));
  }
}

/** The span that a drawn word or space stands for. @param {EventTarget | null} node @returns {Span | undefined} */
export function spanOf(node) {
  const found = node instanceof Element ? node.closest("[data-start]") : null;
  if (!(found instanceof HTMLElement)) return undefined;
  return { start: Number(found.dataset.start), end: Number(found.dataset.end) };
}

/** @param {Node} node @param {Span} span */
function isAt(node, span) {
  const found = spanOf(node);
  return !!found && sameSpan(found, span);
}

/** @param {number} at */
function space(at) {
  return element("span", { class: "space", "data-start": at, "data-end": at }, " ");
}

/** @param {string[]} tokens @param {Unit} unit @param {boolean} isSelected @param {boolean} isTyping */
function word(tokens, unit, isSelected, isTyping) {
  const node =
    isSelected && isTyping ? element("del", {}, wordsAt(tokens, unit)) : unitNode(tokens, unit);
  node.classList.add("word");
  node.classList.toggle("selected", isSelected && !isTyping);
  Object.assign(node.dataset, { start: unit.start, end: unit.end });
  return node;
}
