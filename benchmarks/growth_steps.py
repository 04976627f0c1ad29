"""What `benchmarks.growth` measures, found from the server's own lists. Django must be set up.

A route's parameter or a command that is not known here is an error, so none can be forgotten.
"""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.management import call_command, get_commands
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from benchmarks.growth_data import BACKLOG, SLUG
from spanlock_server.accounts import services as accounts
from spanlock_server.accounts.models import User
from spanlock_server.accounts.tokens import tokens
from spanlock_server.assistance.services import feedback
from spanlock_server.config.middleware import PROBES
from spanlock_server.crowd import services as crowd
from spanlock_server.crowd.models import Ending
from spanlock_server.evaluation.exports import FORMATS
from spanlock_server.evaluation.models import Output, Submission
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.celery import app
from spanlock_server.projects import resets
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Project, Role
from spanlock_server.releases.files import FILES
from spanlock_server.workflow.models import Activity
from spanlock_server.workflow.services import leases, suggesting

# A step does its work, and returns the size of its output in bytes.
Step = Callable[[], int]

CLIENT = Client(SERVER_NAME="localhost", raise_request_exception=False)
PEOPLE = ("admin", "annotator0", "reviewer0")
FILTERS = ("page=999999", "q=week+47", "only=stuck", "person={people}&stage=complete")
NOT_RUN = {
    "serve": "it does not end",
    "createsuperuser": "it asks for a password",
    "setup_link": "it is for a server without accounts",
    "load_robustgec": "it is load_release on one benchmark",
    "restore": "it needs an empty database, so `benchmarks.growth` runs it apart",
}


class NotMeasuredError(Exception):
    """The step was refused, so its time says nothing."""


def routes(resolver: URLResolver, prefix: str = "/") -> Iterator[str]:
    for item in resolver.url_patterns:
        if isinstance(item, URLResolver):
            yield from routes(item, prefix + str(item.pattern))
        else:
            yield prefix + str(item.pattern)


def parameters() -> dict[str, Any]:
    """What to put in a route's parameter, by the word before it or else by its name."""
    project = Project.objects.get(slug=SLUG)
    admin, annotator, _ = (project.members.people().get(user__username=it) for it in PEOPLE)
    second, first = Submission.objects.order_by("-pk")[:2]
    study = project.studies.earliest("pk")
    worker = study.workers.earliest("pk")
    study.workers.filter(pk=worker.pk).update(ending=Ending.FAILED)  # It frees a place.
    annotation = leases.take_next(annotator, Activity.ANNOTATION)
    asked = {"assignment_id": annotation.pk, "edits": [], "word": 8}
    accounts.create_token(admin.user)
    guest = User.objects.create(username="guest", is_demo=True)
    uidb64, token = resets.link_arguments(guest)
    return {
        "projects": SLUG,
        **dict.fromkeys(("people", "members"), annotator.pk),
        "annotations": annotation.pk,
        "suggestions": jobs.enqueue(suggesting.SUGGEST, project.pk, **asked).pk,
        "feedback": feedback.ask(annotation, []).id,
        "cases": project.cases.earliest("pk").pk,
        "corpora": project.corpora.get().pk,
        "questions": project.questions.earliest("pk").pk,
        "models": project.assistants.earliest("pk").pk,
        "role": "target",
        "studies": study.pk,
        "studies secret": study.secret,
        "workers": worker.member_id,
        "readmission": crowd.let_back_in(admin, worker),
        "releases": first.release_id,
        "submissions": first.pk,
        "other": second.pk,
        "tables": "people",
        "language": "zh-hans",
        "invitations secret": projects.invite(admin, [Role.ANNOTATOR]),
        "sign-in": accounts.make_demo_link(guest),
        "uidb64": uidb64,
        "token": token,
        "tokens": tokens(admin.user).get().token_key,
        # Routes that answer no GET here.
        **dict.fromkeys(("reviews", "adjudications", "failed-jobs", "invitations", "setup"), 0),
    }


def address(route: str, values: dict[str, Any]) -> str:
    def fill(match: re.Match[str]) -> str:
        before, name = route[: match.start()].rstrip("/").rpartition("/")[2], match[1]
        for key in (f"{before} {name}", before, name):
            if key in values:
                return str(values[key])
        raise SystemExit(f"Say in growth_steps.parameters what to put in {match[0]} of {route}")

    return re.sub(r"<(?:\w+:)?(\w+)>", fill, route)


def variations(route: str) -> list[str]:
    """The route with each file that it serves, or with the queries that do other work."""
    if route.endswith("/files/<str:name>") and route.startswith("/api/"):
        return [route.replace("<str:name>", file.name) for file in FILES]
    if "<slug:extension>" in route:
        return [route.replace("<slug:extension>", extension) for extension in FORMATS]
    queries = {
        "/projects/<slug:slug>/cases/": ["", *(f"?{query}" for query in FILTERS)],
        "/submissions/<int:pk>/compare/": ["?other={other}"],
        "/studies/<str:secret>/": ["?PROLIFIC_PID=new"],
    }
    route = route.replace("/files/<str:name>", "/files/input.txt")
    return [route + query for query in queries.get(route, [""])]


