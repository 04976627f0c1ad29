import pytest

from spanlock.cases import Pair
from spanlock.edits import Edit
from spanlock_server.jobs.models import Job
from spanlock_server.workflow.models import Stage, Status, Variant
from tests.server.lab import NOUNS, api, codes, run_jobs, swaps

NEXT = "/api/v1/projects/lab/annotations/next/"


def variant(start, end, text):
    return {"edits": [{"start": start, "end": end, "text": text}]}


def nouns(words):
    return [variant(8, 9, word) for word in words]


@pytest.fixture
def client(lab):
    lab.add_case()
    return api(lab.annotator)


def submit(client, variants, work=None):
    work = work or client.post(NEXT).json()
    return client.post(f"/api/v1/annotations/{work['id']}/submit/", {"variants": variants}, "json")


def test_next_gives_the_tokens_and_the_locks_with_their_gaps(client):
    work = client.post(NEXT).json()
    assert work["tokens"][:3] == ["My", "brother", "go"]
    assert work["locks"] == [
        {"start": 2, "end": 3, "correction": "goes", "type": "R:VERB:SVA"},
        {"start": 4, "end": 4, "correction": "the", "type": "M:DET"},
    ]


def test_next_gives_held_work_again_and_never_to_another(lab, client):
    assert client.post(NEXT).json()["id"] == client.post(NEXT).json()["id"]
    assert api(lab.annotator2).post(NEXT).status_code == 204


def test_targets_are_derived_and_typed_text_is_tokenised(client):
    assert (
        submit(client, [variant(7, 8, "wife's well-known"), *nouns(NOUNS[:4])]).status_code == 200
    )
    first = Variant.objects.first()
    assert first.source == "My brother go to library with his wife 's well - known friend ."
    assert first.target == "My brother goes to the library with his wife 's well - known friend ."


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (variant(2, 3, "walk"), "touches_lock"),
        (variant(4, 4, "a"), "touches_lock"),
        (variant(3, 5, "home"), "touches_lock"),
        (variant(8, 9, "friend"), "unchanged"),
        (variant(8, 8, " "), "unchanged"),
        ({"edits": []}, "unchanged"),
        (variant(8, 9, NOUNS[0]), "duplicate"),
        (variant(8, 99, "x"), "out_of_range"),
        (variant(-1, 0, "x"), "out_of_range"),
        ({"edits": variant(6, 8, "a")["edits"] + variant(7, 9, "b")["edits"]}, "overlapping_edits"),
        (variant(8, 9, "very " * 13), "too_much_change"),
    ],
)
def test_a_faulty_variant_is_refused_by_code_and_nothing_is_stored(client, bad, code):
    response = submit(client, [*nouns(NOUNS[:4]), bad])
    assert response.status_code == 400
    assert [(error["code"], error["variant"]) for error in response.json()["errors"]] == [(code, 4)]
    assert not Variant.objects.exists()


def test_the_wrong_number_of_variants_is_refused(client):
    assert codes(submit(client, nouns(NOUNS[:4]))) == ["wrong_count"]


def test_an_action_that_the_project_forbids_is_refused(lab, client):
    lab.configure(allow_delete=False)
    assert codes(submit(client, [*nouns(NOUNS[:4]), variant(7, 8, "")])) == ["action_not_allowed"]


def test_a_repeated_submit_has_one_effect_and_a_different_one_conflicts(client):
    work = client.post(NEXT).json()
    assert [submit(client, nouns(NOUNS[:5]), work).status_code for _ in range(2)] == [200, 200]
    assert (Variant.objects.count(), Job.objects.count()) == (5, 1)
    assert submit(client, nouns(NOUNS[1:6]), work).status_code == 409


def test_nobody_submits_anothers_work(lab, client):
    work = client.post(NEXT).json()
    assert submit(api(lab.annotator2), nouns(NOUNS[:5]), work).status_code == 404


def test_a_variant_whose_edits_differ_goes_back_at_no_cost_of_a_round(lab):
    lab.add_case(Pair("We saw a the bird in the tall tree .", "We saw a bird in the tall tree ."))
    # With “the” twice in a row, ERRANT deletes the first, and the locked one is the second.
    case = lab.annotate([*swaps(NOUNS[:4]), (Edit(3, 3, "the"),)])
    assert case.stage == Stage.RETURNED
    work = api(lab.annotator).post(NEXT).json()
    assert (work["round"], work["is_return"]) == (1, True)
    assert [bool(slot["reasons"]) for slot in work["variants"]] == [False] * 4 + [True]
    assert all(slot["edits"] for slot in work["variants"])


