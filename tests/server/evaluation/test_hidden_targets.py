"""Every route, tried as a researcher, on a release with marker words in its targets and locks."""

import io
import re
import zipfile
from itertools import product

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from spanlock.cases import Pair
from spanlock.edits import Edit
from spanlock_server.evaluation import disclosure
from spanlock_server.evaluation.exports import FORMATS
from spanlock_server.evaluation.services import scoring
from spanlock_server.jobs.models import Job
from spanlock_server.releases import files, services
from spanlock_server.releases.models import Release
from spanlock_server.workflow.models import Assignment, Case
from tests.server.evaluation.bench import (
    CASES,
    file_of,
    idle,
    lines_of,
    make_cases,
    make_release,
    results,
    scored,
    upload,
)
from tests.server.lab import PAIR, api, browser, run_jobs

MARKER = "zyzzyva"
MARKED = make_cases({"verbs": ("go to the library", f"{MARKER} to the library")})
# What only the result for a single case holds, in JSON and on a page.
SINGLE_CASE = re.compile(r'"samples"|"reference"|class="aligned"')


def routes(resolver=None, prefix=""):
    """Each route of the URLconf as a format string, with the names of its parameters."""
    for entry in (resolver or get_resolver()).url_patterns:
        regex = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from routes(entry, regex)
        else:
            yield from normalize(regex)


def text_of(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    if zipfile.is_zipfile(io.BytesIO(body)):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return f"{response.headers} {body.decode(errors='replace')}"


def leaks(who, values, queries):
    """The requests whose answers hold a marker or a single case. Each one's effect is undone."""
    found, client = set(), browser(who)
    cookies = client.cookies.output(attrs=[], header="", sep=";")
    for route, names in routes():
        for arguments in product(*(values.get(name, ["1"]) for name in names)):
            path = "/" + route % dict(zip(names, arguments, strict=True))
            for method, query in [("post", {}), *(("get", query) for query in queries)]:
                with transaction.atomic():
                    response = getattr(client, method)(path, query, HTTP_COOKIE=cookies)
                    text = text_of(response)
                    transaction.set_rollback(True)
                if MARKER in text.lower() or (SINGLE_CASE.search(text) and "schema" not in path):
                    found.add(path)
                if response.status_code == 404:
                    break
    return found


@pytest.fixture
def hidden(lab):
    file = services.as_file("marked.jsonl", MARKED)
    release = services.load(lab.admin, file, name="Marked", hides_targets=True)
    run_jobs()
    return Release.objects.get(pk=release.pk)


def test_no_route_gives_a_researcher_a_target_a_lock_or_a_single_case(lab, hidden, monkeypatch):
    def crash(*arguments, **options):
        raise ValueError(f"Cannot align {MARKER}.")

    lab.add_case(Pair(PAIR.source, PAIR.target.replace("goes", MARKER)))
    lab.annotate([(Edit(8, 9, noun),) for noun in ("dog", "cat", "aunt", "boss", "coach")])
    lab.review()
    own = scored(lab.researcher, hidden, idle, cases=MARKED)
    # An entry that has every target in its predictions.
    oracle = scored(lab.admin, hidden, cases=MARKED)
    monkeypatch.setattr(scoring, "score", crash)
    failed = scored(lab.researcher, hidden, idle, cases=MARKED)
    assert MARKER in Job.objects.get(pk=failed.job_id).cause

    work = [Case.objects.get(), Case.objects.get().original.corpus, Assignment.objects.first()]
    ids = {row.pk for row in (hidden, own, oracle, failed, failed.job, lab.researcher, *work)}
    values = {
        "slug": [lab.project.slug],
        "pk": sorted(ids),
        "other": [oracle.pk],
        "name": [file.name for file in files.FILES],
        "extension": list(FORMATS),
    }
    queries = [{}, {"other": oracle.pk, "subset": "verbs", "unstable": "on"}]
    assert leaks(lab.researcher, values, queries) == set()

    # The same walk does find them where they may be seen.
    services.set_hidden(lab.admin, hidden, hides_targets=False)
    assert leaks(lab.researcher, values | {"pk": sorted({hidden.pk, own.pk})}, queries) >= {
        f"/submissions/{own.pk}/cases/",
        f"/submissions/{own.pk}/compare/",
        f"/api/v1/submissions/{own.pk}/cases/",
        f"/api/v1/releases/{hidden.pk}/files/para.txt",
    }


def test_a_refused_file_is_told_nothing_of_the_targets(lab, hidden):
    lines = lines_of(idle, MARKED)
    for bad in (lines[1:], [*lines, "One more ."], ["Unlike any of them ."] * len(lines), []):
        answer = upload(lab.researcher, hidden, file=file_of(bad))
        assert answer.status_code == 400
        assert MARKER not in answer.text


def test_a_researcher_gets_no_figure_about_a_few_cases(lab):
    [lone, *_] = make_cases({"lone": ("is good in maths", "is good at maths")})
    cases = [*CASES, lone]
    release = make_release(lab.project, cases, hides_targets=True)
    entry = scored(lab.researcher, release, idle, cases=cases)

    def groups(scores):
        buckets = [bucket["label"] for bucket in scores["breakdowns"]["error_type"]]
        return len(scores["subsets"]), "PREP" in buckets, "PREP" in scores["error_types"]

    url = f"/api/v1/submissions/{entry.pk}/"
    assert groups(api(lab.admin).get(url).json()["scores"]) == (3, True, True)
    assert groups(api(lab.researcher).get(url).json()["scores"]) == (1, False, False)
    assert groups(results(lab.researcher, release)[0]["scores"]) == (1, False, False)
    assert "PREP" not in browser(lab.researcher).get(f"/submissions/{entry.pk}/").text
    asked = api(lab.researcher).get(f"/api/v1/releases/{release.pk}/leaderboard.csv?subset=lone")
    assert asked.status_code == 400


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [([9, 5], ["0", "1"]), ([9, 6, 4], ["0"]), ([9, 3, 2], ["0"]), ([9, 1], []), ([1], [])],
)
def test_no_small_subset_follows_by_subtraction(sizes, shown):
    subsets = {str(name): {"cases": size} for name, size in enumerate(sizes)}
    scores = disclosure.aggregates({"cases": sum(sizes), "subsets": subsets})
    assert list(scores["subsets"]) == shown


@pytest.mark.parametrize(
    ("sizes", "shown"), [([36, 25], ["0", "1"]), ([36, 1], []), ([90, 30, 4], ["0"])]
)
def test_no_small_bucket_follows_by_subtraction(sizes, shown):
    buckets = [{"label": str(label), "variants": size} for label, size in enumerate(sizes)]
    scores = {"cases": 20, "variants": 100, "subsets": {}, "breakdowns": {"action": buckets}}
    assert [row["label"] for row in disclosure.aggregates(scores)["breakdowns"]["action"]] == shown
