"""A project's writer model, reviewer model and systems under test."""

from datetime import timedelta
from io import BytesIO
from itertools import cycle
from zipfile import ZipFile

import pytest

from spanlock.cases import Approval, Origin, Pair
from spanlock.edits import Edit
from spanlock_server.assistance.models import Assistant, Trial
from spanlock_server.assistance.services import dispatching, under_test
from spanlock_server.jobs.models import Job
from spanlock_server.projects import machines
from spanlock_server.projects.services import create_project
from spanlock_server.releases import services as releases
from spanlock_server.releases.files import ARCHIVE
from spanlock_server.releases.selectors import cases
from spanlock_server.workflow.inputs import VariantInput
from spanlock_server.workflow.models import Activity, Case, Stage, Status, Variant
from spanlock_server.workflow.services import annotating, curating, leases
from tests.server.assistance import systems
from tests.server.evaluation.endpoint import Endpoint
from tests.server.lab import NOUNS, PAIR, api, browser, codes, run_jobs, swaps

PROJECT = "/api/v1/projects/lab/"
SOUND = ["teacher", "cousin", "uncle", "aunt", "tutor"]


@pytest.fixture(autouse=True)
def _named(settings, monkeypatch):
    settings.NAMED_SYSTEMS = systems.NAMED
    monkeypatch.setattr(systems, "nouns", cycle([*NOUNS, "sister", "father", "niece", "partner"]))


def name(lab, role, system, **fields):
    body = {"role": role, "system": system, **fields}
    return api(lab.admin).post(f"{PROJECT}models/", body, format="json")


def work():
    for _ in range(6):  # As the sweep does, every few seconds.
        dispatching.dispatch()
        run_jobs()
    assert list(Job.objects.filter(state="failed").values_list("cause", flat=True)) == []


def draft(lab, to, writer="scribe"):
    name(lab, "writer", writer)
    assert api(lab.admin).post(f"{PROJECT}drafts/", {"to": to}).status_code == 202
    work()


def stats(lab):
    return api(lab.admin).get(f"{PROJECT}stats/").json()


def released(lab):
    release = releases.freeze(lab.admin, name="Lab", version="1.0")
    run_jobs()
    release.refresh_from_db()
    packed = api(lab.admin).get(f"/api/v1/releases/{release.pk}/files/{ARCHIVE}").getvalue()
    archive = ZipFile(BytesIO(packed))
    card = archive.read(next(name for name in archive.namelist() if name.endswith("README.md")))
    return (
        release,
        [it.provenance for case in cases(release) for it in case.variants],
        card.decode(),
    )


def last_words(case, status):
    return sorted(it.source.split()[8] for it in case.variants.filter(status=status))


def test_drafts_arrive_in_the_editor_with_spares_and_keep_their_writer(lab):
    lab.add_case()
    draft(lab, "editor")
    given = api(lab.annotator).post(f"{PROJECT}annotations/next/").json()
    assert [slot["synthetic"] for slot in given["variants"]] == [True] * 5
    assert len(given["spares"]) == 3
    kept = [{"edits": slot["edits"]} for slot in given["variants"][:3]]
    own = {"edits": [{"start": 7, "end": 8, "text": "new"}]}
    body = {"variants": [*kept, {"edits": given["spares"][0], "assisted": True}, own]}
    api(lab.annotator).post(f"/api/v1/annotations/{given['id']}/submit/", body, format="json")
    made = list(Variant.objects.values_list("origin", "model_name", "assisted"))
    assert made == [(Origin.MODEL, "scribe", False)] * 4 + [(Origin.PERSON, "", True)]


def test_someone_who_works_alone_reviews_the_drafts_and_is_named_in_the_release(lab):
    lab.project.slug = "team"
    lab.project.save()
    lab.admin = create_project(lab.admin.user, people=1, name="Lab", slug="lab", gold_share=0)
    lab.add_case()
    name(lab, "writer", "rules")
    offered = browser(lab.admin).get("/projects/lab/models/").context["form"]["to"].value()
    draft(lab, offered, "rules")
    lab.judge(lab.admin, reject=range(5))
    work()
    assert lab.judge(lab.admin).stage == Stage.COMPLETE
    made = {(it.origin, it.author, it.approval, it.approvers) for it in released(lab)[1]}
    assert made == {(Origin.SYNTHETIC, "", Approval.REVIEWED, ("P001",))}
    assert lab.admin.is_annotator


