"""A neighbour is a whole sentence that a variant puts before or after its original.

It is known by its shape alone, so it is the same whoever wrote it and whatever file holds it.
"""

from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Indel

from spanlock.edits import Edit, Span, Tokens

# The bucket of neighbours, beside the actions.
SURROUND = "surround"
STOPS = frozenset(".!?…。！？؟۔।॥։።")
CLOSERS = frozenset("\"„“”«»「」『』)]）》】'’")
# Fewer words before a stop are more likely an abbreviation or an exclamation.
FEWEST_WORDS = 3


def is_closed(tokens: Sequence[str]) -> bool:
    """Whether `tokens` end in a stop, which quotation marks and brackets may follow."""
    return next((word for word in reversed(tokens) if word not in CLOSERS), " ")[-1] in STOPS


def lacks_capital(word: str) -> bool:
    """Whether `word` would need a capital to open a sentence."""
    # Georgian has capitals, but opens no sentence with one: its title case is its lower case.
    return word.islower() and word[0].title() != word[0]


def is_sentence(tokens: Sequence[str]) -> bool:
    """Whether `tokens` have the shape of a whole sentence."""
    if not is_closed(tokens):
        return False
    words = [token for token in tokens if any(map(str.isalnum, token))]
    return len(words) >= FEWEST_WORDS and not lacks_capital(words[0])


def is_neighbour(tokens: Sequence[str], edit: Edit) -> bool:
    """Whether `edit` puts a whole sentence before the original's `tokens`, or after their stop."""
    is_outside = edit.end == 0 or (edit.start == len(tokens) and is_closed(tokens))
    return is_outside and is_sentence(edit.tokens)


def action_of(tokens: Sequence[str], edit: Edit) -> str:
    """The action of an `edit` of the original's `tokens`, with neighbours apart from insertions."""
    return SURROUND if is_neighbour(tokens, edit) else edit.action.value


def parted(
    tokens: Sequence[str], perturbation: Iterable[Edit]
) -> tuple[tuple[Edit, ...], tuple[Edit, ...]]:
    """The neighbours in a `perturbation` of the original's `tokens`, and its other edits."""
    edits = tuple(perturbation)
    neighbours = tuple(edit for edit in edits if is_neighbour(tokens, edit))
    return neighbours, tuple(edit for edit in edits if edit not in neighbours)


def split_off(tokens: Sequence[str], words: Sequence[str]) -> tuple[tuple[Edit, ...], Tokens]:
    """The neighbours in a variant's `words`, as edits of the original's `tokens`, and the rest.

    An alignment alone may match the original's first words with those of a neighbour that begins
    alike. So a neighbour is taken wherever that explains the variant as well as any alignment.
    """
    tokens, words = tuple(tokens), tuple(words)
    if len(words) <= len(tokens):
        return (), words
    cuts = [at for at, word in enumerate(words[:-1], 1) if word in CLOSERS or word[-1] in STOPS]
    if not cuts:
        return (), words
    starts = [0, *(at for at in cuts if is_neighbour(tokens, _at(0, words[:at])))]
    ends = [*(at for at in cuts if is_neighbour(tokens, _at(len(tokens), words[at:]))), len(words)]

    def cost(span: Span) -> tuple[int, int]:
        """All the tokens that change, and then those of them that are outside the neighbours."""
        inside = Indel.distance(tokens, words[span.start : span.end])
        return inside + len(words) - (span.end - span.start), inside

    own = min((Span(start, end) for start in starts for end in ends if start < end), key=cost)
    found = _at(0, words[: own.start]), _at(len(tokens), words[own.end :])
    return tuple(edit for edit in found if edit.text), words[own.start : own.end]


def around(neighbours: Sequence[Edit], edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """`neighbours` and the other `edits` in reading order. Two insertions at one gap become one."""
    found: list[Edit] = []
    before = [edit for edit in neighbours if not edit.start]
    for edit in (*before, *edits, *neighbours[len(before) :]):
        if found and found[-1].collides(edit):
            found[-1] = Edit(edit.start, edit.end, f"{found[-1].text} {edit.text}")
        else:
            found.append(edit)
    return tuple(found)


def _at(gap: int, words: Sequence[str]) -> Edit:
    return Edit(gap, gap, " ".join(words))
