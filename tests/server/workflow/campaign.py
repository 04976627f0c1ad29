"""Teams of two to five, who do anything that their roles allow, in any order.

After each step, nobody has judged their own variant, no verdict on a planted fault has reached a
case, and the dashboard's figures equal a recount.
At the end, cooperative people finish every case, helped only by the actions that notices offer.
`test_campaign.py` adds releases, and runs it.
"""

from collections import Counter
from contextlib import contextmanager, suppress
from itertools import combinations, count

import pytest
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from hypothesis import event
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
)

from spanlock.edits import Edit
from spanlock_server.errors import RefusedError
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.services import settings_for
from spanlock_server.workflow.inputs import VariantInput, VerdictInput
from spanlock_server.workflow.models import (
    ACTIVITY_AT,
    Activity,
    Assignment,
    Case,
    FaultVerdict,
    PlantedFault,
    Stage,
    Status,
    Variant,
    Verdict,
)
from spanlock_server.workflow.selectors import assignments, attention
from spanlock_server.workflow.selectors.dashboard import dashboard
from spanlock_server.workflow.selectors.remedies import Do
from spanlock_server.workflow.services import (
    annotating,
    correcting,
    curating,
    flow,
    gold,
    judging,
    leases,
    planting,
    staffing,
    unblocking,
)
from tests.server.lab import PAIR, Lab, run_jobs

CASES = 2
TARGETS = [PAIR.target, PAIR.target.replace("goes", "went"), PAIR.target.replace("old", "oldest")]
BOTH = (Role.ANNOTATOR, Role.REVIEWER)
PASS, FAIL = (True,), (False, True)  # Repeated over the variants to judge.

# Methods that take the first case to a stage, so that chance starts deep in the workflow too.
starts = st.sampled_from(
    [
        "a_round_has_two_authors",
        "a_review_holds_a_fault",
        "a_second_review_is_held",
        "reviewers_disagree",
        "two_authors_complete_a_case",
        "a_variant_is_returned",
        "nothing_is_done",
    ]
)
people = st.integers(0, 4)
cases = st.integers(0, CASES - 1)
answers = st.sampled_from([PASS, FAIL, (True, False), (False,)])
roles = st.sampled_from([BOTH, (Role.ANNOTATOR,), (Role.REVIEWER,), (Role.RESEARCHER,)])
changes = st.sampled_from(
    [
        *({"reviewers_per_variant": number} for number in (1, 2, 3)),
        *({"variants_per_case": number} for number in (1, 3)),
        *({"review_share": share} for share in (0, 100)),
        *({"max_rounds": number} for number in (1, 3)),
        *({"requires_qualification": is_on} for is_on in (True, False)),
    ]
)


def refusals_allowed():
    return suppress(RefusedError, PermissionDenied)


