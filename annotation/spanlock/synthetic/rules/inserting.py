"""Rules that add a word, a phrase or a clause."""

from collections.abc import Iterator, Sequence
from random import Random

from spacy.tokens import Doc, Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import dependents
from spanlock.checks.grammar.cues import PERIODS, TIME_WORDS
from spanlock.synthetic.rules import phrases
from spanlock.synthetic.rules.places import Options, Places
from spanlock.synthetic.rules.thesaurus import PLAIN, Table, frame, group, look_up, substitutes

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
SPEAKERS = lexicon.word_set("i me my we us our")
LISTENERS = lexicon.word_set("you your please thank thanks")
NO_ADJECTIVE_AFTER = lexicon.word_set("all another no every each both which what")
ADVERBS_OF_STANCE = ("actually", "certainly", "definitely", "really")
# People do not say these of themselves.
ADVERBS_OF_EVIDENCE = ("apparently", "clearly", "evidently", "obviously", "probably", "undoubtedly")


def _can_take_adjective(noun: Token) -> bool:
    """Whether it is a noun straight after its article or owner, or a plural on its own."""
    if noun.pos_ != "NOUN" or noun.dep_ in ("compound", "npadvmod", "poss") or not noun.i:
        return False
    if noun.lemma_ in PERIODS or frame(noun) not in (PLAIN, "_in"):
        return False
    before = noun.nbor(-1)
    if before.head == noun and before.dep_ in ("det", "poss"):
        return before.lower_ not in NO_ADJECTIVE_AFTER
    return noun.tag_ == "NNS" and not noun.n_lefts


def can_take_degree(adjective: Token) -> bool:
    is_bare = not dependents(adjective, "advmod", "npadvmod", "advcl")
    is_stated = adjective.tag_ == "JJ" and adjective.dep_ == "acomp" and adjective.i > 0
    return is_stated and is_bare and adjective.nbor(-1).lemma_ in ("be", "become", "feel", "seem")


def modifiers(places: Places, rng: Random) -> Iterator[Options]:
    """An adjective before a noun, or an adverb of degree before an adjective."""
    for noun in filter(_can_take_adjective, places.loose("NOUN")):
        fitting = look_up(Table.MODIFIERS, noun.lemma_, "NOUN")
        yield places.insert(noun.i, rng.sample(fitting, len(fitting)))
    for adjective in filter(can_take_degree, places.loose("ADJ")):
        if adjective.lower_ in group("graded"):
            yield places.insert(adjective.i, rng.sample(phrases.DEGREES, 3))


def adverbs(places: Places, rng: Random) -> Iterator[Options]:
    """As in "they probably know" and "it is clearly wrong"."""
    verb = _main_verb(places.target)
    if (
        verb is None
        or dependents(verb, "advmod", "neg")
        or verb.lemma_ in ("think", "hope", "write")
    ):
        return
    if any(it.lower_ in ("may", "might") for it in verb.lefts):
        return
    auxiliaries = dependents(verb, "aux", "auxpass") or [verb] * (verb.lemma_ == "be")
    at = auxiliaries[0].i + 1 if auxiliaries else verb.i
    if at < len(places.target) and places.target[at].pos_ != "ADV":
        is_personal = any(it.lower_ in SPEAKERS for it in verb.lefts)
        fitting = ADVERBS_OF_STANCE if is_personal else ADVERBS_OF_STANCE + ADVERBS_OF_EVIDENCE
        yield places.insert(at, rng.sample(fitting, 1))


def companions(places: Places, rng: Random) -> Iterator[Options]:
    """As in "with friends and colleagues" and "is useful and practical"."""
    for word in places.loose("NOUN", "ADJ"):
        is_object = (
            word.tag_ == "NNS"
            and word.lemma_ not in group("person")
            and word.dep_ in ("dobj", "pobj")
        )
        is_counted = any(it.like_num or it.lower_ in ("both", "other") for it in word.lefts)
        is_open = not (word.n_rights or word.conjuncts or is_counted)
        if not is_open or dependents(word, "compound") or not (is_object or can_take_degree(word)):
            continue
        if any(it.pos_ == "CCONJ" for it in word.doc[word.i : word.i + 3]):
            continue
        texts = []
        for lemma in substitutes(word)[:3]:
            if word.pos_ == "ADJ" and PLAIN in look_up(Table.FRAMES, lemma, "ADJ"):
                texts.append(f"and {lemma}")
            elif word.pos_ == "NOUN" and lexicon.plural_lead(lemma) > -1:
                texts.append(f"and {lexicon.inflect(lemma, 'NOUN', 'NNS')}")
        yield places.insert(word.i + 1, rng.sample(texts, len(texts)))


def settings(places: Places, rng: Random) -> Iterator[Options]:
    """A time for what happened, or a place for what holds in general."""
    target, verb = places.target, _main_verb(places.target)
    if verb is None or any(it.pos_ in ("PROPN", "NUM") for it in target):
        return
    if any(it.lower_ in TIME_WORDS or it.lemma_ in PERIODS or it.lower_ == "when" for it in target):
        return
    subject = dependents(verb, *SUBJECTS)[0]
    patterns: Sequence[str]
    if verb.tag_ == "VBD" and verb.pos_ == "VERB" and not places.has_error("VERB:TENSE"):
        patterns = phrases.TIMES
    elif subject.tag_ == "NNS" and not any(it.lower_ in ("in", "world") for it in target):
        patterns = phrases.PLACES
    else:
        return
    if _opens_plainly(target):
        yield places.insert(0, [f"{it} ," for it in phrases.filled(patterns, rng)])


def clauses(places: Places, rng: Random) -> Iterator[Options]:
    """Who says so or knows it, at either end of a statement."""
    target = places.target
    words = {it.lower_ for it in target}
    end = len(target) - 1 - (len(target) > 1 and target[-1].is_quote)
    is_statement = "?" not in words and any(it.dep_ in SUBJECTS for it in target)
    if not is_statement and target[end].text in (".", "!", "?"):
        is_addressed = words & LISTENERS and not any(it.pos_ == "PROPN" for it in target)
        is_addressed = is_addressed or target[end].text == "?"
        patterns = phrases.ADDRESSES if is_addressed else phrases.REFERENCES
        yield places.insert(end, phrases.filled(patterns, rng))
    if not is_statement:
        return
    is_personal = bool(words & SPEAKERS)
    opening = phrases.OWN_OPENINGS if is_personal else phrases.OPENINGS
    closing = phrases.OWN_CLOSINGS if is_personal else phrases.CLOSINGS
    if _opens_plainly(target):
        yield places.insert(0, phrases.filled(opening, rng))
    if target[end].text == ".":
        yield places.insert(end, phrases.filled(closing, rng))


def _main_verb(sentence: Doc) -> Token | None:
    """The verb of a statement that has a subject."""
    if any(it.text == "?" for it in sentence):
        return None
    verbs = (it for it in sentence if it.dep_ == "ROOT" and it.pos_ in ("VERB", "AUX"))
    for verb in verbs:
        if any(it.i < verb.i for it in dependents(verb, *SUBJECTS)):
            return verb
    return None


def _opens_plainly(sentence: Doc) -> bool:
    """Whether it starts with its subject, and not with a word that links it to the one before."""
    verb = _main_verb(sentence)
    subjects = dependents(verb, *SUBJECTS) if verb else []
    return sentence[0].is_alpha and any(it.left_edge.i == 0 for it in subjects)
