"""The speed of the routes that annotators and reviewers call is mostly their statement count.

These are with `gold_share` at 0. The draws of a gold item and a planted fault add to "next review".
"""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from spanlock_server.accounts.services import create_token
from spanlock_server.workflow.models import Case
from tests.server.lab import NOUNS, run_jobs


@pytest.mark.parametrize("has_drafts", [False, True])
def test_the_busy_routes_run_few_statements(lab, has_drafts):
    counts = {}

    def call(name, member, path, method="post", **body):
        client = APIClient(headers={"Authorization": f"Bearer {create_token(member.user)}"})
        client.get("/api/v1/projects/")  # A token's use is noted only now and then.
        with CaptureQueriesContext(connection) as queries:
            response = getattr(client, method)(f"/api/v1/{path}/", body, "json")
        assert response.status_code == 200
        counts[name] = sum("SAVEPOINT" not in query["sql"] for query in queries)
        return response.json()

    case = lab.add_case()
    if has_drafts:
        Case.objects.update(has_drafts=True)
        for slot in (0, 1, None, None):
            edits = [{"start": 7, "end": 8, "text": "new"}]
            case.drafts.create(slot=slot, edits=edits, origin="synthetic")
    variants = [{"edits": [{"start": 8, "end": 9, "text": noun}]} for noun in NOUNS[:5]]
    pk = call("next annotation", lab.annotator, "projects/lab/annotations/next")["id"]
    call("draft", lab.annotator, f"annotations/{pk}/draft", "put", draft=variants, version=0)
    call("check", lab.annotator, f"annotations/{pk}/check", variants=variants)
    call("submit variants", lab.annotator, f"annotations/{pk}/submit", variants=variants)
    run_jobs()
    for place, reviewer in zip(["first", "last"], lab.reviewers, strict=False):
        review = call(f"{place} next review", reviewer, "projects/lab/reviews/next")
        verdicts = [
            {"variant": item["id"], "correct": True, "faithful": True}
            for item in review["variants"]
        ]
        call(f"{place} verdicts", reviewer, f"reviews/{review['id']}/submit", verdicts=verdicts)

    ceilings = {
        "next annotation": 8 + has_drafts,
        "draft": 6,
        "check": 3,
        "submit variants": 11 + has_drafts,
        "first next review": 12,
        "first verdicts": 12,
        "last next review": 12,
        "last verdicts": 17,
    }
    assert {name: count for name, count in counts.items() if count > ceilings[name]} == {}
