"""The words that make a locked error an error, and decide its correction."""

from collections.abc import Iterator

from spacy.tokens import Token

from spanlock.checks.grammar.change import Change, Fault, Step, dependents
from spanlock.checks.grammar.nouns import PLURAL, SINGULAR
from spanlock.checks.grammar.verbs import AUXILIARIES, SUBJECTS, subjects, takes_plural, tense
from spanlock.checks.lexicon import word_set
from spanlock.edits import Span
from spanlock.locks import Lock
from spanlock.messages import _

TIME_WORDS = word_set(
    "yesterday tomorrow tonight now nowadays ago last next since already recently soon"
)
PERIODS = word_set(
    "night morning evening week weekend month term year century time spring summer autumn winter"
)
QUANTIFIERS = SINGULAR | PLURAL | word_set("all some most lot lots number")


def changed_cues(change: Change) -> Iterator[Fault]:
    for lock, place in change.corrections.items():
        cues = list(_cues(lock, place, change))
        for step in change.steps:
            changed = {word.i for word in step.old}
            found = [cue for cue in cues if cue.i in changed and not _is_matched(cue, step)]
            if lock.type.endswith("VERB:TENSE"):
                found += _time_cues(step)
            if found:
                yield Fault("lock_cue", _warning(found[0], lock), step.after)


def _warning(cue: Token, lock: Lock) -> str:
    if not lock.correction:
        return _(
            "The locked error depends on “%(word)s”. Must the locked word still be deleted?",
            word=cue,
        )
    return _(
        "The correction “%(correction)s” depends on “%(word)s”."
        " Does the locked error still need the same correction?",
        correction=lock.correction,
        word=cue,
    )


def _cues(lock: Lock, place: Span, change: Change) -> Iterator[Token]:
    """The words of the original that the lock depends on."""
    kind = lock.type.partition(":")[2]
    words = list(change.before[place.start : place.end])
    if kind in {"PREP", "PART"} and place.start > 0:
        governor = change.before[place.start - 1]
        is_bound = all(word.head == governor and word.dep_ != "agent" for word in words[:1])
        if is_bound and governor.pos_ in {"VERB", "ADJ"}:
            yield governor
    for word in words:
        if kind == "VERB:SVA":
            yield from subjects(word)
        elif kind == "NOUN:NUM":
            for other in [*word.lefts, *([word.head.head] if word.head.lower_ == "of" else [])]:
                if other.lower_ in QUANTIFIERS or other.like_num:
                    yield other
        elif kind == "VERB:FORM":
            verb = word.head if word.dep_ in AUXILIARIES else word
            governors = [verb.head] if verb.dep_ in {"xcomp", "pcomp"} else []
            yield from [*dependents(verb, *AUXILIARIES), *governors]


def _is_matched(cue: Token, step: Step) -> bool:
    """Whether a new word does just what the cue did: a subject or a quantifier of its number."""
    if cue.dep_ in {*SUBJECTS, "attr"}:
        number = takes_plural(cue, cue.head)
        return number is not None and any(
            word.dep_ == cue.dep_
            and takes_plural(word, word.head) == number
            and "i" not in {word.lower_, cue.lower_}
            for word in step.new
        )
    words = {word.lower_ for word in step.new}
    return any(cue.lower_ in group and words & group for group in (SINGULAR, PLURAL))


def _tells_time(word: Token) -> bool:
    if word.lower_ in {"last", "next"}:
        return word.head.lower_ in PERIODS or word.head.pos_ == "PROPN"
    if word.lower_ == "since":
        return word.dep_ != "mark"
    return word.lower_ in TIME_WORDS


def _time_cues(step: Step) -> list[Token]:
    """Words of time that came or went, and verbs that gave way to another tense."""
    old, new = ({word.lower_: word for word in words} for words in (step.old, step.new))
    came_or_went = [old[text] for text in sorted(old.keys() - new.keys())]
    came_or_went += [new[text] for text in sorted(new.keys() - old.keys())]
    cues = list(filter(_tells_time, came_or_went))
    was, now = ({tense(word) for word in words} - {None} for words in (step.old, step.new))
    if was and now and was.isdisjoint(now):
        cues += filter(tense, step.old)
    return cues