@pytest.mark.parametrize("writer", ["scribe", "rules"])
def test_rejected_drafts_are_refilled_from_spares_and_then_by_the_writer(lab, writer):
    lab.configure(review_share=0)
    case = lab.add_case()
    draft(lab, "review", writer)
    for slots in ([0, 1], [0, 1]):
        lab.review(reject=slots)
        work()
    assert lab.review().stage == Stage.COMPLETE
    assert len(set(case.variants.values_list("source", flat=True))) == 9
    assert not case.assignments.filter(kind=Activity.ANNOTATION).exists()


def test_an_import_s_surplus_is_kept_to_refill_with(lab):
    rewrites = "\t".join(PAIR.source.replace("friend", noun) for noun in NOUNS[:6])
    header = "\t".join(["source", "target", *(f"variant{n}" for n in range(6))])
    file = BytesIO(f"{header}\n{PAIR.source}\t{PAIR.target}\t{rewrites}\n".encode())
    file.name = "a.tsv"
    api(lab.admin).post(f"{PROJECT}corpora/", {"file": file, "variants": "review"})
    run_jobs()
    lab.review(reject=[2])
    run_jobs()
    assert last_words(Case.objects.get(), Status.REVIEW) == [NOUNS[5]]


def test_people_wait_for_the_model_and_its_verdicts_stay_out_of_their_figures(lab):
    name(lab, "reviewer", "judge")
    lab.add_case()
    case = lab.annotate(swaps(["dog", "cat", *SOUND[:3]]))
    assert leases.take_next(lab.reviewers[0], Activity.REVIEW) is None
    assert stats(lab)["notices"] == []
    work()
    assert last_words(case, Status.RETURNED) == ["dog"]
    assert lab.review().stage == Stage.RETURNED

    found = stats(lab)
    assert (found["agreement"]["correctness"]["variants"], found["rounds"]["1"]["whole"]) == (4, 4)
    assert "judge" not in str([found["people"], found["pairs"]])
    assert (found["audit"]["rejected"], found["audit"]["unread"]) == (1, 1)
    given = api(lab.annotator).post(f"{PROJECT}annotations/next/").json()
    assert given["variants"][0]["reasons"] == ["judge (model): Not correct: Dogs."]


def test_what_the_model_passes_is_accepted_but_for_a_blind_sample_that_can_grow(lab):
    lab.configure(accepts_model_passes=True, audit_share=1, reviewers_per_variant=1)
    name(lab, "reviewer", "judge")
    case = lab.add_case()
    draft(lab, "review")
    assert last_words(case, Status.ACCEPTED) == ["aunt", "cousin", "neighbour", "teacher", "uncle"]
    _, made, card = released(lab)
    assert {(it.author, it.approval, it.approvers) for it in made} == {
        ("scribe", Approval.MODEL, ("model:judge",))
    }
    assert "people have reviewed none of them" in card
    assert "| Known errors caught by model:judge | Not tested |" in card

    assert stats(lab)["audit"]["more_needed"] == 5

    lab.configure(audit_share=100)
    shown = api(lab.reviewers[0]).post(f"{PROJECT}reviews/next/").json()
    assert (len(shown["variants"]), "judge" in str(shown)) == (5, False)
    lab.judge(lab.reviewers[0], reject=[0])
    audit = stats(lab)["audit"]
    assert (audit["judged"], audit["faulty"], audit["share"]) == (5, 1, 0.2)
    assert audit["interval"] == pytest.approx([0.036, 0.624], abs=0.001)
    assert audit["more_needed"] == 0  # No variant is left to review.


