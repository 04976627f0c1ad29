import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import test from "node:test";

import { rewrite } from "../../frontend/spanlock_ui/static/spanlock/js/editor/pasting.js";
import {
  begin,
  reduce,
  settled,
} from "../../frontend/spanlock_ui/static/spanlock/js/editor/state.js";
import { tokenize } from "../../frontend/spanlock_ui/static/spanlock/js/editor/tokens.js";
import { apply } from "../../frontend/spanlock_ui/static/spanlock/js/edits.js";

/** Run the server's own library on some JSON. */
function python(code, input) {
  const program = `import json, sys\ndata = json.load(sys.stdin)\n${code}\nprint(json.dumps(result))`;
  return JSON.parse(execFileSync("python", ["-c", program], { input: JSON.stringify(input) }));
}

const [JOINED, SPLIT] = python(
  "from spanlock.tokens import pattern\nresult = [pattern(split_hyphens=s) for s in data]",
  [false, true],
);
const WORK = {
  tokens: "My brother go to library with his well-read friend .".split(" "),
  locks: [
    { start: 2, end: 3, correction: "goes", type: "R:VERB:SVA" },
    { start: 4, end: 4, correction: "the", type: "M:DET" },
  ],
  variants: [false, true, false].map((accepted) => ({ edits: [], accepted, reasons: [] })),
  rules: { token_pattern: SPLIT },
};

const at = (start, end = start + 1) => ({ type: "select", row: 0, span: { start, end } });
const type = (text) => ({ type: "type", text });
const after = (...actions) =>
  actions
    .map((action) => (action.type ? action : { type: action }))
    .reduce(reduce, begin(WORK, null));
const editsAfter = (...actions) => settled(after(...actions))[0].edits.map(Object.values);

test("typed text is tokenised as on the server", () => {
  for (const [text, joined, split] of JSON.parse(readFileSync("tests/typed_text.json", "utf8"))) {
    assert.equal(tokenize(text, JOINED).join(" "), joined);
    assert.equal(tokenize(text, SPLIT).join(" "), split);
  }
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
    [at(4), type("the library"), "commit"],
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
  const suggested = [at(8), { type: "suggestion", text: "cat" }];
  assert.equal(after(...suggested).variants[0].assisted, true);
  assert.equal(after(...suggested, "reset").variants[0].assisted, false);
});

test("a pasted sentence gives its edits, or the lock that it breaks", () => {
  const paste = (text) => rewrite(WORK, text, SPLIT);
  assert.deepEqual(paste("My aunt go to library with his well-read friend.").edits, [
    { start: 1, end: 2, text: "aunt" },
  ]);
  assert.equal(paste("My brother goes to library with his well-read friend.").lock, WORK.locks[0]);
  assert.equal(paste("My brother go to a library with his well-read friend.").lock, WORK.locks[1]);
  assert.equal(paste("his aunt"), null);
});

test("whatever is pressed, the server accepts the edits and reads the same sentence", () => {
  let seed = 1;
  const pick = (items) => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length];
  };
  const actions = [
    ...[-3, -1, 1, 2].flatMap((by) =>
      [true, false].map((extend) => ({ type: "move", by, extend })),
    ),
    ...["", "to", "go", "library", "don't", "a friend", "well-read"].map(type),
    ...["start", "end"].map((side) => ({ type: "gap", side })),
    ...["delete", "edit", "commit", "cancel", "undo", "redo"],
  ];
  const found = Array.from({ length: 2000 }, () => {
    const pressed = Array.from({ length: 25 }, () => pick(actions));
    return settled(after(...pressed))[0].edits;
  });
  assert.ok(found.filter((edits) => edits.length > 1).length > 200);
  const answers = python(
    `from spanlock.checks import Limits, refusals
from spanlock.edits import Edit, apply
from spanlock.locks import Lock
from spanlock.tokens import tokenize
tokens, locks, result = data["tokens"], [Lock(**lock) for lock in data["locks"]], []
for sent in data["found"]:
    edits = [Edit(e["start"], e["end"], " ".join(tokenize(e["text"], split_hyphens=True))) for e in sent]
    codes = {finding.code for finding in refusals(tokens, locks, [edits], Limits())}
    result.append([list(codes - {"unchanged"}), apply(tokens, edits)])`,
    { ...WORK, found },
  );
  assert.deepEqual(
    answers,
    found.map((edits) => [[], apply(WORK.tokens, edits)]),
  );
});
