"""Rules about verbs: their agreement, form and tense."""

from collections.abc import Iterator

from spacy.tokens import Doc, Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import Change, Fault, around, dependents, text_beside
from spanlock.checks.grammar.nouns import is_plural
from spanlock.checks.lexicon import word_set
from spanlock.messages import _

SUBJECTS = ("nsubj", "nsubjpass")
AUXILIARIES = ("aux", "auxpass")
TENSES = {"VBZ": "present", "VBP": "present", "VBD": "past"}
MODAL_TENSES = {"can": "present", "will": "present", "could": "past", "would": "past"}
SINGULAR_PRONOUNS = word_set(
    "he she it this everyone everybody everything someone somebody something nobody nothing "
    "anyone anybody anything one each"
)
PLURAL_PRONOUNS = word_set("i we you they these those many both several few")
# Singular nouns whose verb may follow the sense: the family are, a lot of people are.
GROUPS = word_set(
    "lot number majority minority half rest part percent percentage proportion couple group family "
    "team government class crowd audience public generation variety range plenty amount deal "
    "kind type sort category series host handful multitude bunch total"
)
NON_FINITE = word_set("VB VBG VBN")


def tense(word: Token) -> str | None:
    return TENSES.get(word.tag_) or (MODAL_TENSES.get(word.lower_) if word.tag_ == "MD" else None)


def subjects(verb: Token) -> list[Token]:
    """The words that a verb or its auxiliary agrees with."""
    if verb.dep_ in AUXILIARIES:
        verb = verb.head
    if dependents(verb, "expl"):
        return dependents(verb, "attr")[:1]
    found = dependents(verb, *SUBJECTS)[-1:]
    if found and found[0].lower_ in {"who", "which", "that"} and verb.dep_ == "relcl":
        return [verb.head]
    if not found and verb.dep_ == "conj":
        return subjects(verb.head)
    return found


def subject_agreement(sentence: Doc) -> Iterator[Fault]:
    for verb in sentence:
        if verb.pos_ not in {"VERB", "AUX"} or verb.dep_ in AUXILIARIES:
            continue
        finite = min([verb, *dependents(verb, *AUXILIARIES)], key=lambda word: word.i)
        own = dependents(verb, *SUBJECTS, "expl")
        # The subjects of relative clauses and of joined verbs are too often misread.
        if not own or (verb.dep_ == "relcl" and own[-1].tag_ in {"WDT", "WP"}):
            continue
        for subject in subjects(verb):
            if _disagree(subject, finite):
                detail = _(
                    "“%(verb)s” does not agree with its subject “%(subject)s”.",
                    verb=finite,
                    subject=subject,
                )
                yield Fault("agreement", detail, around(subject, finite))


def governed_forms(sentence: Doc) -> Iterator[Fault]:
    """A modal, `do`, `to`, `have` or `be` with a verb in a form that cannot follow it."""
    words = list(sentence)
    for word in words:
        if word.dep_ not in ("prep", *AUXILIARIES):
            continue
        verb = next((other for other in words[word.i + 1 :] if other.tag_ != "RB"), None)
        if verb is None or verb.pos_ not in {"VERB", "AUX"} or text_beside(verb, 1) == "-":
            continue
        forms = lexicon.tags(verb.text, "VERB")
        wanted = _forms_after(word, verb)
        if forms and wanted and forms.isdisjoint(wanted):
            yield Fault("verb_form", _form_needed(word, verb, wanted), around(word, verb))


def _form_needed(word: Token, verb: Token, forms: tuple[str, ...]) -> str:
    names = {"word": word, "verb": verb}
    if forms == ("VB",):
        return _("After “%(word)s”, “%(verb)s” should be in its base form.", **names)
    if forms == ("VBN",):
        return _("After “%(word)s”, “%(verb)s” should be a past participle.", **names)
    return _("After “%(word)s”, “%(verb)s” should be an -ing form or a past participle.", **names)


