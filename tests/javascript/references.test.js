/** The browser's rules for several references, beside the library's. */

import assert from "node:assert/strict";
import test from "node:test";

import {
  places,
  targetsOf,
  whyLocked,
} from "../../frontend/spanlock_ui/static/spanlock/js/edits.js";
import { python } from "./support.js";

const [original, targets] = python(
  `from spanlock.edits import Edit
from spanlock.locks import Lock, derive_targets
from tests.sentences import m2_blocks, original
item = original(m2_blocks(0)[3]) | {"other_targets": ["", ""]}
locks = [Lock(**lock) for lock in item["locks"]]
result = [item, derive_targets(item["tokens"], locks, [Edit(**data)], 3)]`,
  { start: 2, end: 3, text: "old uncle" },
);

test("a variant's targets are those that the library derives", () => {
  const derived = targetsOf(original, [{ start: 2, end: 3, text: "old uncle" }]);
  assert.deepEqual(
    derived.map((tokens) => tokens.join(" ")),
    targets,
  );
});

test("locks that overlap are one, which names every reference's correction", () => {
  const found = places(original);
  assert.deepEqual(
    found.map(({ start, end, correction, alternatives }) => [start, end, correction, alternatives]),
    [
      [1, 1, ",", []],
      [3, 7, "bought a new bicycle", ["have bought new bicycles"]],
      [11, 12, "", []],
      [12, 12, "the", ["a"]],
    ],
  );
  assert.match(whyLocked(original, found[3]), /“the” or “a” is missing/);
});
