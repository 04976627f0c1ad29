"""Rules about punctuation."""

from collections.abc import Iterator
from itertools import pairwise

from spacy.tokens import Doc, Token

from spanlock.checks import neutral
from spanlock.checks.grammar.change import Change, Fault, around, dependents, text_beside
from spanlock.checks.lexicon import word_set
from spanlock.edits import Span
from spanlock.messages import _

STOPS = word_set(". ! ? ... …")
CLOSERS = word_set("\" ' ” ’ '' ) ]")
BRACKETS = (("(", ")"), ("[", "]"))
LINKERS = word_set(
    "however moreover furthermore nevertheless nonetheless therefore consequently additionally "
    "firstly secondly thirdly lastly meanwhile unfortunately fortunately"
)


def lost_stops(change: Change) -> Iterator[Fault]:
    end = len(change.after)
    if _is_closed(change.before) and not _is_closed(change.after):
        yield Fault("lost_full_stop", neutral.NO_FINAL_MARK, Span(end, end))
    for step in change.steps:
        is_weaker = all(word.text == "," or word.is_alpha for word in step.new)
        is_recased = [word.lower_ for word in step.old[1:]] == [
            word.lower_ for word in step.new if word.text != ","
        ]
        is_inner = 0 < step.before.start < step.before.end < len(change.before)
        if is_inner and step.old[0].text in STOPS | {";"} and is_weaker and is_recased:
            detail = _("Without “%(mark)s”, nothing separates the two sentences.", mark=step.old[0])
            yield Fault("lost_full_stop", detail, step.after)


def unbalanced_marks(sentence: Doc) -> Iterator[Fault]:
    text = sentence.text
    whole = Span(0, len(sentence))
    if (text.count('"') + text.count("“") + text.count("”")) % 2:
        yield Fault("unbalanced_quote", neutral.UNMATCHED_QUOTE, whole)
    elif any(text.count(opening) != text.count(closing) for opening, closing in BRACKETS):
        yield Fault("unbalanced_quote", neutral.UNMATCHED_BRACKET, whole)
    elif sum(map(_is_single_quote, sentence)) % 2:
        yield Fault("unbalanced_quote", neutral.UNMATCHED_QUOTE, whole)


def lost_commas(change: Change) -> Iterator[Fault]:
    """A comma is gone, though the words that it separated are still there."""
    for step in change.steps:
        if [word.text for word in step.old] == [","] and not step.new:
            comma = step.old[0]
            if 0 < comma.i < len(change.before) - 1 and not _is_serial(comma):
                detail = _(
                    "The comma between “%(left)s” and “%(right)s” was deleted. Is it needed?",
                    left=comma.nbor(-1),
                    right=comma.nbor(1),
                )
                yield Fault("comma", detail, step.after)


def missing_commas(sentence: Doc) -> Iterator[Fault]:
    is_linked = len(sentence) > 2 and sentence[0].lower_ in LINKERS
    if is_linked and sentence[1].pos_ not in {"PUNCT", "ADJ", "ADV"}:
        yield Fault("comma", _("“%(word)s” needs a comma after it.", word=sentence[0]), Span(0, 1))


def stray_commas(sentence: Doc) -> Iterator[Fault]:
    if sentence[0].text == ",":
        yield Fault("comma", neutral.FIRST_IS_COMMA, Span(0, 1))
    commas = [word for word in sentence if word.text == ","]
    for before, word in pairwise(sentence):
        if before.text == "," and word.text in STOPS | {";", ":"}:
            detail = _("There should be no comma before “%(word)s”.", word=word)
            yield Fault("comma", detail, around(before, word))
        elif word.text == "," and before.lower_ in {"a", "an", "the", "my", "your", "our", "their"}:
            detail = _("There should be no comma after “%(word)s”.", word=before)
            yield Fault("comma", detail, around(before, word))
        elif before.text == "," and word.lower_ == "that" and word.dep_ == "mark":
            if word.head.dep_ == "ccomp" and word.head.head.i == before.i - 1:
                detail = _("There should be no comma before “%(word)s”.", word=word)
                yield Fault("comma", detail, around(before))
        elif before.text == "," and word.tag_ in {"VBZ", "VBP", "VBD", "MD"}:
            verb = word.head if word.dep_ in {"aux", "auxpass"} else word
            for subject in dependents(verb, "nsubj", "nsubjpass", "csubj"):
                inside = [comma for comma in commas if subject.i < comma.i < before.i]
                if subject.i < before.i and not inside:
                    detail = _("A comma separates “%(verb)s” from its subject.", verb=word)
                    yield Fault("comma", detail, around(before))


def _is_closed(sentence: Doc) -> bool:
    last = next((word.text for word in reversed(list(sentence)) if word.text not in CLOSERS), "")
    return last[-1:] in STOPS


def _is_single_quote(word: Token) -> bool:
    return word.text in {"'", "‘", "’"} and not (
        word.tag_ == "POS" and text_beside(word, -1).endswith("s")
    )


def _is_serial(comma: Token) -> bool:
    """Whether this is the optional comma before the last item of a list."""
    after = comma.nbor(1)
    return (
        after.dep_ == "cc" and after.head.dep_ == "conj" and after.head.pos_ not in {"VERB", "AUX"}
    )
