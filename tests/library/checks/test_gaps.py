"""A locked gap stays unfilled. In these model-written sentences, brackets hold what is missing."""

import re
from random import Random

import pytest

from spanlock.cases import Case, Pair, Variant
from spanlock.checks import Limits, refusals
from spanlock.checks.audit import audit
from spanlock.checks.rules import broken_locks
from spanlock.edits import Edit, apply
from spanlock.files.inputs import InputFile
from spanlock.formats import reading
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.languages import ENGLISH, get_language
from spanlock.locks import Lock, derive_target
from spanlock.perturbations import recover

STUDENT = "I was [a] student ."
PARK = "We went [to the] park ."
COMMA = "However [,] I stayed ."
VISIT = "We visit [her] every summer ."
PAID = "We [have] paid ."

FILLED = [
    (STUDENT, "I was [a] a\u200b teacher ."),
    (STUDENT, "I was [a] sometimes a student ."),
    (PARK, "We went [to the] along the river ."),
    (PARK, "We went [to the] quickly to the garden ."),
    ("He [has] gone .", "He had [has] gone ."),
    ("He [will] go .", "He 'll [will] go ."),
    ("I [do] not go .", "I did [do] not go ."),
    (STUDENT, "I was [a] a teacher ."),
    (STUDENT, "I was [a] A teacher ."),
    (STUDENT, "I was [a] an actor ."),
    (STUDENT, "I was [a] the teacher ."),
    (STUDENT, "I was [a] her student ."),
    (STUDENT, "I was [a] really a teacher ."),
    (STUDENT, "I was a [a] student ."),
    (STUDENT, "I was this [a] student ."),
    (STUDENT, "I was my [a] student ."),
    (STUDENT, "I was a good [a] student ."),
    (STUDENT, "I became the best [a] student ."),
    ("I was [a] student a year ago .", "I was [a] a year ago ."),
    (PARK, "We went [to the] to the garden ."),
    (PARK, "We went [to the] the garden ."),
    (PARK, "We went [to the] into town ."),
    (PARK, "We went [to the] back to school ."),
    (PARK, "We walked to [to the] park ."),
    (PARK, "We went through [to the] park ."),
    ("We went [to] school .", "We went to our [to] school ."),
    ("We listened [to] music .", "We listened [to] about music ."),
    ("I have [a lot of] books .", "I have [a lot of] a lot of pens ."),
    (COMMA, "However , [,] I stayed ."),
    (COMMA, "However [,] ; we stayed ."),
    (STUDENT, 'I was [a] " a teacher " .'),
    (STUDENT, "I was a well - known [a] student ."),
    ("Fans [from] around Rome to see it", "Fans [from] to see it"),
    ("He [is] happy .", "He 's [is] happy ."),
    ("It rained [.]", "It snowed ! [.]"),
    ("[The] dog barked .", "[The] Our cat barked ."),
    ("He [is] happy .", "He was [is] happy ."),
    ("Then [I] left .", "Then [I] we ran ."),
    ("I like tea [and] cake .", "I like tea or [and] cake ."),
    (VISIT, "We visit him [her] every summer ."),
    (VISIT, "We visit it often [her] every summer ."),
    (VISIT, "We visit [her] them every summer ."),
    ("Please call [him] today .", "Please phone her [him] today ."),
    ("I like [it] very much .", "I like them [it] very much ."),
    ("I need [one] .", "I need it [one] ."),
    ("Take the red [one] .", "Take the red ones [one] ."),
    ("I left because [it] was late .", "I left because he [it] was late ."),
    (STUDENT, "I was one [a] student ."),
    (STUDENT, "I was [a] one student ."),
    (STUDENT, "I was [a] young a teacher ."),
    ("She [can] swim .", "She must [can] swim ."),
    (PAID, "We have never [have] paid ."),
    (PAID, "They have never [have] paid ."),
    (PAID, "We [have] gladly have paid ."),
    ("We truly [have] paid .", "We have never [have] paid ."),
    ("We [have been] paid .", "We been well [have been] paid ."),
    # Sound, but only a parse could tell these from a filled gap.
    (STUDENT, "I was for a year [a] student ."),
    (STUDENT, "I was [a] teacher and a student ."),
    ("Then [the] dog left .", "Then the next day [the] dog left ."),
    (COMMA, "However [,] sadly , I stayed ."),
]

