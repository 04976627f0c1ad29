import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.exactness import detokenize
from spanlock.scoring import Settings, score
from spanlock.scoring.respacing import look_raw, respace


@pytest.mark.parametrize(
    ("source", "raw", "expected"),
    [
        ("I 'm late , are n't I ?", "I'm late, aren't I?", "I 'm late , are n't I ?"),
        ("I run everyday .", "I run every day.", "I run every day ."),
        ("I run every day .", "I run everyday.", "I run everyday ."),
        ("A well-known inn .", "A well-known inn.", "A well-known inn ."),
        ("A well - known inn .", "A well-known inn.", "A well - known inn ."),
        ("A well-knwon inn .", "A well-known inn.", "A well-known inn ."),
        ("I can not go .", "I cannot go.", "I can not go ."),
        ("I cannot go .", "I cannot go.", "I cannot go ."),
        ("He do not care", "He doesn't care, John's sure.", "He does n't care , John 's sure ."),
        ('She said " no " .', 'She said "no".', 'She said " no " .'),
        (
            "It cost 1,200.50 , e.g. rent",
            "It cost 1,200.50, e.g. rent",
            "It cost 1,200.50 , e.g. rent",
        ),
        ("I 'm here .", "I’m here.", "I ’m here ."),
        ("Tea and so on .", "Tea and so on..", "Tea and so on . ."),
        ("Wait .", "Wait...", "Wait ..."),
        ("Go away .", "", ""),
        ("Is it?Well , no .", "Is it? Well, no.", "Is it ? Well , no ."),
        ("Is it?Well , no .", "Is it?Well, no.", "Is it?Well , no ."),
        ('He wrote:"Go " .', 'He wrote: "Go".', 'He wrote : " Go " .'),
        ("Yes,- I said .", "Yes, I said.", "Yes , I said ."),
    ],
)
def test_spacing_follows_the_source(source, raw, expected):
    assert respace(source, raw) == expected


texts = st.lists(st.sampled_from([*"ab.,'- \"é", "n't", "'s", "can", "not"])).map("".join)


@given(texts, texts)
def test_respacing_only_adds_spaces(source, prediction):
    spaced = respace(" ".join(source.split()), prediction)
    assert spaced.replace(" ", "") == prediction.replace(" ", "")
    assert len(spaced.split()) >= len(prediction.split())


@pytest.mark.parametrize("tokenize", ["spacy", "none"])
def test_raw_targets_score_in_full_and_the_report_says_why(cases, targets, tokenize):
    report = score(cases, list(map(detokenize, targets)), settings=Settings(tokenize=tokenize))
    assert report.as_dict()["lower"]["f"] == 100
    assert report.respaced
    assert "48 of 48 got spaces" in report.warnings[0]


def test_respacing_can_be_turned_off(cases, targets):
    report = score(cases, list(map(detokenize, targets)), settings=Settings(respace="never"))
    assert report.as_dict()["original"]["fp"] > 0


def test_one_raw_line_among_tokenised_ones_is_no_edit(cases, sources):
    predictions = [*sources[:18], detokenize(sources[18]), *sources[19:]]
    report = score(cases, predictions, settings=Settings(tokenize="none"))
    assert report.as_dict()["original"]["fp"] == 0
    assert "1 of 48 got spaces" in report.warnings[0]


def test_dropping_punctuation_is_not_raw_text(sources):
    assert not look_raw(sources, [source.removesuffix(" .") for source in sources])


def test_a_mark_before_a_closing_quote_shows_raw_text():
    assert look_raw(['" We sing . "'], ['"We sing."'])
