/**
 * Random keys, clicks, drags, pastes, undo and reloads on the reducer, beside a model that knows no
 * edits: each variant is a list of words, in which a locked gap stands as a mark.
 */

import assert from "node:assert/strict";
import test from "node:test";

import { actionFor } from "../../frontend/spanlock_ui/static/spanlock/js/editor/keys.js";
import { rewrite } from "../../frontend/spanlock_ui/static/spanlock/js/editor/pasting.js";
import { range } from "../../frontend/spanlock_ui/static/spanlock/js/editor/selection.js";
import {
  begin,
  reduce,
  settled,
  unitsOf,
} from "../../frontend/spanlock_ui/static/spanlock/js/editor/state.js";
import { plain, tokenize } from "../../frontend/spanlock_ui/static/spanlock/js/editor/tokens.js";
import { apply, split, units } from "../../frontend/spanlock_ui/static/spanlock/js/edits.js";
import { Dice, python } from "./support.js";

const SEQUENCES = Number(process.env.SPANLOCK_TEST_SEQUENCES ?? 2000);
const STEPS = 25;
const GAP = "▯";
const TYPED = [
  ["useful", ["useful"]],
  ["a very old", ["a", "very", "old"]],
  ["the", ["the"]],
  ["sister's, ", ["sister", "'s", ","]],
  ["  ", []],
];
const KEYS = ["ArrowLeft", "ArrowRight", "ArrowDown", "ArrowUp", "Home", "End", "Enter", "F2"];

const ORIGINALS = python(
  `from spanlock.tokens import english, keeping_whole
from tests.sentences import m2_blocks, original
result = [original(block) for block in m2_blocks(data)]
for item in result:
    item["rules"] = {"token_pattern": keeping_whole(english(split_hyphens=True), item["tokens"])}`,
  300,
);

const unmarked = (words) => words.filter((word) => word !== GAP);

/** The words that units show. */
function wordsOf({ tokens }, some) {
  return some.flatMap(({ start, end, edit, lock }) => {
    if (edit) return split(edit.text);
    return lock && start === end ? [GAP] : tokens.slice(start, end).map(plain);
  });
}

class Session {
  constructor(original, dice) {
    const slots = [false, true, false].map((accepted) => ({ edits: [], accepted, reasons: [] }));
    this.work = { ...original, variants: slots };
    this.dice = dice;
    this.state = begin(this.work, null);
    this.log = [original.tokens.join(" ")];
    this.rows = slots.map(() => wordsOf(original, units(original, [])));
    [this.past, this.future] = [[], []];
    /** The words before the typing that is under way. */
    this.untyped = null;
  }

  /** The words before the selection that is shown, in it, and after it. */
  parts() {
    const all = unitsOf(this.state);
    const [from, to] = range(this.state.selection);
    const slices = [all.slice(0, from), all.slice(from, to), all.slice(to)];
    return slices.map((some) => wordsOf(this.work, some));
  }

  get isOnLock() {
    const [before, selected, after] = this.parts();
    const all = unitsOf(this.state);
    const [from, to] = range(this.state.selection);
    if (from < to) return selected.includes(GAP) || all.slice(from, to).some((unit) => unit.lock);
    const isBesideGap = (unit) => unit?.lock && unit.start === unit.end;
    assert.equal(before.length + after.length, (this.untyped ?? this.rows)[this.state.row].length);
    return !!(isBesideGap(all[from - 1]) || isBesideGap(all[from]));
  }

  /** Do an action, after which the active variant must read `words`, and the others as before. */
  do(action, words) {
    const { row, past } = this.state;
    const start = this.untyped ?? this.rows;
    this.log.push(JSON.stringify(action));
    this.state = reduce(this.state, action);
    if (words) this.rows = this.rows.with(row, words);
    this.untyped = this.state.typing === null ? null : start;
    if (this.state.past.length > past.length)
      [this.past, this.future] = [[...this.past, start], []];
    else if (!this.untyped) assert.deepEqual(this.rows, start, "a change that cannot be undone");
    this.check();
  }

  check() {
    const shown = settled(this.state).map(({ edits }) =>
      wordsOf(this.work, units(this.work, edits)),
    );
    assert.deepEqual(shown, this.rows);
  }

  type() {
    const [before, selected, after] = this.parts();
    const old = unmarked(selected);
    const other = plain(this.dice.pick(this.work.tokens));
    const [text, words] = this.dice.pick([
      ...TYPED,
      [other, [other]],
      [`young ${old.join(" ")}`, ["young", ...old]],
      [`${old.join(" ")} ${other}`, [...old, other]],
    ]);
    const { isOnLock } = this;
    this.do({ type: "type", text }, !isOnLock && [...before, ...words, ...after]);
    assert.equal(!!this.state.refusal, isOnLock);
  }

  press() {
    const key = { key: this.dice.pick(KEYS), shiftKey: !this.dice.below(3) };
    const action = actionFor(key, this.state, { selectionEnd: 0, selectionStart: 0, value: "" });
    if (action) this.do(action);
  }

