"""Bring an exported project back, under new keys: all of it, or nothing. See `staging`."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import DataError, Error, IntegrityError
from django.utils import timezone

from spanlock.extraction.workers import batches
from spanlock.files.inputs import InputFile
from spanlock_server.accounts import throttling
from spanlock_server.accounts.models import User
from spanlock_server.audit.models import Event
from spanlock_server.corpora.models import Original
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation.keys import public_url
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.services import upgrading
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects.models import Member, Project
from spanlock_server.projects.services import note
from spanlock_server.releases.models import FrozenCase
from spanlock_server.transfer import people, tables
from spanlock_server.transfer.staging import Staging, unreachable_name
from spanlock_server.transfer.tables import Table
from spanlock_server.workflow import json_drafts
from spanlock_server.workflow.models import Assignment, Case, Draft, Variant
from spanlock_server.workflow.services.upgrading import apply_rules

Row = dict[str, Any]

BYTES_AT_ONCE = 250_000
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
    *(ValidationError, DataError, IntegrityError),
)


@dataclass(frozen=True, slots=True)
class Restored:
    """`accounts` has each person's account here, by their name in the export."""

    admin: Member
    accounts: dict[str, User]


def require_operator(user: User) -> None:
    """A restore makes accounts, and writes rows that no service has checked."""
    if not user.is_superuser:
        raise PermissionDenied("Only the person who runs this server can restore a project.")


def restore_upload(owner: User, file: InputFile, slug: str) -> Restored:
    """`restore_project` for a request: only a superuser may, and only so often."""
    require_operator(owner)
    throttling.UPLOADS.hit(owner.pk)
    return restore_project(owner, file, slug)


def restore_project(
    owner: User, file: InputFile, slug: str = "", known: Mapping[str, User] | None = None
) -> Restored:
    """Restore the export in `file`, with `owner` as an admin, under `slug` or its former one.

    `known` has the accounts of people who have one here already, by their name in the export.
    """
    restore = _Restore(file, slug, known or {})
    try:
        with file.open() as stream:
            restore.read(ZipFile(stream))
        admin = restore.finish(owner)
    except _DAMAGE as error:
        detail = (
            f"This file is not an exported project, or it is damaged{restore.place}. Export the"
            " project again."
        )
        raise file.error("damaged_file", detail) from error
    finally:
        with suppress(Error):  # What cannot be cleared now is cleared later.
            restore.staging.close()
    return Restored(admin, restore.accounts)


