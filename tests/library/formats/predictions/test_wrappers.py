import json
from itertools import cycle

import pytest

from spanlock.cases import Case, Pair
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats.predictions.reading import given_predictions, read_predictions
from spanlock.scoring import score

WRAPPERS = [
    *('"{t}"', '" {t} "', "“{t}”", "«{t}»", "['{t}']", "b'{t}'", "<fix>{t}</fix>", "`{t}`"),
    *("```\n{t}\n```", "```text\n{t}\n```", "**{t}**", "&quot;{t}&quot;", r"\n\n{t}"),
    *("Here is the corrected sentence: {t}", "grammar: {t}", "Korrigierter Satz: {t}"),
    *('Sure! Here you go:\n\n"{t}"', "**Corrected:** {t}", "The right version is {t}"),
    *("Fix grammatical errors in this sentence: {t}", "Please mend this. {t}"),
    *("Fix this: {s}\nFixed: {t}", "{s} => {t}", "{s} {t}", "[INST] Mend {s} [/INST] {t}"),
    *('Original: "{s}" Corrected: "{t}"', '{{"corrected": "{t}"}}', "> {t}", "- {t}"),
    *("{t}\nExplanation: a verb.", "{t} I hope that this helps!", "{t}\n\nOne verb was wrong."),
    'Here is the corrected sentence: "{t}" Let me know if you need more.',
    *("Sure! {t}", "Certainly. {t}", "_{t}_", "analysisA verb: mend it.assistantfinal{t}"),
    *("{t} (No changes needed.)", '{t} I changed "a" to "b".'),
]


@pytest.mark.parametrize("form", WRAPPERS)
def test_a_wrapper_is_taken_off_with_a_note(form, cases, sources, wavering):
    texts = [form.format(s=s, t=t) for s, t in zip(sources, wavering, strict=True)]
    found = read_predictions(InputFile.from_bytes("out.json", json.dumps(texts).encode()), cases)
    assert list(found.lines) == wavering
    assert "48 predictions" in found.warnings[0]


def test_wrappers_may_vary_and_be_on_some_lines_only(cases, targets):
    forms = cycle(["{}", "Better: {}", "It should read: {}", "{}", '"{}"'])
    texts = list(map(str.format, forms, targets))
    assert list(given_predictions(texts, cases).lines) == targets


def test_a_wrapped_list_scores_as_the_sentences_do(cases, targets):
    report = score(cases, [f'Corrected: "{text}"' for text in targets], resamples=0)
    assert report.overall.scores.figures()["f"] == 100
    assert "48 predictions are wrapped" in report.warnings[0]


@pytest.mark.parametrize("form", ["{}", '"{}"', "Answer: {}"])
def test_a_sentences_own_quotes_and_colons_stay(form, cases, targets):
    own = [
        Pair("Come in , please .", '" Come in , please . "'),
        Pair('" Sit down . "', '" Sit down . "'),
        Pair("Oh darn it , heck !", "Oh **** it , ***k !"),
        Pair("Note the shop close early .", "Note : the shop closes early ."),
        Pair("Here is the correct key : a red ones .", "Here is the correct key : a red one ."),
    ]
    wanted = [*targets, *(pair.target for pair in own)]
    found = given_predictions(map(form.format, wanted), [*cases, *(Case(it, ()) for it in own)])
    assert list(found.lines) == wanted


def test_a_remark_in_place_of_the_sentence_leaves_it_uncorrected(cases, sources, targets):
    found = given_predictions(["No errors found.", *targets[1:]], cases)
    assert list(found.lines) == [sources[0], *targets[1:]]
    assert "1 prediction is a remark" in found.warnings[0]


def test_a_full_stop_on_every_line_is_no_wrapper(sources):
    bare = [Case(Pair(it[:-2], it[:-2]), ()) for it in sources]
    assert list(given_predictions(sources, bare, use_targets=False).lines) == sources


def test_words_that_every_sentence_needs_stay():
    endings = ["bark at night .", "sleep all day long .", "like their new basket ."]
    pairs = [Pair(f"Me dog {it}", f"All of my dogs {it}") for it in endings]
    wanted = [pair.target for pair in pairs]
    assert list(given_predictions(wanted, [Case(it, ()) for it in pairs]).lines) == wanted


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda n, text: text.replace(" ", " ~~a~~ ", 1), "contain markup"),
        (lambda n, text: text + f" w{n}x" * 20, "much longer"),
        (lambda n, text: f"✅ {text}", "before or after"),
        (lambda n, text: f"Answer - {text}", "before or after"),
        (lambda n, text: f"{text} {text}", "with no other text"),
        (lambda n, text: f"{text} Done{n} .", "before or after"),
    ],
)
def test_what_cannot_be_told_from_the_sentence_is_refused(spoil, cause, cases, targets):
    with pytest.raises(InputError, match=cause):
        given_predictions([spoil(*it) for it in enumerate(targets)], cases)
