"""Rules about how the words of a clause fit together."""

from collections.abc import Iterator
from itertools import pairwise

from spacy.tokens import Doc, Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import Change, Fault, around, dependents
from spanlock.checks.grammar.verbs import SUBJECTS, tense
from spanlock.checks.lexicon import word_set
from spanlock.messages import _

# The prepositions that a verb, a noun or an idiom chooses, rather than the meaning.
BOUND_PREPOSITIONS = word_set("in on at to of for with from by about")
MAIN_CLASSES = word_set("NOUN VERB ADJ ADV")
SAME_STEM = 4
# Longer deletions reshape the clause, so the old parse says little about what is left.
SHORT_DELETION = 2


def needed_words(change: Change) -> Iterator[Fault]:
    """Words were deleted that the remaining ones depend on."""
    for step in change.steps:
        if step.new or len(step.old) > SHORT_DELETION:
            continue
        for word in step.old:
            if detail := _why_needed(word, change):
                yield Fault("missing_word", detail, step.after)


def word_classes(change: Change) -> Iterator[Fault]:
    """A word was replaced by a related word that cannot do its job: `quick` for `quickly`."""
    for old, new in change.swaps():
        classes = lexicon.lemmas(new.text)
        is_related = old.lower_[:SAME_STEM] == new.lower_[:SAME_STEM] and len(old) >= SAME_STEM
        if old.pos_ not in MAIN_CLASSES or not classes or old.pos_ in classes:
            continue
        is_modifier = old.dep_ in {"amod", "compound"} and classes.keys() & {"NOUN", "ADJ", "VERB"}
        if old.pos_ in lexicon.lemmas(old.text) and is_related and not is_modifier:
            detail = _("“%(new)s” is not the same part of speech as “%(old)s”.", new=new, old=old)
            yield Fault("word_form", detail, around(new))


def swapped_prepositions(change: Change) -> Iterator[Fault]:
    for old, new in change.swaps():
        pair = {old.lower_, new.lower_}
        if len(pair) == 2 and pair <= BOUND_PREPOSITIONS and change.stays(old.head, *old.children):
            detail = _(
                "Only the preposition has changed. Is “%(new)s” as correct here as “%(old)s”?",
                new=new,
                old=old,
            )
            yield Fault("preposition", detail, around(new))
    for step in change.steps:
        if not step.old and len(step.new) == 1 and step.new[0].lower_ in BOUND_PREPOSITIONS:
            detail = _(
                "Only a preposition was added. Is “%(word)s” correct here?", word=step.new[0]
            )
            yield Fault("preposition", detail, step.after)


def pronoun_cases(sentence: Doc) -> Iterator[Fault]:
    for word in sentence:
        is_subject = word.dep_ in SUBJECTS and word.head.dep_ == "ROOT"
        is_object = word.dep_ in {"dobj", "pobj"}
        if is_subject and word.lower_ in {"me", "him", "us", "them"}:
            detail = _("“%(word)s” cannot be the subject of a verb.", word=word)
            yield Fault("word_form", detail, around(word))
        elif is_object and word.lower_ in {"he", "she", "we", "they"}:
            yield Fault("word_form", _("“%(word)s” cannot be an object.", word=word), around(word))


def doubled_degrees(sentence: Doc) -> Iterator[Fault]:
    for first, second in pairwise(sentence):
        is_compared = second.tag_ in {"JJR", "JJS", "RBR"} and second.lower_.endswith(("er", "est"))
        if first.lower_ in {"more", "most"} and first.dep_ == "advmod" and is_compared:
            detail = _(
                "“%(word)s” is a comparison already, so it does not need “%(more)s”.",
                word=second,
                more=first,
            )
            yield Fault("word_form", detail, around(first, second))


def _why_needed(word: Token, change: Change) -> str | None:
    """A warning that says what the sentence lacks without the word, if it lacks anything."""
    head = word.head
    left = [child for child in word.children if change.stays(child)]
    if word.dep_ in {*SUBJECTS, "expl"} and change.stays(head) and not left:
        is_finite = any(map(tense, [head, *head.children]))
        if is_finite and head.dep_ != "conj" and not dependents(change.now(head), *SUBJECTS):
            return _("Without “%(word)s”, “%(verb)s” has no subject.", word=word, verb=head)
    if word.pos_ in {"VERB", "AUX"}:
        for child in left:
            if child.dep_ in {*SUBJECTS, "expl"} and not _has_clause(word, change):
                return _("Without “%(word)s”, “%(other)s” has no verb.", word=word, other=child)
    if word.dep_ in {"aux", "auxpass"} and change.stays(head):
        if word.tag_ == "TO" and head.head.lemma_ != "help" and head.dep_ != "conj":
            return _disconnected(word, head) if change.stays(head.head) else None
        if word.lemma_ == "be" and change.stays(*dependents(head, *SUBJECTS)):
            return _("Without “%(word)s”, “%(verb)s” has no auxiliary verb.", word=word, verb=head)
    if word.dep_ in {"prep", "agent", "dative"} and word.pos_ == "ADP" and change.stays(head):
        for child in left:
            if child.dep_ == "pobj":
                return _disconnected(word, child)
    if word.dep_ == "cc" and head.conjuncts and change.stays(head, *head.conjuncts):
        return _(
            "Without “%(word)s”, nothing joins “%(other)s” to the words after it.",
            word=word,
            other=head,
        )
    is_object = (word.dep_ == "pobj" and not left) or (word.dep_ == "dobj" and word.pos_ == "PRON")
    if is_object and change.stays(head):
        return _("Without “%(word)s”, “%(other)s” has no object.", word=word, other=head)
    if word.dep_ == "case" and change.stays(head, head.head):
        return _("Without “%(word)s”, “%(other)s” is not a possessive.", word=word, other=head)
    return None


def _disconnected(word: Token, other: Token) -> str:
    return _(
        "Without “%(word)s”, “%(other)s” is not connected to the rest of the sentence.",
        word=word,
        other=other,
    )


def _has_clause(verb: Token, change: Change) -> bool:
    """Whether another verb stays that can take over the subject: `I want to go`, `I go`."""
    return any(map(change.stays, dependents(verb, "xcomp", "conj")))
