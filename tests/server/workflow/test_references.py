"""A case with several references, from its import to a score and to another server."""

import json

import pytest

from spanlock.cases import Pair
from spanlock.edits import Edit
from spanlock.files.inputs import InputFile
from spanlock.formats import reading
from spanlock_server.accounts.models import User
from spanlock_server.corpora.models import Original
from spanlock_server.evaluation.models import Submission
from spanlock_server.transfer.restoring import restore_project
from spanlock_server.workflow.models import PlantedFault, Stage, Status, Variant
from tests.server.files import attached, download, imported, released, upload
from tests.server.lab import NOUNS, PAIR, api, browser, codes, run_jobs, swaps
from tests.server.pages import OpenForm

SECOND = "My brother went to a library with an old friend ."
BOTH = Pair(PAIR.source, PAIR.target, other_targets=(SECOND,))
PARALLEL = {"name": "source.txt", "more": [PAIR.target, SECOND]}


def post(who, path, body=None):
    return api(who).post(f"/api/v1/{path}", body or {}, format="json")


def complete(lab):
    imported(lab, PAIR.source, **PARALLEL)
    lab.annotate()
    return lab.review()


def targets(noun):
    return tuple(target.replace("friend", noun) for target in BOTH.targets)


def test_the_preview_says_how_much_stays_editable_with_all_references_and_with_one(lab):
    corpus = upload(lab, PAIR.source, preview=True, **PARALLEL).json()
    assert corpus["preview"]["references"] == 2
    assert corpus["preview"]["editable"] == {"tokens": 0.8, "sentences": 1, "is_estimate": False}
    form = OpenForm(browser(lab.admin), f"/projects/lab/corpora/{corpus['id']}/", "name")
    assert "80% of the words" in form.client.get(form.path).text
    form.save(annotator="0")
    assert "90% of the words" in form.client.get(form.path).text


def test_a_word_that_only_the_second_reference_changes_is_refused(lab):
    imported(lab, PAIR.source, **PARALLEL)
    work = post(lab.annotator, "projects/lab/annotations/next/").json()
    assert work["other_targets"] == [SECOND]
    assert [lock.get("reference") for lock in work["locks"]] == [None, None, 1, 1, 1]
    edits = [(6, "her"), *((8, noun) for noun in NOUNS[:4])]
    variants = [{"edits": [{"start": at, "end": at + 1, "text": text}]} for at, text in edits]
    answer = post(lab.annotator, f"annotations/{work['id']}/submit/", {"variants": variants})
    assert codes(answer) == ["touches_lock"]


def test_a_variant_goes_back_if_it_changes_the_edits_of_the_second_reference_alone(lab):
    source, first = "We saw very big birds .", "We saw very big birds !"
    lab.add_cases(Pair(source, first), Pair(source, first, other_targets=("We saw big birds .",)))
    # Of “very very”, ERRANT deletes the first, and that is not the locked one.
    edits = [(Edit(0, 1, word),) for word in ("They", "You", "I", "He")]
    edits.append((Edit(2, 2, "very"),))
    assert [lab.annotate(edits).stage for _ in range(2)] == [Stage.REVIEW, Stage.RETURNED]


def test_a_release_holds_every_reference_and_a_score_picks_among_them(lab):
    assert complete(lab).stage == Stage.COMPLETE
    release = released(lab)
    expected = [BOTH.targets, *map(targets, NOUNS[:5])]
    for name in ("cases.jsonl", "cases.csv", "cases.xlsx", "input.m2", "release.zip"):
        sentences = reading.read([InputFile.from_bytes(name, download(lab.admin, release, name))])
        assert [it.targets for s in sentences for it in s.case.samples] == expected, name
    page = browser(lab.admin).get(f"/projects/lab/releases/{release['id']}/")
    assert "(first reference only)" in page.text
    output = attached("out.txt", "\n".join(second for _, second in expected))
    path = f"/api/v1/releases/{release['id']}/submissions/"
    assert api(lab.researcher).post(path, {"name": "Second", "file": output}).status_code < 300
    run_jobs()
    scores = Submission.objects.get(name="Second").scores
    assert (scores["original"]["f"], scores["lower"]["f"], scores["strict_crs"]) == (100, 100, 100)


def test_a_benchmark_with_references_is_imported_with_its_variants(lab):
    variants = [
        {"source": PAIR.source.replace("friend", noun), "target": first, "other_targets": [second]}
        for noun in NOUNS[:5]
        for first, second in [targets(noun)]
    ]
    case = {"source": PAIR.source, "target": PAIR.target, "other_targets": [SECOND]}
    imported(lab, json.dumps(case | {"variants": variants}), "cases.jsonl", variants="review")
    assert [it.pair.targets for it in Variant.objects.all()] == list(map(targets, NOUNS[:5]))


def test_a_planted_fault_has_as_many_targets_as_a_real_variant(lab):
    lab.configure(gold_share=10)
    lab.add_case(Pair(PAIR.source, PAIR.target, other_targets=(PAIR.target.replace("the", "a"),)))
    lab.annotate()
    shown = PlantedFault.objects.get().as_variant()
    stored = Variant.objects.get(pk=shown.pk)
    assert len(shown.other_targets) == 1
    assert shown.other_targets != stored.other_targets


@pytest.mark.parametrize(
    ("body", "others", "live"),
    [
        ({"target": PAIR.target.replace("goes", "ran")}, [SECOND], 5),
        ({"other_targets": [""]}, [], 5),
        (
            {"other_targets": [SECOND.replace("friend", "pal")]},
            [SECOND.replace("friend", "pal")],
            0,
        ),
    ],
)
def test_each_reference_can_be_corrected_or_dropped(lab, body, others, live):
    case = complete(lab)
    answer = post(lab.admin, f"cases/{case.pk}/target/", {"target": PAIR.target} | body)
    assert answer.status_code < 300
    run_jobs()
    assert Original.objects.get().other_targets == others
    carried = Variant.objects.filter(status=Status.REVIEW)
    assert [len(variant.other_targets) for variant in carried] == [len(others)] * live


def test_a_restored_project_keeps_its_references(lab):
    lab.add_case(BOTH)
    lab.annotate(swaps(NOUNS[:5]))
    content = api(lab.admin).get("/api/v1/projects/lab/export/").getvalue()
    operator = User.objects.create(username="operator", is_superuser=True)
    restore_project(operator, InputFile.from_bytes("lab.zip", content), "copy")
    ours, copy = Original.objects.order_by("pk")
    assert (copy.pair, copy.locks) == (BOTH, ours.locks)
    assert [it.pair.targets for it in copy.case.variants.all()] == list(map(targets, NOUNS[:5]))
