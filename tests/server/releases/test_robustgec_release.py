"""Loading the released RobustGEC. A local server and three small files stand in for its home."""

import io
import shutil
import threading
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.core.management import CommandError, call_command

from spanlock.formats import robustgec
from spanlock_server.releases.models import Release
from tests.server.files import FLAWED, SOUND, ask_for_release, attached, download, released
from tests.server.lab import api, browser, codes, run_jobs

SUBSETS = {"bea19": SOUND, "conll14": FLAWED, "tem8": SOUND + FLAWED}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    folder = tmp_path / "RobustGEC"
    for subset, text in SUBSETS.items():
        (folder / "benchmark" / subset).mkdir(parents=True)
        (folder / "benchmark" / subset / "para.txt").write_text(text)
    checksums = {subset: sha256(text.encode()).hexdigest() for subset, text in SUBSETS.items()}
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as home:
        threading.Thread(target=home.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{home.server_port}/benchmark"
        monkeypatch.setattr(robustgec, "RELEASED", robustgec.Source(url, checksums))
        yield folder
        home.shutdown()


def zipped(clone):
    path = shutil.make_archive(clone.parent / "repository", "zip", clone.parent, clone.name)
    return attached("repository.zip", (clone.parent / path).read_bytes())


def test_one_button_downloads_three_subsets_and_shows_their_terms(lab, clone):
    admin = browser(lab.admin)
    assert "terms of their own" in admin.get("/projects/lab/releases/load/").text
    url = admin.post("/projects/lab/releases/load/", {"robustgec": ""}).url
    run_jobs()
    assert "terms of their own" in browser(lab.researcher).get(url).text
    release = {"id": Release.objects.get(name="RobustGEC", version="1.0").pk}
    for subset, text in SUBSETS.items():
        assert download(lab.researcher, release, "para.txt", subset=subset).decode() == text


def test_a_download_a_zip_and_a_folder_give_the_same_release(lab, clone):
    downloaded = released(lab, robustgec=True)
    uploaded = released(lab, robustgec=True, file=zipped(clone))
    call_command("load_robustgec", "lab", clone, stdout=io.StringIO(), stderr=io.StringIO())
    from_folder = Release.objects.get(name="RobustGEC")
    assert downloaded["checksum"] == uploaded["checksum"] == from_folder.checksum != ""


def test_page_api_and_command_clean_alike_and_the_whole_predictions_are_scored(lab, clone):
    admin, quiet = browser(lab.admin), {"stdout": io.StringIO(), "stderr": io.StringIO()}
    form = {"robustgec": "", "cleaning": "refusals", "copy": zipped(clone)}
    url = admin.post("/projects/lab/releases/load/", form).url
    run_jobs()
    assert "left out for a finding of the audit: 4." in admin.get(url).text
    call_command("load_robustgec", "lab", clone, clean="refusals", **quiet)
    release = released(lab, robustgec=True, clean="refusals", file=zipped(clone))
    named = Release.objects.filter(name="RobustGEC (cleaned)")
    assert [it.checksum for it in named] == [release["checksum"]] * 2
    assert codes(ask_for_release(lab, clean="findings")) == ["invalid"]

    lines = "".join(SUBSETS.values()).splitlines()
    whole = "".join(f"{line.split(' ', 1)[1]}\n" for line in lines if "-T " in line)
    url = f"/api/v1/releases/{release['id']}/submissions/"
    sent = api(lab.researcher).post(url, {"name": "Perfect", "file": attached("out.txt", whole)})
    assert sent.status_code == 201, sent.json()
    run_jobs()
    scored = api(lab.researcher).get(f"/api/v1/submissions/{sent.json()['id']}/").json()
    overall = scored["scores"]
    assert (overall["variants"], overall["strict_crs"]) == (16, 100)


def test_a_changed_file_is_refused_by_its_checksum_and_the_next_try_takes_its_place(lab, clone):
    (clone / "benchmark" / "tem8" / "para.txt").write_text(SOUND)
    assert codes(ask_for_release(lab, robustgec=True, file=zipped(clone))) == ["wrong_checksum"]
    with pytest.raises(CommandError, match="does not match its checksum"):
        call_command("load_robustgec", "lab", stderr=io.StringIO())
    assert not Release.objects.exists()

    failed = released(lab, robustgec=True)
    assert failed["state"] == "failed"
    assert "checksum" in browser(lab.admin).get(f"/projects/lab/releases/{failed['id']}/").text
    (clone / "benchmark" / "tem8" / "para.txt").write_text(SUBSETS["tem8"])
    assert released(lab, robustgec=True)["version"] == "1.0"


def test_a_real_para_file_survives_load_and_export_byte_for_byte(lab, real_data):
    original = (real_data / "robustgec" / "tem8" / "para.txt").read_bytes()
    release = released(lab, file=attached("para.txt", original))
    assert download(lab.researcher, release, "para.txt") == original
    inputs = (real_data / "robustgec" / "tem8" / "input.txt").read_bytes()
    assert download(lab.researcher, release, "input.txt") == inputs
