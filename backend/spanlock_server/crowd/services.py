"""Make and change a study, and take a worker from consent to their ending."""

import hashlib
import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from spanlock_server.accounts.models import User
from spanlock_server.crowd import places, selectors
from spanlock_server.crowd.models import WORD, Ending, Readmission, Study, Worker
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.projects import identity, machines
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import lock_member, lock_project, note, set_state
from spanlock_server.workflow import eligibility, quotas
from spanlock_server.workflow.models import Activity, Stage
from spanlock_server.workflow.selectors.assignments import holds_any
from spanlock_server.workflow.services import recalling
from spanlock_server.workflow.services.staffing import withdraw_disallowed

SETTINGS = [it.name for it in Study._meta.fields if it.name not in ("id", "project", "secret")]
LONGEST_ID = 100
READMISSION_LIFETIME = timedelta(days=3)
# The waiting page reloads itself often, and most of those visits need write nothing.
VISIT_NOTED_EVERY = timedelta(seconds=20)


@transaction.atomic
def create_study(actor: Member, **fields: Any) -> Study:
    actor.require(Role.ADMIN)
    study = Study(project=actor.project, **fields)
    study.full_clean()
    study.save()
    note(actor, "study.created", name=study.name)
    return study


@transaction.atomic
def change(actor: Member, study: Study, changes: Mapping[str, Any]) -> Study:
    """Apply `changes`, whose keys are among `SETTINGS`. Closing ends the work of all who are in."""
    actor.require(Role.ADMIN)
    lock_project(actor.project_id)
    study.refresh_from_db()
    if changes.get("role", study.role) != study.role and study.workers.exists():
        detail = "The role cannot be changed after people have joined. Create another study."
        raise RefusedError("invalid", detail, attr="role")
    if changes.get("places", study.places) < study.places:
        taken = places.taken(study)
        if changes["places"] < taken:
            detail = f"Places already taken: {taken}. To let nobody else join, pause the study."
            raise RefusedError("invalid", detail, attr="places")
    for name, value in changes.items():
        setattr(study, name, value)
    study.full_clean()
    study.save()
    note(actor, "study.changed", name=study.name, fields=sorted(changes))
    if study.state == Study.State.CLOSED:
        for worker in study.workers.filter(ending=""):
            settle(worker)
    return study


def check_arrival(study: Study, platform_id: str) -> None:
    """Refuse someone who could not join now."""
    if not _is_id(platform_id):
        detail = _(
            "This link does not contain your participant ID (%(name)s). Go back to the platform,"
            " and open the study from there."
        )
        raise RefusedError("no_worker_id", detail % {"name": study.id_parameter})
    earlier = _accounts(study, platform_id)
    if earlier.filter(study=study).exists():
        detail = _(
            "You have already started this study in another browser. Your work is saved, so please"
            " continue there. If you cannot, ask the researchers on the platform for a new link."
        )
        raise ConflictError("begun_elsewhere", detail)
    if earlier.filter(Q(ending=Ending.FAILED) | Q(member__state=Member.State.PAUSED)).exists():
        detail = _(
            "Your work in another study of this project was stopped, so you cannot take part in"
            " this one. Please cancel it on the platform."
        )
        raise ConflictError("stopped_before", detail)
    if study.state != Study.State.OPEN:
        detail = _(
            "This study is paused or closed, so you cannot join. Please cancel it on the platform."
        )
        raise ConflictError("study_not_open", detail)
    if places.is_full(study):
        detail = _("This study is full, so you cannot join. Please cancel it on the platform.")
        raise ConflictError("study_full", detail)


def _accounts(study: Study, platform_id: str) -> QuerySet[Worker]:
    """The person's accounts in all the project's studies."""
    return Worker.objects.filter(study__project=study.project_id, platform_id__iexact=platform_id)


def _is_id(text: str) -> bool:
    try:
        WORD(text)
    except ValidationError:
        return False
    return len(text) <= LONGEST_ID


def _key(browser: str) -> str:
    return hashlib.sha256(browser.encode()).hexdigest() if browser else ""


def recognise(study: Study, platform_id: str, browser: str) -> Worker | None:
    """The worker with this id, if `browser` is the secret of the browser in which they work."""
    known = _accounts(study, platform_id).filter(study=study).exclude(browser_key="")
    return known.filter(browser_key=_key(browser)).first()


