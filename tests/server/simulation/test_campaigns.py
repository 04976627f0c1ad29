"""Seeded campaigns under a fake clock, in which everything goes wrong that can.

Models hang, fail, talk nonsense and are replaced. Workers come, vanish and lose replies. Jobs and
requests are killed. The checks go by the books that the workers and the endpoint keep.
Set SPANLOCK_SIMULATIONS to the number of seeds to try. A failure prints what happened.
"""

import os
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest
from django.db import connection
from django.utils import timezone

from spanlock_server.assistance.services.dispatching import dispatch
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import run_job
from spanlock_server.jobs.services import lease_end
from spanlock_server.jobs.sweep import sweep
from spanlock_server.workflow.models import Stage, Status
from spanlock_server.workflow.selectors.attention import notices
from spanlock_server.workflow.selectors.remedies import Do
from spanlock_server.workflow.services.leases import reclaim_expired
from tests.server.crowd.visitors import PROJECT, make
from tests.server.evaluation.endpoint import Endpoint
from tests.server.lab import api
from tests.server.simulation.killing import killed_after
from tests.server.simulation.models import IN_FLIGHT, PROMPTS, Model
from tests.server.simulation.sentences import PAIRS, fresh_nouns, words
from tests.server.simulation.workers import LEASE, Person, answer

SEEDS, STEPS = int(os.environ.get("SPANLOCK_SIMULATIONS", "2")), 100
MOODS = ["sound", "sound", "hangs", "fails", "talks nonsense"]


