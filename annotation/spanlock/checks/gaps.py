"""Whether a perturbation supplies, from the side, the words that a locked gap is missing.

"I was [a] student" may become "I was [a] young student", but not "I was [a] the teacher". In every
language the new words may not repeat the correction, or put one mark for another. This is a
refusal, which may not wait for a parse, so other words that do the correction's job are known only
from lists of English function words. What the lists miss, people see in the derived target.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from spanlock.edits import Edit, Tokens, apply, position
from spanlock.languages import Language
from spanlock.locks import Lock


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SEPARATORS = _words(", ; : . ! ? - -- – — ... … ， 、 。 ； ： ！ ？ ، ؛ ؟ ۔ ।")
_DEMONSTRATIVES = _words("this that these those some any each another either neither")
_DETERMINERS = _DEMONSTRATIVES | _words("a an the my your his her its our their every no")
_PREPOSITIONS = _words(
    "about across after against among at before behind below beside between by despite during for"
    " from in inside into near of on onto through throughout to toward towards under until upon"
    " via with within without above along around beneath beyond"
)
_CONJUNCTIONS = _words("and or but &")
_QUOTES = _words("\" “ ” ‘ ’ `` ''")
_SUBJECTS = _words("i he she we they")
_OBJECTS = _words("me him us them")
_REFLEXIVES = _words("myself yourself himself herself itself ourselves yourselves themselves")
_MAYBE_OBJECTS = _words("it you her one")
_JOBS = (
    _DETERMINERS,
    _PREPOSITIONS,
    _SEPARATORS,
    _CONJUNCTIONS,
    _QUOTES,
    _SUBJECTS,
    _words("a an one"),
    _words("one ones"),
    _words("am is are was were 'm 're 's"),
    _words("has have had 've"),
    _words("will would shall 'll can could should must might"),  # "May" is also a month.
    _words("do does did"),
)
_PHRASE_ENDS = _PREPOSITIONS | _CONJUNCTIONS | _words(", ; : . ! ? that which who when if")
_ADVERBS = _words(
    "actually all almost already also always back certainly clearly definitely directly even"
    " indeed just merely nearly never not now often once only probably quite rather really right"
    " simply still straight such then truly sometimes usually honestly obviously finally quickly"
)
_AFTER_OBJECTS = (_PHRASE_ENDS | _DETERMINERS | _words("very so too again")) - {"of"}
_ROUGHLY = _words("about above around between under")
_TIMES = _words("day week month year morning afternoon evening night time")
_NUMBERS = _words("a an half one two three four five six seven eight nine ten twenty thirty fifty")


@dataclass(frozen=True, slots=True)
class _Side:
    """The words on one side of a gap, in lower case, from the gap outwards.

    `written` are the first words of `new`, up to the first that the perturbation keeps. `added`
    are the first of those: the ones that stand for no word of the original. `keeps_neighbour`
    says that the word which stood beside the gap is still there, beyond them.
    """

    old: Tokens
    new: Tokens
    written: Tokens
    added: Tokens
    keeps_neighbour: bool

    @property
    def is_swap(self) -> bool:
        """Whether the nearest word was written in place of the one that stood there."""
        return bool(self.written) and not self.added


def supplied(
    tokens: Sequence[str], gap: Lock, perturbation: Sequence[Edit], language: Language
) -> str | None:
    """The words that the perturbation put beside `gap` and that fill it, if there are any.

    `tokens` is the original's source. No edit may collide with the gap or with another edit.
    """
    if not (missing := _lowered(gap.correction.split())):
        return None
    edits = sorted(perturbation, key=position)
    before = _side(tokens, gap.start, [e for e in edits if e.end <= gap.start][::-1], step=-1)
    after = _side(tokens, gap.start, [e for e in edits if e.start >= gap.start], step=1)
    if _repeats(before, missing[::-1], language) or _repeats(after, missing, language):
        return " ".join(missing)
    found = [*_parts(before, missing, language), *_parts(after, missing, language)]
    found += _same_job(gap, before, after, language)
    if language.is_english and len(missing) == 1:
        found += _second_pronoun(missing[0], before, after)
    return next(iter(found), None)


def _repeats(side: _Side, missing: Tokens, language: Language) -> bool:
    """Whether the added words hold all of `missing`, which also reads from the gap outwards."""
    words = side.added
    if not side.keeps_neighbour:
        # The neighbour may have become a longer phrase: "is [to] learn", "is [to] get to know".
        ends = _PHRASE_ENDS if language.is_english else _SEPARATORS
        words = (*words[:1], *takewhile(lambda word: word not in ends, words[1:]))
    return any(words[at : at + len(missing)] == missing for at in range(len(words)))


def _parts(side: _Side, missing: Tokens, language: Language) -> Iterator[str]:
    """The new words that are part of the correction.

    Any phrase may have its own marks, articles and prepositions, as in "[to the] edge of the
    park". Those count only where `_same_job` finds them.
    """
    common = _PHRASE_ENDS | _DETERMINERS if language.is_english else _SEPARATORS
    return (word for word in side.written if word in missing and word not in common)


def _same_job(gap: Lock, before: _Side, after: _Side, language: Language) -> Iterator[str]:
    """The words that have come to the gap, and do what a word of its correction does."""
    missing = _lowered(gap.correction.split())
    for side, serving, facing in (
        (before, _before_the_gap, list(_until(_DETERMINERS, missing))),
        (after, _after_the_gap, list(_until(_PREPOSITIONS, missing[::-1]))),
    ):
        if side.new[:1] in ((), side.old[:1]):
            continue
        # One preposition for another beside the gap supplies nothing that was not there.
        jobs = [
            job
            for job in (_jobs(gap) if language.is_english else [_SEPARATORS])
            if not job.isdisjoint(facing) and not (side.is_swap and side.old[0] in job)
        ]
        for word in serving(side, missing) if language.is_english else side.new[:1]:
            if word in missing or any(word in job for job in jobs):
                yield word


def _second_pronoun(missing: str, before: _Side, after: _Side) -> Iterator[str]:
    """An added pronoun that takes the place of a `missing` object, "it" or "you".

    The next word tells "like [it] a lot" from "said [it] rained" and "read [her] book".
    """
    left, right = _beyond_adverbs(before.added), _beyond_adverbs(after.added)
    following = _beyond_adverbs(after.old) or "."
    objects = _OBJECTS | _REFLEXIVES
    if missing in objects or (missing in _MAYBE_OBJECTS and following in _AFTER_OBJECTS):
        if left in objects | _MAYBE_OBJECTS:
            yield left
        if right in _OBJECTS:  # "gave [him] her book" and "did [it] myself" still lack their word.
            yield right
    elif missing in ("it", "you"):
        yield from (word for word in (left, right) if word in _SUBJECTS)


def _jobs(gap: Lock) -> Sequence[frozenset[str]]:
    """The lock's type tells which job a missing "that", "her" or "to" does not have."""
    other = {"M:PREP": _DETERMINERS, "M:PRON": _DETERMINERS, "M:VERB:FORM": _PREPOSITIONS}
    return [job for job in _JOBS if job is not other.get(gap.type)]


