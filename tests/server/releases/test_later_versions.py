import io
import json

import pytest
from django.core.management import CommandError, call_command

from spanlock_server.corpora.models import Original
from spanlock_server.evaluation import disclosure
from spanlock_server.importing import discarding
from spanlock_server.releases.models import FrozenCase, Release
from spanlock_server.workflow.models import Case
from spanlock_server.workflow.services import curating
from tests.server.files import (
    NOUNS,
    ask_for_release,
    attached,
    block,
    download,
    imported,
    released,
)
from tests.server.lab import api, browser, codes, run_jobs

FREEZE = "/projects/lab/releases/new/"


def para(numbers):
    def pair(number, noun):
        return f"He have {number} pens for my {noun} .", f"He has {number} pens for my {noun} ."

    return "".join(
        block(*(pair(n, noun) for noun in NOUNS[:5]), original=pair(n, "friend")) for n in numbers
    )


def add(lab, numbers, **fields):
    corpus = imported(lab, para(numbers), "para.txt", variants="accepted")
    Original.objects.filter(corpus=corpus["id"]).update(**fields)
    return corpus


def places(lab, release):
    """The id and split of each case, by the number in its sentence."""
    cases = map(json.loads, download(lab.admin, release, "cases.jsonl").splitlines())
    return {int(case["source"].split()[2]): (case["id"], case["split"]) for case in cases}


@pytest.mark.parametrize("is_linked", [True, False], ids=["linked", "frozen before links"])
def test_a_released_case_keeps_its_id_and_its_split(lab, is_linked):
    add(lab, range(10), external_id="essay", subset="mail")
    first = places(lab, released(lab, splits="60/20/20"))
    if not is_linked:
        FrozenCase.objects.update(original_key=None)
    retired = Case.objects.get(original__source__contains=" 0 ")
    curating.retire(lab.admin, retired, "Not a sentence.")
    add(lab, range(10, 21), external_id="essay", subset="essays")

    for options in ({"splits": "60/20/20"}, {"splits": "0/0/1", "seed": 7}, {}):
        later = places(lab, released(lab, **options))
        assert [later[n] for n in range(1, 10)] == [first[n] for n in range(1, 10)]
        assert len({name for name, _ in [first[0], *later.values()]}) == 21
        assert {later[n][1] for n in range(10, 21)} == {"train", "dev", "test"}


@pytest.mark.parametrize("name", ["para.txt", "renamed.txt"])
def test_ids_and_splits_last_when_an_import_is_undone_and_made_again(lab, name):
    corpus = add(lab, range(10))
    first = places(lab, released(lab, splits="60/20/20"))
    discarding.undo(lab.admin, lab.project.corpora.get(pk=corpus["id"]))
    imported(lab, para([11, *range(10)]), name, variants="accepted")
    later = places(lab, released(lab, seed=5, splits="60/20/20"))
    assert first.items() < later.items()
    assert len({id for id, _ in later.values()}) == 11


def test_a_split_from_the_corpus_is_honoured_and_the_rest_are_drawn_later(lab):
    add(lab, [1, 2], split="test")
    add(lab, [3])
    splits = [split for _, split in places(lab, released(lab)).values()]
    assert splits == ["test", "test", "unassigned"]
    splits = [split for _, split in places(lab, released(lab, splits="1/0/0")).values()]
    assert splits == ["test", "test", "train"]


def test_a_longer_version_of_a_loaded_benchmark_keeps_the_splits(lab):
    first, second = (
        places(lab, released(lab, file=attached("para.txt", para(range(n))), splits="2/1/1"))
        for n in (8, 20)
    )
    assert first.items() <= second.items()


def test_two_files_of_one_name_are_two_subsets_unless_named_alike(lab):
    assert [add(lab, [n])["name"] for n in (1, 2)] == ["para", "para-2"]
    assert [subset["name"] for subset in released(lab)["subsets"]] == ["para", "para-2"]
    lab.project.corpora.update(name="para")
    assert "2 imports are named “para”" in browser(lab.admin).get(FREEZE).text