def replaced_forms(change: Change) -> Iterator[Fault]:
    """A new verb cannot have the form of the old one, whose subject and auxiliaries stay.

    The old sentence is correct, so its parse can be trusted where the new one's cannot: a tagger
    tends to read a wrong form as the right one.
    """
    for old, new in change.swaps():
        forms = lexicon.tags(new.text, "VERB")
        if not forms or old.tag_ in forms or old.tag_ not in lexicon.tags(old.text, "VERB"):
            continue
        if not change.stays(*subjects(old), *dependents(old, *AUXILIARIES), *_governor(old)):
            continue
        is_same_verb = lexicon.share_lemma(old.text, new.text, "VERB")
        if not is_same_verb and (new.pos_ not in {"VERB", "AUX"} or new.tag_ == "MD"):
            continue
        if old.tag_ in {"VBZ", "VBP"} and forms & {"VBZ", "VBP"}:
            detail = _(
                "“%(old)s” agreed with the subject, but “%(new)s” does not.", old=old, new=new
            )
            yield Fault("agreement", detail, around(new))
        elif old.tag_ in NON_FINITE and (is_same_verb or old.tag_ == "VB"):
            detail = _("“%(new)s” should have the same verb form as “%(old)s”.", new=new, old=old)
            yield Fault("verb_form", detail, around(new))
        elif old.tag_ in TENSES and forms.isdisjoint(TENSES):
            detail = _("“%(new)s” cannot replace “%(old)s” as the main verb.", new=new, old=old)
            yield Fault("verb_form", detail, around(new))


def shifted_tenses(change: Change) -> Iterator[Fault]:
    """One verb has changed its tense, and the others have not."""
    for old, new in change.swaps():
        was = tense(old)
        is_same_verb = any(lexicon.share_lemma(old.text, new.text, pos) for pos in ("VERB", "AUX"))
        forms = lexicon.tags(new.text, "VERB")
        possible = {tense(new)} if new.tag_ == "MD" else {TENSES.get(tag) for tag in forms}
        if was and is_same_verb and was not in possible and possible - {None}:
            for other in change.before:
                if change.stays(other) and tense(other) == was:
                    detail = _(
                        "“%(new)s” is no longer in the same tense as “%(other)s”.",
                        new=new,
                        other=other,
                    )
                    yield Fault("verb_form", detail, around(new))
                    break


def _governor(verb: Token) -> list[Token]:
    """The word whose complement the verb is."""
    return [verb.head] if verb.dep_ in {"xcomp", "pcomp", "conj"} else []


def _forms_after(word: Token, verb: Token) -> tuple[str, ...]:
    if word.dep_ == "prep" and word.tag_ == "IN" and verb.dep_ == "pcomp" and word.lower_ != "to":
        return () if dependents(verb, *SUBJECTS) else ("VBG", "VBN")
    if word.dep_ not in AUXILIARIES:
        return ()
    if word.tag_ in {"MD", "TO"} or word.lemma_ == "do":
        return () if word.tag_ == "TO" and verb.tag_ == "VBG" else ("VB",)
    if word.lower_ in {"have", "has", "had", "'ve", "having"}:
        return ("VBN",)
    return ("VBG", "VBN") if word.lemma_ == "be" else ()


def _disagree(subject: Token, finite: Token) -> bool:
    plural = takes_plural(subject, finite)
    form = finite.lower_
    if subject.lower_ == "i" and form in {"are", "'re"}:
        return True
    if plural is None:
        return False
    if form in {"am", "'m"}:
        return subject.lower_ != "i"
    if form == "was":
        return plural and subject.lower_ != "i"
    if form == "were":
        return not plural and not any(word.lower_ in {"if", "wish"} for word in finite.doc)
    forms = lexicon.tags(form, "VERB")
    if forms == {"VBZ"}:
        return plural
    is_finite = finite.tag_ == "VBP" or (finite.tag_ == "VB" and finite.dep_ == "ROOT")
    return is_finite and "VBP" in forms and "VBD" not in forms and not plural


def takes_plural(subject: Token, finite: Token) -> bool | None:
    """Whether the subject takes the verb without -s. None where usage allows both."""
    if links := dependents(subject, "cc"):
        is_joined = links[0].lower_ == "and" and subject.i < finite.i
        return True if is_joined and subject.conjuncts else None
    # In “making friends is hard”, the parser often takes the object for the subject.
    if subject.conjuncts or subject.lower_ in GROUPS or subject.left_edge.tag_ == "VBG":
        return None
    if subject.lower_ in SINGULAR_PRONOUNS | PLURAL_PRONOUNS:
        return subject.lower_ in PLURAL_PRONOUNS
    if subject.tag_ == "NNP" and not subject.lower_.endswith("s"):
        return False
    return is_plural(subject)
