"""The fast search against a plain one, which lists every alignment and every way to cut it."""

from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from spanlock.edits import Edit, apply
from spanlock.scoring.maxmatch.lattice import lattice
from spanlock.scoring.maxmatch.search import Gold, best_edits


def words(most):
    return st.lists(st.sampled_from("abc"), max_size=most).map(tuple)


def cheapest_steps(source, prediction):
    """Each step of any cheapest alignment, as (from, to), for a substitution of cost 1 or 2."""

    @cache
    def alignments(i, j, price):
        """The lowest cost from node (i, j) to the end, and the steps of all such alignments."""
        ways = []
        for down, along in ((1, 0), (0, 1), (1, 1)):
            if (to := (i + down, j + along))[0] <= len(source) and to[1] <= len(prediction):
                own = price * (source[i] != prediction[j]) if down == along else 1
                cost, steps = alignments(*to, price)
                ways.append((own + cost, steps | {((i, j), to)}))
        least = min((cost for cost, _ in ways), default=0)
        return least, frozenset().union(*(steps for cost, steps in ways if cost == least))

    return alignments(0, 0, 1)[1] | alignments(0, 0, 2)[1]


def exhaustive(source, prediction, gold):
    """The matches and the other edits of the best reading."""
    steps = cheapest_steps(source, prediction)

    def stretches(node, kept=0, length=0):
        for start, to in steps:
            if start == node:
                is_kept = (
                    to == (node[0] + 1, node[1] + 1) and source[node[0]] == prediction[node[1]]
                )
                if kept + is_kept <= 2:
                    yield to, kept + is_kept, length + 1
                    yield from stretches(to, kept + is_kept, length + 1)

    @cache
    def best(node, unused):
        """`unused` is the first gold edit that an insertion here may still match."""
        readings = []
        for to, kept, length in set(stretches(node)):
            is_insertion = to[0] == node[0]
            misses, others, edits = best(to, unused * is_insertion)
            readings.append((misses, others + length, edits + (kept < length)))
            old, new = source[node[0] : to[0]], prediction[node[1] : to[1]]
            for at, edit in enumerate(gold):
                fits = (edit.start, edit.end) == (node[0], to[0]) and new in edit.corrections
                if fits and old != new and (at >= unused or not is_insertion):
                    misses, others, edits = best(to, (at + 1) * is_insertion)
                    readings.append((misses - 1, others, edits))
        return min(readings, default=(0, 0, 0))

    misses, _, edits = best((0, 0), 0)
    return -misses, edits


@st.composite
def problems(draw):
    source, prediction = draw(words(6)), draw(words(6))
    gold = []
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(source)))
        end = draw(st.integers(start, min(start + 4, len(source))))
        first = draw(st.integers(0, len(prediction)))
        made = prediction[first : first + draw(st.integers(0, 4))]
        gold.append(Gold(start, end, (made, draw(words(2)))))
    return source, prediction, gold


@settings(max_examples=300)
@given(problems())
def test_the_search_finds_what_an_exhaustive_one_does(problem):
    source, prediction, gold = problem
    found = best_edits(lattice(source, prediction), source, prediction, gold)
    matches = [edit.match for edit in found if edit.match is not None]
    assert (len(set(matches)), len(found) - len(matches)) == exhaustive(*problem)
    edits = [Edit(it.start, it.end, " ".join(prediction[it.first : it.last])) for it in found]
    assert apply(source, edits) == prediction


@given(words(9), words(12))
def test_the_lattice_has_the_steps_of_every_cheapest_alignment_and_no_other(source, prediction):
    moves = ((0, 1), (1, 0), (1, 1), (1, 1))
    steps = {
        ((i - down, j - along), (i, j))
        for i, row in enumerate(lattice(source, prediction))
        for mask, (down, along) in zip(row, moves, strict=True)
        for j in range(len(prediction) + 1)
        if mask >> j & 1
    }
    assert steps == cheapest_steps(source, prediction)
