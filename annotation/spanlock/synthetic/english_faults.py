"""Rules that plant faults in English. They need no corpus, and can remove a locked error's reason.

Each rule makes the variant's target plainly ungrammatical. The rules are narrow on purpose: a
fault that could be read as good English would count against a reviewer who is right.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Token

from spanlock.checks import lexicon
from spanlock.edits import Edit, position
from spanlock.locks import Lock, of_reference
from spanlock.synthetic.faults import FaultKind, Slip
from spanlock.synthetic.original import Original, Word

MODALS = lexicon.word_set("can could will would should must may might")
SINGULAR_DETERMINERS = lexicon.word_set("a an every each another this")
PLURAL_DETERMINERS = lexicon.word_set("many several these those two three four five")
OBJECT_FORMS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
SUBJECT_FORMS = {"me": "I", "him": "he", "us": "we", "them": "they"}
# For a form of "be", "have" or "do", one that no subject of it can take.
OTHER_FORMS = {"is": "are", "are": "is", "am": "is", "has": "have", "have": "has", "does": "do"}
PRONOUNS = lexicon.word_set("i you he she it we they")
# How far, in Zipf steps, a plural may trail its singular in a noun that people do count.
COUNTABLE = -1.0


@dataclass(frozen=True, slots=True)
class _Slip:
    """An edit that makes an error, and the words of the target on which that depends."""

    edit: Edit
    needs: tuple[Token, ...]
    detail: str


def slips(tokens: Sequence[str], locks: Sequence[Lock]) -> list[Slip]:
    """Every error that a rule can make in the source with these `tokens` and `locks`."""
    original, found = Original.of(tokens, locks), []
    for rule, (kind, weight) in RULES.items():
        made = list(rule(original))
        for slip in made:
            needs = tuple(word.replaced("") for word in original.free if word.token in slip.needs)
            found.append(Slip(slip.edit, needs, slip.detail, weight / len(made), kind))
    return found


# New errors.


def wrong_agreement(original: Original) -> Iterator[_Slip]:
    """As in “she are” and “they goes”."""
    for word in _inner(original):
        verb, subject = word.token, word.token.nbor(-1)
        if verb.tag_ not in ("VBZ", "VBP") or not _is_lone_subject(subject):
            continue
        if subject.lower_ not in PRONOUNS or verb.pos_ not in ("VERB", "AUX"):
            continue
        wrong = OTHER_FORMS.get(verb.text)
        if wrong is None and verb.tag_ == "VBP":
            wrong = lexicon.inflect(verb.text, "VERB", "VBZ")
        is_third_singular = subject.lower_ in ("he", "she", "it")
        if wrong and wrong != verb.text and is_third_singular == (verb.tag_ == "VBZ"):
            yield _replacing(word, wrong, subject, f"“{subject} {wrong}” does not agree.")


def wrong_verb_form(original: Original) -> Iterator[_Slip]:
    """As in “can goes” and “to goes”."""
    for word in _inner(original):
        verb, before = word.token, word.token.nbor(-1)
        is_governed = before.tag_ == "TO" or (before.tag_ == "MD" and before.lower_ in MODALS)
        if verb.tag_ == "VB" and is_governed:
            # After "to", a form that is also a plural noun could be read as one.
            wrong = lexicon.inflect(verb.text, "VERB", "VBZ")
            if wrong and wrong != verb.text and (before.tag_ == "MD" or not _is_noun(wrong)):
                detail = f"“{before} {wrong}” should be “{before} {verb}”."
                yield _replacing(word, wrong, before, detail)


def wrong_article(original: Original) -> Iterator[_Slip]:
    """As in “an book” and “a apple”."""
    for word in _inner(original):
        article, after = word.token, word.token.nbor()
        fits = after.is_lower and after.is_alpha and lexicon.article_for(after.text) == article.text
        if fits and article.pos_ == "DET":
            wrong = "an" if article.text == "a" else "a"
            yield _replacing(
                word, wrong, after, f"“{wrong} {after}” should be “{article} {after}”."
            )


def wrong_number(original: Original) -> Iterator[_Slip]:
    """As in “a books” and “these book”."""
    for word in _inner(original):
        noun = word.token
        if (determiner := _counting_word(noun)) and (wrong := _other_number(noun)):
            detail = f"“{wrong}” does not agree with “{determiner}”."
            yield _replacing(word, wrong, determiner, detail)


def wrong_case(original: Original) -> Iterator[_Slip]:
    """As in “them went” and “with he”."""
    for word in original.free:
        pronoun = word.token
        if pronoun.i == len(pronoun.doc) - 1:
            continue
        after = pronoun.nbor()
        is_finite = after.tag_ in ("VBZ", "MD") or after.text in ("am", "are", "was", "were")
        if pronoun.lower_ in OBJECT_FORMS and _is_lone_subject(pronoun) and is_finite:
            wrong = OBJECT_FORMS[pronoun.lower_]
            wrong = wrong.capitalize() if pronoun.i == 0 else wrong
            # After a verb or a preposition, an object could be read as belonging to it.
            if pronoun.i == 0 or pronoun.nbor(-1).pos_ in ("PUNCT", "CCONJ", "SCONJ"):
                yield _replacing(word, wrong, after, f"“{wrong}” cannot be a subject.")
        elif pronoun.text in SUBJECT_FORMS and pronoun.dep_ == "pobj" and after.is_punct:
            wrong, head = SUBJECT_FORMS[pronoun.text], pronoun.head
            if head.lower_ not in ("than", "as", "like", "but"):
                yield _replacing(word, wrong, head, f"“{head} {wrong}” needs “{pronoun}”.")


def misspelling(original: Original) -> Iterator[_Slip]:
    """Two letters change places, and make no word."""
    for word in original.free:
        text = word.token.text
        if len(text) >= 6 and text.isalpha() and text.islower() and lexicon.is_listed(text):
            at = len(text) // 2
            wrong = text[: at - 1] + text[at] + text[at - 1] + text[at + 1 :]
            if lexicon.frequency(wrong) == 0 and not lexicon.is_word(wrong):
                yield _Slip(word.replaced(wrong), (), f"“{wrong}” is a misspelling of “{text}”.")


def extra_word(original: Original) -> Iterator[_Slip]:
    """As in “can to go” and “the my friend”."""
    for word in _inner(original):
        token, before = word.token, word.token.nbor(-1)
        if token.tag_ == "VB" and before.tag_ == "MD" and before.lower_ in MODALS:
            yield _Slip(
                word.preceded("to"), (before,), f"“{before}” should not be followed by “to”."
            )
        elif token.tag_ == "PRP$" and token.text in ("my", "your", "our", "their"):
            yield _Slip(word.preceded("the"), (token,), f"“the {token}” has two determiners.")


def missing_word(original: Original) -> Iterator[_Slip]:
    """As in “want go” and “she happy”."""
    for word in _inner(original):
        token, before, after = word.token, word.token.nbor(-1), word.token.nbor()
        needs_to = before.lemma_ in ("want", "decide", "able", "try") and after.tag_ == "VB"
        lacks_to = token.tag_ == "TO" and needs_to and not _is_noun(after.text)
        lacks_verb = (
            token.text in ("is", "are", "am", "was", "were")
            and token.dep_ == "ROOT"
            and before.lower_ in PRONOUNS
            and after.text in ("a", "an", "the", "very")
        )
        if lacks_to or lacks_verb:
            detail = f"“{before} {after}” lacks “{token}”."
            yield _Slip(word.replaced(""), (before, after), detail)


# The locked error's reason removed: its correction is now wrong.


def lost_verb_reason(original: Original) -> Iterator[_Slip]:
    """“He go” for “he goes” becomes “he could go”; “the boy go” becomes “the boys go”."""
    free = {word.token.i: word for word in original.free}
    for lock, error, verb in _corrections(original):
        subject = next((left for left in verb.lefts if _is_lone_subject(left)), None)
        has_auxiliary = any(left.pos_ == "AUX" for left in verb.lefts)
        if not error or subject is None or has_auxiliary or verb.tag_ not in ("VBZ", "VBP", "VBD"):
            continue
        if "VB" in lexicon.tags(error, "VERB") - lexicon.tags(verb.text, "VERB"):
            yield _unsettling(lock, Edit(lock.start, lock.start, "could"), subject)
        is_free_noun = subject.i in free and _ends_phrase(subject) and not _counting_word(subject)
        is_agreement = lock.type == "R:VERB:SVA" and subject.i == verb.i - 1
        if is_agreement and is_free_noun and (other := _other_number(subject)):
            yield _unsettling(lock, free[subject.i].replaced(other), subject)


def lost_noun_reason(original: Original) -> Iterator[_Slip]:
    """“Many book” for “many books” becomes “every book”."""
    free = {word.token.i: word for word in original.free}
    for lock, _, noun in _corrections(original):
        if lock.type != "R:NOUN:NUM" or not _ends_phrase(noun) or not _other_number(noun):
            continue
        other, first = "every" if noun.tag_ == "NNS" else "these", noun.left_edge
        between = noun.doc[first.i + 1 : noun.i]
        if first.i == 0 or any(token.pos_ != "ADJ" for token in between):
            continue
        if first.i in free and (first.dep_ == "det" or first == _counting_word(noun)):
            yield _unsettling(lock, free[first.i].replaced(other), noun)
        elif first == noun and noun.nbor(-1).pos_ in ("ADP", "VERB"):
            yield _unsettling(lock, Edit(lock.start, lock.start, other), noun.nbor(-1))


def lost_article_reason(original: Original) -> Iterator[_Slip]:
    """“Are student” for “are a student” becomes “are students”; “a egg” becomes “a new egg”."""
    free = {word.token.i: word for word in original.free}
    for lock, error, article in _corrections(original):
        noun = free.get(article.head.i)
        if article.lower_ not in ("a", "an") or article.dep_ != "det" or noun is None:
            continue
        if lock.is_gap and _counting_word(noun.token) and (plural := _other_number(noun.token)):
            yield _unsettling(lock, noun.replaced(plural), noun.token)
        elif {error, article.lower_} == {"a", "an"} and noun.token.i == article.i + 1:
            modifier = "new" if error == "a" else "ordinary"
            yield _unsettling(lock, noun.preceded(modifier), noun.token)


def _unsettling(lock: Lock, edit: Edit, depends_on: Token) -> _Slip:
    detail = f"With “{edit.text}”, the locked correction “{lock.correction}” is wrong."
    return _Slip(edit, (depends_on,), detail)


def _corrections(original: Original) -> Iterator[tuple[Lock, str, Token]]:
    """Each lock whose correction is one word, with its error and that word's parsed token."""
    if not original.free:
        return
    target, shift = original.free[0].token.doc, 0
    for lock in sorted(of_reference(original.locks), key=position):
        if lock.is_corrected and len(lock.edit.tokens) == 1:
            error = " ".join(original.tokens[lock.start : lock.end]).lower()
            yield lock, error, target[lock.start + shift]
        shift += lock.edit.growth


