"""What the work pages are told agrees with what is stored."""

from datetime import timedelta

import pytest
from django.utils import timezone

from spanlock.cases import Pair
from spanlock_server.workflow.models import Activity, Assignment
from spanlock_server.workflow.services import leases
from tests.server.lab import NOUNS, PAIR, api, codes, run_jobs, swaps


def post(member, path, **body):
    return api(member).post(f"/api/v1/{path}/", body, format="json")


def take(member, kind="annotation"):
    return post(member, f"projects/lab/{kind}s/next").json()


def written(texts, start=8):
    return [{"edits": [{"start": start, "end": start + 1, "text": text}]} for text in texts]


def told(member):
    standing = api(member).get("/api/v1/projects/lab/standing/").json()
    return [item["detail"] for item in standing["handed_on"]]


def expire():
    Assignment.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    leases.reclaim_expired()


def test_a_filled_gap_is_refused_while_typing_and_on_submit(lab):
    lab.add_case()
    pk = take(lab.annotator)["id"]
    variants = written(["the museum", "big library", "A shop", "museum", "shop"], start=4)
    found = post(lab.annotator, f"annotations/{pk}/check", variants=variants).json()["findings"]
    errors = post(lab.annotator, f"annotations/{pk}/submit", variants=variants).json()["errors"]
    for refusals in ([item for item in found if item["level"] == "refusal"], errors):
        assert [(item["variant"], item["code"]) for item in refusals] == [
            (0, "touches_lock"),
            (2, "touches_lock"),
        ]


def test_a_token_that_the_original_has_whole_is_stored_whole(lab):
    case = lab.add_case(
        Pair(*(text.replace("his", "his/her") for text in (PAIR.source, PAIR.target)))
    )
    pk = take(lab.annotator)["id"]
    post(lab.annotator, f"annotations/{pk}/submit", variants=written(["his/her dog", *NOUNS[:4]]))
    assert case.variants.get(slot=0).source.endswith("his/her old his/her dog .")


def test_a_copy_of_a_later_accepted_variant_is_refused_at_its_own_place(lab):
    lab.add_case()
    lab.annotate()
    lab.review(reject=[0])
    pk = take(lab.annotator)["id"]
    variants = written([NOUNS[3], *NOUNS[1:5]])
    for route, key in (("check", "findings"), ("submit", "errors")):
        (refusal,) = post(lab.annotator, f"annotations/{pk}/{route}", variants=variants).json()[key]
        assert (refusal["variant"], refusal["detail"]) == (0, "This is the same as variant 4.")


def test_reviewers_see_each_variants_own_number_and_that_it_was_rejected_before(lab):
    lab.add_case()
    lab.annotate()
    lab.review(reject=[1, 3])
    lab.annotate(swaps([NOUNS[1], "aunt"]))
    variants = take(lab.reviewers[0], "review")["variants"]
    assert [(item["number"], [one["code"] for one in item["warnings"]]) for item in variants] == [
        (2, ["rejected_before"]),
        (4, []),
    ]


def test_a_comment_that_is_sent_again_is_stored_once(lab):
    case = lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0], reject=[0])
    lab.judge(lab.reviewers[1])
    pk = take(lab.reviewers[2], "adjudication")["id"]
    for text in ("Close.", "Close.", "Settled."):
        post(lab.reviewers[2], f"adjudications/{pk}/comments", text=text)
    assert [comment.text for comment in case.comments.all()] == ["Close.", "Settled."]


def test_a_skip_can_be_taken_back_with_its_draft(lab):
    case = lab.add_case()
    pk = take(lab.annotator)["id"]
    leases.save_draft(lab.annotator, Activity.ANNOTATION, pk, written(["aunt"]), 0)
    post(lab.annotator, f"annotations/{pk}/skip")
    for _ in range(2):
        work = post(lab.annotator, f"annotations/{pk}/unskip").json()
        assert (work["id"], work["draft"]) == (pk, written(["aunt"]))
    case.refresh_from_db()
    assert case.stage == "annotating"


def test_a_skip_stands_once_a_colleague_has_the_case(lab):
    lab.add_case()
    pk = take(lab.annotator)["id"]
    post(lab.annotator, f"annotations/{pk}/skip")
    take(lab.annotator2)
    assert codes(post(lab.annotator, f"annotations/{pk}/unskip")) == ["case_taken"]
    assert Assignment.objects.get(pk=pk).excludes_member
    assert told(lab.annotator) == []


def test_whoever_lost_a_case_to_a_colleague_is_told(lab):
    case = lab.add_case()
    pk = take(lab.annotator)["id"]
    expire()
    assert told(lab.annotator) == []
    take(lab.annotator2)
    news = f"Case #{case.pk} was given to someone else, because your time ran out."
    assert (told(lab.annotator), told(lab.annotator2)) == ([news], [])
    refusal = post(lab.annotator, f"annotations/{pk}/submit", variants=written(NOUNS[:5]))
    assert refusal.json()["errors"][0]["detail"].startswith(news)


def test_an_author_who_is_out_of_rounds_is_told_once_a_colleague_has_the_case(lab):
    lab.configure(max_rounds=1)
    case = lab.add_case()
    lab.annotate()
    lab.review(reject=[0])
    take(lab.annotator2)
    assert told(lab.annotator) == [
        f"Case #{case.pk} was given to someone else, because you used all your attempts."
    ]


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_reviewer_is_told_without_the_cases_number(lab, is_taken):
    lab.configure(reviewers_per_variant=1)
    lab.add_case()
    lab.annotate()
    run_jobs()
    take(lab.reviewers[0], "review")
    expire()
    take(lab.reviewers[1 if is_taken else 0], "review")
    news = "Your unfinished review was given to someone else, because your time ran out."
    assert told(lab.reviewers[0]) == [news] * is_taken
