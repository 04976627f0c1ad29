"""Rules that put other words in the place of a word."""

import re
from collections.abc import Iterator
from random import Random

from spacy.tokens import Span, Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import dependents
from spanlock.checks.grammar.cues import PERIODS
from spanlock.synthetic.rules import phrases
from spanlock.synthetic.rules.inserting import can_take_degree
from spanlock.synthetic.rules.places import Options, Places
from spanlock.synthetic.rules.thesaurus import PLAIN, Table, frame, group, look_up, substitutes

NAME_GROUPS = ("weekday", "month", "nationality", "country", "city", "man", "woman")
NUMBERS = "two three four five six seven eight nine ten twelve twenty".split()  # noqa: SIM905
CIRCUMSTANCES = lexicon.word_set("_in _at _by _with _through _during _after _before _like")
GENDERED = lexicon.word_set("he she him her his hers himself herself")
COUNTING = lexicon.word_set("a an one each every another")
# By how many Zipf steps a noun's plural trails its singular: more than the first in a mass noun,
# and less than the second in a noun that people count.
MASS, COUNTABLE = -1.5, -1.1


def nouns(places: Places, rng: Random) -> Iterator[Options]:
    return (places.replace(word, _substitutes(word, rng)) for word in places.loose("NOUN"))


def verbs(places: Places, rng: Random) -> Iterator[Options]:
    return (places.replace(word, _substitutes(word, rng)) for word in places.loose("VERB"))


def adjectives(places: Places, rng: Random) -> Iterator[Options]:
    return (places.replace(word, _substitutes(word, rng)) for word in places.loose("ADJ"))


def adverbs(places: Places, rng: Random) -> Iterator[Options]:
    return (places.replace(word, _substitutes(word, rng)) for word in places.loose("ADV"))


def rare_words(places: Places, rng: Random) -> Iterator[Options]:
    for word in places.loose("NOUN", "VERB", "ADJ", "ADV"):
        rare = (it for it in _substitutes(word, rng) if lexicon.frequency(it) < lexicon.COMMON)
        yield places.replace(word, rare)


def grammar_words(places: Places, rng: Random) -> Iterator[Options]:
    """Linking words, quantifiers and the like, which WordNet leaves out."""
    target = places.target
    for word in places.words:
        for relations, members in phrases.EQUIVALENTS:
            for member in members:
                found = target[word.i : word.i + len(member.split())]
                if " ".join(it.lower_ for it in found) == member and _stands_alone(
                    found, relations
                ):
                    others = [it for it in members if it != member]
                    yield places.rewrite(found.start, found.end, rng.sample(others, len(others)))


def _stands_alone(words: Span, relations: str) -> bool:
    """Whether they have one of `relations` to their head. `opening` is first, before a comma."""
    before, after = words.doc[: words.start][-1:].text, words.doc[words.end :][:1].text
    if relations == "opening":
        return before in ("", ".", ";") and after == ","
    is_qualified = before.lower() in phrases.QUALIFYING or after in ("much", "more", "of", "n't")
    return words[0].dep_ in relations.split() and not is_qualified


def adjectives_by_phrases(places: Places, rng: Random) -> Iterator[Options]:
    """As in "is hard" to "is rather difficult"."""
    for word in filter(can_take_degree, places.loose("ADJ")):
        graded = (it for it in _substitutes(word, rng) if it in group("graded"))
        yield places.replace(word, [f"{rng.choice(phrases.DEGREES)} {it}" for it in graded])


def pronouns(places: Places, rng: Random) -> Iterator[Options]:
    """The first "he" or "she" of a sentence becomes a person."""
    first = next((it for it in places.target if it.lower_ in GENDERED), None)
    if first is None or any(it.pos_ in ("NOUN", "PROPN") for it in first.doc[: first.i]):
        return
    if first.lower_ in ("he", "she") and first.doc[first.i + 1 :][:1].text not in ("or", "/"):
        name = "{man}" if first.lower_ == "he" else "{woman}"
        patterns = ["the {profession}", f"my friend {name}", name]
        yield places.replace(first, phrases.filled(patterns, rng))


