"""The checks' messages reach each person in their own language, even those that a job stored."""

import pytest

from spanlock.cases import Pair
from spanlock.edits import Edit
from spanlock_server.workflow.models import Variant
from tests.server.lab import NOUNS, api, swaps

CHINESE = {"Accept-Language": "zh-hans"}


def next_work(member, kind, headers=None):
    return api(member).post(f"/api/v1/projects/lab/{kind}s/next/", headers=headers).json()


def test_a_stored_warning_is_shown_in_each_reviewers_language(lab):
    lab.add_case()
    lab.annotate(swaps(["techer", *NOUNS[1:5]]))
    english = "“techer” is not in the dictionary. Did you mean “teacher”?"

    def warnings(headers):
        return next_work(lab.reviewers[0], "review", headers)["variants"][0]["warnings"]

    chinese = "词典里没有“techer”。你是想写“teacher”吗？"
    assert warnings(CHINESE) == [{"code": "misspelling", "detail": chinese}]
    assert warnings(None) == [{"code": "misspelling", "detail": english}]
    # Other releases stored no template, or one that the catalogue no longer has.
    old = {"code": "comma", "detail": "Old words."}
    for stored in (old, old | {"message": {"template": "Old %(a)s.", "values": {"a": "words"}}}):
        Variant.objects.update(warnings=[stored])
        assert warnings(CHINESE) == [old]


@pytest.mark.parametrize(("route", "key"), [("submit", "errors"), ("check", "findings")])
def test_refusals_arrive_in_chinese_with_their_codes(lab, route, key):
    lab.configure(max_edits=1, variants_per_case=2)
    lab.add_case()
    variants = [
        {"edits": [{"start": at, "end": at + 1, "text": "new"} for at in places]}
        for places in ([2], [1, 7])
    ]
    url = f"/api/v1/annotations/{next_work(lab.annotator, 'annotation')['id']}/{route}/"
    answer = api(lab.annotator).post(url, {"variants": variants}, "json", headers=CHINESE)
    assert [(item["code"], item["detail"]) for item in answer.json()[key]] == [
        ("touches_lock", "“go”是锁定的错误，请保持原样。"),
        ("too_much_change", "最多只能修改 1 处。这个变体修改了 2 处。"),
    ]


def test_the_reason_that_the_check_stored_arrives_in_chinese(lab):
    lab.add_case(Pair("We saw a the bird in the tall tree .", "We saw a bird in the tall tree ."))
    lab.annotate([*swaps(NOUNS[:4]), (Edit(3, 3, "the"),)])
    (reason,) = next_work(lab.annotator, "annotation", CHINESE)["variants"][4]["reasons"]
    assert reason.startswith("在这个变体中")
    assert Variant.objects.get(slot=4).reason.startswith("In this variant")
