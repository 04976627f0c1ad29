"""Every format through the pages that import a corpus and load a benchmark."""

import pytest

from spanlock_server.corpora.models import Original
from spanlock_server.releases.models import Release
from tests.forms import BENCHMARKS, CASES, CORPORA, PAIRS
from tests.server.files import attached, download
from tests.server.lab import browser, run_jobs
from tests.server.pages import OpenForm

LOAD = "/projects/lab/releases/load/"


@pytest.mark.parametrize("form", CORPORA | BENCHMARKS)
def test_the_import_page(lab, form):
    first, *others = (attached(*file) for file in (CORPORA | BENCHMARKS)[form].items())
    client = browser(lab.admin)
    url = client.post("/projects/lab/corpora/", {"file": first, "corrections": others}).url
    assert OpenForm(client, url, "name").save(**{"import": ""}).status_code == 302
    run_jobs()
    assert list(Original.objects.order_by("pk").values_list("source", "target")) == PAIRS


@pytest.mark.parametrize("form", BENCHMARKS)
def test_the_page_that_loads_a_benchmark(lab, form):
    browser(lab.admin).post(LOAD, {"file": attached(form, BENCHMARKS[form][form]), "name": "B"})
    run_jobs()
    inputs = download(lab.admin, {"id": Release.objects.get().pk}, "input.txt").decode()
    assert inputs.splitlines() == [sample.source for case in CASES for sample in case.samples]


def test_a_benchmark_is_loaded_with_reading_options(lab):
    content = BENCHMARKS["para.txt"]["para.txt"] + b"O-S No variant .\nO-T No variant .\n"
    client = browser(lab.admin)
    refused = client.post(LOAD, {"file": attached("para.txt", content), "name": "B"})
    assert "The case has no variants" in refused.text
    sent = {"file": attached("para.txt", content), "name": "B"}
    client.post(LOAD, sent | {"skip_faulty": "on", "language": "de"})
    run_jobs()
    release = Release.objects.get()
    assert (release.case_count, release.card["tools"]["language"]) == (3, "de")
