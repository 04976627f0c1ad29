"""Perturbations by rule: swap a word for one of its kind, add a modifier, or take one away."""

from collections.abc import Callable, Iterable, Iterator
from random import Random

from spacy.tokens import Token

from spanlock.checks import lexicon
from spanlock.edits import Edit
from spanlock.formats.corpus.sentences import Sentence
from spanlock.synthetic import wordlists
from spanlock.synthetic.original import Original, Perturbation, Word

# Words whose loss breaks a phrase, though the parser calls them modifiers.
NEEDED = lexicon.word_set(
    "few many much other same own last next first such several only little far"
)
UNGRADED = lexicon.word_set("able due same other own such many much few sure likely possible")
UNMODIFIED_AFTER = lexicon.word_set("all another no every each")
TIMES = lexicon.word_set("day week month year")
_COMPLEMENTS = {"dobj": "object", "ccomp": "clause", "dative": "recipient", "oprd": "result"}


def swaps(word: Word) -> Iterator[Perturbation]:
    token = word.token
    if _is_in_a_set_phrase(token):
        return
    others: Iterable[str | None] = ()
    match token.pos_:
        case "NOUN" if _is_free_noun(token):
            others = _in_its_form(token, wordlists.NOUNS.get(token.lemma_.lower(), ()))
        case "VERB" if _frame(token) in wordlists.FRAMES.get(token.lemma_.lower(), ()):
            others = _in_its_form(token, wordlists.VERBS[token.lemma_.lower()])
        case "ADJ" if token.lower_ in wordlists.ADJECTIVES:
            # “good at”, “five years old” and “hard enough” do not take their kin.
            if {child.dep_ for child in token.children} <= {"cc", "conj", "punct", "advmod"}:
                others = wordlists.ADJECTIVES[token.lower_]
        case "ADJ" if _is_optional_adjective(word):
            others = wordlists.MODIFIERS.get(token.head.lemma_.lower(), ())
        case "ADV" if not (token.i and token.nbor(-1).dep_ == "neg"):
            others = wordlists.ADVERBS.get(token.lower_, ())
        case "NUM":
            others = wordlists.NUMBERS.get(token.lower_, ())
        case "PROPN" | "ADJ" if token.dep_ != "compound":
            others = wordlists.NAMES.get(token.text, ())
    for other in filter(None, others):
        yield (word.replaced(other.capitalize() if token.is_title else other),)


def insertions(word: Word) -> Iterator[Perturbation]:
    token = word.token
    if not token.i or not token.is_lower or _is_in_a_set_phrase(token):
        return
    before = token.nbor(-1)
    words: Iterable[str] = ()
    if token.pos_ == "NOUN" and before.head == token and before.dep_ in ("det", "poss"):
        if before.lower_ not in UNMODIFIED_AFTER:
            words = wordlists.MODIFIERS.get(token.lemma_.lower(), ())
    elif token.pos_ == "VERB" and before.head == token and before.dep_ in ("nsubj", "aux"):
        has_subject = any(child.dep_ == "nsubj" for child in token.children)
        if token.dep_ == "ROOT" and has_subject and token.doc[-1].text != "?":
            words = wordlists.STANCES
    elif token.tag_ == "JJ" and token.dep_ == "acomp" and before.pos_ == "AUX":
        is_graded = any(child.dep_ in ("advmod", "npadvmod") for child in token.children)
        words = wordlists.DEGREES if token.lower_ not in UNGRADED and not is_graded else ()
    yield from ((word.preceded(new),) for new in words)


def deletions(word: Word) -> Iterator[Perturbation]:
    token = word.token
    is_listed_adverb = token.dep_ == "advmod" and token.lower_ in wordlists.ADVERBS
    is_bare = not any(token.children) and token.is_lower
    if is_bare and (_is_optional_adjective(word) or (is_listed_adverb and token.head.i > token.i)):
        yield (word.replaced(""),)


