"""Runs inside a real server: `World`, and the states of pages that it leaves out."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from spanlock.files.inputs import InputFile
from spanlock_server.crowd import services as crowd
from spanlock_server.evaluation.services import bundling, submitting
from spanlock_server.importing import services as corpora
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member, Role
from spanlock_server.releases import services as releases
from tests.server.evaluation.bench import SPLIT_CASES, brittle, lines_of, make_release, memoriser
from tests.server.files import FAULTY_M2, FLAWED, SOUND
from tests.server.lab import Lab, browser, run_jobs
from tests.server.world import World


@transaction.atomic  # The server's own workers see no job until all is in place.
def build():
    """The session of each person, and the keys of the objects, by name."""
    world, lab = World(), Lab("filled")
    admin = Member.objects.get(user__username="lab-admin")
    researcher = Member.objects.get(user__username="lab-researcher")
    objects = world.objects | _scores(researcher) | _imports(admin)
    run_jobs()
    objects |= _unfinished(admin, researcher, objects["split_release"])
    # Only such a member can be given a password reset link.
    Member.objects.filter(pk=objects["member"]).update(signed_up_here=True)
    people = {
        "new admin": lab.admin,
        "candidate": lab.person("candidate", Role.ANNOTATOR, is_qualified=False),
    }
    lab.add_case()
    objects["new_study_link"] = crowd.create_study(
        lab.admin, name="Rewriting", places=2, cases_per_person=1
    ).secret
    sessions = {
        name: browser(who).cookies[settings.SESSION_COOKIE_NAME].value
        for name, who in people.items()
    }
    return world.sessions | sessions, objects


def _file(name, text):
    return InputFile.from_bytes(name, text.encode())


def _submit(researcher, release, system):
    file = _file("out.txt", "\n".join(lines_of(system, SPLIT_CASES)))
    return submitting.submit_file(researcher, release, submitting.Listing(system.__name__), file)


def _scores(researcher):
    release = make_release(researcher.project, SPLIT_CASES)
    made = {it.__name__: _submit(researcher, release, it).pk for it in (brittle, memoriser)}
    run_jobs()
    bundling.ask(researcher, release, list(made.values()))
    for _ in range(2):  # Showing the targets of one then needs a confirmation.
        hidden = make_release(researcher.project, SPLIT_CASES, hides_targets=True)
    return {"split_release": release.pk, "hidden_release": hidden.pk, **made}


def _imports(admin):
    return {
        "faulty_corpus": corpora.upload(admin, [_file("essays.m2", FAULTY_M2)]).pk,
        "imported_corpus": corpora.import_files(admin, [_file("para.txt", SOUND + FLAWED)]).pk,
    }


def _unfinished(admin, researcher, release_id):
    """Their jobs seem to be running or to have failed, so no worker takes them."""
    release = admin.project.releases.get(pk=release_id)
    model = submitting.Model("openai:tiny", settings.ALLOWED_ENDPOINT_HOSTS[0], "sk-not-a-key")
    made = {
        "running_import": corpora.import_files(admin, [_file("more.txt", SOUND)]),
        "running_release": releases.freeze(admin, name="Next", hides_targets=False),
        "running_entry": _submit(researcher, release, brittle),
        "failed_entry": submitting.submit_model(
            researcher, release, submitting.Listing("M"), model
        ),
    }
    for name, owner in made.items():
        Job.objects.filter(pk=owner.job_id).update(
            state=name.partition("_")[0],
            error="No credits.",
            due_at=timezone.now() + timedelta(days=1),
        )
    return {name: owner.pk for name, owner in made.items()}