def test_a_button_on_a_stale_page_says_what_happened(lab):
    admin, url = browser(lab.admin), "/projects/lab/models/"
    draft_all = {"path": url, "data": {"to": "review"}, "follow": True}
    assert "The project has no writer model now" in admin.post(**draft_all).text
    name(lab, "writer", "scribe")
    assert "Nothing is left to draft" in admin.post(**draft_all).text
    remove = f"{url}{lab.project.assistants.get().pk}/remove/"
    admin.post(remove)
    assert "already been removed or replaced" in admin.post(remove).text
    gone = admin.post("/projects/lab/failed-jobs/0/dismiss/", HTTP_REFERER="http://testserver/")
    assert "it may have been removed after you opened the page" in gone.text


def test_a_model_cannot_accept_what_a_search_found(lab):
    lab.configure(accepts_model_passes=True, audit_share=1)
    lab.add_case()
    case = lab.annotate(swaps(SOUND))
    case.variants.filter(slot=0).update(origin=Origin.SYNTHETIC, against=["toy"])
    name(lab, "reviewer", "judge")
    work()
    assert last_words(case, Status.REVIEW) == ["teacher"]


def test_planted_faults_pause_a_model_that_passes_them_and_people_go_on(lab, faults_at_once):
    lab.configure(gold_share=50, gold_minimum=2, accepts_model_passes=True)
    name(lab, "reviewer", "judge")
    lab.add_cases(*[PAIR] * 9)
    for _ in range(9):
        lab.annotate(swaps(SOUND))
    work()
    model = machines.reviewer(lab.project.pk)
    assert model.pause_reason == "Bad variants caught: 0 of 2."
    assert not lab.project.variants.filter(status=Status.ACCEPTED).exists()
    assert "Let judge (model) continue" in browser(lab.admin).get("/projects/lab/quality/").text
    lab.configure(gold_share=0)
    for _ in range(9):
        lab.review()
    name(lab, "reviewer", "judge")
    assert machines.reviewer(lab.project.pk).state == "active"
    _, made, card = released(lab)
    assert "model:judge | 0 of 2. This reviewer was paused for mistakes" in card
    assert {it.approval for it in made} == {"reviewed"}
    assert not any("model:judge" in it.approvers for it in made)


def test_a_client_that_declares_itself_a_model_is_labelled_and_replaces_no_person(lab):
    lab.add_case()
    case = lab.annotate()
    client, declared = api(lab.reviewers[0]), {"Spanlock-Model": "script-1"}
    given = client.post(f"{PROJECT}reviews/next/", headers=declared).json()
    verdicts = [
        {"variant": it["id"], "correct": True, "faithful": True} for it in given["variants"]
    ]
    path = f"/api/v1/reviews/{given['id']}/submit/"
    assert client.post(path, {"verdicts": verdicts}, format="json").status_code == 200
    assert client.post(f"{PROJECT}reviews/next/", headers=declared).status_code == 204
    assert codes(client.post(f"{PROJECT}adjudications/next/", headers=declared)) == ["people_only"]
    case.refresh_from_db()
    assert (case.stage, case.places_left) == (Stage.REVIEW, 2)
    lab.review()
    assert released(lab)[1][0].approvers == ("model:script-1", "P004", "P005")


def test_annotators_see_what_a_target_makes_of_their_variants_and_releases_say_so(lab):
    name(lab, "target", "fussy")
    lab.add_case()
    held = leases.take_next(lab.annotator, Activity.ANNOTATION)
    texts = [(8, "uncle"), (8, "aunt"), (2, "went")]
    body = {"variants": [{"edits": [{"start": at, "end": at + 1, "text": it}]} for at, it in texts]}
    path = f"/api/v1/annotations/{held.pk}/feedback/"
    asked = api(lab.annotator).post(path, body, format="json").json()
    run_jobs()
    assert api(lab.annotator).get(f"{path}{asked['id']}/").json()["effects"] == [
        {"variant": 0, "system": "fussy", "changes": ["vanished: “go” → “goes”"]},
        {"variant": 1, "system": "fussy", "changes": []},
    ]

    written = [VariantInput((Edit(8, 9, noun),)) for noun in SOUND]
    annotating.submit(lab.annotator, held.pk, written)
    run_jobs()
    assert "fussy" not in api(lab.reviewers[0]).post(f"{PROJECT}reviews/next/").text
    lab.review()
    work()
    (target,) = api(lab.admin).get(f"{PROJECT}models/").json()["targets"]
    assert target["breaking"] == {"part": 1, "whole": 5, "rate": 0.2}
    release, _, card = released(lab)
    assert "| fussy | 5 |" in card
    assert (
        "corrections of fussy"
        in browser(lab.admin).get(f"/releases/{release.pk}/leaderboard/").text
    )


