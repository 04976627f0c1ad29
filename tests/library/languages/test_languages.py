"""Tokens, edits and checks in languages other than English. All sentences are model-written."""

import sys
from importlib.util import find_spec
from pkgutil import iter_modules

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlock import checks
from spanlock.cases import Pair
from spanlock.edits import Edit, apply
from spanlock.errors import SpanlockError
from spanlock.languages import ENGLISH, get_language
from spanlock.languages.detection import other_languages
from spanlock.languages.traits import frequency
from spanlock.locks import Lock
from spanlock.scoring import Settings, signature
from tests.conftest import ROOT
from tests.services.programs import missing

CHINESE, UKRAINIAN = get_language("zh"), get_language("uk")


def edits(code, source, target):
    language = get_language(code)
    (found,) = language.extract([Pair(language.read(source), language.read(target))])
    return [(lock.start, lock.end, language.show(lock.correction), lock.type) for lock in found]


@pytest.mark.parametrize(
    ("typed", "code", "direction", "by_character"),
    [
        ("deu", "de", "ltr", False),
        ("pt_br", "pt-BR", "ltr", False),
        ("ZH-hant", "zh-Hant", "ltr", True),
        ("ja", "ja", "ltr", True),
        ("fa", "fa", "rtl", False),
        ("az-Arab", "az-Arab", "rtl", False),
    ],
)
def test_a_code_says_how_its_language_is_written(typed, code, direction, by_character):
    found = get_language(typed)
    assert (found.code, found.direction, found.by_character) == (code, direction, by_character)


@pytest.mark.parametrize(
    ("typed", "advice"), [("German", "Use de."), ("ua", "BCP 47"), ("", "BCP 47"), ("../x", "BCP")]
)
def test_a_wrong_code_is_refused_with_advice(typed, advice):
    with pytest.raises(SpanlockError, match=advice):
        get_language(typed)


@pytest.mark.parametrize(
    ("code", "text", "tokens"),
    [
        ("de", "Er ist im Haus, z.B. heute.", "Er ist im Haus , z.B. heute ."),
        ("ko", "나는 학교에 간다.", "나는 학교에 간다 ."),
        ("vi", "Tôi đi học, bạn ở nhà.", "Tôi đi học , bạn ở nhà ."),
        ("th", "ฉันไปโรงเรียน เขาอยู่บ้าน", "ฉันไปโรงเรียน เขาอยู่บ้าน"),
        ("sw", "Ninaenda shule, leo.", "Ninaenda shule , leo ."),
        ("ja", "私はiPhone 15を買った。", "私 は iPhone 15 を 買 っ た 。"),
    ],
)
def test_text_is_tokenised_without_a_download(code, text, tokens):
    assert get_language(code).tokenize(text) == tuple(tokens.split())


def test_every_language_of_spacy_has_a_code():
    import spacy.lang  # noqa: PLC0415

    names = {module.name for module in iter_modules(spacy.lang.__path__) if module.ispkg} - {"xx"}
    assert len({get_language(name).name for name in names}) == len(names)


@pytest.mark.parametrize(
    ("code", "typed", "tokens", "detokenized"),
    [
        ("uk", "м'який хліб, будь-який", "м'який хліб , будь-який", "м'який хліб, будь-який"),
        ("fr", "l’ami qu'il voit", "l' ami qu' il voit", "l'ami qu'il voit"),
        ("de", "Er sagt „geht's“.", "Er sagt „ geht's “ .", "Er sagt „geht's“."),
        ("fa", "می\u200cروم، باشد؟", "می\u200cروم ، باشد ؟", "می\u200cروم، باشد؟"),
    ],
)
def test_typed_text_follows_its_own_language(code, typed, tokens, detokenized):
    language = get_language(code)
    assert language.tokenize_typed(typed) == tuple(tokens.split())
    assert language.detokenize(tokens) == detokenized


@pytest.mark.parametrize(
    "text", ["我在New York住了3.5年。", "他说“Hello, world!”就走了", "Tom & Jerry很好"]
)
def test_latin_words_in_chinese_survive_a_round_trip(text):
    assert CHINESE.show(CHINESE.read(text)) == text


@given(st.text("我的。“あ a1,\u0301\u3099\U00020000😀"))
def test_chinese_tokens_are_read_back_from_what_is_shown(text):
    tokens = CHINESE.read(text)
    assert CHINESE.read(CHINESE.show(tokens)) == CHINESE.read(tokens) == tokens


