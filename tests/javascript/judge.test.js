import assert from "node:assert/strict";
import test from "node:test";

import { actionFor } from "../../frontend/spanlock_ui/static/spanlock/js/judge/keys.js";
import { begin, lack, reduce } from "../../frontend/spanlock_ui/static/spanlock/js/judge/state.js";

const VARIANTS = [1, 2, 4].map((number) => ({ id: 10 + number, number }));
const OPEN = [null, null, ""];
const PASSED = [true, true, ""];

const reason = (text) => ({ type: "reason", text });
const agree = (correct, text) => ({ type: "agree", answers: { correct, faithful: true }, text });

/** The verdicts after some keys and actions. */
function after(steps, isFinal = false) {
  let state = begin(VARIANTS, null, isFinal);
  for (const step of steps) {
    const key = { key: step.split?.(" ").at(-1), shiftKey: step.startsWith?.("Shift") };
    state = reduce(state, step.type ? step : actionFor(key, state));
  }
  return state.verdicts.map(({ correct, faithful, comment }) => [correct, faithful, comment]);
}

test("one key passes a clean case, and leaves a rejection as it is", () => {
  assert.deepEqual(after(["F8"]), [PASSED, PASSED, PASSED]);
  assert.deepEqual(after(["ArrowDown", "Shift F2", "F8"]), [PASSED, [true, false, ""], PASSED]);
});

test("a pass goes to the next variant, unless it needs a reason", () => {
  assert.deepEqual(after(["Shift F8", "F2"]), [PASSED, [false, null, ""], OPEN]);
  assert.deepEqual(after(["Shift F8", reason("Fine.")], true), [[true, true, "Fine."], OPEN, OPEN]);
});

test("no key that types text is a command, with any modifier", () => {
  const state = begin(VARIANTS, null, false);
  const characters = Array.from({ length: 0x3100 }, (_, point) => String.fromCodePoint(point));
  const held = [[], ["shiftKey"], ["altKey"], ["altKey", "shiftKey"], ["altKey", "ctrlKey"]];
  for (const key of [...characters, "Enter", "Tab", "Backspace", "Dead", "Process"]) {
    for (const names of held) {
      const modifiers = Object.fromEntries(names.map((name) => [name, true]));
      assert.equal(actionFor({ key, ...modifiers }, state), undefined, key);
    }
  }
});

test("a typed reason stays, whatever becomes of its verdict", () => {
  assert.deepEqual(after(["F8", reason("Odd."), "F2"], true)[0], [false, true, "Odd."]);
  assert.deepEqual(after(["F2", reason("Odd."), "F2"])[0], [true, null, "Odd."]);
  const agreed = after([reason("Hm."), agree(true, "Fine."), agree(false, "Odd.")], true);
  assert.deepEqual(agreed[0], [false, true, "Hm. Odd."]);
});

test("a reason that Agree copied goes when its verdict turns into the opposite", () => {
  assert.deepEqual(after([agree(true, "Fine."), "F2"], true)[0], [false, true, ""]);
  assert.deepEqual(after([agree(false, "Odd."), "Shift F2"], true)[0], [false, false, "Odd."]);
});

test("a reason that is too long holds up the submit", () => {
  const verdict = { correct: true, faithful: true, comment: "x".repeat(2001) };
  assert.match(lack(verdict, false), /2001 characters/);
});
