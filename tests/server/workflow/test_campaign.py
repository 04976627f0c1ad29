"""Random campaigns with careless people and models, studies, undone imports and releases.

Whatever happens, a release holds only what it claims. The rules here read the events and the
released files, and not the marks that the services go by.
Set SPANLOCK_CAMPAIGNS to the number of campaigns to try.
"""

import json
import os
from itertools import product

import pytest
from hypothesis import event, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule, run_state_machine_as_test

from spanlock.files.inputs import InputFile
from spanlock_server.crowd import services as crowd
from spanlock_server.crowd.models import Worker
from spanlock_server.importing import discarding
from spanlock_server.jobs.running import run_job
from spanlock_server.projects.models import Member, Project
from spanlock_server.releases import services as releases
from spanlock_server.releases.models import Release
from spanlock_server.releases.selectors import cases
from spanlock_server.workflow.models import Activity, Status, Variant, Verdict
from spanlock_server.workflow.services import pausing, recalling, staffing
from tests.server.files import NOUNS, block, imported, variant
from tests.server.lab import api, run_jobs
from tests.server.workflow.campaign import CASES, PASS, Campaign, people, refusals_allowed

PARA = "".join(
    block(
        *([text.replace("old", age) for text in variant(noun)] for noun in NOUNS[:3]),
        original=[text.replace("old", age) for text in variant("friend")],
    )
    for age in ("young", "new", "kind")
)
choices = st.sampled_from(["", "", "hide", "leave_out", "keep"])


def person(member):
    worker = Worker.objects.filter(member=member).first()
    return worker.platform_id if worker else member.pk