@pytest.mark.parametrize(
    ("code", "source", "target", "expected"),
    [
        ("nl", "Ik zie de huis .", "Ik zie het huis .", [(2, 3, "het", "R:OTHER")]),
        (
            "nl",
            "Ik zie huis",
            "Ik zie het huis .",
            [(2, 2, "het", "M:OTHER"), (3, 3, ".", "M:PUNCT")],
        ),
        ("nl", "Ik zie het het huis", "Ik zie het huis", [(2, 3, "", "U:OTHER")]),
        ("nl", "Nu ik ga weg", "Nu ga ik weg", [(1, 3, "ga ik", "R:WO")]),
        ("nl", "de huis deur", "de huisdeur", [(1, 3, "huisdeur", "R:ORTH")]),
        ("zh", "我很高心。", "我很高兴。", [(3, 4, "兴", "R:OTHER")]),
        ("zh", "我吃饭了在家里。", "我在家里吃饭了。", [(1, 7, "在家里吃饭了", "R:WO")]),
    ],
)
def test_edits_are_missing_unnecessary_replaced_or_reordered(code, source, target, expected):
    assert edits(code, source, target) == expected


@given(st.sampled_from(["nl", "zh"]), *[st.lists(st.sampled_from([*"aAb我,。", "ab"]))] * 2)
def test_the_edits_turn_the_source_into_the_target(code, source, target):
    (found,) = get_language(code).extract([Pair(" ".join(source), " ".join(target))])
    assert apply(source, [lock.edit for lock in found]) == tuple(target)


@pytest.fixture
def german_pipeline(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / ".tools" / "german")
    if not find_spec("de_core_news_sm"):
        missing("spaCy's German pipeline, de_core_news_sm,")
    yield
    sys.modules.pop("de_core_news_sm", None)


def test_an_installed_pipeline_types_the_edits_and_is_named(german_pipeline):
    source, target = "Ich spiele mit der Hund Garten .", "Ich spiele mit dem Hund im Garten ."
    assert edits("de", source, target) == [(3, 4, "dem", "R:DET"), (5, 5, "im", "M:PREP")]
    assert "|language:de|extractor:neutral-1|" in (found := signature(Settings(language="de")))
    assert "model:de_core_news_sm-3." in found


@pytest.mark.parametrize(
    ("code", "word", "bucket"),
    [
        ("de", "und", "very common"),
        ("uk", "щщщщ", "rare"),
        ("zh", "我 们", "very common"),
        ("ja", "私", "very common"),
        ("ko", "사람들은", "very common"),
        ("yo", "ilé", ""),
    ],
)
def test_frequency_comes_from_the_languages_own_list(code, word, bucket):
    assert frequency([Edit(0, 1, word)], get_language(code)) == bucket


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("Ich gehe mit der Hund spazieren .", "en", "de"),
        ("我昨天去学校了", "en", "zh"),
        ("Він іде до школи щоранку .", "de", "uk"),
        ("Yesterday we walked to the station and bought two tickets .", "uk", "en"),
        ("Ich gehe mit der Hund spazieren .", "de-CH", None),
        ("Ich gehe mit der Hund spazieren .", "gsw", None),
        ("Tom like pizza very much .", "en", None),
        ("Juan Carlos García López", "en", None),
        ("12 + 30 = 42", "en", None),
    ],
)
def test_only_text_that_is_plainly_in_another_language_is_told(text, expected, found):
    other = next(iter(other_languages([text], get_language(expected))), None)
    assert (other and other.code) == found


def test_no_sentence_of_an_english_learner_passes_for_another_language(real_data):
    for path in (real_data / "corpora").glob("*.m2"):
        lines = [line[2:] for line in path.read_text().splitlines() if line.startswith("S ")]
        assert [line for line in lines if other_languages([line], ENGLISH)] == []


@pytest.mark.parametrize(
    ("language", "source", "edit", "codes"),
    [
        (UKRAINIAN, "Він іде додому .", Edit(2, 3, "до школи"), []),
        (UKRAINIAN, "Він іде додому .", Edit(2, 2, "іде"), ["doubled_word"]),
        (UKRAINIAN, "Він іде додому .", Edit(0, 1, "вона"), ["lost_capital"]),
        (UKRAINIAN, "він іде додому", Edit(0, 1, "вона"), []),
        (UKRAINIAN, "Він іде додому .", Edit(2, 3, "« додому"), ["unbalanced_quote"]),
        (CHINESE, "我 看 书 。", Edit(2, 2, "看"), []),
        (CHINESE, "我 看 书 。", Edit(3, 4, ""), ["lost_full_stop"]),
        (CHINESE, "我 看 书 。", Edit(3, 3, "，"), ["comma"]),
    ],
)
def test_only_the_neutral_warnings_are_given(language, source, edit, codes):
    assert [it.code for it in checks.warnings(source.split(), (), [[edit]], language)] == codes


@pytest.mark.parametrize(
    ("correction", "text", "is_refused"),
    [("a", "a casa", True), ("a", "no centro", False), (",", "; casa", True), ("a", "lá", False)],
)
def test_the_gap_rule_uses_no_english_word_list(correction, text, is_refused):
    lock, edit = Lock(2, 2, correction, "M:OTHER"), Edit(2, 3, text)
    tokens, portuguese = ["Eu", "vou", "casa", "."], get_language("pt")
    found = checks.refusals(tokens, [lock], [[edit]], checks.Limits(), portuguese)
    assert [it.code for it in found] == ["touches_lock"] * is_refused