def names(places: Places, rng: Random) -> Iterator[Options]:
    for word in places.words:
        beside = word.doc[max(word.i - 1, 0) : word.i + 2]
        is_alone = not any(it.pos_ == "PROPN" or it.text == "-" for it in beside if it != word)
        is_once = sum(it.text == word.text for it in word.doc) == 1
        if word.is_title and word.pos_ in ("PROPN", "ADJ") and is_alone and is_once:
            others = next((group(it) for it in NAME_GROUPS if word.text in group(it)), ())
            yield places.replace(word, rng.sample(others, min(len(others), 4)))


def numbers(places: Places, rng: Random) -> Iterator[Options]:
    """A sentence with several numbers is left alone, since they may depend on each other."""
    found = [word for word in places.target if word.like_num and word.lower_ != "one"]
    if len(found) != 1:
        return
    [word] = found
    if (word.text if word.i else word.lower_) in NUMBERS and not any(
        it.lower_ in ("both", ":") for it in word.doc
    ):
        yield places.replace(word, rng.sample(NUMBERS, 4))
    elif re.fullmatch(r"[1-9][0-9]{0,5}", word.text) and (value := int(word.text)) > 1:
        is_year = 1500 < value < 2100
        lowest = value - 30 if is_year else max(2, value * 2 // 3)
        nearby = range(lowest, max(value, 10))
        yield places.replace(word, map(str, rng.sample(nearby, min(len(nearby), 4))))


def _substitutes(word: Token, rng: Random) -> list[str]:
    """The words that fit where `word` stands, in its form. The better ones tend to come first."""
    if _is_fixed(word):
        return []
    lemmas = substitutes(word)
    used = {it.lemma_.lower() for it in word.doc}
    fitting = [it for it in lemmas if it not in used and _fits(it, word)]
    fitting.sort(key=lambda lemma: rng.expovariate(1) * (1 + lemmas.index(lemma)))
    return [form for lemma in fitting if (form := _in_form_of(word, lemma))]


def _is_fixed(word: Token) -> bool:
    """Whether the words around it leave no choice."""
    if word.pos_ == "NOUN":
        if word.dep_ == "compound" or word.lemma_ in PERIODS:
            return True
        if word.head.i == 0 and word.dep_ == "pobj" and word.i < 3:
            return True  # As in "As a result" and "In the end".
        is_bare = word.tag_ == "NN" and not dependents(word, "det", "poss")
        is_person = word.lemma_ in group("person")
        return (is_bare and lexicon.plural_lead(word.text) > MASS) or (
            is_person and any(it.lower_ in GENDERED for it in word.doc)
        )
    if word.pos_ == "ADV":
        return word.i > 0 and word.nbor(-1).lower_ in ("not", "n't", "as", "how")
    return word.pos_ == "VERB" and word.dep_ in ("amod", "prep", "compound")


def _fits(lemma: str, word: Token) -> bool:
    """Whether `lemma` takes what `word` takes here, and is counted as it is."""
    own = look_up(Table.FRAMES, word.lemma_, word.pos_)
    # A preposition that the word is not known to choose only adds a circumstance.
    chosen = "+".join(own).split("+")
    parts = (it for it in frame(word).split("+") if it not in CIRCUMSTANCES or it in chosen)
    needed = "+".join(parts) or PLAIN
    if word.pos_ != "NOUN":
        return needed in own and needed in look_up(Table.FRAMES, lemma, word.pos_)
    if needed != PLAIN and needed not in look_up(Table.FRAMES, lemma, "NOUN"):
        return False
    lead = lexicon.plural_lead(lemma)
    if word.tag_ == "NNS" or any(it.lower_ in COUNTING for it in word.lefts):
        return lead > COUNTABLE
    is_alike = abs(max(lead, -3) - max(lexicon.plural_lead(word.text), -3)) < 1
    return is_alike and (lead < MASS or bool(dependents(word, "det", "poss")))


def _in_form_of(word: Token, lemma: str) -> str | None:
    """The tagger confuses "sent" with "has sent", so such a verb takes only one that is both."""
    if word.tag_ in ("JJ", "RB"):
        return lemma if word.lower_ == word.lemma_.lower() else None
    form = lexicon.inflect(lemma, word.pos_, word.tag_)
    if not form or not lexicon.frequency(form):
        return None
    past = {"VBD", "VBN"}
    is_unsure = past <= lexicon.tags(word.text, word.pos_) and not dependents(
        word, "aux", "auxpass"
    )
    return None if is_unsure and not past <= lexicon.tags(form, word.pos_) else form
