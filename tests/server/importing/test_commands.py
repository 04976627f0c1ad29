import io
import zipfile

import pytest
from django.core.management import CommandError, call_command

from spanlock.errors import InputError
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.importing import job as import_job
from spanlock_server.projects.models import Project
from spanlock_server.releases.models import Release
from tests.server.files import FAULTY_M2, FLAWED, M2, SOUND


@pytest.fixture
def manage(lab, tmp_path, monkeypatch):
    """Standard output of a command, run in a folder with a few files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bench" / "essays").mkdir(parents=True)
    texts = {"good.m2": M2, "bad.m2": FAULTY_M2, "bench/essays/para.txt": SOUND + FLAWED}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)

    def run(line):
        output = io.StringIO()
        call_command(*line.split(), stdout=output, stderr=io.StringIO())
        return output.getvalue()

    return run


def test_import_takes_the_options_of_the_page_and_reports_what_it_left_out(manage):
    said = manage("import_corpus lab good.m2 --annotator 1 --min-errors 1 --name first")
    assert said == "Imported 1 of 3 sentences.\n        2  Left out by the filters or the sample\n"
    assert Original.objects.get(corpus__name="first").target == "She liked green tea ."
    assert "1  Already in the project" in manage("import_corpus lab good.m2 --annotator 1")


def test_a_preview_shows_the_locks_and_stores_nothing(manage):
    assert "A 1 2|||R:VERB:SVA|||likes" in manage("import_corpus lab good.m2 --preview")
    with pytest.raises(CommandError, match="--skip-faulty"):
        manage("import_corpus lab bad.m2 --preview")
    assert not Corpus.objects.exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import_corpus lab bad.m2", "bad.m2, line 12"),
        ("import_corpus lab good.m2 --min-tokens 99", "No sentence passes"),
        ("import_corpus lab nowhere.m2", "no file nowhere.m2"),
        ("import_corpus nowhere good.m2", "no project “nowhere”"),
        ("import_corpus lab good.m2 --as lab-annotator", "not an admin"),
        (f"load_release lab bench --name {'x' * 101}", "name: "),
        ("export_release lab out.zip", "it has none"),
    ],
)
def test_a_command_that_fails_names_the_cause_and_stores_nothing(manage, line, cause):
    with pytest.raises((CommandError, InputError), match=cause):
        manage(line)
    assert not Corpus.objects.exists()
    assert not Release.objects.exists()


def test_ctrl_c_cancels_an_import(manage, monkeypatch):
    def interrupt(verb, **data):
        raise KeyboardInterrupt

    monkeypatch.setattr(import_job, "record", interrupt)
    with pytest.raises(CommandError, match="Cancelled"):
        manage("import_corpus lab good.m2")
    assert not Original.objects.exists()


def test_a_benchmark_goes_in_as_work_and_comes_out_as_a_release(manage, tmp_path):
    manage("import_corpus lab bench/essays/para.txt --variants accepted")
    assert manage("freeze_release lab --preview").splitlines() == [
        "        1  Included",
        "        1  Left out. Not complete: to annotate",
        "Nobody reviewed these variants.",
    ]
    pk = int(manage("freeze_release lab --name Ours --release-version 0.1"))
    manage(f"export_release lab para.txt --release {pk}")
    manage("export_release lab ours.zip")
    assert (tmp_path / "para.txt").read_text() == SOUND
    assert "Ours-0.1/manifest.json" in zipfile.ZipFile(tmp_path / "ours.zip").namelist()
    with pytest.raises(CommandError, match="--file"):
        manage("export_release lab which.txt")


def test_a_folder_loads_as_a_release(manage, tmp_path):
    manage("load_release lab bench")
    manage("export_release lab copy --file para.txt --subset essays")
    assert (tmp_path / "copy").read_text() == SOUND + FLAWED


def test_a_project_moves_by_two_commands(manage, lab):
    lab.complete_case()
    manage("export_project lab lab.zip")
    said = manage(
        "restore_project lab.zip --owner lab-admin --slug copy --account lab-admin=lab-admin"
    )
    assert "lab-admin is lab-admin\n" in said
    assert "lab-annotator is lab-annotator-2, a new account\n" in said
    assert Project.objects.get(slug="copy").variants.count() == 5


@pytest.mark.parametrize(
    "line",
    ["export_project lab out/file.zip", "export_release lab out/file.zip", "backup out/new.gz"],
)
def test_a_full_disk_leaves_only_the_previous_file(manage, tmp_path, full_disk, line):
    manage("load_release lab bench")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "file.zip").write_text("The previous export")
    with full_disk(500), pytest.raises(CommandError, match=r"write out/\S+: File too large"):
        manage(line)
    left = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert left == {"file.zip": "The previous export"}