def _inner(original: Original) -> Iterator[Word]:
    """The unlocked words in lower case that have a word on each side."""
    for word in original.free:
        token = word.token
        if token.is_lower and token.is_alpha and 0 < token.i < len(token.doc) - 1:
            yield word


def _replacing(word: Word, wrong: str, depends_on: Token, detail: str) -> _Slip:
    return _Slip(word.replaced(wrong), (depends_on,), detail)


def _is_lone_subject(token: Token) -> bool:
    """A subject that is not coordinated, of a statement: "does he have" is not one."""
    is_inverted = token.i > 0 and token.nbor(-1).pos_ == "AUX"
    return token.dep_ in ("nsubj", "nsubjpass") and not token.conjuncts and not is_inverted


def _is_noun(word: str) -> bool:
    return "NOUN" in lexicon.lemmas(word)


def _ends_phrase(noun: Token) -> bool:
    """Whether the noun heads its phrase, and no word after it could be read as the head."""
    following = noun.doc[noun.i + 1 : noun.i + 2]
    return (
        noun.pos_ == "NOUN"
        and noun.dep_ not in ("compound", "poss")
        and all(token.pos_ not in ("NOUN", "PROPN", "ADJ", "CCONJ") for token in following)
        and all(token.text != "-" for token in following)
    )


