import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { actionFor } from "../../frontend/spanlock_ui/static/spanlock/js/editor/keys.js";
import { rewrite } from "../../frontend/spanlock_ui/static/spanlock/js/editor/pasting.js";
import {
  begin,
  reduce,
  settled,
} from "../../frontend/spanlock_ui/static/spanlock/js/editor/state.js";
import { tokenize } from "../../frontend/spanlock_ui/static/spanlock/js/editor/tokens.js";
import { python } from "./support.js";

const TOKENS = "My brother go to library with his well-read friend .".split(" ");
const [JOINED, SPLIT, BESIDE] = python(
  "from spanlock.tokens import english, keeping_whole\nresult = [keeping_whole(english(s), b) for s, b in data]",
  [
    [false, []],
    [true, []],
    [true, TOKENS],
  ],
);
const WORK = {
  tokens: TOKENS,
  locks: [
    { start: 2, end: 3, correction: "goes", type: "R:VERB:SVA" },
    { start: 4, end: 4, correction: "the", type: "M:DET" },
  ],
  variants: [false, true, false].map((accepted) => ({ edits: [], accepted, reasons: [] })),
  rules: { token_pattern: BESIDE },
};

const at = (start, end = start + 1) => ({ type: "select", row: 0, span: { start, end } });
const type = (text) => ({ type: "type", text });
const after = (...actions) =>
  actions
    .map((action) => (action.type ? action : { type: action }))
    .reduce(reduce, begin(WORK, null));
const paste = (text) => rewrite(WORK, tokenize(text, WORK.rules.token_pattern));
const editsAfter = (...actions) => settled(after(...actions))[0].edits.map(Object.values);

test("typed text is tokenised as on the server", () => {
  for (const [text, joined, split] of JSON.parse(readFileSync("tests/typed_text.json", "utf8"))) {
    assert.equal(tokenize(text, JOINED).join(" "), joined);
    assert.equal(tokenize(text, SPLIT).join(" "), split);
  }
});

test("a neighbouring sentence stays an edit by itself when the word beside it changes", () => {
  const neighbour = { start: 0, end: 0, text: "It was late ." };
  const drafted = begin(WORK, [{ edits: [neighbour] }]);
  const [{ edits }] = settled([at(0), type("Her")].reduce(reduce, drafted));
  assert.deepEqual(edits, [neighbour, { start: 0, end: 1, text: "Her" }]);
});

test("typing replaces a word or a phrase, or fills a gap", () => {
  assert.deepEqual(editsAfter(at(8), type("aunt's")), [[8, 9, "aunt 's"]]);
  assert.deepEqual(editsAfter(at(6), { type: "move", by: 2, extend: true }, type("us")), [
    [6, 9, "us"],
  ]);
  assert.deepEqual(editsAfter(at(0), { type: "gap", side: "end" }, type("big")), [[1, 1, "big"]]);
});

test("an edit is kept as small as it can be, and neighbours join", () => {
  assert.deepEqual(editsAfter(at(8), type("old friend")), [[8, 8, "old"]]);
  assert.deepEqual(editsAfter(at(8), type("friend")), []);
  assert.deepEqual(editsAfter(at(6), "delete", at(7), "delete"), [[6, 8, ""]]);
});

test("edits on both sides of a locked gap stay apart", () => {
  assert.equal(editsAfter(at(3), type("into"), at(4), type("shop")).length, 2);
});

test("deleting an edit takes it back", () => {
  assert.deepEqual(editsAfter(at(8), type("cat"), "commit", "delete"), []);
});

test("every way into a lock is refused with its reason", () => {
  for (const actions of [
    [at(2), type("x")],
    [at(2), "delete"],
    [at(3), { type: "gap", side: "end" }],
    [at(3), { type: "move", by: 2, extend: true }, "delete"],
  ]) {
    assert.match(after(...actions).refusal, /is locked/);
    assert.deepEqual(editsAfter(...actions), []);
  }
});

