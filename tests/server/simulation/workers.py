"""Crowd workers who act through pages and the API, and keep their own books."""

from contextlib import nullcontext
from datetime import timedelta

from django.utils import timezone

from spanlock_server.crowd.models import Worker
from spanlock_server.projects.models import Question
from spanlock_server.workflow.models import Stage, Status
from tests.server.crowd.visitors import PROJECT, STEP, Visitor
from tests.server.lab import codes
from tests.server.simulation.killing import killed_after
from tests.server.simulation.sentences import words

LEASE = timedelta(hours=1)


def answer(world, work, kind):
    """What a person submits for `work`."""
    if kind == "annotation":
        nouns = world.nouns[words(work["source"])[0]]
        free = [slot for slot in work["variants"] if not slot["accepted"]]
        return {
            "variants": [{"edits": [{"start": 8, "end": 9, "text": next(nouns)}]} for _ in free]
        }
    said = {"faithful": True, "comment": "So it seems."}
    return {
        "verdicts": [
            {"variant": it["id"], "correct": world.is_calm or world.chance(0.85), **said}
            for it in work["variants"]
        ]
    }


class Person:
    def __init__(self, world, study, id):
        self.world, self.study, self.id = world, study, id
        self.kind = "annotation" if study["role"] == "annotator" else "review"
        self.browser, self.work = Visitor(study, id), None
        self.fails_test = world.chance(0.1)
        self.has_joined = self.is_gone = self.has_failed = self.is_recalled = False
        self.submitted, self.left, self.written = set(), set(), set()
        self.code, self.active_at = "", timezone.now()

    @property
    def is_done(self):
        return len(self.submitted | self.left) == self.study["cases_per_person"]

    @property
    def is_paid(self):
        return self.is_done or (self.code == "code_no_work" and bool(self.submitted))

    @property
    def holds_place(self):
        is_here = not self.code and timezone.now() - self.active_at < LEASE
        return self.has_joined and (self.is_paid or is_here)

    def act(self):
        """One step. With work on the screen it may be an old tab, whose lease has run out."""
        if self.work:
            self.hand_in()
        else:
            self.open_link()

    def open_link(self):
        world, browser = self.world, self.browser
        page = browser.get(browser.link, follow=True)
        if not self.has_joined:
            self.consent(page)
            return
        assert page.status_code == 200, f"{self.id} is locked out"
        self.active_at = timezone.now()
        if "Your completion code" in page.text:
            self.read_code(page.text)
        elif "being prepared" in page.text:
            world.note("a worker waits")
        elif page.request["PATH_INFO"] == STEP:
            browser.post(STEP)
        elif page.request["PATH_INFO"].endswith("/test/"):
            self.sit_test(page.context["form"].questions)
        else:
            self.take()

    def consent(self, page):
        world, browser = self.world, self.browser
        taken = sum(it.holds_place for it in world.workers_in(self.study))
        assert (page.status_code == 200) == (taken < self.study["places"]), page.text
        if page.status_code != 200:
            world.note("a study is full")
            self.is_gone = True
            return
        with self.trouble():
            if world.chance(0.3):
                world.note("the reply to a consent is lost")
                browser.lose_reply(browser.post, browser.link, {"consent": "yes"})
            else:
                browser.post(browser.link, {"consent": "yes"})
        self.has_joined = Worker.objects.filter(
            study=self.study["id"], platform_id=self.id
        ).exists()
        self.active_at = timezone.now()

    def trouble(self):
        if self.world.is_calm or self.world.chance(0.9):
            return nullcontext()
        self.world.note("a request is killed")
        return killed_after(self.world.random.randrange(6))

    def sit_test(self, questions):
        wrong = {"sound": "incorrect"}
        given = dict(
            Question.objects.filter(pk__in=[it.pk for it in questions]).values_list("pk", "answer")
        )
        if self.fails_test:
            given = {pk: wrong.get(right, "sound") for pk, right in given.items()}
        self.browser.post("/projects/lab/test/", given)
        self.has_failed = self.fails_test

    def take(self):
        with self.trouble():
            reply = self.browser.take(self.kind)
            if reply.status_code == 200:
                self.work, self.active_at = reply.json(), timezone.now()
                case = words(self.work["source"])[0]
                done = (self.submitted | self.left) - {case}
                assert self.work["progress"].startswith(f"Case {len(done) + 1} of")
                assert len(done) < self.study["cases_per_person"]

    def hand_in(self):
        world, work, self.work = self.world, self.work, None
        case, action, body = words(work["source"])[0], "submit", answer(world, work, self.kind)
        if not world.is_calm and world.chance(0.2):
            action = "flag" if self.kind == "annotation" and world.chance(0.3) else "skip"
            body = {"reason": "It is odd."}
        path = f"{self.kind}s/{work['id']}/{action}/"
        with self.trouble():
            reply = self.browser.send(path, body)
            if reply.status_code >= 400:
                assert codes(reply) in (["lease_lost"], ["no_skips"], ["removed"]), reply.text
                world.note(f"a worker is told {codes(reply)[0]}")
                return
            self.active_at = timezone.now()
            (self.submitted if action == "submit" else self.left).add(case)
            self.written |= {(case, it["edits"][0]["text"]) for it in body.get("variants", ())}
            if world.chance(0.2):  # The reply is lost, so the page sends it again.
                assert self.browser.send(path, body).status_code == reply.status_code
            if not self.is_done:
                self.take()

    def change_browser(self):
        """The id alone opens nothing. The admin's link does."""
        former, self.browser, self.work = self.browser, Visitor(self.study, self.id), None
        self.browser.get(self.browser.link)
        assert self.browser.post(self.browser.link, {"consent": "yes"}).status_code == 409
        path = f"studies/{self.study['id']}/workers/{self.row()['member']}/link/"
        link = self.world.admin.post(PROJECT + path).json()["url"]
        self.browser.get(link)
        self.browser.post(link)
        assert former.take(self.kind).status_code == 401

    def row(self):
        rows = self.world.admin.get(f"{PROJECT}studies/{self.study['id']}/workers/").json()
        return next(it for it in rows["workers"] if it["id"] == self.id)

    def read_code(self, page):
        (code,) = (it for it in self.study if it.startswith("code_") and self.study[it] in page)
        if self.is_done:
            assert code == "code_completed"
        elif not (self.has_failed and code == "code_failed"):
            assert code == "code_no_work"
            assert self.code or self.world.is_closed or not self.could_work(), (
                f"{self.id} was sent away"
            )
        assert self.code in ("", code)
        if not self.code:
            self.world.note(f"{self.id} gets {code}")
        self.code, self.is_gone = code, True

    def could_work(self):
        """Whether a case is there for them, or will be without any other person's help."""
        cases = self.world.lab.project.cases.all()
        new = [it for it in cases if words(it.original.source)[0] not in self.submitted | self.left]
        if self.kind == "annotation":
            return any(it.stage == Stage.OPEN for it in new)
        return any(map(self.could_review, new))

    def could_review(self, case):
        if case.stage != Stage.REVIEW:
            return case.stage == Stage.CHECKING
        variants = case.variants.filter(status=Status.REVIEW)
        own = set().union(*(it.written for it in self.world.workers if it.id == self.id))
        holders = case.assignments.filter(state="held", member__model_kind="").count()
        judged = max(
            it.verdicts.filter(assignment__member__model_kind="").count() for it in variants
        )
        has_seat = holders + judged < self.world.lab.project.reviewers_per_variant
        return has_seat and any(words(it.source) not in own for it in variants)
