"""A benchmark that comes in as work: to review, to count as accepted, or to repair."""

import json

import pytest

from spanlock.edits import Edit
from spanlock_server.workflow.models import Case, Change, Kind, Stage, Variant
from spanlock_server.workflow.services import annotating, flow, leases
from tests.server.files import FLAWED, SOUND, block, download, imported, released, upload, variant
from tests.server.lab import NOUNS, PAIR, api, codes, run_jobs, swaps


def jsonl(origin, nouns):
    provenance = {"origin": origin, "approval": "reviewed", "author": "P002"}
    variants = [
        dict(zip(("source", "target"), variant(noun), strict=True), provenance=provenance)
        for noun in nouns
    ]
    return json.dumps({"source": PAIR.source, "target": PAIR.target, "variants": variants}) + "\n"


def provenances(lab):
    line = download(lab.admin, released(lab), "cases.jsonl")
    return [variant["provenance"] for variant in json.loads(line)["variants"]]


def next_annotation(lab):
    return api(lab.annotator).post("/api/v1/projects/lab/annotations/next/").json()


@pytest.mark.parametrize(
    ("entry", "stages", "fates"),
    [
        ("review", ["review", "review", "review"], {"review": 9, "faulty": 2}),
        ("accepted", ["complete", "open", "open"], {"accepted": 9, "faulty": 2}),
        ("drafts", ["open", "open", "open"], {"drafts": 9, "faulty": 2}),
        ("ignored", ["open", "open", "open"], {}),
    ],
)
def test_cases_start_just_as_the_flow_would_leave_them(lab, entry, stages, fates):
    corpus = imported(lab, SOUND + FLAWED + block(variant("dog")), "para.txt", variants=entry)
    assert corpus["report"]["variants"] == fates

    def states():
        return list(
            Case.objects.order_by("pk").values("stage", "seats", "completed_on", "round__is_closed")
        )

    before = states()
    assert [state["stage"] for state in before] == stages
    for case in Case.objects.all():
        flow.advance(case)
    assert states() == before
    assert Change.objects.count() == Variant.objects.count()


def test_a_lab_repairs_the_faulty_variants_and_releases_the_result(lab):
    imported(lab, FLAWED, "para.txt", variants="accepted")
    slots = next_annotation(lab)["variants"]
    assert [slot["accepted"] for slot in slots] == [True, False, True, False, True]
    assert slots[1]["edits"] == [{"start": 8, "end": 9, "text": "tutor"}]
    assert "My brother goes to library" in slots[1]["reasons"][0]

    lab.annotate(swaps(["tutor", "dog"]))
    assert lab.review().stage == Stage.COMPLETE
    repaired = block(*map(variant, ["aunt", "tutor", "coach", "dog", "cat"]))
    assert download(lab.admin, released(lab), "para.txt").decode() == repaired
    made = [(item["origin"], item["approval"], item["author"]) for item in provenances(lab)]
    assert made[0] == ("imported", "unreviewed", "")
    assert made[3] == ("person", "reviewed", lab.annotator.pseudonym)


def test_an_imported_variant_that_reviewers_reject_goes_to_an_annotator(lab):
    imported(lab, SOUND, "para.txt")
    assert lab.review(reject=[2]).stage == Stage.OPEN
    assert next_annotation(lab)["variants"][2]["edits"] == []
    lab.annotate(swaps(["cat"]))
    assert lab.review().stage == Stage.COMPLETE


def test_variants_beyond_what_a_case_takes_are_counted_and_sound_ones_preferred(lab):
    lab.configure(variants_per_case=3)
    corpus = imported(lab, FLAWED, "para.txt", variants="accepted")
    assert corpus["report"]["variants"] == {"accepted": 3, "surplus": 2}
    assert Case.objects.get().stage == Stage.COMPLETE


def test_synthetic_variants_go_to_review_and_stay_synthetic(lab):
    lab.configure(review_share=0)
    imported(lab, jsonl("synthetic", NOUNS[:5]), "made.jsonl")
    lab.review()
    made = {(item["origin"], item["approval"], item["author"]) for item in provenances(lab)}
    assert made == {("synthetic", "reviewed", "")}


def test_a_synthetic_draft_never_passes_as_the_annotators_work(lab):
    imported(lab, SOUND, "para.txt", variants="drafts", synthetic=True)
    drafts = [[Edit(**edit) for edit in slot["edits"]] for slot in next_annotation(lab)["variants"]]
    written = [annotating.Written(tuple(edits)) for edits in [*drafts[:4], *swaps(["cat"])]]
    annotating.submit(lab.annotator, leases.take_next(lab.annotator, Kind.ANNOTATION).pk, written)
    run_jobs()
    lab.review()
    made = [(item["origin"], item["author"], item["assisted"]) for item in provenances(lab)]
    assert made == [*[("synthetic", "", False)] * 4, ("person", lab.annotator.pseudonym, True)]


def test_synthetic_variants_cannot_count_as_accepted(lab):
    marked = upload(lab, jsonl("synthetic", NOUNS[:5]), "made.jsonl", variants="accepted")
    declared = upload(lab, SOUND, "para.txt", variants="accepted", synthetic=True)
    assert codes(marked) == codes(declared) == ["bad_option"]

    far_down = "".join(jsonl("person", [noun]) for noun in NOUNS) + jsonl("synthetic", ["niece"])
    imported(lab, far_down, "mixed.jsonl", variants="accepted")
    assert set(Variant.objects.values_list("origin", "status", "author")) == {
        ("imported", "accepted", None),
        ("synthetic", "review", None),
    }


def test_a_files_own_locks_give_way_to_errants(lab):
    case = json.loads(jsonl("person", ["cat"])) | {"locks": []}
    imported(lab, json.dumps(case), "cases.jsonl")
    assert [lock.correction for lock in Case.objects.get().original.locks] == ["goes", "the"]
