"""A project with one of everything, and markup wherever a person can write."""

from django.conf import settings
from django.db import transaction
from django.test import Client, override_settings

from spanlock.cases import Pair
from spanlock.files.inputs import InputFile
from spanlock_server.accounts import services as accounts
from spanlock_server.accounts.models import User
from spanlock_server.accounts.tokens import tokens
from spanlock_server.assistance.services import feedback, naming
from spanlock_server.crowd import services as crowd
from spanlock_server.evaluation.services import bundling, submitting
from spanlock_server.importing import services as corpora
from spanlock_server.jobs.models import Job
from spanlock_server.projects import qualification, resets
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Invitation, Member, Role
from spanlock_server.releases import services as releases
from spanlock_server.releases.selectors import cases
from spanlock_server.workflow.models import Activity, Assignment, Verdict
from spanlock_server.workflow.services import curating, leases, staffing, suggesting
from tests.server.lab import PAIR, Lab, browser, run_jobs

# One token, which breaks out of text, of either kind of quotes, and of a script or a text area.
MARKUP = "'\"></script></textarea><xss>"
MARKDOWN = f"{MARKUP}\n\n<script>go()</script>\n\n[a](javascript:go()) ![b](//elsewhere.test/b)"


class World:
    def __init__(self):
        lab = Lab()
        lab.configure(name=MARKUP, description=MARKUP, guidelines=MARKDOWN, suggestions=True)
        self.objects = {**_work(lab), **_administration(lab)}
        self.sessions = {
            name: browser(who).cookies[settings.SESSION_COOKIE_NAME].value
            for name, who in _people(lab).items()
        }
        self.clients = {strict: Client(enforce_csrf_checks=strict) for strict in (False, True)}

    def request(self, person, method, path, body="", *, checks_csrf=False, **options):
        """The answer, with its `body` read. Whatever the request changed is undone."""
        client = self.clients[checks_csrf]
        client.cookies.clear()
        if person != "stranger":
            client.cookies[settings.SESSION_COOKIE_NAME] = self.sessions[person]
        with transaction.atomic():
            url = path.format(**self.objects)
            response = client.generic(method, url, body, "application/json", **options)
            response.body = response.getvalue()
            transaction.set_rollback(True)
        return response


def _people(lab):
    neighbours = Lab("next-door")
    staffing.change_member(neighbours.admin, neighbours.admin, roles=list(Role))
    former = lab.person("former", *Role)
    staffing.change_member(lab.admin, former, state=Member.State.REMOVED)
    return {
        "admin": lab.admin,
        "annotator": lab.annotator,
        "other annotator": lab.annotator2,
        "reviewer": lab.reviewers[2],
        "other reviewer": lab.reviewers[0],
        "researcher": lab.researcher,
        "other researcher": lab.person(MARKUP, Role.RESEARCHER),
        "outsider": User.objects.create(username="outsider"),
        "neighbour": neighbours.admin,
        "former member": former,
        "operator": User.objects.create(username="operator", is_superuser=True),
    }


def _work(lab):
    """A complete case and its release; then a dispute, a review and an annotation, all held."""
    pair = Pair(f"{PAIR.source} {MARKUP}", f"{PAIR.target} {MARKUP}")
    case, *_ = lab.add_cases(*[pair] * 4)
    lab.annotate()
    lab.review()
    Verdict.objects.update(comment=MARKUP)
    curating.comment(lab.admin, case, MARKUP)
    held = _release(lab)
    lab.annotate(by=lab.annotator2)
    lab.judge(lab.reviewers[0], reject=[0])
    lab.judge(lab.reviewers[1])
    held["adjudication"] = leases.take_next(lab.reviewers[2], Activity.ADJUDICATION).pk
    lab.annotate(by=lab.annotator2)
    held["review"] = leases.take_next(lab.reviewers[2], Activity.REVIEW).pk
    held["annotation"] = leases.take_next(lab.annotator, Activity.ANNOTATION).pk
    held["suggestion"] = suggesting.ask(lab.annotator, held["annotation"], [], 8).pk
    with override_settings(NAMED_SYSTEMS={MARKUP: "identity"}):
        for role in ("writer", "target"):
            held["assistant"] = naming.name(lab.admin, role, submitting.Model(MARKUP)).pk
    held["feedback"] = feedback.ask(Assignment.objects.get(pk=held["annotation"]), []).id
    return {"case": case.pk, **held}


def _release(lab):
    texts = dict.fromkeys(("description", "terms", "citation"), MARKDOWN)
    release = releases.freeze(lab.admin, name=MARKUP, license=MARKUP, **texts)
    run_jobs()
    release.refresh_from_db()
    lines = "".join(f"{sample.target}\n" for case in cases(release) for sample in case.samples)
    made = {"release": release.pk}
    for name, is_published in (("entry", True), ("private_entry", False)):
        entry = submitting.Listing(MARKUP, MARKUP, MARKUP, is_published=is_published)
        file = InputFile.from_bytes("<xss>.txt", lines.encode())
        made[name] = submitting.submit_file(lab.researcher, release, entry, file).pk
    run_jobs()
    bundling.ask(lab.researcher, release, [made["entry"]])
    return made


def _administration(lab):
    table = f"source\ttarget\t<xss>\nIt rain <xss> .\tIt rains <xss> .\t{MARKUP}\n"
    corpus = corpora.upload(lab.admin, [InputFile.from_bytes("<xss>.tsv", table.encode())], MARKUP)
    link = projects.invite(lab.admin, [Role.ANNOTATOR], label=MARKUP)
    texts = dict.fromkeys(("source", "target", "variant", "explanation"), MARKUP)
    qualification.add_question(lab.admin, answer=lab.project.questions.first().answer, **texts)
    accounts.create_token(lab.researcher.user)
    guest = User.objects.create(username="guest", is_demo=True)
    failed = Job.objects.create(project=lab.project, state="failed", error=MARKUP, cause=MARKUP)
    study = crowd.create_study(
        lab.admin, name=MARKUP, consent=MARKDOWN, places=2, cases_per_person=1
    )
    worker = crowd.join(study, {"PROLIFIC_PID": "first"})
    return {
        "study": study.pk,
        "study_link": study.secret,
        "worker": worker.member_id,
        "readmission": crowd.let_back_in(lab.admin, worker),
        "corpus": corpus.pk,
        "member": lab.annotator2.pk,
        "invitation": Invitation.find(link).pk,
        "invitation_link": link,
        "question": lab.project.questions.last().pk,
        "token": tokens(lab.researcher.user).get().token_key,
        "demo_link": accounts.make_demo_link(guest),
        "reset_link": "/".join(resets.link_arguments(guest)),
        "failed_job": failed.pk,
    }
