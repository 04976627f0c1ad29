"""The warnings that apply in any language: about repeats, capitals and punctuation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spanlock.checks.registry import Finding
from spanlock.edits import Edit, Span, Tokens
from spanlock.extraction.neutral import is_punctuation
from spanlock.languages import Language
from spanlock.locks import Lock, derive_target
from spanlock.messages import _
from spanlock.perturbations.neighbours import CLOSERS, STOPS, is_closed, lacks_capital, parted

COMMAS = frozenset(",，、،")
_QUOTES = frozenset('"„“”«»「」『』')
_BRACKETS = {"(": ")", "[": "]", "（": "）", "《": "》", "【": "】"}
_MAY_REPEAT = CLOSERS | frozenset(".!?…-—(*")

FIRST_IS_COMMA = _("The sentence begins with a comma.")
NO_FINAL_MARK = _("The punctuation mark at the end of the sentence is missing.")
UNMATCHED_QUOTE = _("An opening or closing quotation mark is missing.")
UNMATCHED_BRACKET = _("An opening or closing bracket is missing.")


def find_warnings(
    tokens: Sequence[str], locks: Sequence[Lock], perturbation: Sequence[Edit], language: Language
) -> list[Finding]:
    """The faults that the variant's target has and the original's has not, and a neighbour's."""
    neighbours, inside = parted(tokens, perturbation)
    return _new_faults(tokens, locks, inside, language) + [
        Finding(code, detail, span=Span(edit.start, edit.end))
        for edit in neighbours
        for code, detail in dict.fromkeys(_faults(edit.tokens, language))
    ]


def _new_faults(
    tokens: Sequence[str], locks: Sequence[Lock], perturbation: Sequence[Edit], language: Language
) -> list[Finding]:
    before, after = derive_target(tokens, locks, ()), derive_target(tokens, locks, perturbation)
    if not (perturbation and before and after):
        return []
    new = Counter(_faults(after, language)) - Counter(_faults(before, language))
    span = Span(min(edit.start for edit in perturbation), max(edit.end for edit in perturbation))
    return [Finding(code, detail, span=span) for code, detail in new]


def _faults(sentence: Tokens, language: Language) -> Iterator[tuple[str, str]]:
    for first, second in pairwise(sentence):
        # Chinese and Japanese double characters as a matter of course.
        can_repeat = first in _MAY_REPEAT or (language.by_character and not is_punctuation(first))
        if first.lower() == second.lower() and not can_repeat:
            yield "doubled_word", _("“%(word)s” appears twice in a row.", word=second)
        elif first in COMMAS and second in STOPS | COMMAS:
            yield "comma", _("There should be no comma before “%(word)s”.", word=second)
    if sentence[0] in COMMAS:
        yield "comma", FIRST_IS_COMMA
    opening = next((word for word in sentence if not is_punctuation(word)), "")
    if lacks_capital(opening) and not language.by_character:
        yield "lost_capital", _("The first word needs a capital letter.")
    if not is_closed(sentence):
        yield "lost_full_stop", NO_FINAL_MARK
    marks = Counter("".join(sentence))
    if sum(marks[quote] for quote in _QUOTES) % 2:
        yield "unbalanced_quote", UNMATCHED_QUOTE
    if any(marks[left] != marks[right] for left, right in _BRACKETS.items()):
        yield "unbalanced_quote", UNMATCHED_BRACKET
