"""Rules about nouns and their determiners."""

from collections.abc import Iterator
from itertools import pairwise

from spacy.tokens import Doc, Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import Change, Fault, around, dependents, text_beside
from spanlock.checks.lexicon import word_set
from spanlock.messages import _

ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my your our their its")
DETERMINERS = ARTICLES | POSSESSIVES
SINGULAR = word_set("a an this that each every another one much")
PLURAL = word_set(
    "these those many several few both various numerous "
    "two three four five six seven eight nine ten"
)
AMOUNTS = word_set("few couple dozen hundred thousand million billion lot little")
PLURAL_WITHOUT_S = word_set("people police cattle")
EITHER_NUMBER = word_set(
    "data media staff fish sheep deer series species means aircraft offspring percent % youth "
    "news politics economics mathematics maths physics ethics genetics statistics diabetes"
)
MASS = word_set(
    "advice equipment evidence feedback furniture homework housework information knowledge "
    "luggage baggage money music pollution progress research software stuff traffic transport "
    "transportation weather scenery garbage rubbish"
)
# Count nouns that also go without an article: at school, by car, last year.
BARE = word_set(
    "school college university class bed home work church prison hospital court town example "
    "instance part kind sort type time day night week month year today tomorrow yesterday course "
    "fact case place order hand foot term person one other"
)
ABSTRACT_ENDINGS = ("ion", "ment", "nce", "ity", "ing", "ship", "ure")
ARGUMENTS = word_set("nsubj nsubjpass dobj pobj attr")

# Bounds on `lexicon.plural_lead`.
SURELY_COUNTED = -0.35
MOSTLY_COUNTED = -0.9
NEVER_COUNTED = -1.9


def is_plural(noun: Token) -> bool | None:
    """A common noun's number. None where its form does not tell."""
    if noun.lower_ in PLURAL_WITHOUT_S:
        return True
    if noun.pos_ != "NOUN" or noun.lower_ in EITHER_NUMBER:
        return None
    forms = lexicon.tags(noun.text, "NOUN")
    return noun.tag_ == "NNS" if not forms or noun.tag_ in forms else None


def a_or_an(sentence: Doc) -> Iterator[Fault]:
    for article, word in pairwise(sentence):
        is_article = article.text in {"a", "an", "An"} or (article.text == "A" and article.i == 0)
        if not is_article:
            continue
        if word.is_quote and word.i + 1 < len(sentence):
            word = word.nbor()
        right = lexicon.article_for(word.text)
        is_label = word.pos_ == "CCONJ" or (len(word) == 1 and word.is_lower)  # “a or b”
        if right and right != article.lower_ and not is_label:
            detail = _(
                "“%(word)s” needs “%(right)s” before it, not “%(wrong)s”."
                " If that article is locked, choose another word.",
                word=word,
                right=right,
                wrong=article,
            )
            yield Fault("a_an", detail, around(article, word))


def determiner_agreement(sentence: Doc) -> Iterator[Fault]:
    for noun in sentence:
        plural = is_plural(noun)
        if plural is None or noun.dep_ in {"compound", "nmod", "amod", "poss"}:
            continue
        words = [word for word in dependents(noun, "det", "amod", "nummod") if word.i < noun.i]
        is_amount = any(word.lower_ in AMOUNTS | PLURAL or word.like_num for word in words[1:])
        for word in words:
            if "-" in (text_beside(word, 1), text_beside(noun, 1)) or _may_be_misread(word, noun):
                continue
            if plural:
                clashes = word.lower_ in SINGULAR and not is_amount
            else:
                clashes = word.lower_ in PLURAL and not noun.conjuncts
            if clashes or (word.lower_ in {"a", "an"} and noun.lower_ in MASS and len(words) == 1):
                detail = _("“%(word)s” cannot be used with “%(noun)s”.", word=word, noun=noun)
                yield Fault("agreement", detail, around(word, noun))
        group = noun.head.head
        is_one_of = noun.head.lower_ == "of" and group.lower_ == "one"
        if is_one_of and not plural and lexicon.plural_lead(noun.text) > MOSTLY_COUNTED:
            detail = _("“One of” needs a plural noun, but “%(noun)s” is singular.", noun=noun)
            yield Fault("agreement", detail, around(group, noun))
        if noun.lower_.removesuffix("s") in MASS and noun.lower_ not in MASS and plural:
            detail = _("“%(noun)s” has no plural form.", noun=noun.lower_[:-1])
            yield Fault("word_form", detail, around(noun))


