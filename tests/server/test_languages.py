"""A project in another language than English. All sentences are model-written."""

import json

from spanlock.edits import Edit
from spanlock.files.inputs import InputFile
from spanlock_server.accounts.models import User
from spanlock_server.corpora.models import Original
from spanlock_server.evaluation import selectors
from spanlock_server.projects.models import Project
from spanlock_server.releases.models import Release
from spanlock_server.transfer.restoring import restore_project
from spanlock_server.workflow.models import PlantedFault, Stage
from tests.server.files import attached, download, imported, released, upload
from tests.server.lab import Lab, api, browser, codes, run_jobs
from tests.server.pages import OpenForm

CHINESE = "1\t我的朋友在New York很高心。\t我的朋友在New York很高兴。\t我的朋友在New York很开心。\n"
UKRAINIAN = "source\ttarget\nМій брат ходять до школи щоранку.\tМій брат ходить до школи щоранку.\n"


def test_a_project_takes_a_code_until_it_has_sentences(lab):
    client, url = api(lab.admin), "/api/v1/projects/lab/"
    assert client.get(url).json()["language"] == "en"
    assert "Use uk." in client.patch(url, {"language": "Ukrainian"}).text
    assert client.patch(url, {"language": "UKR"}).json()["language"] == "uk"
    imported(lab, UKRAINIAN, "uk.tsv")
    assert codes(client.patch(url, {"language": "de"})) == ["language_fixed"]
    assert codes(upload(lab, CHINESE, "zh.txt", language="zh")) == ["language_fixed"]
    assert client.patch(url, {"language": "uk-UA"}).status_code == 200
    made = client.post("/api/v1/projects/", {"name": "D", "slug": "d", "language": "de"}).json()
    assert (made["language"], made["requires_qualification"]) == ("de", False)


def test_the_import_page_asks_about_text_in_another_language(lab):
    lab.configure(language="de")
    client = browser(lab.admin)
    url = client.post("/projects/lab/corpora/", {"file": attached("uk.tsv", UKRAINIAN)}).url
    form = OpenForm(client, url, "language")
    assert "seems to be Ukrainian (uk), which is not" in form.save(**{"import": ""}).text
    assert form.save(language="uk", **{"import": ""}).status_code == 302
    run_jobs()
    assert Project.objects.get().language == "uk"
    assert [lock.type for lock in Original.objects.get().locks] == ["R:OTHER"]


def test_a_new_project_takes_the_language_of_its_first_text_and_refuses_another(lab):
    imported(lab, UKRAINIAN, "uk.tsv")
    assert Project.objects.get().language == "uk"
    assert "seems to be Chinese" in upload(lab, CHINESE * 3, "zh.txt").text
    assert Original.objects.count() == 1


def test_faults_are_the_projects_own_mistakes_and_pages_say_when_there_is_none(lab):
    imported(Lab("other"), "source\ttarget\nЦе дурога.\tЦе дорога.\n", "a.tsv", language="uk")
    lab.configure(language="uk", variants_per_case=1, gold_share=10)
    client, change = browser(lab.admin), [(Edit(0, 1, "Ось"),)]
    imported(lab, "source\ttarget\nЦе мій дім\tЦе мій дім.\n", "a.tsv")
    lab.annotate(change)
    for page in ("", "quality/"):
        assert "no planted errors yet" in client.get(f"/projects/lab/{page}").text

    rows = "Це моя половина\tЦе моя половина.\nЦе велека хата.\tЦе велика хата.\n"
    imported(lab, f"source\ttarget\n{rows}", "b.tsv")
    lab.annotate(change)
    assert PlantedFault.objects.get().target == "Це моя половена ."
    quality = api(lab.admin).get("/api/v1/projects/lab/quality/").json()
    assert (quality["faults"], quality["no_faults"]) == (1, "")


def test_chinese_goes_from_import_to_a_score_without_spaces(lab):
    lab.configure(language="zh", variants_per_case=2)
    imported(lab, CHINESE, "dev.txt")
    case = lab.annotate([(Edit(2, 4, "老师"),), (Edit(0, 1, "他们"),)])
    assert case.stage == Stage.REVIEW
    assert lab.review().stage == Stage.COMPLETE
    client = browser(lab.admin)
    assert "我的老师在New York很开心。" in client.get(f"/projects/lab/cases/{case.pk}/").text
    assert f"/cases/{case.pk}/" in client.get("/projects/lab/cases/", {"q": "老师"}).text

    release = released(lab)
    assert release["language"] == "zh"
    page = client.get(f"/projects/lab/releases/{release['id']}/").text
    assert "<dd>Chinese</dd>" in "".join(page.split())
    inputs = download(lab.researcher, release, "input.txt").decode()
    assert inputs.splitlines()[1] == "我的老师在New York很高心。"
    assert json.loads(download(lab.admin, release, "cases.jsonl"))["language"] == "zh"
    sent = {"name": "Mine", "file": attached("out.txt", inputs.replace("高心", "开心", 2))}
    pk = (
        api(lab.researcher)
        .post(f"/api/v1/releases/{release['id']}/submissions/", sent)
        .json()["id"]
    )
    run_jobs()
    scores = api(lab.researcher).get(f"/api/v1/submissions/{pk}/").json()["scores"]
    assert (scores["original"]["f"], scores["strict_p_crs"]) == (100, 50)
    assert selectors.outdated_count(Release.objects.get()) == 0

    content = api(lab.admin).get("/api/v1/projects/lab/export/").getvalue()
    operator = User.objects.create(username="operator", is_superuser=True)
    restore_project(operator, InputFile.from_bytes("lab.zip", content), "copy")
    copy = Project.objects.get(slug="copy")
    assert (copy.language, copy.releases.get().language.code) == ("zh", "zh")
