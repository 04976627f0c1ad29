"""The loop on real corpora, through the API."""

import json

from tests.e2e.projects import Project, all_pass
from tests.services.programs import eventually


def wait_for(api, route):
    def finished():
        found = api.ok("GET", route)
        return found["state"] not in ("queued", "running") and found

    found = eventually(finished, seconds=600, what=route)
    assert found["state"] in ("done", "ready"), found
    return found


def test_bea19_dev_imports_whole_and_its_sentences_reach_a_release(full_server, real_data):
    project = Project(full_server, pairs=())
    upload = {"file": ("bea19-dev.m2", (real_data / "corpora/bea19-dev.m2").read_bytes())}
    corpus = project.admin.ok("POST", f"{project.path}corpora/", files=upload)
    wait_for(project.admin, f"corpora/{corpus['id']}/")
    assert project.stages()["open"] == 4384

    work = project.take("annotator1", "annotation")
    openers = ["Well ,", "Frankly ,", "Honestly ,", "Still ,", "Sadly ,"]
    variants = [{"edits": [{"start": 0, "end": 0, "text": text}]} for text in openers]
    project.hand_in("annotator1", "annotation", work, {"variants": variants})
    project.wait_for("review")
    for reviewer in ("reviewer1", "reviewer2"):
        review = project.take(reviewer, "review")
        project.hand_in(reviewer, "review", review, all_pass(review))
    release = project.admin.ok("POST", f"{project.path}releases/", json={"name": "One"})
    wait_for(project.admin, f"releases/{release['id']}/")
    para = project.admin.get(f"releases/{release['id']}/files/para.txt").text
    assert f"A5-S Sadly , {work['source']}\nA5-T Sadly , {work['target']}\n" in para


def test_harper_on_tem8_gets_the_published_figures(full_server, real_data):
    runs = json.loads((real_data / "expected/robustgec_scores.json").read_text())
    (run,) = (run for run in runs if run["predictions"] == "predictions/harper.tem8.txt")
    project, researcher = Project(full_server, pairs=()), full_server.api("researcher")
    upload = {"file": ("para.txt", (real_data / run["benchmark"]).read_bytes())}
    release = project.admin.ok(
        "POST", f"{project.path}releases/", data={"name": "TEM-8"}, files=upload
    )
    path = f"releases/{release['id']}/"
    wait_for(project.admin, path)
    upload = {"file": ("harper.txt", (real_data / run["predictions"]).read_bytes())}
    submission = researcher.ok("POST", f"{path}submissions/", data={"name": "Harper"}, files=upload)
    wait_for(researcher, f"submissions/{submission['id']}/")

    scores = researcher.ok("GET", f"{path}leaderboard/")["results"][0]["scores"]
    for name, expected in run["scores"].items():
        found = (
            {key: scores[name][key] for key in expected}
            if isinstance(expected, dict)
            else scores[name]
        )
        assert found == expected, name