STILL_MISSING = [
    ("We waited [for] two hours .", "We waited [for] under two hours ."),
    ("We waited [for] two hours .", "We waited [for] between one and two hours ."),
    (STUDENT, "I was [a] young student ."),
    (STUDENT, "I was [a] young pupil ."),
    (STUDENT, "I was really [a] student ."),
    (STUDENT, "I was [a] student of the year ."),
    (STUDENT, "I was [a] teacher this year ."),
    (STUDENT, "I worked as [a] student ."),
    ("Is it [a] dog ?", "Is this [a] dog ?"),
    ("I gave him [a] book .", "I gave her [a] book ."),
    ("I gave him [a] book .", "I gave the boy [a] book ."),
    ("I think [the] dog left .", "I think that [the] dog left ."),
    ("I think [that] dogs bark .", "I think [that] some dogs bark ."),
    (PARK, "We drove over [to the] park ."),
    (PARK, "We went [to the] garden to play ."),
    ("We waited [for] two hours .", "We waited [for] about two hours ."),
    ("It came from [behind] us .", "It came at [behind] us ."),
    ("I am [a member of] staff .", "I am [a member of] the team ."),
    ("I saw [the end of] it .", "I looked at [the end of] it ."),
    (COMMA, 'However [,] " Tom " stayed .'),
    (COMMA, "However [,] sadly , we stayed ."),
    ("Then [a] dog left .", "Then the next day [a] dog left ."),
    (STUDENT, "I was for one year [a] student ."),
    (STUDENT, "I was [a] teacher for a year ."),
    (PARK, "We went [to the] edge of the park ."),
    ("I am [a member of] staff .", "I am [a member of] a club ."),
    ("I hope [to] meet her .", "I hope [to] get to know her ."),
    ("I want [to] swim .", "I decided to try [to] swim ."),
    ("I gave him [a] book .", "I gave a boy [a] book ."),
    (PAID, "We [have] never paid ."),
    (VISIT, "We visit [her] nearly every summer ."),
    ("I gave [him] books .", "I gave [him] her books ."),
    ("I read [her] poems .", "I read him [her] poems ."),
    ("I said [it] rained .", "I told him [it] rained ."),
    ("I fixed [it] .", "I fixed [it] myself ."),
    ("It was [a] long trip .", "It was [a] one - day trip ."),
    ("It was [the] thing I lost .", "It was [the] one thing I lost ."),
]

OTHER_LANGUAGES = [
    ("zh", "他 也 [会] 唱 。", "他 也 会 常 [会] 唱 。", True),
    ("zh", "他 也 [会] 唱 。", "他 也 [会] 不 会 唱 。", True),
    ("zh", "他 也 [可 以] 唱 。", "他 也 可 能 [可 以] 唱 。", True),
    ("zh", "你 看 [一 看] 吧 。", "你 看 一 看 [一 看] 吧 。", True),
    ("zh", "下 雨 了 [，] 我 不 去 。", "下 雨 了 。 [，] 我 不 去 。", True),
    ("zh", "他 也 [会] 唱 。", "他 也 不 [会] 唱 。", False),
    ("zh", "他 也 [会] 唱 。", "他 也 [会] 唱 会 儿 。", False),
    ("uk", "Я живу [в] селі .", "Я живу в цьому [в] селі .", True),
    ("uk", "Я живу [в] селі .", "Я живу [в] цьому селі .", False),
]


def parts(marked):
    before, missing, after = map(str.split, re.split(r"[\[\]]", marked))
    return Pair(" ".join(before + after), " ".join(before + missing + after)), len(before), missing


def read(original, variant):
    """The tokens, the lock and the perturbation that two marked sentences stand for."""
    pair, at, missing = parts(original)
    locks = (Lock(at, at, " ".join(missing), "M:PREP" if missing == ["that"] else "M:OTHER"),)
    return pair.source.split(), locks, recover(pair, locks, parts(variant)[0])


