"""Rules that take out a word, a phrase or a clause that the sentence can do without."""

from collections.abc import Iterator
from random import Random

from spacy.tokens import Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import dependents
from spanlock.synthetic.rules.places import Options, Places

# Words whose loss breaks a phrase, though the parser calls them modifiers.
NEEDED = lexicon.word_set(
    "few many much other same own last next first such several only little far long whole"
    " hardly scarcely"
)
OPTIONAL_ADVERBS = lexicon.word_set("very also often always just still quite sometimes even")
CIRCUMSTANCES = lexicon.word_set("in at on during after before without throughout within despite")
CONJUNCTIONS = lexicon.word_set("because although though when while since if after before")
EMPTY_NOUNS = lexicon.word_set("way thing one time term basis manner")
MOST_TOKENS = 8


def words(places: Places, rng: Random) -> Iterator[Options]:
    for word in places.loose("ADJ", "ADV"):
        if word.lower_ in NEEDED or word.n_lefts or word.n_rights:
            continue
        if _is_optional_adjective(word) or _is_optional_adverb(word):
            yield _without(places, word.i, word.i + 1)


def phrases(places: Places, rng: Random) -> Iterator[Options]:
    """A circumstance, a subordinate clause, or the second of two coordinated parts."""
    if places.has_error("VERB:TENSE"):
        return  # Any of them may be the reason for the tense.
    for word in places.words:
        start, end = word.left_edge.i, word.right_edge.i + 1
        if word.dep_ == "conj" and _is_second_of_two(word):
            start -= 1
        elif not (_is_circumstance(word) or _is_optional_clause(word)):
            continue
        if 1 < end - start <= MOST_TOKENS and end - start < len(places.target) / 2:
            yield _without(places, start, end)


def _without(places: Places, start: int, end: int) -> Options:
    """With the commas that set the words apart."""
    target = places.target
    if end >= len(target) or target[end - 1].is_punct:
        return []
    has_comma_before = start > 0 and target[start - 1].text == ","
    if target[end].text == "," and (start == 0 or has_comma_before):
        if start:
            return []  # One of the two commas may be needed, or neither.
        end += 1
    elif has_comma_before and target[end].is_punct:
        start -= 1
    return places.rewrite(start, end, [""])


def _is_optional_adjective(word: Token) -> bool:
    is_before_noun = word.dep_ == "amod" and word.tag_ == "JJ" and word.head.i == word.i + 1
    is_listed = word.i > 0 and word.nbor(-1).text in (",", "and", "or")
    is_graded = word.i > 0 and word.nbor(-1).pos_ == "ADV"
    # "It is a good thing" says nothing without its adjective.
    is_the_point = word.head.dep_ == "attr" or word.head.lemma_ in EMPTY_NOUNS
    return is_before_noun and not (is_listed or is_graded or is_the_point or word.head.conjuncts)


def _is_optional_adverb(word: Token) -> bool:
    is_optional = word.lower_.endswith("ly") or word.lower_ in OPTIONAL_ADVERBS
    is_before_head = word.dep_ == "advmod" and word.head.i > word.i and word.head.tag_ != "VBN"
    return is_optional and is_before_head and word.nbor().lower_ not in ("much", "if", "though")


def _is_second_of_two(word: Token) -> bool:
    """As "dogs" in "I like cats and dogs". A subject stays, since its verb agrees with both."""
    first, before = word.head, word.doc[word.left_edge.i - 1]
    is_pair = len(word.conjuncts) == 1 and before.lower_ in ("and", "or")
    needs_both = any(it.lower_ in ("both", "either", "between", "whether") for it in word.doc)
    is_alike = first.pos_ == word.pos_ and first.dep_ in ("dobj", "pobj", "acomp", "ROOT", "xcomp")
    shares_object = dependents(word, "dobj", "prep", "compound") and before.i == first.i + 1
    return is_pair and is_alike and not needs_both and not shares_object and _ends_clause(word)


def _is_circumstance(word: Token) -> bool:
    """A phrase such as "in the morning", which opens the sentence or follows a verb's object."""
    if word.dep_ != "prep" or word.head.pos_ not in ("VERB", "AUX") or word.conjuncts:
        return False
    if word.i == 0:
        return word.right_edge.i + 1 < len(word.doc) and word.right_edge.nbor().text == ","
    verb = word.head
    is_complete = any(it.i < word.i for it in dependents(verb, "dobj", "attr", "acomp"))
    is_chosen = verb.lemma_ in ("put", "spend", "keep", "place", "take", "make", "have")
    return word.lower_ in CIRCUMSTANCES and is_complete and not is_chosen and _ends_clause(word)


def _is_optional_clause(word: Token) -> bool:
    if word.dep_ == "relcl":
        is_set_apart = word.left_edge.i > 0 and word.left_edge.nbor(-1).text == ","
        return is_set_apart and _ends_clause(word)
    has_conjunction = word.left_edge.lower_ in CONJUNCTIONS
    is_whole = word.left_edge.i == 0 or (
        _ends_clause(word) and word.left_edge.nbor(-1).pos_ not in ("AUX", "ADV")
    )
    return word.dep_ == "advcl" and word.head.dep_ == "ROOT" and has_conjunction and is_whole


def _ends_clause(word: Token) -> bool:
    last = word.right_edge
    return last.i + 1 < len(word.doc) and last.nbor().text in (".", "!", "?", ";")