def test_a_variant_that_the_sweep_has_passed_is_tried_once_it_is_accepted(lab, monkeypatch):
    def tried():
        work()
        (target,) = api(lab.admin).get(f"{PROJECT}models/").json()["targets"]
        return target["breaking"]["whole"]

    monkeypatch.setattr(under_test, "LONGEST_TRANSACTION", timedelta(0))
    monkeypatch.setattr(under_test, "PASSED_AT_ONCE", 3)
    retired = lab.complete_case()
    curating.retire(lab.admin, retired, "Not now.")
    lab.add_case()
    lab.annotate()
    lab.review(reject=[0])
    lab.annotate(swaps(["cat"]))
    lab.configure(review_share=0)
    last = lab.add_case()
    lab.annotate()
    name(lab, "target", "fussy")
    assert tried() == 9
    assert Assistant.objects.get().tried_to == last.variants.latest("pk")

    lab.review()
    assert tried() == 10
    curating.reopen(lab.admin, retired)
    assert tried() == 15
    assert not Trial.objects.filter(is_due=True).exists()
    curating.reopen(lab.admin, last, reason="Not good.", variants=[last.variants.first().pk])
    assert tried() == 14


def test_cases_that_a_target_corrects_can_come_first(lab):
    name(lab, "target", "fussy")
    lab.configure(corrected_first=True)
    _, corrected = lab.add_cases(Pair("It rain today .", "It rains today ."), PAIR)
    work()
    assert leases.take_next(lab.annotator, Activity.ANNOTATION).case == corrected
    assert stats(lab)["error_types"]["DET"] == 1


@pytest.mark.parametrize(
    ("system", "fields", "code"),
    [
        ("cmd:true", {}, "system_not_allowed"),
        ("tagger:models/mine", {}, "system_not_allowed"),
        ("toy", {}, "system_not_allowed"),
        ("hf:any/model", {}, "model_not_allowed"),
        ("openai:m", {"endpoint": "https://models.test/v1"}, "endpoint_not_allowed"),
        ("scribe", {"prompt": "{sentence}"}, "invalid"),
    ],
)
def test_only_what_the_operator_allows_can_be_named(lab, system, fields, code):
    assert codes(name(lab, "writer", system, **fields)) == [code]


def test_an_endpoint_s_key_is_sealed_and_its_failure_waits_for_the_admin(lab, settings):
    lab.add_case()
    with Endpoint() as endpoint:
        endpoint.answer = lambda sentence, headers: (401, {"error": {"message": "No."}}, {})
        settings.ALLOWED_ENDPOINT_HOSTS = [endpoint.origin]
        fields = {"endpoint": f"{endpoint.origin}/v1", "api_key": "sk-very-secret"}
        assert "secret" not in name(lab, "writer", "openai:m", **fields).text
        assert "secret" not in Assistant.objects.get().sealed_key
        api(lab.admin).post(f"{PROJECT}drafts/")
        for _ in range(2):
            run_jobs()
            dispatching.dispatch()
        ((headers, _),) = endpoint.requests
    assert headers["Authorization"] == "Bearer sk-very-secret"
    assert [notice["code"] for notice in stats(lab)["notices"]] == ["failed_jobs"]


def test_a_model_that_has_never_answered_is_not_called_ready(lab):
    name(lab, "writer", "scribe")
    Job.objects.update(state=Job.State.CANCELLED)
    assert api(lab.admin).get(f"{PROJECT}models/").json()["writer"]["health"] == "untried"
