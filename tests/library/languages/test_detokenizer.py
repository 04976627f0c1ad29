import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.languages.detokenizer import detokenize
from spanlock.scoring.respacing import respace

EXAMPLES = [
    ("I 'm late , are n't I ?", "I'm late, aren't I?"),
    ("We CA N'T stay ; it ’s late ...", "We CAN'T stay; it’s late..."),
    ('She said , " Go home . " So I went .', 'She said, "Go home." So I went.'),
    ('" A " and " B " differ .', '"A" and "B" differ.'),
    ('That is all , " he said .', 'That is all," he said.'),
    ('It ended there . "', 'It ended there."'),
    ("The boys ' bikes and the girls ' hats", "The boys' bikes and the girls' hats"),
    ("He calls it ' home ' now .", "He calls it 'home' now."),
    ("It costs $ 5 ( or 20 % ) more .", "It costs $5 (or 20%) more."),
    ("A well - known and / or “ odd ” tale", "A well-known and/or “odd” tale"),
    ("- Yes -- if you like .", "- Yes -- if you like."),
    ("So it ' s true .", "So it ' s true."),
    ("", ""),
]


@pytest.mark.parametrize(("tokens", "text"), EXAMPLES)
def test_tokens_become_text_as_people_type_it(tokens, text):
    assert detokenize(tokens) == text


@pytest.mark.parametrize(("tokens", "text"), EXAMPLES)
def test_the_scorer_puts_every_space_back(tokens, text):
    assert respace(tokens, text) == tokens


@given(st.lists(st.sampled_from(["cats", "n't", "'s", "5", "é", *"\"'()-/$,.“”"]), max_size=12))
def test_only_spaces_are_taken_away(tokens):
    text = detokenize(" ".join(tokens))
    assert text.replace(" ", "") == "".join(tokens)
    assert text == " ".join(text.split())


def test_the_scorer_undoes_detokenising_on_the_released_benchmark(real_data):
    originals = [case.original.source for case in read_benchmark_path(real_data / "robustgec")]
    assert [source for source in originals if respace(source, detokenize(source)) != source] == []