  escape() {
    this.do({ type: "cancel" }, this.untyped?.[this.state.row]);
  }

  space() {
    this.do({ type: "commit" });
    const [before, selected] = this.parts();
    const shiftKey = !this.dice.below(2);
    this.do(actionFor({ key: " ", shiftKey }, this.state, {}));
    assert.deepEqual(this.parts().slice(0, 2), [shiftKey ? before : [...before, ...selected], []]);
    this.type();
  }

  delete() {
    this.do({ type: "commit" });
    const [before, , after] = this.parts();
    const [only, ...more] = unitsOf(this.state).slice(...range(this.state.selection));
    const isTakenBack = only?.edit && !more.length;
    const back = isTakenBack ? this.work.tokens.slice(only.start, only.end).map(plain) : [];
    this.do({ type: "delete" }, !this.isOnLock && [...before, ...back, ...after]);
  }

  click() {
    this.do({ type: "commit" });
    const row = this.dice.pick([0, 2]);
    const all = unitsOf(this.state, row);
    const index = this.dice.below(all.length);
    const other = Math.min(all.length - 1, index + this.dice.below(3));
    // Two locks at one gap are told apart by no click, and by no key that follows it.
    const words = (...ends) => unmarked(wordsOf(this.work, all.slice(...ends)));
    const shown = () => this.parts().slice(0, 2).map(unmarked);
    if (this.dice.below(3)) {
      this.do({ type: "select", row, from: all[other], span: all[index] });
      assert.deepEqual(shown(), [words(0, index), words(index, other + 1)]);
    } else {
      this.do({ type: "open", row, before: all[index] });
      assert.deepEqual(shown(), [words(0, index), []]);
    }
    this.type();
  }

  /** Paste the original with one free word changed, dropped or doubled. */
  paste() {
    this.do({ type: "commit" });
    const { start } = this.dice.pick(units(this.work, []).filter((unit) => !unit.lock));
    const word = this.work.tokens[start];
    const put = this.dice.pick([
      ["quite", "new"],
      [],
      [word, word],
      ["young", word],
      [word, "too"],
    ]);
    const pasted = this.work.tokens.toSpliced(start, 1, ...put).join(" ");
    const found = rewrite(
      this.work,
      tokenize(pasted, this.work.rules.token_pattern, this.work.tokens),
    );
    assert.ok(found.edits, `${pasted}: ${found.refusal}`);
    const words = wordsOf(this.work, units(this.work, found.edits));
    assert.deepEqual(unmarked(words), split(plain(pasted)));
    this.do({ type: "rewrite", rewrite: found }, words);
  }

  travel() {
    this.do({ type: "commit" });
    const [type, from, to] = this.dice.pick([
      ["undo", this.past, this.future],
      ["redo", this.future, this.past],
    ]);
    if (from.length) {
      to.push(this.rows);
      this.rows = from.pop();
    }
    this.log.push(type);
    this.state = reduce(this.state, { type });
    this.check();
  }

  reload() {
    this.log.push("reload");
    this.state = begin(this.work, JSON.parse(JSON.stringify(settled(this.state))));
    [this.past, this.future, this.untyped] = [[], [], null];
    this.check();
  }
}

test("after every step the variants read as the model's, and the server stores the same", () => {
  const steps = "type type press press escape space delete click click paste travel reload".split(
    " ",
  );
  const submitted = Array.from({ length: SEQUENCES }, (_, seed) => {
    const dice = new Dice(seed);
    // The model-written sentences are the hardest, so half of the sequences have them.
    const index = dice.below(seed % 2 ? ORIGINALS.length : 3);
    const session = new Session(ORIGINALS[index], dice);
    try {
      for (let step = 0; step < STEPS; step++) session[dice.pick(steps)]();
    } catch (error) {
      error.message += `\nSeed ${seed}:\n${session.log.join("\n")}`;
      throw error;
    }
    return { index, edits: settled(session.state)[0].edits };
  });
  assert.ok(submitted.filter(({ edits }) => edits.length > 1).length > SEQUENCES / 10);

  const stored = python(
    `from spanlock.checks import Limits, refusals
from spanlock.edits import Edit, apply
from spanlock.locks import Lock, touched
from spanlock.languages import ENGLISH
tokenize = ENGLISH.tokenize_typed
result = []
for sent in data["submitted"]:
    original = data["originals"][sent["index"]]
    tokens, locks = original["tokens"], [Lock(**lock) for lock in original["locks"]]
    edits = [
        Edit(e["start"], e["end"], " ".join(tokenize(e["text"], split_hyphens=True, beside=tokens)))
        for e in sent["edits"]
    ]
    codes = {finding.code for finding in refusals(tokens, (), [edits], Limits())}
    codes -= {"unchanged", "empty_source"}
    result.append([list(codes), any(touched(edit, locks) for edit in edits), apply(tokens, edits)])`,
    { originals: ORIGINALS, submitted },
  );
  submitted.forEach(({ index, edits }, at) => {
    assert.deepEqual(stored[at], [[], false, apply(ORIGINALS[index].tokens, edits)]);
  });
});
