"""A researcher at a browser and a terminal, with a real server and its workers."""

import json
import subprocess
import sys

from playwright.sync_api import expect

from spanlock.formats.jsonl import write_jsonl
from tests.server.evaluation.bench import CASES, brittle, lines_of, perfect
from tests.services.programs import eventually


def new_release(server, slug):
    admin = server.api("admin")
    admin.ok("POST", "projects/", json={"slug": slug, "name": slug.title()})
    member = {"username": "researcher", "roles": ["researcher"]}
    admin.ok("POST", f"projects/{slug}/members/", json=member)
    files = {"file": ("cases.jsonl", b"".join(write_jsonl(CASES)))}
    pk = admin.ok("POST", f"projects/{slug}/releases/", data={"name": "Errands"}, files=files)["id"]
    eventually(lambda: admin.ok("GET", f"releases/{pk}/")["state"] == "ready", seconds=120)
    return pk


def written(path, lines):
    path.write_text("\n".join(lines))
    return path


def test_a_researcher_goes_from_a_token_to_a_comparison(full_server, visit, tmp_path):
    release = new_release(full_server, "errands")
    page = visit(full_server, "researcher", "/tokens/")
    page.get_by_role("button", name="Create a token").click()
    token = page.get_by_label("Copy your new token").input_value()

    command = [sys.executable, "-c", "from spanlock.cli.main import main; main()", "submit"]
    command += [written(tmp_path / "Steady.txt", lines_of(perfect)), "--release", str(release)]
    settings = {"SPANLOCK_SERVER": full_server.url, "SPANLOCK_TOKEN": token, "no_proxy": "*"}
    done = subprocess.run([*command, "--json"], env=full_server.env | settings, capture_output=True)
    assert done.returncode == 0, done.stderr
    steady = json.loads(done.stdout)
    assert steady["scores"]["original"]["f"] == 100

    page.goto(f"/releases/{release}/submit/")
    page.get_by_label("Name").fill("Brittle")
    file = page.get_by_label("Predictions", exact=True)
    file.set_input_files(written(tmp_path / "short.txt", lines_of(brittle)[:-1]))
    page.get_by_role("button", name="Upload and score").click()
    expect(page.get_by_role("alert")).to_contain_text("short.txt, line 71")
    file.set_input_files(written(tmp_path / "whole.txt", lines_of(brittle)))
    page.get_by_role("button", name="Upload and score").click()

    expect(page.get_by_role("heading", name="Stability by kind of change")).to_be_visible()
    page.wait_for_function("() => globalThis.Chart?.getChart(document.querySelector('canvas'))")
    page.get_by_role("link", name="Cases", exact=True).click()
    page.get_by_label("Only unstable cases").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("article")).to_have_count(6)

    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Compare with").select_option(str(steady["id"]))
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Strict CRS")).to_contain_text("+50.00")
    page.get_by_label("Only unstable cases").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("article")).to_have_count(6)

    page.get_by_role("link", name="Leaderboard of").click()
    page.get_by_role("link", name="Show all figures").click()
    page.get_by_role("link", name="CRS", exact=True).click()
    names = ["Steady", "Identity baseline", "Brittle"]
    expect(page.get_by_role("rowheader")).to_contain_text(names)

    rules = {"is_public": True}
    full_server.api("admin").ok("PATCH", f"releases/{release}/leaderboard/settings/", json=rules)
    stranger = visit(full_server, None, f"/releases/{release}/leaderboard/")
    expect(stranger.get_by_role("rowheader")).to_have_count(3)
    stranger.goto("/api/v1/docs/")
    expect(stranger.get_by_text("/api/v1/releases/{id}/submissions/").first).to_be_visible()