def test_returned_work_comes_first_with_reasons_and_frozen_variants(lab, client):
    lab.add_case()
    lab.annotate()
    fresh = client.post(NEXT).json()
    lab.review(reject=[1])
    work = client.post(NEXT).json()
    assert work["id"] != fresh["id"]
    assert work["round"] == 2
    assert [slot["accepted"] for slot in work["variants"]] == [True, False, True, True, True]
    assert work["variants"][1]["reasons"] == ["Not correct: Note on 1."]


@pytest.mark.parametrize("words", [["cat"], [NOUNS[0], "cat", *NOUNS[2:5]]])
def test_a_second_round_takes_the_new_variants_with_or_without_the_accepted(lab, client, words):
    lab.annotate()
    lab.review(reject=[1])
    assert submit(client, nouns(words)).status_code == 200
    run_jobs()
    case = lab.review()
    assert case.stage == Stage.COMPLETE
    accepted = case.variants.filter(status=Status.ACCEPTED)
    assert [item.source.split()[8] for item in accepted] == [NOUNS[0], "cat", *NOUNS[2:5]]


def test_accepted_variants_can_be_neither_changed_nor_repeated(lab, client):
    lab.annotate()
    lab.review(reject=[1])
    assert codes(submit(client, nouns(NOUNS[5:10]))) == ["wrong_count"]
    assert codes(submit(client, nouns([NOUNS[4]]))) == ["duplicate"]


def test_after_the_last_round_the_case_goes_to_another_annotator(lab, client):
    lab.configure(max_rounds=2)
    lab.annotate()
    lab.review(reject=[0])
    lab.annotate(swaps(["cat"]))
    assert lab.review(reject=[0]).stage == Stage.OPEN
    assert client.post(NEXT).status_code == 204
    work = api(lab.annotator2).post(NEXT).json()
    assert (work["round"], work["variants"][0]["edits"]) == (1, [])
    assert sum(slot["accepted"] for slot in work["variants"]) == 4


def test_a_new_number_of_variants_spares_cases_in_flight(lab, client):
    lab.add_case()
    held = client.post(NEXT).json()
    lab.configure(variants_per_case=2)
    assert len(api(lab.annotator2).post(NEXT).json()["variants"]) == 2
    assert submit(client, nouns(NOUNS[:5]), held).status_code == 200


def test_checks_while_typing_give_refusals_and_warnings_by_variant(client):
    work = client.post(NEXT).json()
    variants = [variant(2, 3, "x"), variant(8, 9, "cousin"), variant(8, 9, "techer")]
    response = client.post(
        f"/api/v1/annotations/{work['id']}/check/", {"variants": variants}, "json"
    )
    found = [(item["variant"], item["level"], item["code"]) for item in response.json()["findings"]]
    assert found == [(0, "refusal", "touches_lock"), (2, "warning", "misspelling")]


def test_a_rejected_variant_left_as_it_was_draws_a_warning(lab, client):
    lab.annotate()
    lab.review(reject=[0])
    work = client.post(NEXT).json()
    body = {"variants": [work["variants"][0], variant(8, 9, "boss")]}
    found = client.post(f"/api/v1/annotations/{work['id']}/check/", body, "json").json()["findings"]
    assert [(item["variant"], item["code"]) for item in found] == [(0, "rejected_before")]


def test_an_overridden_warning_reaches_the_reviewer(lab, client):
    lab.annotate(swaps(["techer", *NOUNS[:4]]))
    work = api(lab.reviewers[0]).post("/api/v1/projects/lab/reviews/next/").json()
    warned = [[warning["code"] for warning in item["warnings"]] for item in work["variants"]]
    assert warned == [["misspelling"], [], [], [], []]


def test_suggestions_are_off_until_the_project_turns_them_on(lab, client):
    url = f"/api/v1/annotations/{client.post(NEXT).json()['id']}/suggestions/"
    assert codes(client.post(url, {"edits": [], "word": 8}, "json")) == ["suggestions_off"]
    lab.configure(suggestions=True)
    assert codes(client.post(url, {"edits": [], "word": 2}, "json")) == ["no_such_word"]
    asked = client.post(url, {"edits": [], "word": 8}, "json").json()
    assert client.get(f"{url}{asked['id']}/").json()["state"] == "queued"


def test_a_variant_records_that_it_was_assisted(client):
    submit(client, [{**variant(8, 9, "cat"), "assisted": True}, *nouns(NOUNS[:4])])
    assert [item.assisted for item in Variant.objects.all()] == [True] + [False] * 4