def remarks(word: Word) -> Iterator[Perturbation]:
    """A remark before the first word, or before the closing full stop."""
    token = word.token
    if token.i and token.i == len(token.doc) - 1 and token.text in (".", "!"):
        yield from ((word.preceded(f", {remark}"),) for remark in wordlists.REMARKS)
    elif token.i == word.at == 0 and token.is_title and token.pos_ in ("PRON", "DET", "NOUN"):
        first = token.text if token.text == "I" else token.lower_
        if token.doc[-1].text == ".":
            for remark in wordlists.REMARKS:
                yield (word.replaced(f"{remark.capitalize()} , {first}"),)


# How often each rule is drawn. People mostly replace words.
RULES: dict[Callable[[Word], Iterator[Perturbation]], float] = {
    swaps: 6,
    insertions: 2,
    deletions: 3,
    remarks: 0.5,
}
# What is left of a rule's weight at a place each time it has been used there.
REPEAT = 0.1


def by_rules(sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
    """Every perturbation that the rules know, in a random order that favours new places."""
    drawn = []
    for word in Original.parsed(sentence).free:
        for rule, weight in RULES.items():
            options = list(rule(word))
            rng.shuffle(options)
            drawn += [
                (rng.expovariate(weight * REPEAT**uses), option)
                for uses, option in enumerate(options)
            ]
    return (option for _, option in sorted(drawn, key=lambda item: item[0]))


def with_an_aside(sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
    """An aside at the end, and then as `by_rules`, whose words are all common and plain."""
    tokens = sentence.source.split()
    end = len(tokens) - (tokens[-1] in (".", "!", "?"))
    yield (Edit(end, end, rng.choice(wordlists.ASIDES)),)
    yield from by_rules(sentence, rng)


def _is_optional_adjective(word: Word) -> bool:
    token = word.token
    is_before_noun = token.dep_ == "amod" and token.tag_ == "JJ" and token.head.i == token.i + 1
    is_alone = token.is_lower and token.i > 0 and token.nbor(-1).text not in ("-", ",", "and", "or")
    return is_before_noun and is_alone and token.lower_ not in NEEDED


def _in_its_form(token: Token, lemmas: Iterable[str]) -> Iterator[str | None]:
    """The tagger confuses “sent” with “has sent”. Such a word takes only one that is both."""
    past = {"VBD", "VBN"}
    is_both = past <= lexicon.tags(token.text, token.pos_) and token.tag_ in past
    is_sure = token.tag_ == "VBN" and any(it.dep_.startswith("aux") for it in token.children)
    for lemma in lemmas:
        form = lexicon.inflect(lemma, token.pos_, token.tag_)
        if form and (not is_both or is_sure or past <= lexicon.tags(form, token.pos_)):
            yield form


def _frame(verb: Token) -> str:
    """What the verb takes, as `wordlists.FRAMES` names it. `to_` is the preposition."""
    found = []
    for child in verb.children:
        if child.dep_ == "xcomp":
            found.append("ing" if child.tag_ == "VBG" else "to")
        elif child.dep_ == "ccomp" and any(it.tag_ == "TO" for it in child.children):
            found.append("object+to")
        elif child.dep_ == "prt" or (child.dep_ == "prep" and child.i == verb.i + 1):
            found.append("to_" if child.lower_ == "to" else child.lower_)
        elif child.dep_ in _COMPLEMENTS:
            found.append(_COMPLEMENTS[child.dep_])
    return "+".join(found) or "none"


def _is_free_noun(token: Token) -> bool:
    children = {child.dep_ for child in token.children}
    if token.dep_ == "compound" or "compound" in children:
        return False
    if token.lemma_ in TIMES:
        is_age = token.head.lower_ == "old"
        counted = (it.like_num or it.lower_ in ("every", "last", "next") for it in token.lefts)
        return any(counted) and not is_age
    return True


def _is_in_a_set_phrase(token: Token) -> bool:
    """Such as “co - worker”, “day to day”, “at school” and “take place”."""
    around = token.doc[max(token.i - 2, 0) : token.i + 3]
    if any(it.text == "-" and abs(it.i - token.i) == 1 for it in around):
        return True
    if sum(it.lower_ == token.lower_ for it in around) > 1:
        return True
    is_countable = bool(wordlists.MODIFIERS.get(token.lemma_.lower()))
    return token.tag_ == "NN" and is_countable and not any(token.lefts)