@pytest.fixture
def open_release(lab):
    add(lab, [1, 2])
    release = released(lab)
    add(lab, [3])
    return release


def test_targets_that_an_open_release_gives_away_are_counted_everywhere(lab, open_release):
    admin = browser(lab.admin)
    assert "2 of these 3 cases are not secret" in admin.get(FREEZE).text
    form = {"name": "B", "hides_targets": "on", "subsets": ["para", "para-2"]}
    assert "Choose what to do" in admin.post(FREEZE, form).text
    preview = api(lab.admin).get("/api/v1/projects/lab/releases/preview/").json()
    asked = ask_for_release(lab, hides_targets=True, if_given_away="keep").json()
    assert preview["given_away"] == asked["given_away"]
    assert (asked["given_away"]["cases"], asked["given_away"]["releases"]) == (
        2,
        [open_release["id"]],
    )
    run_jobs()
    page = f"/projects/lab/releases/{asked['id']}/"
    assert "2 of these 3 cases are not secret" in admin.get(page).text
    assert "not secret" not in browser(lab.researcher).get(page).text
    call_command("freeze_release", "lab", "--preview", stdout=(said := io.StringIO()))
    assert "can download the targets of 2 of these cases from Bench 1.0" in said.getvalue()
    listed = admin.get("/projects/lab/releases/").text
    assert ("Targets not secret" in listed, "Targets hidden" in listed) == (True, False)


def hidden():
    return list(
        Release.objects.exclude(checksum="").reverse().values_list("hides_targets", flat=True)
    )


def test_hiding_what_is_open_elsewhere_is_refused_by_api_and_command(lab, open_release):
    assert codes(ask_for_release(lab, hides_targets=True)) == ["given_away"]
    file = attached("para.txt", para([2, 9]).upper().replace(" .", "  ."))
    assert codes(ask_for_release(lab, hides_targets=True, file=file)) == ["given_away"]
    with pytest.raises(CommandError, match="Give --if-given-away"):
        call_command("freeze_release", "lab", "--hide-targets", stderr=io.StringIO())
    assert hidden() == [False]


@pytest.mark.parametrize("is_loaded", [False, True], ids=["frozen", "loaded"])
@pytest.mark.parametrize(
    ("choice", "numbers", "hides"),
    [("keep", [1, 2, 3], False), ("hide", [1, 2, 3], True), ("leave_out", [3], False)],
)
def test_an_open_release_takes_hidden_cases_only_as_the_admin_says(
    lab, is_loaded, choice, numbers, hides
):
    def fields():
        file = {"file": attached("para.txt", para([1, 2, 3]))} if is_loaded else {}
        return {"hides_targets": False, **file}

    add(lab, [1, 2])
    released(lab, hides_targets=True)
    add(lab, [3])
    assert codes(ask_for_release(lab, **fields())) == ["given_away"]
    release = released(lab, **fields(), if_given_away=choice)
    assert (list(places(lab, release)), hidden()) == (numbers, [True, hides])


def test_a_hidden_case_is_known_by_its_variants_too(lab):
    add(lab, [1])
    released(lab, hides_targets=True)
    swapped = para([1]).replace("friend", "stranger")
    assert codes(ask_for_release(lab, file=attached("para.txt", swapped))) == ["given_away"]


def test_showing_or_hiding_one_release_asks_about_the_others(lab):
    add(lab, [1, 2])
    first, _ = released(lab, hides_targets=True), released(lab)
    url, page = f"/api/v1/releases/{first['id']}/", f"/projects/lab/releases/{first['id']}/hide/"
    assert codes(api(lab.admin).patch(url, {"hides_targets": False})) == ["given_away"]
    assert "which are hidden in Bench 2.0" in browser(lab.admin).post(page).text
    assert hidden() == [True, True]
    browser(lab.admin).post(page, {"if_given_away": "keep"})
    assert hidden() == [False, True]
    assert api(lab.admin).patch(url, {"hides_targets": True}).json()["given_away"] is None