def codes(tokens, locks, perturbation, language=ENGLISH):
    return [it.code for it in refusals(tokens, locks, [perturbation], Limits(), language)]


@pytest.mark.parametrize(("original", "variant"), FILLED)
def test_words_beside_a_gap_may_not_supply_what_is_missing(original, variant):
    assert codes(*read(original, variant)) == ["touches_lock"]


@pytest.mark.parametrize(("original", "variant"), STILL_MISSING)
def test_other_words_may_stand_beside_a_gap(original, variant):
    assert codes(*read(original, variant)) == []


@pytest.mark.parametrize(("code", "original", "variant", "is_filled"), OTHER_LANGUAGES)
def test_a_gap_stays_unfilled_in_any_language(code, original, variant, is_filled):
    assert codes(*read(original, variant), get_language(code)) == ["touches_lock"] * is_filled


def with_the_correction(tokens, gap, others):
    """Each neighbour of `gap`, retyped with the correction and up to two `others` around that."""
    for count in range(3):
        for cut in range(count + 1):
            words = " ".join([*others[:cut], gap.correction, *others[cut:count]])
            if gap.start > 0:
                yield Edit(gap.start - 1, gap.start, f"{tokens[gap.start - 1]} {words}")
            if gap.start < len(tokens):
                yield Edit(gap.start, gap.start + 1, f"{words} {tokens[gap.start]}")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("corpora/bea19-dev.m2", "en"),
        ("languages/zh/MuCGEC_dev.txt", "zh"),
        ("languages/uk/valid.m2", "uk"),
    ],
)
def test_no_real_gap_can_be_filled_from_a_neighbour(real_data, name, code):
    language, rng = get_language(code), Random(1)
    file = InputFile.from_bytes(name, (real_data / name).read_bytes())
    sentences = list(reading.read([file], CorpusOptions(language=code), warn=lambda _: None))
    extracted = language.extract((it for it in sentences if it.locks is None), typed=False)
    gaps, let_through = 0, []
    for sentence in sentences:
        tokens = sentence.source.split()
        locks = next(extracted) if sentence.locks is None else sentence.locks
        for gap in (lock for lock in locks if lock.is_gap and lock.correction):
            gaps += 1
            # With this lock alone, no edit is refused only because the neighbour is locked too.
            edits = with_the_correction(tokens, gap, rng.choices(tokens, k=2))
            let_through += [
                (gap, edit)
                for edit in edits
                if not any(broken_locks(tokens, [gap], [edit], language))
            ]
    assert gaps > 500
    assert let_through == []


def test_a_gap_is_not_filled_by_two_edits_either():
    tokens, locks, _ = read(STUDENT, STUDENT)
    assert codes(tokens, locks, [Edit(3, 3, "a teacher"), Edit(2, 3, "")]) == ["touches_lock"]
    assert codes(tokens, locks, [Edit(1, 2, ""), Edit(1, 1, "am the")]) == ["touches_lock"]


def test_a_preposition_does_not_supply_the_to_of_an_infinitive():
    gap = Lock(2, 2, "to", "M:VERB:FORM")
    assert codes(["I", "began", "see", "it"], [gap], [Edit(1, 2, "went on")]) == []


def test_a_marked_gap_without_a_correction_lets_its_neighbours_change():
    assert codes(["I", "was", "student"], [Lock(2, 2, "", "UNK")], [Edit(2, 3, "a cook")]) == []


@pytest.mark.parametrize("is_stored", [True, False])
def test_an_audit_finds_a_filled_gap_in_a_stored_variant(is_stored):
    tokens, locks, edits = read(STUDENT, "I was [a] the teacher .")
    texts = (" ".join(apply(tokens, edits)), " ".join(derive_target(tokens, locks, edits)))
    variant = Variant(*texts, edits if is_stored else None)
    (result,) = audit([Case(parts(STUDENT)[0], (variant,))], warn=False)
    (finding, *_) = result.variants[0].findings
    assert (finding.code, result.variants[0].perturbation) == ("touches_lock", edits)
    assert "adding “the” here" in finding.detail
