"""The language of the pages, and the catalogues that translate them."""

import ast
import re
import subprocess

import pytest

from spanlock_server.projects import defaults
from spanlock_server.projects.models import Project, Sitting
from tests.server.lab import browser
from tests.services.programs import ROOT, need

LOCALE = ROOT / "frontend" / "spanlock_ui" / "locale"
CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
HAN = re.compile("[\u4e00-\u9fff]")
PLACEHOLDER_OR_TAG = re.compile(r"%(?:\(\w+\))?[sdg]|<[^>]+>")


def entries(*command):
    """Each message that a gettext program prints, as its parts by their keyword."""
    text = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    parts = re.compile(r'^(msg\S+) ((?:".*"\n?)+)', re.MULTILINE)
    return [
        {key: ast.literal_eval(f"({value})") for key, value in parts.findall(entry)}
        for entry in text.split("\n\n")[1:]
    ]


def test_every_marked_string_is_translated_with_its_placeholders_and_compiled(tmp_path):
    need("xgettext")
    subprocess.run([ROOT / "scripts" / "translations", tmp_path], check=True)
    catalogues = sorted(tmp_path.rglob("*.po"))
    assert {path.stem for path in catalogues} == {"django", "djangojs"}
    for source in catalogues:
        fresh = source.with_suffix(".mo")
        compiled = entries("msgunfmt", fresh)
        assert [it["msgid"] for it in entries("msgcat", source) if it not in compiled] == []
        for it in compiled:
            english = it.get("msgid_plural", it["msgid"])
            translation = it.get("msgstr") or it["msgstr[0]"]
            wanted = set(PLACEHOLDER_OR_TAG.findall(english))
            assert set(PLACEHOLDER_OR_TAG.findall(translation)) == wanted, english
        shipped = entries("msgunfmt", LOCALE / fresh.relative_to(tmp_path))
        assert shipped == compiled, "Run scripts/translations."


@pytest.mark.parametrize(
    "path", ["/projects/lab/", "/projects/lab/studies/", "/tokens/", "/api/v1/projects/nowhere/"]
)
def test_an_admin_s_pages_and_the_rest_of_the_api_stay_in_english(lab, path):
    response = browser(lab.admin).get(path, headers=CHINESE)
    assert (response["Content-Language"], HAN.findall(response.text)) == ("en-gb", [])


def test_the_chooser_wins_over_the_browser_and_chinese_is_marked_as_model_translated(client, db):
    page = client.get("/sign-in/", headers=CHINESE).text
    assert ('<html lang="zh-hans">' in page, "由模型翻译" in page) == (True, True)
    chosen = {"language": "en-gb", "next": "/sign-in/"}
    page = client.post("/language/", chosen, headers=CHINESE, follow=True).text
    assert ('<html lang="en-gb">' in page, "".join(HAN.findall(page))) == (True, "简体中文")
    script = client.get("/language/zh-hans.js")
    assert "\\u63d0\\u4ea4" in script.text
    again = client.get("/language/zh-hans.js", headers={"If-None-Match": script["ETag"]})
    assert again.status_code == 304


def test_default_texts_are_translated_when_shown_and_only_until_an_admin_changes_them(lab):
    lab.configure(requires_qualification=True)
    lab.project.members.update(is_qualified=False)
    client, test = browser(lab.annotator), "/projects/lab/test/"
    first, second, *_ = questions = client.get(test).context["form"].questions
    lab.project.questions.filter(pk=second.pk).update(explanation="Our own words.")
    answers = {it.pk: it.answer for it in questions}
    page = client.post(test, answers, headers=CHINESE, follow=True).text
    assert defaults.questions()[0]["translations"]["zh-hans"] in page
    assert "Our own words." in page
    assert Sitting.objects.get().marks[0]["explanation"] == first.explanation

    guidelines = "/projects/lab/guidelines/"
    assert "要写什么" in client.get(guidelines, headers=CHINESE).text
    Project.objects.update(guidelines=f"{lab.project.guidelines}\nAvoid names.")
    assert "Avoid names." in client.get(guidelines, headers=CHINESE).text