test("undo and redo walk through edits and resets", () => {
  const edited = [at(8), type("cat"), "commit", "reset"];
  assert.deepEqual(editsAfter(...edited, "undo"), [[8, 9, "cat"]]);
  assert.deepEqual(editsAfter(...edited, "undo", "undo"), []);
  assert.deepEqual(editsAfter(...edited, "undo", "undo", "redo"), [[8, 9, "cat"]]);
});

test("an accepted variant cannot be entered", () => {
  assert.equal(after({ type: "row", by: 1 }).row, 2);
  assert.equal(after({ type: "select", row: 1 }).row, 0);
});

test("a suggestion marks its variant as assisted until it is reset", () => {
  const suggested = [at(8), { type: "suggestion", span: { start: 8, end: 9 }, text: "cat" }];
  assert.equal(after(...suggested).variants[0].assisted, true);
  assert.equal(after(...suggested, "reset").variants[0].assisted, false);
});

test("a suggestion replaces its whole span, and the edits inside it", () => {
  const earlier = [at(0), type("Her"), at(8), type("cat"), at(7)];
  const suggestion = { type: "suggestion", span: { start: 7, end: 9 }, text: "dog" };
  assert.deepEqual(after(...earlier, suggestion).variants[0].edits, [
    { start: 0, end: 1, text: "Her" },
    { start: 7, end: 9, text: "dog" },
  ]);
});

test("a pasted sentence gives its edits, or the lock that it breaks", () => {
  assert.deepEqual(paste("My aunt go to library with his well-read friend.").edits, [
    { start: 1, end: 2, text: "aunt" },
  ]);
  assert.deepEqual(paste("My brother go to big library with his well-read friend.").edits, [
    { start: 4, end: 5, text: "big library" },
  ]);
  assert.match(paste("My brother goes to library with his well-read friend.").refusal, /“go”/);
  assert.equal(paste("his aunt"), null);
});

test("words added beside a locked gap stay on their side of it", () => {
  assert.deepEqual(editsAfter(at(4), type("big library")), [[4, 5, "big library"]]);
  assert.deepEqual(editsAfter(at(3), type("to see")), [[3, 4, "to see"]]);
});

test("a word inserted beside an insertion joins it", () => {
  const useful = [at(8), { type: "gap", side: "start" }, type("useful"), "commit"];
  for (const [opening, text] of [
    [{ type: "gap", side: "end" }, "useful practical"],
    [{ type: "gap", side: "start" }, "practical useful"],
    [{ type: "open", row: 0, before: { start: 8, end: 9 } }, "useful practical"],
    [{ type: "open", row: 0, before: { start: 8, end: 8 } }, "practical useful"],
  ]) {
    assert.deepEqual(editsAfter(...useful, opening, type("practical")), [[8, 8, text]]);
  }
});

test("the slash waits for one letter, and anything else calls it off", () => {
  const press = (state, key) => actionFor({ key }, state, {});
  assert.deepEqual(press(after("slash"), "t"), { type: "seek", letter: "t" });
  assert.equal(press(after("slash", at(8)), "t"), undefined);
  assert.match(
    after("slash", { type: "seek", letter: "z" }).refusal,
    /No word that you can change/,
  );
});

test("undo follows the letter on Latin layouts, and the key's place on others", () => {
  for (const [layout, key, code, wanted] of [
    ["Ukrainian", "я", "KeyZ", "undo"],
    ["Greek", "υ", "KeyY", "redo"],
    ["AZERTY", "z", "KeyW", "undo"],
    ["AZERTY", "w", "KeyZ", undefined],
    ["QWERTZ", "y", "KeyZ", "redo"],
    ["Dvorak", "z", "Slash", "undo"],
    ["Dvorak", ";", "KeyZ", undefined],
    ["BÉPO", "à", "KeyZ", undefined],
  ]) {
    assert.equal(actionFor({ key, code, ctrlKey: true }, after(), {})?.type, wanted, layout);
  }
});

test("text that is too long is kept whole, with a message", () => {
  const text = "word ".repeat(401);
  const state = after(at(8), type(text), "commit");
  assert.equal(state.typing, text);
  assert.match(state.refusal, /limit is 2000/);
  assert.match(paste(`${WORK.tokens.join(" ")} ${"a ".repeat(1000)}`).refusal, /Nothing was/);
});
