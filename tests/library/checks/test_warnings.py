"""In these sentences `[old>new]` is an edit, and `{error>correction>type}` a lock."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanlock.checks import Limits, lexicon, refusals, warnings
from spanlock.checks.registry import CHECKS, Level
from spanlock.edits import Edit, Span
from spanlock.locks import Lock

DOUBTED = [
    ("misspelling", "We saw a [big>beautifull] lake ."),
    ("misspelling", "We swam in the [river>河] ."),
    ("misspelling", "They [never>dont] swim here ."),
    ("misspelling", "We flew to [Germany>Germny] last year ."),
    ("misspelling", "Trains are faster [than>then] buses ."),
    ("misspelling", "She found [something>some thing] in the attic ."),
    ("a_an", "She ate a [pear>apple] at noon ."),
    ("a_an", "It was an [old>useful] map ."),
    ("a_an", "He is a [>honest] man ."),
    ("agreement", "The [dog>dogs] is asleep on the sofa ."),
    ("agreement", "My sister [likes>enjoy] long walks ."),
    ("agreement", "Tom [>and Mary] is in the garden ."),
    ("agreement", "I bought these [apples>banana] today ."),
    ("agreement", "She is one of my [friends>neighbour] ."),
    ("verb_form", "We can [meet>talked] after lunch ."),
    ("verb_form", "She has [eaten>took] the cake ."),
    ("verb_form", "He opened the door and [walked>walks] inside ."),
    ("word_form", "She sang [beautifully>beautiful] last night ."),
    ("word_form", "He gave us some useful [tips>advices] ."),
    ("word_form", "The teacher helped [them>they] with the task ."),
    ("word_form", "This road is [>more] safer than that one ."),
    ("article", "She bought [a>] bicycle in May ."),
    ("article", "We saw [snow>elephant] there ."),
    ("article", "They live in [>the] Spain ."),
    ("article", "I lost my [>the] keys ."),
    ("preposition", "It depends [on>of] the weather ."),
    ("preposition", "We discussed [>about] the plan ."),
    ("missing_word", "My uncle [is>] a doctor ."),
    ("missing_word", "I think [it>] is late ."),
    ("missing_word", "We want [to>] leave early ."),
    ("missing_word", "They listen [to>] music ."),
    ("doubled_word", "We went [>to] to the lake ."),
    ("lost_capital", "[Many>some] people like tea ."),
    ("lost_capital", "[Sadly ,>] the shop was shut ."),
    ("lost_capital", "She speaks [French>spanish] at home ."),
    ("stray_capital", "[>Today] The shop is shut ."),
    ("lost_full_stop", "The shop is shut [.>today]"),
    ("lost_full_stop", "It rained [. We>, we] stayed at home ."),
    ("comma", "When it rains [,>] we stay at home ."),
    ("comma", "[However>] , we stayed at home ."),
    ("comma", "My older brother [>,] likes chess ."),
    ("unbalanced_quote", 'She said " hello [">] to us .'),
    ("unbalanced_quote", "We met Ann [>( my cousin] at the station ."),
    ("lock_cue", "[She>They] {like>likes>R:VERB:SVA} tea ."),
    ("lock_cue", "We {visit>visited>R:VERB:TENSE} her [yesterday>often] ."),
    ("lock_cue", "We {visit>visited>R:VERB:TENSE} her [>tomorrow] ."),
    ("lock_cue", "I have [two>a] {cat>cats>R:NOUN:NUM} ."),
    ("lock_cue", "It [depends>consists] {of>on>R:PREP} the weather ."),
    ("lock_cue", "I [enjoy>want] {to swim>swimming>R:VERB:FORM} in the sea ."),
    ("a_an", "She ate {a>an>R:DET} [apple>pear] ."),
]

SOUND = [
    "She ate a [pear>banana] at noon .",
    "She ate [a pear>an apple] at noon .",
    "We met [Ann>Xolani] at the station .",
    "I like the [shape>color] and the [size>flavour] of it .",
    "It is a [good>well-known] book .",
    "They [often>do n't] swim here .",
    "The [police>team] are in the hall .",
    "[Sadly , the>The] shop was shut .",
    "We bought tea , milk [,>] and bread .",
    "She [had>had had] enough by then .",
    "We saw [rain>snow] there .",
    'She said [hello>" good morning "] to us .',
    "She {like>likes>R:VERB:SVA} [tea>coffee] .",
    "The [dog>cat] {like>likes>R:VERB:SVA} milk .",
    "I have [two>several] {cat>cats>R:NOUN:NUM} .",
    "He has [asthma>hyperlipidemia] .",
    "[>Yesterday ,] I {recieved>received>R:SPELL} {>a>M:DET} [letter>parcel] .",
    # Errors that the corpus left in are not the perturbation's.
    "the dogs is [asleep>awake] in a old kennnel",
    "The [dogs>cats] is asleep .",
    # Nor are words that an edit types again.
    "We saw a [beautifull lake>beautifull river] .",
]


def draft(text):
    tokens, locks, edits = [], [], []
    for part in re.split(r"(\[.*?\]|\{.*?\})", text):
        old, *rest = part.strip("[]{}").split(">")
        start = len(tokens)
        tokens += old.split()
        if len(rest) == 1:
            edits.append(Edit(start, len(tokens), *rest))
        elif rest:
            locks.append(Lock(start, len(tokens), *rest))
    assert refusals(tokens, locks, [edits], Limits()) == []
    return tokens, locks, [edits]


@pytest.mark.parametrize(("code", "text"), DOUBTED)
def test_a_new_error_gets_its_warning(code, text):
    assert code in {finding.code for finding in warnings(*draft(text))}


@pytest.mark.parametrize("text", SOUND)
def test_a_perturbation_that_brings_no_error_gets_no_warning(text):
    assert warnings(*draft(text)) == []


def test_every_warning_of_the_editor_has_an_example():
    need_more_than_a_draft = {"stray_quote", "empty_target", "rejected_before"}
    codes = {code for code, check in CHECKS.items() if check.level is Level.WARNING}
    assert codes - need_more_than_a_draft == {code for code, _ in DOUBTED}


def test_a_warning_names_its_variant_and_its_place_in_the_original():
    tokens, locks, _ = draft("I saw {>a>M:DET} dog {in in>in>U:PREP} the [park>] .")
    longer = Edit(0, 1, "My aunt")
    (finding,) = warnings(tokens, locks, [[longer], [longer, Edit(6, 7, "gardden")]])
    assert (finding.variant, finding.span) == (1, Span(6, 7))
    assert "Did you mean “garden”?" in finding.detail


def test_threads_get_the_same_answers():
    drafts = [draft(text) for _, text in DOUBTED[:16]]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda arguments: warnings(*arguments), drafts))
    assert found == [warnings(*arguments) for arguments in drafts]


words = st.sampled_from(sorted({word for text in SOUND for word in re.split(r"[][{}> ]", text)}))
phrases = st.lists(words | st.sampled_from(["é", "😀", "-", "8", "(", "'", "A"]), max_size=3).map(
    " ".join
)


@settings(max_examples=60)
@given(st.sampled_from(DOUBTED), st.integers(0, 8), st.integers(0, 9), phrases)
def test_any_accepted_edit_gets_an_answer_within_the_sentence(example, start, width, text):
    tokens, locks, _ = draft(example[1])
    edit = Edit(min(start, len(tokens)), min(start + width, len(tokens)), text)
    if not refusals(tokens, locks, [[edit]], Limits()):
        for finding in warnings(tokens, locks, [[edit]]):
            assert finding.level is Level.WARNING
            assert edit.start <= finding.span.start <= finding.span.end <= edit.end


def test_a_sentence_whose_target_is_empty_can_be_perturbed():
    assert warnings(*draft("{Bye .>>U:OTHER} [>Thanks .]")) == []


@pytest.mark.parametrize(
    ("article", "examples"),
    [
        ("an", "egg hour umbrella unusual uninformed X-ray MP 8 11 18th 80s"),
        ("a", "house university European one-way useful unique PhD U-turn 7 100 110"),
        (None, "historic NATO $ été"),
    ],
)
def test_the_article_follows_the_sound_and_not_the_letter(article, examples):
    found = {word: lexicon.article_for(word) for word in examples.split()}
    assert found == dict.fromkeys(found, article)


def test_a_changed_word_of_time_is_named_as_it_was_in_the_original():
    found = warnings(*draft("We {visit>visited>R:VERB:TENSE} her [yesterday>tomorrow] ."))
    assert "depends on “yesterday”" in next(it.detail for it in found if it.code == "lock_cue")
