"""A benchmark that comes in as work: to review, to count as accepted, or to repair."""

import json

import pytest

from spanlock.edits import Edit
from spanlock_server.workflow.inputs import VariantInput
from spanlock_server.workflow.models import Activity, Case, Change, Stage, Variant
from spanlock_server.workflow.selectors.progress import progress
from spanlock_server.workflow.services import annotating, correcting, curating, flow, leases
from tests.server.files import FLAWED, SOUND, block, download, imported, released, upload, variant
from tests.server.lab import NOUNS, PAIR, api, browser, codes, run_jobs, swaps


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
            Case.objects.order_by("pk").values(
                "stage", "places_left", "completed_on", "round__is_closed"
            )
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
    written = [VariantInput(tuple(edits)) for edits in [*drafts[:4], *swaps(["cat"])]]
    annotating.submit(
        lab.annotator, leases.take_next(lab.annotator, Activity.ANNOTATION).pk, written
    )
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


def test_variants_of_a_source_that_the_project_has_come_with_a_warning(lab):
    assert imported(lab, SOUND, "para.txt", variants="ignored")["report"]["warnings"] == []
    (warning,) = imported(lab, SOUND, "para.txt")["report"]["warnings"]
    assert warning["code"] == "known_source"


def test_drafts_outlast_a_corrected_target_but_for_edits_on_its_locks(lab):
    older = tuple(side.replace("old", "older") for side in (PAIR.source, PAIR.target))
    imported(lab, block(variant("aunt"), older), "para.txt", variants="drafts", synthetic=True)
    correcting.correct_target(lab.admin, Case.objects.get(), PAIR.target.replace("old", "best"))
    run_jobs()
    kept, dropped, *_ = next_annotation(lab)["variants"]
    assert (kept["edits"], kept["synthetic"]) == ([{"start": 8, "end": 9, "text": "aunt"}], True)
    assert (dropped["edits"], dropped["synthetic"]) == ([], False)


def test_a_corrected_target_gets_no_synthetic_variant_accepted_unseen(lab):
    lab.configure(review_share=0)
    imported(lab, SOUND, "para.txt", variants="review", synthetic=True)
    correcting.correct_target(lab.admin, Case.objects.get(), PAIR.target.replace("goes", "went"))
    run_jobs()
    assert Case.objects.get().stage == Stage.REVIEW


@pytest.mark.parametrize("words", ["co-worker", "friend's dog"])
def test_an_accepted_variant_with_tokens_of_its_own_can_be_sent_back(lab, words):
    variants = map(variant, [words, "aunt", "tutor", "coach"])
    imported(lab, block(*variants), "para.txt", variants="accepted")
    work = next_annotation(lab)
    own = [{"start": 8, "end": 9, "text": "boss"}]
    sent = {"variants": [{"edits": slot["edits"] or own} for slot in work["variants"]]}
    response = api(lab.annotator).post(f"/api/v1/annotations/{work['id']}/submit/", sent, "json")
    assert response.status_code == 200


def test_the_admin_finds_faulty_variants_with_their_reasons(lab):
    imported(lab, SOUND + FLAWED, "para.txt", variants="accepted")
    (found,) = api(lab.admin).get("/api/v1/projects/lab/cases/?only=drafts").json()["results"]
    assert (
        "The imported text was"
        in browser(lab.admin).get(f"/projects/lab/cases/{found['id']}/").text
    )


def test_a_corpus_is_found_by_the_subset_and_ids_that_releases_give_it(lab):
    imported(lab, SOUND + FLAWED, "para.txt", variants="accepted")
    case = json.loads(download(lab.admin, released(lab), "cases.jsonl"))
    queries = [{"subset": case["subset"]}, {"q": case["id"]}, {"q": "old friend."}, {"q": "x-1"}]
    found = [api(lab.admin).get("/api/v1/projects/lab/cases/", query).json() for query in queries]
    assert [page["count"] for page in found] == [2, 1, 2, 0]


def test_cases_that_came_in_complete_do_not_set_the_pace(lab):
    imported(lab, SOUND + FLAWED, "para.txt", variants="accepted")
    assert (progress(lab.project).complete, progress(lab.project).expected_finish) == (1, None)
    lab.annotate(swaps(["boss", "dog"]))
    lab.review()
    assert (progress(lab.project).complete, progress(lab.project).pace) == (2, 1)


@pytest.mark.parametrize("entry", ["review", "accepted", "drafts"])
def test_an_import_can_be_undone_and_made_again(lab, entry):
    other = lab.complete_case()
    before = Variant.objects.count(), Change.objects.count()
    corpus = imported(lab, SOUND + FLAWED, "para.txt", variants=entry)
    assert api(lab.admin).delete(f"/api/v1/corpora/{corpus['id']}/").status_code == 204
    assert list(Case.objects.all()) == [other]
    assert (Variant.objects.count(), Change.objects.count()) == before
    assert imported(lab, SOUND + FLAWED, "para.txt")["case_count"] == 2


def test_only_the_undo_button_deletes_cases(lab):
    pk = imported(lab, SOUND, "para.txt")["id"]
    admin, url = browser(lab.admin), f"/projects/lab/corpora/{pk}/discard/"
    assert "Reload the page" in admin.post(url, follow=True).text
    assert Case.objects.count() == 1
    admin.post(url, {"undo": ""})
    assert Case.objects.count() == 0


def test_undoing_names_the_later_imports_that_may_rest_on_it(lab):
    pilot, whole = imported(lab, SOUND, "pilot.txt"), imported(lab, SOUND + FLAWED, "whole.txt")
    first, second = (
        browser(lab.admin).get(f"/projects/lab/corpora/{corpus['id']}/undo/").text
        for corpus in (pilot, whole)
    )
    assert "When “whole” was imported" in first
    assert "were skipped" not in second


@pytest.mark.parametrize("work", ["taken", "commented", "retired"])
def test_deleting_a_corpus_deletes_nothing_once_a_case_has_a_history(lab, work):
    corpus = imported(lab, SOUND + FLAWED, "para.txt", variants="drafts")
    if work == "taken":
        next_annotation(lab)
    else:
        act = curating.comment if work == "commented" else curating.retire
        act(lab.admin, Case.objects.first(), "Odd.")
    assert codes(api(lab.admin).delete(f"/api/v1/corpora/{corpus['id']}/")) == ["worked_on"]
    assert Case.objects.count() == 2
