"""`backup` and `restore`, judged by every value of every row."""

import gzip
import io
import json
import resource
import shutil
import subprocess
import zipfile

import pytest

from tests.fixtures.test_fixtures import MIGRATE, VERSIONS
from tests.services.server import Server

# What the demo lacks: bytes of every value, odd text, and a row that stamps its own time.
AWKWARD = r"""
from spanlock.files.inputs import InputFile
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
from spanlock_server.corpora.models import Corpus
from spanlock_server.jobs.uploads import storing
create_token(User.objects.create_user("zoë", password="a phrase", last_name="\u2028 👩‍🔬 %s\r\n"))
with storing([InputFile.from_bytes("all.bin", bytes(range(256)) * 9000)]) as stored:
    Corpus.objects.get().uploads.add(*stored)
"""
# To a pipe, since no file can grow.
EXPORT = """
import sys
from spanlock_server.projects.models import Member
from spanlock_server.transfer import exporting, full_disk
full_disk.open_on_a_full_disk()
sys.stdout.buffer.writelines(exporting.export_project(Member.objects.get(is_admin=True)))
"""
MOVE = """
from django.core.management import call_command
from spanlock_server.accounts.models import User
User.objects.create_user("admin")
call_command("restore_project", {file!r}, "--owner=admin", "--account=admin=admin")
call_command("export_project", "demo", {file!r})
"""
MODES = """
from django.conf import settings
from django.db import connection
from spanlock.extraction.cache import Cache
connection.cursor().execute("CREATE TABLE notes (text)")
Cache("test").put({"question": "answer"})
for path in settings.DATA_DIR.rglob("*.sqlite3*"):
    print(oct(path.stat().st_mode & 0o777))
"""
CONTENT = """
import json
from django.apps import apps
models = apps.get_models(include_auto_created=True)
rows = {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}
print(json.dumps(rows, default=lambda item: item.hex() if hasattr(item, "hex") else str(item)))
"""


def installation(folder, **env):
    folder.mkdir(exist_ok=True)
    return Server(folder, **env)


def content(server, first=""):
    return json.loads(server.python(first + CONTENT))


def refusal(server, *arguments):
    done = subprocess.run([*server.program, *arguments], env=server.env, capture_output=True)
    assert done.returncode == 1
    assert b"Traceback" not in done.stderr
    return done.stderr.decode()


# A migration leaves the upgrade of stored scores to a worker, and here there is none.
UPGRADE = """
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import run_job
app.loader.import_default_modules()
while job := Job.objects.filter(state="queued").first():
    run_job(job.pk)
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The demo on SQLite, with its `content` and a `backup`."""
    server = installation(tmp_path_factory.mktemp("source"))
    (server.folder / "data").mkdir()
    database = gzip.decompress((VERSIONS[-1] / "spanlock.sqlite3.gz").read_bytes())
    (server.folder / "data" / "spanlock.sqlite3").write_bytes(database)
    server.content = content(server, MIGRATE + UPGRADE + AWKWARD)
    server.backup = server.folder / "first.gz"
    server.manage("backup", server.backup)
    return server


def test_all_content_goes_from_sqlite_to_postgresql_and_back(source, postgres, tmp_path):
    assert len(source.content["workflow.Verdict"]) > 100
    assert source.backup.stat().st_mode & 0o777 == 0o600
    large = installation(tmp_path / "large", DATABASE_URL=postgres.new_database())
    large.manage("restore", source.backup)
    assert content(large) == source.content

    # New rows take new numbers, and a backup of an older schema is migrated on.
    grown = content(large, AWKWARD.replace("zoë", "noé"))
    large.manage("migrate", "sessions", "zero")
    large.manage("backup", tmp_path / "second.gz")
    small = installation(tmp_path / "small")
    small.manage("restore", tmp_path / "second.gz")
    assert content(small) == grown
    small.manage("migrate", "--check")


def test_data_and_exports_are_private_in_a_folder_that_others_can_read(source, tmp_path):
    new = installation(tmp_path / "new", SPANLOCK_CACHE_DIR="")
    (new.folder / "data").mkdir(0o755)
    assert new.python(MODES).split() == ["0o600"] * 4

    old, export = installation(tmp_path / "old"), tmp_path / "demo.zip"
    data = shutil.copytree(source.folder / "data", old.folder / "data")
    (data / "queue").mkdir(exist_ok=True)
    export.touch()
    paths = [data / "queue", data / "spanlock.sqlite3", export]
    for path in paths:
        path.chmod(0o755)
    old.manage("export_project", "demo", export)
    assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0, 0]


def exported_tables(content):
    """An export's rows without their keys, which a restore gives anew, nor its own events."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    keys = ("id", "arguments", "data", "draft", "signed_up_here", "original_key")
    return {
        name: [
            {key: value for key, value in row.items() if key not in keys and key[-3:] != "_id"}
            for row in map(json.loads, archive.open(name))
            if row.get("verb") not in ("project.exported", "project.restored")
        ]
        for name in archive.namelist()
        if name.startswith("tables/")
    }


def test_a_project_leaves_a_full_disk_for_postgresql_and_comes_back(source, postgres, tmp_path):
    first = subprocess.run(
        [*source.program, "shell", "--no-imports", "-v0", "--traceback", "-c", EXPORT],
        env=source.env | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert first.returncode == 0, first.stderr
    expected = exported_tables(first.stdout)
    assert len(expected["tables/workflow.verdict.jsonl"]) > 100

    file = tmp_path / "demo.zip"
    file.write_bytes(first.stdout)
    for server in (
        installation(tmp_path / "large", DATABASE_URL=postgres.new_database()),
        installation(tmp_path / "small"),
    ):
        server.python(MIGRATE + MOVE.format(file=str(file)))
        assert exported_tables(file.read_bytes()) == expected


def test_neither_a_file_nor_a_database_is_overwritten(source):
    assert "already exists" in refusal(source, "backup", source.backup)
    assert "in use" in refusal(source, "restore", source.backup)


def test_a_bad_backup_is_named_and_leaves_the_database_fit_for_a_good_one(source, tmp_path):
    packed = source.backup.read_bytes()
    lines = gzip.decompress(packed).splitlines(keepends=True)
    newer = lines[0].replace(b"0001_initial", b"0099_later", 1)
    server, bad = installation(tmp_path), tmp_path / "bad.gz"
    for damaged, message in [
        (packed[:-2000], "damaged"),
        (gzip.compress(b"".join(lines[:-1])), "end of the file is missing"),
        (gzip.compress(newer), "newer Spanlock"),
    ]:
        bad.write_bytes(damaged)
        assert message in refusal(server, "restore", bad)
    server.manage("restore", source.backup)
    assert content(server) == source.content