def test_hiding_everywhere_follows_shared_cases_from_release_to_release(lab):
    for numbers in ([1, 2], [2, 3], [4]):
        released(lab, file=attached("para.txt", para(numbers)))
    add(lab, [1])
    released(lab, hides_targets=True, if_given_away="hide")
    assert hidden() == [True, True, False, True]


def test_of_two_waiting_releases_the_one_that_would_expose_the_other_fails(lab):
    add(lab, [1, 2])
    ask_for_release(lab, hides_targets=True)
    second = released(lab, hides_targets=False)
    assert (second["state"], hidden()) == ("failed", [True])
    assert "hidden in Bench 1.0" in second["job"]["error"]


def test_the_earlier_release_can_be_hidden_too(lab, open_release):
    release = released(lab, hides_targets=True, if_given_away="hide")
    assert (release["case_count"], release["given_away"]) == (3, None)
    assert Release.objects.get(pk=open_release["id"]).hides_targets


def test_the_cases_that_are_given_away_can_be_left_out(lab, open_release):
    release = released(lab, hides_targets=True, if_given_away="leave_out")
    assert (list(places(lab, release)), release["given_away"]) == ([3], None)
    assert [(item["code"], item["cases"]) for item in release["left_out"]] == [("given_away", 2)]
    refused = ask_for_release(lab, subsets=["para"], if_given_away="leave_out")
    assert codes(refused) == ["empty_release"]


def test_a_large_group_that_is_withheld_is_named_with_the_reason():
    sizes = {"insert": 90, "delete": 30, "rare": 4}
    buckets = [{"label": label, "variants": size} for label, size in sizes.items()]
    scores = {"cases": 20, "variants": 100, "subsets": {}, "breakdowns": {"action": buckets}}
    assert disclosure.aggregates(scores)["withheld"] == {
        "action": "Groups of fewer than 25 variants are left out. “delete” is left out too,"
        " because otherwise their figures could be calculated from the total."
    }


def with_neighbour(number, quoted):
    """A case of which one variant ends with the target of the case `quoted`."""
    neighbour = f"He has {quoted} pens for my friend ."
    return para([number]).replace(f"{NOUNS[0]} .", f"friend . {neighbour}")


@pytest.mark.parametrize("is_loaded", [False, True], ids=["frozen", "loaded"])
def test_a_hidden_target_that_is_a_neighbour_in_its_own_release_is_given_away(lab, is_loaded):
    text = with_neighbour(1, 2) + para([2])
    imported(lab, text, "para.txt", variants="accepted")

    def fields(**more):
        file = {"file": attached("para.txt", text)} if is_loaded else {}
        return {"hides_targets": True, **file, **more}

    assert "as neighbouring sentences" in browser(lab.admin).get(FREEZE).text
    for choice in ({}, {"if_given_away": "hide"}):
        assert codes(ask_for_release(lab, **fields(**choice))) == ["given_away"]
    release = released(lab, **fields(if_given_away="leave_out"))
    assert (list(places(lab, release)), release["given_away"]) == ([1], None)


@pytest.mark.parametrize("numbers", [(1, 2), (2, 1)], ids=["neighbour first", "target first"])
def test_a_neighbour_gives_a_target_away_even_between_hidden_releases(lab, numbers):
    texts = {1: with_neighbour(1, 2), 2: para([2])}
    first, second = (attached("para.txt", texts[number]) for number in numbers)
    released(lab, hides_targets=True, file=first)
    assert codes(ask_for_release(lab, hides_targets=True, file=second)) == ["given_away"]


def test_splits_that_would_share_a_neighbouring_sentence_are_refused(lab):
    neighbour = "We like green tea ."
    mine = "He have a pen .", "He has a pen ."
    text = block([f"{side} {neighbour}" for side in mine], original=mine)
    text += block(["We like black tea ."] * 2, original=[neighbour] * 2)
    release = released(lab, file=attached("two.txt", text), splits="1/0/1")
    assert not release["checksum"]
    assert "would share sentences" in str(release["job"])