@transaction.atomic
def join(study: Study, query: Mapping[str, Any], browser: str = "") -> Worker:
    """Give a place, and an account without a password, to someone who has consented.

    `query` has the platform's parameters. `browser` is a secret that their browser got with the
    consent form. With the same id and secret again, they get the same account.
    """
    project = lock_project(study.project_id)
    study.refresh_from_db()
    platform_id = study.id_in(query)
    if known := recognise(study, platform_id, browser):
        return known
    check_arrival(study, platform_id)
    member = project.members.create(
        user=User.objects.create_user(f"worker-{secrets.token_hex(5)}"),
        number=project.members.count() + 1,
        quota=study.cases_per_person,
        is_qualified=_accounts(study, platform_id).filter(member__is_qualified=True).exists(),
        **{f"is_{study.role}": True},
    )
    note(member, "study.joined", name=study.name)
    study_id, session_id = (query.get(name, "") for name in ("STUDY_ID", "SESSION_ID"))
    return study.workers.create(
        member=member,
        platform_id=platform_id,
        platform_study=study_id if _is_id(study_id) else "",
        platform_session=session_id if _is_id(session_id) else "",
        consent=study.consent,
        promised_bonus=study.bonus,
        browser_key=_key(browser),
    )


@transaction.atomic
def let_back_in(actor: Member, worker: Worker) -> str:
    """The secret of a link by which `worker` goes on in another browser. Earlier links end."""
    actor.require(Role.ADMIN)
    Readmission.objects.filter(worker=worker).delete()
    note(actor, "study.link_made", member=str(worker.member))
    return Readmission.issue(READMISSION_LIFETIME, worker=worker)


@transaction.atomic
def come_back(study: Study, secret: str, browser: str) -> Worker:
    """Use the link with this `secret`. The account moves to `browser`, and leaves any other."""
    lock_project(study.project_id)
    link = selectors.readmission(study, secret)
    link.spend()
    worker, user = link.worker, link.worker.member.user
    worker.browser_key = _key(browser)
    worker.save(update_fields=["browser_key"])
    user.set_unusable_password()  # It is random each time, so earlier sessions end.
    user.save(update_fields=["password"])
    note(worker.member, "study.came_back")
    return worker


@transaction.atomic
def recall(actor: Member, member: Member, to: recalling.Back) -> int:
    """As `recalling.recall`, and mark the person in every study that they have joined."""
    count = recalling.recall(actor, member, to)
    Worker.objects.filter(member__in=identity.accounts(member)).update(is_recalled=True)
    return count


def note_visit(worker: Worker) -> None:
    """Someone who reads or waits keeps their place."""
    now = timezone.now()
    if worker.seen_at is None or now - worker.seen_at >= VISIT_NOTED_EVERY:
        Worker.objects.filter(pk=worker.pk).update(seen_at=now)


def begin(worker: Worker) -> None:
    worker.has_begun = True
    worker.save(update_fields=["has_begun"])


@transaction.atomic
def settle(worker: Worker) -> Worker:
    """The worker as of now. If their part is over, they get their ending and leave the project."""
    member = lock_member(worker.member)
    worker.refresh_from_db()
    if not worker.ending and (ending := _ending(worker, member)):
        worker.ending, worker.ended_at = ending, timezone.now()
        worker.save(update_fields=["ending", "ended_at"])
        set_state(member, Member.State.REMOVED)
        member.save()
        withdraw_disallowed(member)
        note(member, "study.ended", ending=ending)
    worker.member = member
    return worker


def _ending(worker: Worker, member: Member) -> Ending | None:
    if quotas.is_met(member):
        return Ending.COMPLETED
    # Planted faults are a test too.
    if member.is_out_of_attempts or member.pause_reason:
        return Ending.FAILED
    if worker.study.state == Study.State.CLOSED or member.state == Member.State.REMOVED:
        return Ending.NO_WORK
    # In the order in which a case moves, so that one which moves on meanwhile is not missed.
    goes_on = not worker.has_begun or _is_work_coming(worker.study) or has_work(worker)
    return None if goes_on else Ending.NO_WORK


def has_work(worker: Worker) -> bool:
    kind = activity(worker.study)
    return holds_any(worker.member, kind) or eligibility.pool(worker.member, kind).exists()


def _is_work_coming(study: Study) -> bool:
    """A case soon reaches people if it is being checked, or if a model reviewer is at it."""
    if study.role != Role.REVIEWER:
        return False
    model = machines.reviewer(study.project_id)
    return (
        study.project.cases.filter(stage=Stage.CHECKING).exists()
        or eligibility.awaiting_model(study.project_id).exists()
        or (model is not None and holds_any(model, Activity.REVIEW))
    )


def activity(study: Study) -> Activity:
    return Activity.ANNOTATION if study.role == Role.ANNOTATOR else Activity.REVIEW