def request(method: str, path: str, sessions: list[str]) -> int:
    """Ask as the first of these people whom the route admits."""
    for session in sessions:
        CLIENT.cookies.clear()
        CLIENT.cookies[settings.SESSION_COOKIE_NAME] = session
        token = {"Authorization": f"Bearer {settings.METRICS_TOKEN}"} if path in PROBES else {}
        response = CLIENT.generic(method, path, headers=token)
        if response.status_code not in (403, 404):
            break
    if response.status_code >= 400:
        raise NotMeasuredError(response.status_code)
    if response.get("Location", "").startswith("/sign-in/?next="):
        raise NotMeasuredError("not signed in")
    return sum(map(len, response))


@transaction.atomic
def take_next(path: str, sessions: list[str]) -> int:
    size = request("POST", path, sessions)
    transaction.set_rollback(True)
    return size


@transaction.atomic
def upload(path: str, session: str, predictions: bytes) -> int:
    """Its size is that of the file."""
    CLIENT.cookies[settings.SESSION_COOKIE_NAME] = session
    response = CLIENT.post(path, {"name": "Upload", "file": ContentFile(predictions, "mine.txt")})
    transaction.set_rollback(True)
    if response.status_code >= 400:
        raise NotMeasuredError(response.status_code)
    return len(predictions)


def session_of(user: User) -> str:
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


def pages() -> Iterator[tuple[str, Step]]:
    values = parameters()
    worker = User.objects.get(memberships=values["workers"])
    sessions = [*(session_of(User.objects.get(username=it)) for it in PEOPLE), session_of(worker)]
    for route in (*PROBES, *routes(get_resolver())):
        people = [""] if route.startswith("/sign-in/") else sessions  # It would end their session.
        for asked in variations(route):
            path = address(asked, values).format(**values)
            yield f"GET {re.sub(r'<[a-z]+:', '<', asked)}", partial(request, "GET", path, people)
    for kind, session in zip(("annotation", "review"), sessions[1:], strict=False):
        for route in ("/projects/<slug>/", "/api/v1/projects/<slug>/standing/"):
            yield (
                f"GET {route} for {kind}",
                partial(request, "GET", address(route, values), [session]),
            )
        route = f"/api/v1/projects/<slug>/{kind}s/next/"
        yield f"POST {route}", partial(take_next, address(route, values), [session])
    path = f"/api/v1/projects/{BACKLOG}/reviews/next/"
    yield f"POST {path}, where nearly all are their own", partial(take_next, path, sessions[2:])
    route = "/api/v1/releases/<pk>/submissions/"
    lines = Output.objects.get(submission=values["submissions"]).lines
    file = "".join(f"{line}\n" for line in lines).encode()
    yield f"POST {route}", partial(upload, address(route, values), sessions[0], file)


def tasks() -> Iterator[tuple[str, Step]]:
    app.loader.import_default_modules()
    for name, entry in settings.CELERY_BEAT_SCHEDULE.items():
        yield f"task {name}", lambda task=app.tasks[entry["task"]]: task.run() or 0


def command(name: str, arguments: list[Any], file: Path | None) -> int:
    """Its output is the `file` that it writes or reads, or else what it prints."""
    printed = io.StringIO()
    call_command(name, *map(str, arguments), stdout=printed, stderr=io.StringIO())
    return file.stat().st_size if file else len(printed.getvalue())


def commands(folder: Path) -> Iterator[tuple[str, Step]]:
    corpus, cases, project, backup = (
        folder / name for name in ("corpus.tsv", "cases.jsonl", "project.zip", "backup.gz")
    )
    corpus.write_text("source\ttarget\nShe go home .\tShe goes home .\n")
    known = {
        "allow_projects": (["annotator0"], None),
        "token": (["annotator0"], None),
        "backup": ([backup], backup),
        "export_project": ([SLUG, project], project),
        "export_release": ([SLUG, cases], cases),
        "import_corpus": ([SLUG, corpus], corpus),
        "freeze_release": ([SLUG], cases),
        "load_release": ([SLUG, cases], cases),
        "restore_project": ([project, "--owner", "admin", "--slug", "copy"], project),
    }
    own = {name for name, owner in get_commands().items() if owner.startswith("spanlock")}
    if unknown := own - {*known, *NOT_RUN}:
        raise SystemExit(f"Say in growth_steps.commands how to run {', '.join(unknown)}")
    for name, (arguments, file) in known.items():
        yield f"command {name}", partial(command, name, arguments, file)
