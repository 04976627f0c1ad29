import pytest

from spanlock.formats.corpus import forecast
from spanlock.formats.corpus.sampling import Selection, select, with_locks
from spanlock.formats.corpus.sentences import Sentence


@pytest.fixture(scope="module")
def sentences(pairs):
    faulty = [Sentence(source, target) for source, target in pairs[:12]]
    twice = [Sentence(source[:-2], target) for source, target in pairs[12:18]]
    free = [Sentence(target, target) for _, target in pairs[18:]]
    return list(with_locks([*faulty, *twice, *free]))


def taken(sentences, selection):
    counter = forecast.Forecast(selection)
    for sentence in sentences:
        counter.add(sentence)
    return counter.taken()


@pytest.mark.parametrize("errors", [{}, {"min_errors": 1}, {"min_errors": 2}, {"max_errors": 1}])
@pytest.mark.parametrize("share", [None, 0, 0.25, 1])
@pytest.mark.parametrize("size", [None, 9, 2**63])
def test_the_forecast_is_what_the_selection_takes(sentences, errors, share, size):
    selection = Selection(max_tokens=9, error_free_share=share, size=size, **errors)
    assert taken(sentences, selection) == (len(list(select(sentences, selection, iter))), False)


def test_a_filter_on_errors_is_estimated_for_a_large_corpus(sentences, monkeypatch):
    monkeypatch.setattr(forecast, "SAMPLE_SIZE", 5)
    assert taken(sentences, Selection(max_errors=9)) == (40, True)