def _counting_word(noun: Token) -> Token | None:
    """The word at most three places before a noun that fixes its number, if there is one."""
    if not _ends_phrase(noun):
        return None
    fixing = {"NN": SINGULAR_DETERMINERS, "NNS": PLURAL_DETERMINERS}.get(noun.tag_, frozenset())
    near = (left for left in noun.lefts if noun.i - left.i <= 3)
    return next((left for left in near if left.lower_ in fixing), None)


def _other_number(noun: Token) -> str | None:
    """The plural of a singular noun, or the singular of a plural one, if people count it."""
    if noun.tag_ not in ("NN", "NNS") or not noun.is_lower:
        return None
    other = lexicon.inflect(noun.text, "NOUN", "NNS" if noun.tag_ == "NN" else "NN")
    is_regular = other is not None and other.endswith("s") != noun.text.endswith("s")
    return other if is_regular and lexicon.plural_lead(noun.text) > COUNTABLE else None


# What each rule makes, and how often it is drawn where it fits. Few sentences can lose a locked
# error's reason. A misspelling fits nearly all, but is easy to read past, so it is the last resort.
RULES: dict[Callable[[Original], Iterator[_Slip]], tuple[FaultKind, float]] = {
    wrong_agreement: (FaultKind.NEW_ERROR, 3),
    wrong_verb_form: (FaultKind.NEW_ERROR, 3),
    wrong_number: (FaultKind.NEW_ERROR, 3),
    wrong_article: (FaultKind.NEW_ERROR, 1),
    wrong_case: (FaultKind.NEW_ERROR, 1),
    extra_word: (FaultKind.NEW_ERROR, 2),
    missing_word: (FaultKind.NEW_ERROR, 2),
    misspelling: (FaultKind.NEW_ERROR, 0.01),
    lost_verb_reason: (FaultKind.LOST_REASON, 30),
    lost_noun_reason: (FaultKind.LOST_REASON, 30),
    lost_article_reason: (FaultKind.LOST_REASON, 30),
}
