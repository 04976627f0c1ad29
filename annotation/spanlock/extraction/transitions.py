"""The dependency parser's moves, made for all the sentences of a batch at once.

spaCy's parser spends most of its time around the model's arithmetic, on one sentence at a time.
This is its arc-eager system with the model's weights, where each step is a few array operations.
"""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.intp]
Vectors = NDArray[np.float32]

# The kinds of move, and the letters with which spaCy's names for them begin.
SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
_LETTERS = "SDLRB"
# If the best two moves score nearer than this, rounding could choose. It moves a score far less.
NEAR_TIE = 1e-3


class Transitions:
    def __init__(self, parser: Any) -> None:
        lower, upper = parser.model.get_ref("lower"), parser.model.get_ref("upper")
        self._narrow = parser.tok2vec.layers[-1]
        # By feature, by input, and then the two maxout pieces of all hidden units side by side.
        features, _, _, inputs = lower.get_param("W").shape
        self._lower = lower.get_param("W").transpose(0, 3, 2, 1).reshape(features, inputs, -1)
        self._padding = lower.get_param("pad")[0].transpose(0, 2, 1).reshape(features, -1)
        self._bias = lower.get_param("b").T.ravel()
        self._upper = upper.get_param("W").T.copy()

        names, strings = parser.move_names, parser.vocab.strings
        self._kinds = np.array([_LETTERS.index(name[0]) for name in names])
        self._root = names.index("B-ROOT")
        # What follows `||` only tells spaCy where to look for the head of a crossing arc.
        relations = [strings.add(name[2:].partition("||")[0]) for name in names]
        self._relations = np.array(relations, dtype=np.uint64)
        # What is added to the moves' scores, for each value of `_State.allowed`.
        allowed = np.array(list(product([False, True], repeat=len(_LETTERS))))[:, self._kinds]
        self._score_bias = np.where(allowed, upper.get_param("b"), -np.inf).astype(np.float32)

    def relations(
        self, vectors: Vectors, rows: Numbers, bounds: Numbers
    ) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
        """spaCy's number for each token's relation, and whether each sentence met a near-tie.

        Token n has the vector `vectors[rows[n]]`. Sentences start and end at `bounds`.
        """
        terms = self._terms(vectors)
        offsets = np.arange(len(terms))[:, None] * terms.shape[1]
        terms, rows = terms.reshape(-1, terms.shape[2]), np.concatenate([[0], rows + 1])
        state, is_tied = _State(bounds + 1, self._root), np.zeros(len(bounds) - 1, dtype=bool)
        width = len(self._upper)
        while len(state.sentences):
            pieces = terms.take(rows[state.features()] + offsets, axis=0).sum(axis=0) + self._bias
            scores = np.maximum(pieces[:, :width], pieces[:, width:]) @ self._upper
            scores += self._score_bias[state.allowed()]
            each, moves = np.arange(len(scores)), scores.argmax(axis=1)
            best = scores[each, moves]
            scores[each, moves] = -np.inf
            is_tied[state.sentences[best - scores[each, scores.argmax(axis=1)] < NEAR_TIE]] = True
            state.move(self._kinds[moves], moves)
        return self._relations[state.arcs[1:]], is_tied

    def _terms(self, vectors: Vectors) -> Vectors:
        """What each vector adds to the hidden units as each feature. Row 0 is for no token."""
        narrow = self._narrow.predict(vectors)
        terms: Vectors = np.vstack([narrow[:1], narrow]) @ self._lower
        terms[:, 0] = self._padding
        return terms


class _State:
    """Each unfinished sentence's stack and buffer, as linked lists of tokens. Token 0 is none."""

    def __init__(self, bounds: Numbers, root: int) -> None:
        size = bounds[-1]
        self.sentences = np.arange(len(bounds) - 1)
        self._top, self._front = np.zeros_like(self.sentences), bounds[:-1].copy()
        self._below, self._after = np.zeros(size, dtype=np.intp), np.arange(1, size + 1)
        self._after[bounds - 1] = 0
        # Each token's head, and the move that gave it.
        self._heads, self.arcs = np.zeros(size, dtype=np.intp), np.full(size, root)
        # Its latest child on each side, and the right child that its head had before it.
        self._left, self._right, self._sibling = np.zeros((3, size), dtype=np.intp)
        self._starts_sentence, self._was_returned = np.zeros((2, size), dtype=bool)

    def features(self) -> Numbers:
        """The eight tokens that the model looks at."""
        top, front, second = self._top, self._front, self._below[self._top]
        near = front, self._after[front], top, second, self._below[second]
        return np.array([*near, self._left[front], self._left[top], self._right[top]])

    def allowed(self) -> Numbers:
        """The kinds of move that each sentence may make, as bits with `SHIFT` highest."""
        front, following, has_top = self._front, self._after[self._front], self._top > 0
        arc = has_top & (front > 0) & ~self._starts_sentence[front]
        shift = ~has_top | (arc & (following > 0) & ~self._was_returned[front])
        can_break = (following == front + 1) & ~self._starts_sentence[following]
        bits: Numbers = 16 * shift + 8 * has_top + (4 + 2) * arc + can_break
        return bits

    def move(self, kinds: Numbers, moves: Numbers) -> None:
        top, front = self._top, self._front
        is_left, is_right, is_reduce = kinds == LEFT, kinds == RIGHT, kinds == REDUCE
        self._starts_sentence[self._after[front[kinds == BREAK]]] = True

        head, child = front[is_left], top[is_left]
        self._right[self._heads[child]] = self._sibling[child]  # An earlier head loses it.
        self._heads[child], self.arcs[child], self._left[head] = head, moves[is_left], child
        self._was_returned[head] = False

        head, child = top[is_right], front[is_right]
        self._sibling[child] = self._right[head]
        self._heads[child], self.arcs[child], self._right[head] = head, moves[is_right], child

        # A token that is reduced without a head returns to the buffer, unless it is the last.
        below, pushes = self._below[top], is_right | (kinds == SHIFT)
        returns = is_reduce & (self._heads[top] == 0) & (below > 0)
        self._after[top[returns]], self._was_returned[top[returns]] = front[returns], True
        self._below[front[pushes]] = top[pushes]
        self._top = np.where(pushes, front, np.where(is_left | is_reduce, below, top))
        self._front = np.where(pushes, self._after[front], np.where(returns, top, front))

        goes_on = (self._top | self._front) > 0
        self.sentences = self.sentences[goes_on]
        self._top, self._front = self._top[goes_on], self._front[goes_on]