class Campaign(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.lab = Lab()
        self.admin = self.lab.admin
        self.admin.project.members.exclude(pk=self.admin.pk).update(state=Member.State.REMOVED)
        self.cases = self.lab.add_cases(*[PAIR] * CASES)
        self.numbers = count(2)
        self.taken = []  # Every assignment ever handed out, with what its holder was shown.
        self.sent = []
        self.acknowledged = {}
        self.on_faults = {}  # By assignment, the verdict that was sent on its planted fault.
        self.people, self.choice = [], 0

    @initialize(size=st.integers(2, 5), start=starts, choice=st.integers(0, 5))
    def a_team_begins(self, size, start, choice):
        self.choice = choice
        staffing.change_member(self.admin, self.admin, roles=[Role.ADMIN, *BOTH], is_qualified=True)
        self.people = [self.admin, *(self.hire(*BOTH) for _ in range(size - 1))]
        self.lab.configure(**settings_for(size), variants_per_case=2, max_rounds=1)
        getattr(self, start)()
        self.lab.configure(gold_share=50, gold_minimum=2)
        self.plant_in_waiting_rounds()

    def plant_in_waiting_rounds(self):
        for case in Case.objects.filter(stage=Stage.REVIEW):
            waiting = list(flow.variants_in(case.round_id, Status.REVIEW))
            planting.store(planting.make(case, waiting))

    def nothing_is_done(self):
        pass

    def a_variant_is_returned(self):
        self.lab.configure(max_rounds=2)
        self.write_and_review(self.people[0], FAIL)
        assert self.stage() == Stage.RETURNED

    def reviewers_disagree(self):
        self.lab.configure(reviewers_per_variant=2)
        self.turn(self.people[0], Activity.ANNOTATION)
        for member, passes in zip(self.people[1:], (FAIL, PASS), strict=False):
            self.turn(member, Activity.REVIEW, passes)
        assert self.stage() == (Stage.ADJUDICATION if self.people[2:] else Stage.REVIEW)

    def two_authors_complete_a_case(self):
        self.write_and_review(self.people[0], FAIL)
        self.write_and_review(self.people[1], PASS)
        assert self.stage() == Stage.COMPLETE

    def a_round_has_two_authors(self):
        self.two_authors_complete_a_case()
        correcting.correct_target(self.admin, self.cases[0], TARGETS[1])
        run_jobs()
        assert self.stage() == Stage.REVIEW

    def a_review_holds_a_fault(self):
        self.a_round_has_two_authors()
        Project.objects.update(gold_share=100)
        self.plant_in_waiting_rounds()
        author = PlantedFault.objects.get().variant.author
        reviewer = next(member for member in reversed(self.people) if member != author)
        assert self.planted_in(self.take_next(reviewer, Activity.REVIEW)[2])

    def a_second_review_is_held(self):
        self.a_review_holds_a_fault()
        self.submit(*self.taken[-1], FAIL)
        assert self.take_next(*self.taken[-1][:2])[2]["follows_fault"]

    def planted_in(self, work):
        """The ids of the variants that `work` showed with another text than their own."""
        real = dict(Variant.objects.values_list("pk", "source"))
        return [item["id"] for item in work["variants"] if item["source"] != real[item["id"]]]

    def write_and_review(self, author, passes):
        self.turn(author, Activity.ANNOTATION)
        for member in self.people:
            while self.stage() == Stage.REVIEW and self.turn(member, Activity.REVIEW, passes):
                pass

    def stage(self, pk=None):
        return Case.objects.get(pk=pk or self.cases[0].pk).stage

    def person(self, who):
        return self.people[who % len(self.people)]

    def hire(self, *roles):
        return self.lab.person(f"p{next(self.numbers)}", *roles)

    def take_next(self, member, kind):
        with refusals_allowed():
            held = set(member.assignments.filter(state="held").values_list("pk", flat=True))
            if assignment := leases.take_next(member, kind):
                if kind is Activity.ANNOTATION and assignment.pk not in held:
                    self.check_that_someone_could_review(assignment.member)
                work = assignments.describe(assignment)
                assert work["variants"]
                self.taken.append((member, kind, work))
                return self.taken[-1]
        return None

    def check_that_someone_could_review(self, author):
        reviewers = list(author.project.members.with_role(Role.REVIEWER))
        writers = list(author.project.members.with_role(Role.ANNOTATOR))
        assert not author.project.review_share or reviewers != [author] or writers == [author]

    def turn(self, member, kind, passes=PASS):
        if taken := self.take_next(member, kind):
            self.submit(*taken, passes)
            run_jobs()
        return bool(taken)

    def submit(self, member, kind, work, passes):
        if kind is Activity.ANNOTATION:
            # The second variant changes “old”, which one of the admin's targets locks.
            body = [
                VariantInput((self.new_edit(changes_old=row == 1 and len(work["locks"]) == 2),))
                for row, slot in enumerate(work["variants"])
                if not slot["accepted"]
            ]
        else:
            body = [
                VerdictInput(item["id"], passes[row % len(passes)], True, "Why.")
                for row, item in enumerate(work["variants"])
            ]
        self.sent.append((member, kind, work["id"], body))
        self.send(*self.sent[-1])

    def new_edit(self, changes_old):
        number = next(self.numbers)
        return Edit(7, 8, f"{number}th") if changes_old else Edit(9, 9, f"at {number}")

    def send(self, member, kind, pk, body):
        with refusals_allowed():
            if kind is Activity.ANNOTATION:
                annotating.submit(member, pk, body)
            else:
                judging.submit(member, kind, pk, body)
                self.acknowledged.update({(pk, item.variant): item.correct for item in body})
                work = [work for _, _, work in self.taken if work["id"] == pk][-1]
                if planted := self.planted_in(work):
                    event("a planted fault was judged")
                    self.on_faults[pk] = self.acknowledged[pk, planted[0]]

    @rule(turns=st.lists(st.tuples(people, answers), min_size=1, max_size=4))
    def people_work(self, turns):
        for who, passes in turns:
            any(self.turn(self.person(who), kind, passes) for kind in reversed(Activity))

    @rule(who=people)
    def someone_takes_work_and_waits(self, who):
        any(self.take_next(self.person(who), kind) for kind in reversed(Activity))

    @rule(back=st.integers(1, 4), passes=answers)
    def someone_submits_what_they_took_earlier(self, back, passes):
        if len(self.taken) >= back:
            self.submit(*self.taken[-back], passes)

    @rule(back=st.integers(1, 4))
    def a_request_is_repeated(self, back):
        if len(self.sent) >= back:
            self.send(*self.sent[-back])

    @rule(who=people, flags=st.booleans())
    def someone_skips_or_flags(self, who, flags):
        self.someone_takes_work_and_waits(who)
        if self.taken:
            member, kind, work = self.taken[-1]
            with refusals_allowed():
                if flags and kind is Activity.ANNOTATION:
                    leases.flag(member, work["id"], "Odd.")
                else:
                    leases.skip(member, kind, work["id"])

    @rule(back=st.integers(1, 2))
    def someone_takes_back_a_skip(self, back):
        if len(self.taken) >= back:
            member, kind, work = self.taken[-back]
            with refusals_allowed():
                leases.unskip(member, kind, work["id"])

    @rule(who=people)
    def leases_run_out(self, who):
        self.person(who).assignments.update(leased_until=timezone.now())
        leases.reclaim_expired()

    @rule(who=people, state=st.sampled_from(Member.State))
    def someone_is_paused_removed_or_resumed(self, who, state):
        with refusals_allowed():
            staffing.change_member(self.admin, self.person(who), state=state)

    @rule(who=people, roles=roles, is_qualified=st.booleans())
    def someone_gets_other_roles(self, who, roles, is_qualified):
        member = self.person(who)
        roles = [*roles, Role.ADMIN] if member == self.admin else roles
        staffing.change_member(self.admin, member, roles=roles, is_qualified=is_qualified)

    @rule(changes=changes)
    def settings_change(self, changes):
        self.lab.configure(**changes)

    @rule(which=cases, to=st.none() | people, holder=st.none() | people)
    def the_admin_reassigns(self, which, to, holder):
        to, holder = (None if who is None else self.person(who) for who in (to, holder))
        with refusals_allowed():
            curating.reassign(self.admin, self.cases[which], to, holder)

    @rule(which=cases, chosen=st.sampled_from([slice(1), slice(1, None), slice(None)]))
    def the_admin_reopens(self, which, chosen):
        accepted = [item.pk for item in self.cases[which].variants.filter(status=Status.ACCEPTED)]
        with refusals_allowed():
            curating.reopen(self.admin, self.cases[which], accepted[chosen], "Again.")

    @rule(which=cases, text=st.sampled_from(TARGETS), waits=st.booleans())
    def the_admin_corrects_the_target(self, which, text, waits):
        with refusals_allowed():
            correcting.correct_target(self.admin, self.cases[which], text)
        if waits:
            run_jobs()

    @rule(which=cases, what=st.integers(0, 3))
    def the_admin_steps_in(self, which, what):
        admin, case = self.admin, self.cases[which]
        with refusals_allowed():
            [
                lambda: curating.retire(admin, case, "Enough."),
                lambda: gold.set_gold(admin, case, is_gold=True),
                lambda: unblocking.return_disputed(admin, case),
                lambda: unblocking.accept_unreviewed(admin, case),
            ][what]()

    @rule(choice=st.integers(0, 7))
    def the_admin_follows_a_notice(self, choice):
        """Even with work under way, the action is not refused, and the case is no longer named."""
        offered = [(it, remedy) for it in attention.notices(self.admin) for remedy in it.remedies]
        if offered:
            notice, remedy = offered[choice % len(offered)]
            case = Case.objects.get(pk=remedy.cases[0])
            for step in remedy.steps:
                self.take(step, case)
            named = {it.code: it.cases for it in attention.notices(self.admin)}
            assert case.pk not in named.get(notice.code, ())

    @invariant()
    def nobody_judges_their_own_variant_or_one_twice(self):
        given = Verdict.objects.values_list("variant", "assignment__member", "variant__author")
        assert all(judge != author for _, judge, author in given)
        assert len(set(given)) == len(given)

    @invariant()
    def work_is_held_once_and_only_by_people_who_may(self):
        held = Assignment.objects.filter(state="held").select_related("member", "case")
        assert all(item.member.state == Member.State.ACTIVE for item in held)
        assert all(Activity(item.kind).role in item.member.roles for item in held)
        real = [item for item in held if not item.is_gold]
        assert all(ACTIVITY_AT[item.case.stage] == item.kind for item in real)
        alone = [item.case_id for item in real if item.kind != Activity.REVIEW]
        assert len(set(alone)) == len(alone)

    def first_verdicts(self):
        """Without the copies that went with variants that were sent back, which must be true."""
        first = {}
        for it in Verdict.objects.select_related("variant"):
            original = first.setdefault((it.assignment_id, it.variant.slot), it)
            assert (it.value, it.variant.source) == (original.value, original.variant.source)
        return Verdict.objects.filter(pk__in=[it.pk for it in first.values()])

    @invariant()
    def no_verdict_is_lost_or_invented(self):
        stored = self.first_verdicts().values_list("assignment", "variant", "correct")
        # A review that measures the reviewer drops verdicts, or hands them to a second review.
        plain = Assignment.objects.filter(is_gold=False, earlier_verdicts__isnull=True)
        pks = set(plain.values_list("pk", flat=True))
        assert {(pk, variant): correct for pk, variant, correct in stored if pk in pks} == {
            key: correct for key, correct in self.acknowledged.items() if key[0] in pks
        }

    @invariant()
    def a_verdict_on_a_planted_fault_is_kept_apart_and_unchanged(self):
        assert dict(FaultVerdict.objects.values_list("assignment", "correct")) == self.on_faults
        given = set(self.first_verdicts().values_list("assignment__member", "variant", "correct"))
        on_real_text = {
            (member.pk, item["id"], self.acknowledged.get((work["id"], item["id"])))
            for member, kind, work in self.taken
            if kind is not Activity.ANNOTATION
            for item in work["variants"]
            if item["id"] not in self.planted_in(work)
        }
        assert given <= on_real_text
        assert not Variant.objects.filter(source=F("planted_fault__source")).exists()

    @invariant()
    def each_case_is_at_the_stage_that_its_rows_call_for(self):
        if Job.objects.filter(kind="review_again", state="queued").exists():
            return  # Until that job, `advance` would do its work.
        for case in Case.objects.select_related("project"):
            stored, closed_to = (case.stage, case.places_left), set(case.closed_to.split())
            flow.advance(case)
            assert (case.stage, case.places_left) == stored
            assert not case.places_left or closed_to <= set(case.closed_to.split())
            if case.stage == Stage.COMPLETE:
                assert case.variants.filter(status=Status.ACCEPTED).count() == case.wanted

    @invariant()
    def the_dashboard_equals_a_recount(self):
        board = dashboard(self.admin)
        stages = Counter(Case.objects.values_list("stage", flat=True))
        assert +Counter(board.progress.stages) == stages
        assert board.progress.cases == stages.total() - stages[Stage.RETIRED]
        worked = Case.objects.filter(stage=Stage.COMPLETE, assignments__state="submitted")
        assert board.progress.pace == worked.distinct().count()

        variants = list(Variant.objects.exclude(case__stage=Stage.RETIRED))
        undecided = {
            item.case_id
            for item in variants
            if item.round.cause in ("distrust", "recall")
            and item.status in ("checking", "review", "disputed", "accepted")
            and item.approval not in ("reviewed", "adjudicated")
        }
        decided = [
            item
            for item in variants
            if item.status in (Status.ACCEPTED, Status.RETURNED)
            and item.approval not in ("unreviewed", "model-reviewed")
            and item.case_id not in undecided
        ]

        def share(items):
            return sum(item.status == Status.ACCEPTED for item in items), len(items)

        assert {number: (it.part, it.whole) for number, it in board.rounds.items()} == {
            number: share([item for item in decided if item.round_number == number])
            for number in {item.round_number for item in decided}
        }
        done = Counter(Assignment.objects.filter(state="submitted").values_list("member", "kind"))
        for row in board.people:
            theirs = [item for item in decided if item.author_id == row.member.pk]
            assert (row.acceptance.part, row.acceptance.whole) == share(theirs)
            volumes = [row.annotations, row.reviews, row.adjudications]
            assert volumes == [done[row.member.pk, kind] for kind in Activity]

        blind = Verdict.objects.filter(
            assignment__kind="review", assignment__is_gold=False, assignment__member__model_kind=""
        )
        said = list(blind.values_list("variant", "correct"))
        panels = [
            [correct for pk, correct in said if pk == item.pk]
            for item in variants
            if item.status in (Status.ACCEPTED, Status.RETURNED, Status.DISPUTED)
        ]
        agreed = [one == other for panel in panels for one, other in combinations(panel, 2)]
        found = board.agreement["correctness"]
        assert found.variants == sum(len(panel) > 1 for panel in panels)
        assert found.raw == (pytest.approx(sum(agreed) / len(agreed)) if agreed else None)

        mixed = (Status.REVIEW, Status.DISPUTED, Status.ACCEPTED)
        edits = sum(len(item.edits) for item in variants if item.status in mixed)
        assert sum(board.mix["action"].values()) == edits

    def cooperate(self, kinds=tuple(Activity)):
        """Everyone in the project works, and passes everything, until no work is offered."""
        team = list(self.admin.project.members.filter(state=Member.State.ACTIVE))
        turns = [(member, kind) for kind in kinds for member in team if kind.role in member.roles]
        for _ in range(20):
            if not sum(self.turn(*turn) for turn in turns):
                return
        pytest.fail("The work never ends.")

    def take(self, step, case):
        admin, member = self.admin, step.member
        match step.do:
            case Do.GIVE_ROLE:
                staffing.change_member(admin, member, roles=[*member.roles, step.role])
            case Do.QUALIFY:
                staffing.change_member(admin, member, is_qualified=True)
            case Do.RESUME:
                staffing.change_member(admin, member, state=Member.State.ACTIVE)
            case Do.REASSIGN:
                curating.reassign(admin, case, member)
            case Do.INVITE:
                for _ in range(step.number):
                    self.hire(step.role)
            case Do.FEWER_REVIEWERS:
                self.lab.configure(reviewers_per_variant=step.number)
            case Do.STOP_REVIEWING:
                self.lab.configure(review_share=0)
            case Do.ACCEPT_UNREVIEWED:
                unblocking.accept_unreviewed(admin, case)
            case Do.RETURN_DISPUTED:
                unblocking.return_disputed(admin, case)

    def apply(self, remedy, case):
        """After the remedy, the people of the project get the case through its stage."""
        kind = ACTIVITY_AT[case.stage]
        event(f"{kind}: {'+'.join(dict.fromkeys(step.do for step in remedy.steps))}")
        for step in remedy.steps:
            self.take(step, case)
            if step.do is Do.REASSIGN:  # Or a second person would be given their place.
                self.turn(step.member, kind)
                if case.assignments.filter(member=step.member, state="held", kind=kind).exists():
                    self.turn(step.member, kind)  # The review that follows a planted fault.
        self.cooperate([kind])
        now = Case.objects.get(pk=case.pk)
        assert (now.stage, now.round_id) != (case.stage, case.round_id), remedy.text

    @contextmanager
    def undone(self):
        """Take back the rows written meanwhile, and this test's own record of them."""
        savepoint = transaction.savepoint()
        record = list(self.taken), dict(self.acknowledged), dict(self.on_faults)
        try:
            yield
        finally:
            transaction.savepoint_rollback(savepoint)
            self.taken, self.acknowledged, self.on_faults = record

    def finish(self):
        run_jobs()
        self.lab.configure(gold_threshold=0)  # Faults go on, but passing them pauses nobody.
        for case in Case.objects.filter(stage__in=[Stage.FLAGGED, Stage.RETIRED]):
            if case.stage == Stage.FLAGGED:
                assert case.pk in self.notice("flagged").cases
            curating.reopen(self.admin, case, reason="It is fine.")
        for attempt in range(6 * CASES):
            self.cooperate()
            case = Case.objects.exclude(stage=Stage.COMPLETE).order_by("pk").first()
            if case is None:
                return
            notice = self.notice(f"no_one_for_{ACTIVITY_AT[case.stage]}")
            assert f"#{case.pk}" in notice.detail
            offered = [remedy for remedy in notice.remedies if case.pk in remedy.cases]
            chosen = offered.pop((self.choice + attempt) % len(offered))
            for remedy in offered:
                with self.undone():
                    self.apply(remedy, case)
                self.admin.project.refresh_from_db()
            self.apply(chosen, case)
        pytest.fail("The remedies go round in circles.")

    def notice(self, code):
        return {notice.code: notice for notice in attention.notices(self.admin)}[code]

    def teardown(self):
        try:
            self.finish()
            assert not Verdict.objects.filter(assignment__member=F("variant__author")).exists()
            self.each_case_is_at_the_stage_that_its_rows_call_for()
            self.a_verdict_on_a_planted_fault_is_kept_apart_and_unchanged()
            self.the_dashboard_equals_a_recount()
        finally:
            transaction.savepoint_rollback(self.savepoint)