class World:
    def __init__(self, lab, seed, clock, endpoint):
        self.lab, self.admin, self.random = lab, api(lab.admin), Random(seed)
        self.clock, self.endpoint = clock, endpoint
        self.nouns, self.workers, self.team = fresh_nouns(), [], []
        self.models, self.named, self.running = [], {}, None
        self.is_calm = self.is_closed = False
        endpoint.answer = self.answer
        for member in (lab.annotator, lab.annotator2, *lab.reviewers):
            self.admin.patch(f"{PROJECT}members/{member.pk}/", {"state": "removed"})
        lab.add_cases(*PAIRS)
        terms = {"places": 2, "bonus": "0.10", "tests": self.chance(0.5)}
        self.studies = [
            make(lab, role=role, cases_per_person=cases, **terms)
            for role, cases in (("annotator", 5), ("reviewer", 3))
        ]
        lab.configure(
            variants_per_case=2,
            reviewers_per_variant=self.random.choice([1, 2]),
            accepts_model_passes=self.chance(0.3),
            gold_share=self.random.choice([0, 50]),
            gold_threshold=0,
        )
        for role in PROMPTS:
            self.name(role)

    def chance(self, share):
        return self.random.random() < share

    def note(self, text):
        print(f"{timezone.now():%d %H:%M:%S} {text}")

    def workers_in(self, study):
        return [it for it in self.workers if it.study is study]

    def answer(self, question, headers):
        number = int(headers["Authorization"].removeprefix("Bearer key-"))
        return self.models[number].answer(question)

    def step(self):
        events = {
            self.a_worker_arrives: 7,
            self.workers_act: 30,
            self.a_worker_changes_browser: 1,
            self.time_passes: 3,
            self.the_admin_replaces_a_model: 2,
            self.the_admin_asks_for_drafts: 3,
            self.the_admin_retries: 3,
            self.the_admin_recalls: 0.5,
            self.jobs_run: 0 if self.running else 15,
        }
        (event,) = self.random.choices(list(events), list(events.values()))
        self.wait(timedelta(seconds=20))
        self.note(event.__name__.replace("_", " "))
        event()

    def wait(self, span):
        self.clock.shift(span)
        if self.running:  # Its process is alive, and so renews the lease.
            Job.objects.filter(pk=self.running.pk, state="running").update(due_at=lease_end())
        reclaim_expired()

    def time_passes(self):
        self.wait(self.random.choice([LEASE / 10, LEASE, LEASE]))

    def a_worker_arrives(self):
        study, id = self.random.choice(self.studies), f"w{len(self.workers)}"
        finished = {it.id for it in self.workers if it.code == "code_completed"}
        if again := sorted(finished - {it.id for it in self.workers_in(study)}):
            id = again[0]
        self.workers.append(person := Person(self, study, id))
        person.act()

    def workers_act(self):
        for person in self.workers:
            if not person.is_gone and self.chance(0.9):
                person.act()
                person.is_gone |= self.chance(0.5 if person.is_done else 0.04)
            elif person.has_joined and not person.code and self.chance(0.15):
                person.is_gone = False

    def a_worker_changes_browser(self):
        if joined := [it for it in self.workers if it.has_joined]:
            self.random.choice(joined).change_browser()

    def the_admin_recalls(self):
        if writers := [it for it in self.workers if it.written]:
            person, to = self.random.choice(writers), self.random.choice(["review", "pool"])
            self.admin.post(f"{PROJECT}members/{person.row()['member']}/recall/", {"to": to})
            for it in self.workers:
                it.is_recalled |= it.has_joined and it.id == person.id

    def name(self, role):
        if former := self.named.get(role):
            former.shelve()
        number = len(self.models)
        system = f"openai:{role}" if role == "target" else f"openai:{role}-{number}"
        body = {"role": role, "system": system, "prompt": PROMPTS[role], "api_key": f"key-{number}"}
        body |= {"endpoint": self.endpoint.origin, "max_new_tokens": 500 + number}
        self.models.append(model := Model(role, self.nouns))
        model.id = self.admin.post(f"{PROJECT}models/", body, format="json").json()["id"]
        self.named[role] = model

    def the_admin_replaces_a_model(self):
        self.name(self.random.choice(list(PROMPTS)))

    def change_mood(self, model):
        if not self.is_calm and self.chance(0.5):
            model.mood, model.sound_for = self.random.choice(MOODS), self.random.choice([0, 0, 6])
            self.note(f"the {model.role} {model.mood}")

    def the_admin_asks_for_drafts(self):
        to = self.random.choice(["editor", "review", "review"])
        assert self.admin.post(f"{PROJECT}drafts/", {"to": to, "cases": 2}).status_code == 202

    def the_admin_retries(self):
        for job in self.admin.get(f"{PROJECT}failed-jobs/").json()["results"]:
            assert self.admin.post(f"{PROJECT}failed-jobs/{job['id']}/retry/").status_code == 200

    def jobs_run(self):
        sweep()
        dispatch()
        for job in list(Job.objects.filter(state="queued").order_by("pk")):
            dies = not self.is_calm and self.chance(0.25)
            self.run(job, self.random.randrange(12) if dies else None)

    def run(self, job, inserts):
        model = next((it for it in self.models if it.id == job.arguments.get("assistant_id")), None)
        if model:
            self.change_mood(model)
        depth, self.running = len(connection.savepoint_ids), job

        def between_queries(run, *query):
            """While a call hangs, its job only asks whether it is still wanted."""
            is_idle = len(connection.savepoint_ids) == depth and not model.is_attended
            if is_idle and model.is_hanging.is_set():
                model.is_attended = True
                self.while_it_hangs(model)
            return run(*query)

        if model and model.mood == "hangs":
            model.is_attended = False
            with connection.execute_wrapper(between_queries):
                run_job(job.pk)
            assert not model.was_left_hanging, "A replaced model's calls went on."
            model.wake()
        else:
            with killed_after(inserts) as is_dead:
                run_job(job.pk)
            if is_dead:
                self.note(f"{job.kind} is killed")
                if model:
                    model.cuts += 1
        if model and model.role == "writer":
            model.count_drafts()
        self.running = None

    def while_it_hangs(self, model):
        self.note(f"a call to the {model.role} hangs")
        for _ in range(0 if self.is_calm else 7):
            self.step()
            dispatch()
        if self.named[model.role] is model and self.chance(0.5):
            self.name(model.role)
        if self.named[model.role] is model:
            model.wakes.set()
        else:
            model.cuts += 1

    def check_pay(self):
        accepted = self.lab.project.variants.filter(status=Status.ACCEPTED)
        standing = set(map(words, accepted.values_list("source", flat=True)))
        for study in self.studies:
            joined = [it for it in self.workers_in(study) if it.has_joined]
            assert self.download(study, "approvals") == sorted(it.id for it in joined if it.is_paid)
            bonuses = {it.id: len(it.written & standing) * Decimal("0.10") for it in joined}
            if self.is_closed:
                lines = sorted(f"{id},{amount}" for id, amount in bonuses.items() if amount)
                assert self.download(study, "bonuses") == lines
            assert [it.row()["is_recalled"] for it in joined] == [it.is_recalled for it in joined]

    def download(self, study, name):
        reply = self.admin.get(f"{PROJECT}studies/{study['id']}/{name}.csv")
        return sorted(reply.getvalue().decode().split())

    def close_studies(self):
        """Everyone comes back for their code."""
        self.is_closed = True
        for study in self.studies:
            self.admin.patch(f"{PROJECT}studies/{study['id']}/", {"state": "closed"})
        for person in self.workers:
            if person.has_joined:
                person.open_link()
                assert person.code

    def finish(self):
        """The models stay as they are. The admin does only what the dashboard says."""
        unfinished = self.lab.project.cases.exclude(stage=Stage.COMPLETE)
        for _ in range(40):
            self.wait(LEASE / 10)
            self.jobs_run()
            if not unfinished.exists():
                return
            if not sum(self.work(*turn) for turn in self.team):
                self.follow_the_dashboard()
        stages = Counter(unfinished.values_list("stage", flat=True))
        pytest.fail(f"The campaign stands still at {stages}: {notices(self.lab.admin)}")

    def work(self, client, kind):
        count = 0
        while (reply := client.post(f"{PROJECT}{kind}s/next/")).status_code == 200:
            work, count = reply.json(), count + 1
            path, body = f"/api/v1/{kind}s/{work['id']}/submit/", answer(self, work, kind)
            assert client.post(path, body, format="json").status_code < 300
        return count

    def follow_the_dashboard(self):
        for notice in notices(self.lab.admin):
            self.note(notice.detail)
            if notice.code == "failed_jobs":
                self.the_admin_retries()
            for case in notice.cases if notice.code == "flagged" else ():
                self.admin.post(f"/api/v1/cases/{case}/reopen/", {"reason": "It is fine."})
            if notice.remedies:
                self.follow(notice.remedies)
                return

    def follow(self, remedies):
        """One that changes a setting if there is one, or else one that invites people."""
        order = [Do.FEWER_REVIEWERS, Do.INVITE]
        ways = [it for it in remedies if [step.do for step in it.steps] in ([do] for do in order)]
        remedy = min(ways, key=lambda it: order.index(it.steps[0].do))
        cases, (step,) = self.lab.project.cases.filter(pk__in=remedy.cases), remedy.steps
        before = set(cases.values_list("pk", "stage", "round"))
        if step.do is Do.INVITE:
            self.invite(step.role, step.number)
        else:
            self.lab.configure(reviewers_per_variant=step.number)
        for turn in self.team:
            self.work(*turn)
        assert not before & set(cases.values_list("pk", "stage", "round")), remedy.text

    def invite(self, role, number):
        for _ in range(number):
            client = api(self.lab.person(f"invited{len(self.team)}", role))
            kinds = ["annotation"] if role == "annotator" else ["review", "adjudication"]
            self.team += [(client, kind) for kind in kinds]


@pytest.mark.parametrize("seed", range(1, SEEDS + 1))
def test_a_campaign_finishes_and_cheats_nobody(lab, seed, settings, time_machine, faults_at_once):
    app.loader.import_default_modules()
    time_machine.move_to(timezone.now(), tick=False)
    with Endpoint() as endpoint:
        settings.ALLOWED_ENDPOINT_HOSTS = [endpoint.origin]
        world = World(lab, seed, time_machine, endpoint)
        for _ in range(STEPS):
            world.step()
        world.is_calm = True
        world.wait(LEASE)
        world.check_pay()
        if seed % 2:
            world.close_studies()
        world.finish()
        world.close_studies()
        world.check_pay()
    for model in world.models:
        assert model.wasted().total() <= IN_FLIGHT * model.cuts, (model.role, model.wasted())
