"""Spanlock installed outside the checkout, from a wheel and from a git URL.

Each goes into a new environment, which borrows its dependencies from this one to stay quick.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv

import pytest
import requests

from spanlock.extraction.model import model_path
from tests.services.programs import ROOT, need
from tests.services.server import Server

PARA = "O-S He go home .\nO-T He goes home .\nA1-S He go away .\nA1-T He goes away .\n\n"
PREDICTIONS = "He goes home .\nHe go away .\n"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def from_git(folder):
    need("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is no git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_the_demo_and_the_scorer_work_once_installed(source, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("SPANLOCK_SPACY_MODEL", str(model_path()))
    home = tmp_path / "venv"
    venv.create(home)
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(home / "bin/python", "-m", "pip", "install", *options, source(tmp_path), cwd=tmp_path)
    where = run(
        home / "bin/python", "-c", "import spanlock_ui as ui; print(ui.__file__)", cwd=tmp_path
    )
    assert where.startswith(os.fspath(packages))

    (tmp_path / "para.txt").write_text(PARA)
    (tmp_path / "out.txt").write_text(PREDICTIONS)
    scores = json.loads(
        run(home / "bin/spanlock", "score", "para.txt", "out.txt", "--json", cwd=tmp_path)
    )
    assert (scores["original"]["f"], scores["crs"]) == (100, 0)

    with Server(tmp_path, "--demo", program=[home / "bin/spanlock-server"]) as server:
        browser = requests.Session()
        browser.get(server.sign_in_links["admin"])
        assert "Cases by stage" in browser.get(f"{server.url}/projects/demo/").text
        for asset in ("spanlock/js/editor/main.js", "library/charts.js"):
            assert browser.get(f"{server.url}/static/{asset}").ok