class _Restore:
    def __init__(self, file: InputFile, slug: str, known: Mapping[str, User]) -> None:
        self.file, self.slug, self.known = file, slug, known
        self.place = ""
        self.staging = Staging()
        self.accounts: dict[str, User] = {}
        # By table, each row's key here by its key in the export. A link resolves through these
        # alone, so no restored row can point at a row that was here before.
        self.keys: dict[Table, dict[int, int]] = {}
        self.late_links: defaultdict[tuple[Table, Any], dict[int, int]] = defaultdict(dict)

    def read(self, archive: ZipFile) -> None:
        counts = self._manifest(archive)
        for table in tables.in_order():
            name = tables.name_of(table)
            self.place = f" in {name}"
            lines = archive.open(name) if name in counts else ()
            keys: dict[int, int] = {}
            for batch in batches(lines, len, BYTES_AT_ONCE):
                rows = [tables.with_current_names(table, json.loads(line)) for line in batch]
                is_old = table is Case and "seed" in rows[0]
                keys.update(self._old_cases(rows) if is_old else self._store(table, rows))
            if len(keys) != counts.get(name, 0):
                raise ValueError("rows are missing")
            self.keys[table] = keys
            if table is User:
                people.check_known(self.known, self.accounts)
        self.place = ""
        self._close_links()

    def finish(self, owner: User) -> Member:
        (pk,) = self.keys[Project].values()
        with self.staging.step():
            _require_free(self.slug)
            self.staging.publish(self.slug)
            for name, user in self.accounts.items():
                if name not in self.known:
                    people.give_name(user, name)
            project = Project.objects.get(pk=pk)
            _resume_jobs(project)
            upgrading.ask(project.pk)
            apply_rules(project)
            admin = people.hand_over(project, owner, self.known)
            names = {name: user.username for name, user in self.accounts.items()}
            note(admin, "project.restored", accounts=names)
        return admin

    def _manifest(self, archive: ZipFile) -> dict[str, int]:
        manifest = json.loads(archive.read(tables.MANIFEST))
        if manifest["format"] != tables.FORMAT:
            raise ValueError("another kind of archive")
        counts = dict(manifest["rows"])
        unknown = counts.keys() - set(map(tables.name_of, tables.in_order()))
        if manifest["format_version"] > tables.FORMAT_VERSION or unknown:
            raise self._too_new()
        return counts

    def _too_new(self) -> Exception:
        return self.file.error(
            "newer_format", "This export comes from a newer Spanlock. Upgrade Spanlock first."
        )

    def _store(self, table: Table, rows: list[Row]) -> Iterator[tuple[int, int]]:
        """Each row's old key with its new one. A column that a row lacks takes its default."""
        columns = {column.attname: column for column in tables.columns(table)}
        if any(row.keys() - columns.keys() for row in rows):
            raise self._too_new()
        primary = table._meta.pk
        old_keys = [row[primary.attname] for row in rows]
        if table is User:
            names = [row["username"] for row in rows]
            found = [self.known.get(name) or people.new_account(name) for name in names]
            self.staging.store(User, [user for user in found if user.pk is None])
            self.accounts |= zip(names, found, strict=True)
            return zip(old_keys, (user.pk for user in found), strict=True)
        links, instances = tables.links(table), []
        for old_key, row in zip(old_keys, rows, strict=True):
            values = {name: columns[name].to_python(value) for name, value in row.items()}
            if not primary.is_relation:
                del values[primary.attname]
            for key, target in links:
                if (old := values.get(key.attname)) is None:
                    continue
                if target not in self.keys:
                    self.late_links[table, key][old_key] = old
                values[key.attname] = self.keys[target][old] if target in self.keys else None
            instances.append(self._adapted(table(**values)))
        self.staging.store(table, instances)
        return zip(old_keys, (instance.pk for instance in instances), strict=True)

    def _old_cases(self, rows: list[Row]) -> dict[int, int]:
        """Store cases of format 1, and the drafts that they held as JSON."""
        drafts = {}
        for row in rows:
            held = row.pop("seed"), row.pop("spares", None), row["round_id"]
            row["has_drafts"], drafts[row["id"]] = json_drafts.converted(*held)
        keys = dict(self._store(Case, rows))
        made = [Draft(**fields, case_id=keys[pk]) for pk in drafts for fields in drafts[pk]]
        self.staging.store(Draft, made)
        return keys

    def _adapted(self, row: Any) -> Any:
        if isinstance(row, Project):
            self.slug, row.slug = self.slug or row.slug, unreachable_name()
            _require_free(self.slug)
            self.staging.claim(self.slug)
        elif isinstance(row, Assignment):
            for item in row.draft or ():
                if "variant" in item:
                    item["variant"] = self.keys[Variant].get(item["variant"], 0)
        elif isinstance(row, FrozenCase) and row.original_key is not None:
            row.original_key = self.keys[Original].get(row.original_key)
        elif isinstance(row, Submission):  # Earlier versions exported the URL's query.
            row.endpoint = public_url(row.endpoint)
        elif isinstance(row, Job):
            self._relink(row.arguments)
        elif isinstance(row, Event):
            self._relink(row.data)
        return row

    def _relink(self, data: Row) -> None:
        """By convention, a name such as `round_id` stands for a row of that model."""
        for name in (name for name in data if name.endswith("_id")):
            by_name = {f"{table._meta.model_name}_id": keys for table, keys in self.keys.items()}
            data[name] = by_name.get(name, {}).get(data[name])

    def _close_links(self) -> None:
        """Fill in the links that pointed at rows stored later, such as a case's current round."""
        for (table, key), pairs in self.late_links.items():
            own, theirs = self.keys[table], self.keys[key.related_model]
            for batch in batches(pairs.items(), lambda _: 1, 200):
                rows = [table(pk=own[pk], **{key.attname: theirs[old]}) for pk, old in batch]
                with self.staging.step():
                    table._base_manager.bulk_update(rows, [key.name])


def _require_free(slug: str) -> None:
    try:
        Project._meta.get_field("slug").run_validators(slug)
    except ValidationError as error:
        raise RefusedError("bad_slug", " ".join(error.messages), attr="slug") from None
    if Project.objects.filter(slug=slug).exists():
        detail = (
            f"A project with the short name “{slug}” already exists. Choose another short name."
        )
        raise RefusedError("slug_taken", detail, attr="slug")


def _resume_jobs(project: Project) -> None:
    """The sweep sends unfinished jobs to a worker. A model's run cannot go on without its key."""
    now = timezone.now()
    pending = project.jobs.filter(state__in=Job.PENDING)
    error = "The project was moved while this job was running. Start the job again."
    pending.exclude(queue__in=[Queue.CHECKS, Queue.BULK]).update(
        state=Job.State.FAILED, error=error, due_at=None, finished_at=now
    )
    pending.update(state=Job.State.QUEUED, due_at=now)