def doubled_determiners(sentence: Doc) -> Iterator[Fault]:
    for first, second in pairwise(sentence):
        if first.lower_ not in DETERMINERS:
            continue
        if second.lower_ in DETERMINERS and second.lower_ != first.lower_ and second.is_lower:
            detail = _("Use “%(first)s” or “%(second)s”, but not both.", first=first, second=second)
            yield Fault("article", detail, around(first, second))
        elif (
            first.lower_ in ARTICLES and first.is_lower and second.text in {".", "of", "is", "are"}
        ):
            detail = _("“%(word)s” needs a noun after it.", word=first)
            yield Fault("article", detail, around(first, second))


def bare_singulars(sentence: Doc) -> Iterator[Fault]:
    for noun in sentence:
        if _is_bare(noun) and lexicon.plural_lead(noun.text) > SURELY_COUNTED:
            yield _needs_article(noun)


def lost_articles(change: Change) -> Iterator[Fault]:
    """A determiner is gone, though its noun cannot do without one."""
    for step in change.steps:
        if len(step.old) != 1 or step.new:
            continue
        word, noun = step.old[0], step.old[0].head
        if word.dep_ not in {"det", "poss"} or not change.stays(noun):
            continue
        is_unique = any(
            other.tag_ == "JJS" or other.lower_ in {"most", "same", "first", "only", "whole"}
            for other in change.before[word.i : noun.i + 1]
        )
        is_counted = is_plural(noun) is False and lexicon.plural_lead(noun.text) > NEVER_COUNTED
        is_name = word.lower_ == "the" and noun.pos_ == "PROPN"
        is_needed = is_unique or is_counted or is_name or word.lower_ in {"a", "an"}
        if is_needed and not dependents(change.now(noun), "det", "poss"):
            yield _needs_article(change.now(noun))


def added_articles(change: Change) -> Iterator[Fault]:
    """An article is new before a word that takes none."""
    for step in change.steps:
        if step.old or len(step.new) != 1 or step.new[0].lower_ not in ARTICLES:
            continue
        article = step.new[0]
        noun = article.head
        is_mass = noun.tag_ == "NN" and lexicon.plural_lead(noun.text) < MOSTLY_COUNTED
        is_general = is_mass and not dependents(noun, "prep", "relcl", "acl")
        if noun.pos_ != "NOUN" or is_general:
            detail = _(
                "“%(article)s” may be wrong before “%(word)s”.",
                article=article,
                word=text_beside(article, 1),
            )
            yield Fault("article", detail, around(article))


def changed_numbers(change: Change) -> Iterator[Fault]:
    for old, new in change.swaps():
        if old.pos_ != "NOUN" or not lexicon.share_lemma(old.text, new.text, "NOUN"):
            continue
        if old.tag_ == "NNS" and "NNS" not in lexicon.tags(new.text, "NOUN"):
            if not dependents(new, "det", "poss") and lexicon.plural_lead(new.text) > NEVER_COUNTED:
                yield _needs_article(new)
        elif old.tag_ == "NN" and old.lower_ != new.lower_:
            is_mass = lexicon.plural_lead(old.text) < MOSTLY_COUNTED
            if is_mass or old.dep_ == "compound":
                detail = _("“%(noun)s” is not usually plural here.", noun=old)
                yield Fault("word_form", detail, around(new))


def _may_be_misread(determiner: Token, noun: Token) -> bool:
    """Whether the parser may have taken a conjunction for a determiner, or a verb for a noun."""
    if determiner.lower_ == "that":
        return determiner.i + 1 < noun.i
    return "VERB" in lexicon.lemmas(noun.text) and (
        noun.dep_ == "ROOT" or noun.nbor(-1).tag_ == "NN"
    )


def _is_bare(noun: Token) -> bool:
    return (
        noun.dep_ in ARGUMENTS
        and is_plural(noun) is False
        and noun.is_lower
        and noun.lower_ not in BARE
        and not noun.lower_.endswith(ABSTRACT_ENDINGS)
        and "VERB" not in lexicon.lemmas(noun.text)
        and noun.head.lower_ not in {"of", "by", "per", "as", "from", "to"}
        and not noun.conjuncts
        and not any(
            word.tag_ in {"DT", "PRP$", "POS", "CD", "WDT", "WP$"}
            for word in noun.doc[max(noun.left_edge.i - 2, 0) : noun.i]
        )
    )


def _needs_article(noun: Token) -> Fault:
    detail = _("“%(noun)s” may need a word such as “a”, “the” or “my” before it.", noun=noun)
    return Fault("article", detail, around(noun.left_edge, noun))
