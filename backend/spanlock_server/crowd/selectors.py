"""What an admin sees of a study, and the lists from which its workers are paid."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from spanlock_server.accounts.models import User
from spanlock_server.crowd import places
from spanlock_server.crowd.models import Ending, Readmission, Study, Worker
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models import Status
from spanlock_server.workflow.selectors import measuring, published, quality
from spanlock_server.workflow.selectors.quality import Share
from spanlock_server.workflow.services import recalling


@dataclass(frozen=True, slots=True)
class Record:
    """`accepted` counts the variants that they wrote."""

    stay: places.Stay
    accepted: int
    acceptance: Share
    caught: Share

    @property
    def worker(self) -> Worker:
        return self.stay.worker


@dataclass(frozen=True, slots=True)
class Report:
    study: Study
    stays: list[places.Stay]

    def records(self, stays: Sequence[places.Stay] | None = None) -> list[Record]:
        """The results of all the workers, or of those with these `stays`."""
        project, stays = self.study.project, self.stays if stays is None else stays
        members = [stay.worker.member_id for stay in stays]
        written = published.variants(project).filter(author__in=members)
        acceptance, tests = quality.acceptance(written).by_author, measuring.shares(members)
        held_back = recalling.held_back(project).values("pk")
        passed = written.filter(status=Status.ACCEPTED).exclude(pk__in=held_back)
        accepted = dict(passed.order_by().values_list("author").annotate(n=Count("*")))
        return [
            Record(stay, accepted.get(pk, 0), acceptance.get(pk, Share()), tests[pk][0])
            for pk, stay in zip(members, stays, strict=True)
        ]

    @property
    def taken(self) -> int:
        return sum(stay.holds_place for stay in self.stays)

    @property
    def hourly_active(self) -> Decimal | None:
        """The median pay of those who finished, without bonuses, by their time on cases."""
        return self._hourly([it.seconds for it in self._finished])

    @property
    def hourly_overall(self) -> Decimal | None:
        """The same from consent to code, which is nearer to how platforms count."""
        workers = (it.worker for it in self._finished)
        return self._hourly(
            [(it.ended_at - it.joined_at).total_seconds() for it in workers if it.ended_at]
        )

    @property
    def _finished(self) -> list[places.Stay]:
        return [it for it in self.stays if it.ending == Ending.COMPLETED]

    def _hourly(self, times: list[float]) -> Decimal | None:
        rates = [self.study.reward * 3600 / Decimal(seconds) for seconds in times if seconds]
        return round(median(rates), 2) if rates and self.study.reward else None

    def approvals(self) -> str:
        """One participant's id per line, for a bulk approval."""
        return "".join(f"{it.worker}\n" for it in self.stays if it.is_approved)

    def bonuses(self) -> str:
        """`id,amount` lines, for a bulk bonus payment. Each is the whole bonus so far.

        Nobody gets less per variant than the consent page promised them.
        """
        amounts = (
            (it.worker, it.accepted * max(self.study.bonus, it.worker.promised_bonus))
            for it in self.records()
        )
        return "".join(f"{worker},{amount:.2f}\n" for worker, amount in amounts if amount)


def studies(actor: Member) -> QuerySet[Study]:
    actor.require(Role.ADMIN)
    return actor.project.studies.all()


def study(actor: Member, pk: int) -> Study:
    return get_object_or_404(studies(actor), pk=pk)


def worker(actor: Member, study_id: int, member_id: int) -> Worker:
    return get_object_or_404(study(actor, study_id).workers, member=member_id)


def readmission(study: Study, secret: str) -> Readmission:
    """The link that holds `secret`, while it can be used."""
    link = Readmission.find(secret)
    if link is None or link.worker.study != study:
        detail = _("This link has been used or has expired. Ask the researchers for a new one.")
        raise RefusedError("link_used", detail)
    return link


def has_joined(user: User, study: Study) -> bool:
    return study.workers.filter(member__user=user).exists()


def own_worker(user: User, slug: str) -> Worker:
    return get_object_or_404(Worker, member__user=user, study__project__slug=slug)


def report(actor: Member, pk: int) -> Report:
    found = study(actor, pk)
    return Report(found, places.stays(found, found.workers.all()))
