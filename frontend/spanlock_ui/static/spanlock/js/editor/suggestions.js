/** Replacements for the selected word, fetched from a worker when asked for. */

import { pause } from "../api.js";
import { announce, button, byId, element, fill } from "../dom.js";
import { collide, wordsAt } from "../edits.js";
/** @import {Answer} from "../api.js" */
/** @import {Desk} from "../desk/desk.js" */
/** @import {Span} from "../edits.js" */
/** @import {Action, State, Variant, Work} from "./state.js" */
import { gettext } from "../i18n.js";
import { attributesOf, written } from "../language.js";
import { spanOf } from "./selection.js";
import { unitsOf } from "./state.js";

const POLL_MS = 200;
const POLLS = 300;
const SELECT_ONE = gettext("Select one word to get suggestions for it.");

export class Suggestions {
  #asking = 0;
  /** @type {Action[]} */
  choices = [];

  /** @param {Desk<Work, Variant[]>} desk @param {(choice: Action) => void} onChoice */
  constructor(desk, onChoice) {
    this.desk = desk;
    this.onChoice = onChoice;
    this.bar = byId("suggestions");
  }

  clear() {
    this.#asking += 1;
    this.choices = [];
    this.bar.hidden = true;
  }

  /** @param {State} state */
  async ask(state) {
    this.clear();
    const asking = this.#asking;
    const { language, tokens } = state.work;
    const selected = spanOf(unitsOf(state), state.selection);
    const size = selected.end - selected.start;
    // Where tokens are characters, only the server knows where a word ends.
    if (!size || (size > 1 && !language?.unwritten_space)) return this.#say(SELECT_ONE);
    this.#say(gettext("Looking for words…"));
    const { edits } = state.variants[state.row];
    /** @type {Answer<{id: number, state: string, error: string, words: string[], span: Span}>} */
    let answer = await this.desk.call("POST", "suggestions/", { edits, word: selected.start });
    for (let polls = 0; answer.ok && ["queued", "running"].includes(answer.data.state); polls++) {
      await pause(POLL_MS);
      if (asking !== this.#asking) return;
      if (polls === POLLS)
        return this.#say(gettext("The suggestions are taking too long. Try again later."));
      answer = await this.desk.call("GET", `suggestions/${answer.data.id}/`);
    }
    if (asking !== this.#asking) return;
    if (!answer.ok || !answer.data.words.length) {
      return this.#say(
        answer.errors[0]?.detail ??
          (answer.data?.error || gettext("There are no suggestions for this word.")),
      );
    }
    const { words, span } = answer.data;
    const replaced = [selected, ...edits.filter((edit) => collide(edit, span))];
    if (replaced.some(({ start, end }) => start < span.start || end > span.end)) {
      return this.#say(SELECT_ONE);
    }
    this.choices = words.map((text) => ({ type: "suggestion", span, text }));
    const buttons = words.map((word, index) => {
      const choice = button("", () => this.onChoice(this.choices[index]));
      const key = element("kbd", {}, `Alt ${index + 1}`);
      choice.append(element("span", attributesOf(language), word), " ", key);
      return choice;
    });
    const old = element("bdi", attributesOf(language), written(language, wordsAt(tokens, span)));
    const [before, after] = gettext("Replace “%(word)s” with:").split("%(word)s");
    fill(this.bar, element("span", {}, before, old, after), ...buttons);
    announce(words.map((word, index) => `${index + 1} ${word}`).join(", "));
  }

  /** @param {string} text */
  #say(text) {
    this.bar.hidden = false;
    fill(this.bar, text);
    announce(text);
  }
}