class Releasing(Campaign):
    def __init__(self):
        super().__init__()
        self.corpus = None
        self.places = {}  # By original or imported sentence, its id and its split.
        self.kept = set()  # The releases about which the admin said to go ahead.

    @rule(who=people)
    def someone_passes_everything(self, who):
        Project.objects.update(gold_share=100)
        for _ in range(3):
            for member in self.people:
                self.turn(member, Activity.ANNOTATION)
            while self.turn(self.person(who), Activity.REVIEW, PASS):
                pass
        Project.objects.update(gold_share=50)

    @rule(name=st.sampled_from(["lax", "laxer", ""]), is_tested=st.booleans())
    def a_model_passes_everything(self, name, is_tested):
        self.lab.configure(accepts_model_passes=True, audit_share=1)
        Project.objects.update(gold_share=100 * is_tested)
        model = staffing.name_reviewer(self.admin, name)
        for member in self.people if model else ():
            self.turn(member, Activity.ANNOTATION)
            while self.turn(model, Activity.REVIEW, PASS):
                pass
        Project.objects.update(gold_share=50)
        staffing.name_reviewer(self.admin, "")

    @rule()
    def the_admin_resumes_everyone(self):
        for member in self.admin.project.members.filter(state=Member.State.PAUSED):
            pausing.resume(self.admin, member)

    @rule(who=people, to=st.sampled_from(recalling.Back), waits=st.booleans())
    def the_admin_sends_work_back(self, who, to, waits):
        recalling.recall(self.admin, self.person(who), to)
        if waits:
            run_jobs()

    @rule(ids=st.sampled_from([("a1", "a1"), ("a1", "b2", "b2"), ("b2", "a1", "b2")]))
    def workers_write_and_then_review(self, ids):
        if len(self.cases) == CASES:
            self.cases.append(self.lab.add_case())
        for id, role in zip(ids, ["annotator", "reviewer", "reviewer"], strict=False):
            study = crowd.create_study(
                self.admin, name="S", role=role, places=1, cases_per_person=2
            )
            with refusals_allowed():
                member = crowd.join(study, {"PROLIFIC_PID": id}).member
                staffing.change_member(self.admin, member, is_qualified=True)
                while self.turn(member, crowd.activity(study)):
                    event("a crowd worker worked")
            crowd.change(self.admin, study, {"state": "closed"})

    @rule(hides=st.booleans(), choice=choices)
    def an_import_is_undone_and_made_again(self, hides, choice):
        if self.corpus:
            discarding.undo(self.admin, self.admin.project.corpora.get(pk=self.corpus["id"]))
        self.corpus = imported(self.lab, PARA, "para.txt", variants="accepted")
        self.the_admin_freezes(hides, choice)

    @rule(hides=st.booleans(), choice=choices)
    def the_admin_freezes(self, hides, choice):
        """Its job runs ahead of any others that wait, as it may with several workers."""
        splits = releases.parse_splits("1/1/1", seed=next(self.numbers))
        with refusals_allowed():
            options = {"hides_targets": hides, "if_given_away": choice, "splits": splits}
            release = releases.freeze(self.admin, name="Work", **options)
            run_job(release.job_id)
            self.note(release, choice)
            self.check_what_was_frozen(release)

    @rule(hides=st.booleans(), choice=choices)
    def the_admin_loads_a_benchmark(self, hides, choice):
        file = InputFile.from_bytes("para.txt", PARA.encode())
        with refusals_allowed():
            options = {"hides_targets": hides, "if_given_away": choice}
            self.note(releases.load(self.admin, file, name="File", **options), choice)
            run_jobs()

    @rule(which=st.integers(0, 3), choice=choices)
    def the_admin_shows_or_hides_targets(self, which, choice):
        for release in Release.objects.exclude(checksum="")[which : which + 1]:
            with refusals_allowed():
                hides = not release.hides_targets
                releases.set_hidden(self.admin, release, hides_targets=hides, if_given_away=choice)
                self.note(release, choice)

    def note(self, release, choice):
        if choice == "keep":
            self.kept.add(release.pk)

    def counts(self, verdict):
        """Whether no pause for mistakes, and no recall, has befallen its giver since."""
        given = verdict.assignment
        names = [str(it) for it in Member.objects.all() if person(it) == person(given.member)]
        later = self.admin.project.events.filter(at__gte=given.touched_at, case=None)
        blows = later.filter(verb__in=["member.paused", "work.recalled"])
        return not given.is_gold and not any(it.data["member"] in names for it in blows)

    def check_what_was_frozen(self, release):
        for row, case in zip(release.cases.order_by("number"), cases(release), strict=True):
            is_imported = "old" not in case.original.source
            known_as = case.original.source if is_imported else row.original_key
            assert self.places.setdefault(known_as, (case.id, case.split)) == (case.id, case.split)
            accepted = Variant.objects.filter(
                case__original=row.original_key, status=Status.ACCEPTED
            )
            for stored, released in zip(accepted, case.variants, strict=True):
                assert stored.source == released.source
                self.check_approval(stored, released.provenance.approval)

    def check_approval(self, variant, approval):
        event(f"released as {approval}")
        trusted = [it for it in variant.verdicts.all() if self.counts(it)]
        models = [it for it in trusted if it.assignment.member.is_model]
        rulings = [it for it in trusted if it.assignment.kind == Activity.ADJUDICATION]
        reviews = [it for it in trusted if it not in models + rulings]
        needed = {"reviewed": reviews, "adjudicated": rulings, "model-reviewed": models}
        if approval != "unreviewed":
            assert needed[approval]
            assert all(it.value.passes for it in needed[approval])
        if approval == "reviewed":
            assert len(reviews) == len(variant.verdict_summary.split())

    @invariant()
    def nobody_judges_their_own_work_under_any_account(self):
        judged = []
        for verdict in Verdict.objects.filter(assignment__is_gold=False):
            judge, author = person(verdict.assignment.member), verdict.variant.author
            assert author is None or judge != person(author)
            judged.append((judge, verdict.variant_id))
        assert len(set(judged)) == len(judged)

    @invariant()
    def a_hidden_target_is_out_of_reach_unless_the_admin_chose_that(self):
        ready, fetched = list(Release.objects.exclude(checksum="")), {}
        researcher = self.lab.researcher
        Member.objects.filter(pk=researcher.pk).update(state=Member.State.ACTIVE)
        for release in ready:
            answer = api(researcher).get(f"/api/v1/releases/{release.pk}/files/cases.jsonl")
            lines = answer.getvalue().splitlines() if answer.status_code == 200 else ()
            fetched[release] = {json.loads(line)["source"] for line in lines}
        Member.objects.filter(pk=researcher.pk).update(state=Member.State.REMOVED)
        for hidden, other in product([it for it in ready if it.hides_targets], ready):
            if fetched[other] & {case.original.source for case in cases(hidden)}:
                event("a hidden target was given away on purpose")
                assert {hidden.pk, other.pk} & self.kept
                shown = api(self.admin).get(f"/api/v1/releases/{hidden.pk}/").json()
                assert other.pk in shown["given_away"]["releases"]

    def finish(self):
        if any(member.pauses for member in Member.objects.all()):
            event("someone was paused for mistakes")
        super().finish()
        self.the_admin_freezes(hides=True, choice="hide")


@pytest.mark.django_db
def test_a_campaign_can_be_finished_and_its_releases_are_true_whatever_people_do(faults_at_once):
    examples = int(os.environ.get("SPANLOCK_CAMPAIGNS", "8"))
    effort = settings(max_examples=examples, stateful_step_count=20)
    run_state_machine_as_test(Releasing, settings=effort)
