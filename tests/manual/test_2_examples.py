"""Every other code block of the manual. A new example is run without being listed here.

If it names a file, a program or a model that a reader would bring, add that to `stand_ins.py`.
"""

import json
import shutil
import subprocess

import pytest

from tests.manual.not_run import NOT_RUN
from tests.manual.pages import PAGES, TUTORIAL, blocks
from tests.services.programs import eventually
from tests.services.server import Api

BLOCKS = [block for block in blocks(*PAGES) if block.page != TUTORIAL]
RUN = list(dict.fromkeys(block.page for block in BLOCKS if block.kind in ("sh", "python")))
SAMPLES = {block.heading: block.text for block in BLOCKS if block.kind == "sample"}

ACCOUNTS = """
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
for name in ("maria", "t.berg", "tom", "admin"):
    user, _ = User.objects.get_or_create(username=name, defaults={"can_create_projects": True})
print(create_token(user, "examples"))
"""
UNFINISHED = """
import time
from spanlock_server.jobs.models import Job
for job in Job.objects.exclude(state="done"):
    for _ in range(3000):
        if job.is_pending:
            time.sleep(0.1)
            job.refresh_from_db()
    if job.state != "done":
        print(job.kind, job.state, job.error)
"""


def run(terminal, folder, *command):
    done = subprocess.run(command, cwd=folder, env=terminal, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(done.stdout + done.stderr[-4000:], pytrace=False)
    return done.stdout


@pytest.fixture(scope="module")
def token(terminal, home):
    return run(terminal, home, "spanlock-server", "shell", "-v0", "-c", ACCOUNTS).strip()


@pytest.fixture(scope="module")
def api(server, token, terminal, home):
    """An admin of the project `demo`, which has complete cases. Release 1 exists."""
    api = Api(server.url, token)
    api.ok("POST", "projects/", json={"name": "Demo", "slug": "demo"})
    api.ok("POST", "projects/demo/members/", json={"username": "tom", "roles": ["annotator"]})
    manage = [terminal, home / "files", "spanlock-server"]
    run(*manage, "import_corpus", "demo", "para.txt", "--name", "dev", "--variants", "accepted")
    if not api.get("releases/1/").ok:  # The tutorial makes one, if it has run.
        run(*manage, "load_release", "demo", "release.zip", "--name", "Errands")
    return api


@pytest.mark.extras
@pytest.mark.parametrize("page", RUN, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, terminal, home, server, token, api, tmp_path):
    folder = shutil.copytree(home / "files", tmp_path / "folder")
    placeholders = {
        "https://api.openai.com/v1": terminal["OPENAI_BASE_URL"],
        "https://spanlock.example.org": server.url,
        "SPANLOCK_TOKEN=...": f"SPANLOCK_TOKEN={token}",
    }
    env = terminal | {"URL": server.url, "TOKEN": token}
    run(env, folder, "run-page", page, json.dumps(placeholders))
    assert run(terminal, folder, "spanlock-server", "shell", "-v0", "-c", UNFINISHED) == ""


@pytest.mark.parametrize("start", NOT_RUN)
def test_a_command_that_is_not_run_is_still_in_the_manual(start):
    assert any(start in block.text for block in blocks(*PAGES) if block.kind == "sh")


# A block that shows a file or an answer has a test below, by its heading.
def test_every_other_block_has_a_test():
    assert [block.heading for block in BLOCKS if block.kind == "sample"] == [
        "Errors",
        "`para.txt` and `input.txt`",
        "Variants as plain sentences",
        "Signature",
        "Auditing a benchmark",
    ]


@pytest.mark.extras
def test_the_api_s_error_is_as_shown(api):
    api.ok(
        "POST", "projects/", json={"name": "E", "slug": "e", "people": 1, "variants_per_case": 3}
    )
    corpus = "source,target\nMy sister go to work by bus .,My sister goes to work by bus .\n"
    api.ok("POST", "projects/e/corpora/", files={"file": ("one.csv", corpus)})
    work = eventually(lambda: api.ok("POST", "projects/e/annotations/next/"))
    words = [(6, "train"), (1, "brother"), (2, "went")]
    variants = [{"edits": [{"start": at, "end": at + 1, "text": word}]} for at, word in words]
    answer = api.post(f"annotations/{work['id']}/submit/", json={"variants": variants})
    assert answer.json() == json.loads(SAMPLES["Errors"])


@pytest.mark.extras
def test_the_audit_s_json_is_as_shown(terminal, home, tmp_path):
    case = (home / "files" / "para.txt").read_text().split("\n\n")[0]
    (tmp_path / "para.txt").write_text(case.replace("tram", "bus") + "\n\n")
    found = run(terminal, tmp_path, "spanlock", "audit", "para.txt", "--json")
    assert json.loads(found) == json.loads(SAMPLES["Auditing a benchmark"])


@pytest.mark.extras
@pytest.mark.parametrize(
    ("heading", "name"),
    [("`para.txt` and `input.txt`", "para.txt"), ("Variants as plain sentences", "a.jsonl")],
)
def test_a_file_that_is_shown_holds_a_sound_variant(heading, name, terminal, tmp_path):
    (tmp_path / name).write_text(SAMPLES[heading])
    found = json.loads(run(terminal, tmp_path, "spanlock", "audit", name, "--json"))
    assert (found["cases"], found["clean"], found["findings"]) == (1, 1, [])


@pytest.mark.extras
def test_the_signature_is_as_shown(terminal, home):
    printed = run(terminal, home / "files", "spanlock", "score", "para.txt", "mine.txt", "--json")
    assert json.loads(printed)["signature"] == SAMPLES["Signature"].strip()
