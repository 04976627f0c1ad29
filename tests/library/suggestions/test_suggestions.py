from random import Random

import pytest

from spanlock import suggestions
from spanlock.checks import Limits, refusals, warnings
from spanlock.edits import Edit, Span
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.locks import Lock
from spanlock.synthetic import masked
from tests.library.suggestions.scripted import Scripted

SMALL_MODEL = "distilbert/distilbert-base-uncased"

TOKENS = ("Children", "was", "happy", "when", "uncle", "bought", "a", "ticket", ".")
LOCKS = (Lock(1, 2, "were", "R:VERB:SVA"), Lock(4, 4, "their", "M:DET"))
BOUGHT, TICKET = Span(5, 6), Span(7, 8)
UKRAINIAN, CHINESE = get_language("uk"), get_language("zh")


@pytest.fixture
def suggest_with(monkeypatch):
    def suggest(model, span, perturbation=(), locks=LOCKS, tokens=TOKENS, **options):
        monkeypatch.setattr(suggestions, "model_for", lambda language: model)
        return suggestions.suggest(tokens, locks, perturbation, span, **options)

    return suggest


@pytest.fixture
def chosen(suggest_with):
    return lambda guesses, *place, **options: suggest_with(Scripted(guesses), *place, **options)


def test_guesses_take_the_old_words_form_and_come_once(chosen):
    assert chosen("buys get got wins quickly find", BOUGHT) == ["got", "won", "found"]


def test_guesses_take_the_old_words_capital(chosen):
    tokens = ("Children", "like", "sweets", ".")
    assert chosen("kid woman", Span(0, 1), locks=(), tokens=tokens) == ["Kids", "Women"]


def test_a_guess_that_a_check_doubts_is_left_out(chosen):
    assert chosen("umbrella book tikcet car", TICKET) == ["book", "car"]


def test_a_warning_that_the_variant_already_has_stops_no_guess(chosen):
    assert chosen("book car", TICKET, [Edit(2, 3, "hapy")], count=1) == ["book"]


def test_the_model_reads_the_variants_target_with_the_selected_word_put_back(suggest_with):
    model = Scripted("")
    suggest_with(model, TICKET, [Edit(2, 2, "very"), Edit(7, 8, "hat")])
    assert model.seen == [
        ("Children were very happy when their uncle bought a ticket .", ("ticket",))
    ]


def test_a_guess_that_moves_its_neighbours_comes_last(suggest_with):
    assert suggest_with(Scripted("book car", jarring="book"), TICKET) == ["car", "book"]


def test_ukrainian_gets_no_russian_word_no_fragment_and_no_other_form_of_the_old_word(chosen):
    tokens = ("Наш", "лікар", "живе", "поруч", ".")
    guesses = "врач лікаря doctor Сусід вчител сусід"
    assert chosen(guesses, Span(1, 2), tokens=tokens, locks=(), language=UKRAINIAN) == ["сусід"]


@pytest.mark.extras
class TestChinese:
    TOKENS = tuple("我的朋友很高心。")
    LOCKS = (Lock(6, 7, "兴", "R:OTHER"),)

    @pytest.fixture(autouse=True)
    def _segmenter(self):
        pytest.importorskip("rjieba")
        pytest.importorskip("torch")

    def test_a_character_stands_for_its_whole_word(self, chosen):
        span = suggestions.word_at(self.TOKENS, self.LOCKS, 3, CHINESE)
        assert span == Span(2, 4)
        where = {"tokens": self.TOKENS, "locks": self.LOCKS, "language": CHINESE}
        assert chosen("老師 师 老师 老师的 friend", span, **where) == ["老师"]

    def test_a_word_that_is_partly_locked_gets_no_suggestion(self, chosen):
        span = suggestions.word_at(self.TOKENS, self.LOCKS, 5, CHINESE)
        assert chosen("开心", span, tokens=self.TOKENS, locks=self.LOCKS, language=CHINESE) == []


def test_drafts_replace_and_add_words_but_not_beside_a_marked_error(monkeypatch):
    monkeypatch.setattr(masked, "model_for", lambda language: Scripted("сусід"))
    source = "Наш лікар купує велика книжку щотижня ."
    sentence = Sentence(source, source, locks=(Lock(3, 4, "велика", "UNK"),), language="uk")
    drafts = {edit for [edit] in masked.by_masked_model(sentence, Random(0))}
    spans = [(1, 1), (1, 2), (2, 2), (5, 5), (5, 6)]
    assert drafts == {Edit(start, end, "сусід") for start, end in spans}


@pytest.mark.parametrize(("code", "reason"), [("et", "word list"), ("zh-Hant", "traditional")])
def test_a_language_that_the_model_cannot_serve_is_refused(code, reason):
    with pytest.raises(SpanlockError, match=reason):
        suggestions.require(get_language(code))


@pytest.mark.parametrize("span", [Span(1, 2), Span(3, 5), Span(6, 6), Span(8, 20), Span(-1, 1)])
def test_nothing_is_suggested_for_a_lock_a_gap_or_a_place_outside_the_sentence(chosen, span):
    assert chosen("book", span) == []


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(suggestions, "find_spec", lambda name: None)
    with pytest.raises(SpanlockError, match=r"pip install '\.\[suggest\]'"):
        suggestions.suggest(TOKENS, LOCKS, [], TICKET)


@pytest.mark.extras
class TestWithAModel:
    @pytest.fixture(autouse=True)
    def _model(self, monkeypatch):
        pytest.importorskip("torch")
        pytest.importorskip("transformers")
        monkeypatch.setenv(suggestions.SETTING, SMALL_MODEL)

    def test_suggestions_pass_every_check(self):
        words = suggestions.suggest(TOKENS, LOCKS, [], BOUGHT, count=5)
        variants = [[Edit(5, 6, word)] for word in words]
        assert "purchased" in words
        assert refusals(TOKENS, LOCKS, variants, Limits(variants=5)) == []
        assert warnings(TOKENS, LOCKS, variants) == []

    def test_a_sentence_longer_than_the_model_takes_still_gets_suggestions(self):
        tokens = ["I", "saw", "[MASK]", "."] * 150 + ["We", "bought", "a", "car", "."]
        assert suggestions.suggest(tokens, [], [], Span(603, 604), count=1)

    def test_the_default_model_follows_the_language(self, monkeypatch):
        monkeypatch.delenv(suggestions.SETTING)
        monkeypatch.setattr("spanlock.suggestions.model.load", lambda name: name)
        assert suggestions.model_for(get_language("en-GB")) == "FacebookAI/roberta-base"
        assert suggestions.model_for(UKRAINIAN) == "FacebookAI/xlm-roberta-base"

    def test_a_folder_without_a_model_is_named(self, monkeypatch, tmp_path):
        monkeypatch.setenv(suggestions.SETTING, str(tmp_path))
        with pytest.raises(SpanlockError, match=f"Cannot load the suggestion model {tmp_path}"):
            suggestions.suggest(TOKENS, LOCKS, [], TICKET)