def _until(last: frozenset[str], words: Tokens) -> Iterator[str]:
    """The function words that `words` begin with, up to one of `last`.

    Only these face a neighbour of the gap: "at [the end of]" and "[a member of] the" are sound.
    """
    for word in takewhile(lambda word: any(word in job for job in _JOBS), words):
        yield word
        if word in last:
            return


def _side(tokens: Sequence[str], at: int, edits: Sequence[Edit], step: int) -> _Side:
    """The side of the gap `at` on which `edits` lie, the nearest first. `step` is -1 before it."""
    adjoining, reached = [], at
    for edit in edits:
        near, far = (edit.start, edit.end)[::step]
        if near != reached:
            break
        adjoining.append(edit)
        reached = far
    changed = apply(tokens, adjoining[::step])
    growth = len(changed) - len(tokens)
    old, new = (tokens[at:], changed[at:]) if step > 0 else (tokens[:at], changed[: at + growth])
    old, new = _lowered(old[::step]), _lowered(new[::step])
    written = new[: abs(reached - at) + growth]
    replaced = old[: abs(reached - at)]
    # New words may repeat the neighbour, as "看一看" does. The furthest copies are the old ones.
    if copies := [index for index, word in enumerate(written) if word == old[0]]:
        added = written[: copies[-replaced.count(old[0]) :][0]]
        return _Side(old, new, added, added, keeps_neighbour=True)
    fresh = tuple(takewhile(lambda word: word not in replaced, written))
    return _Side(old, new, fresh, written[: max(growth, 0)], keeps_neighbour=False)


def _before_the_gap(side: _Side, missing: Tokens) -> Iterator[str]:
    """The words before a gap that would serve the words after it."""
    nearest = side.new[0]
    # "Is this [a] dog", "I think that [the] dog" and "I gave her [a] dog" still lack their word.
    is_alone = nearest in _DEMONSTRATIVES | {"one"} and not side.added
    is_pronoun = nearest in ("that", "her") or is_alone
    if nearest in missing or not is_pronoun:
        yield nearest
    phrase = list(takewhile(lambda word: word not in _PHRASE_ENDS, side.added))
    opener = side.added[len(phrase)] if len(phrase) < len(side.added) else ""
    if opener in missing and _DETERMINERS.issuperset(phrase):  # "went to my [to] school"
        yield opener
    elif opener not in _PREPOSITIONS and nearest not in _TIMES:
        # "was a good [a] student", not "was in a way [a] student" or "the next day [the] dog left"
        yield from (word for word in phrase[1:] if word in _DETERMINERS - _DEMONSTRATIVES)


def _after_the_gap(side: _Side, missing: Tokens) -> Iterator[str]:
    """The words after a gap that would serve the words before it."""
    nearest, following = (*side.new, "")[:2]
    # "waited [for] about two hours" and "was [a member of] a club" still lack their words.
    is_roughly = nearest in _ROUGHLY and (following in _NUMBERS or following[:1].isdigit())
    is_object = nearest in _DETERMINERS and not _PREPOSITIONS.isdisjoint(missing[-1:])
    is_compound = (nearest, following) == ("one", "-")  # "[a] one - day trip"
    if side.new[: len(missing)] == missing or not (is_roughly or is_object or is_compound):
        yield nearest
    beyond = _beyond_adverbs(side.new)  # "was [a] really a student"
    if beyond not in (nearest, _beyond_adverbs(side.old)) and beyond not in _SEPARATORS:
        yield beyond


def _beyond_adverbs(words: Tokens) -> str:
    return next(dropwhile((_ADVERBS | _QUOTES).__contains__, words), "")


def _lowered(words: Iterable[str]) -> Tokens:
    """Without capitals, and without the characters that no reader sees."""
    return tuple(
        "".join(char for char in word.lower() if unicodedata.category(char) != "Cf")
        for word in words
    )
