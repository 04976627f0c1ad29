"""A study in the lab, and a worker's browser."""

from copy import deepcopy

from django.test import Client

from tests.e2e.projects import five_variants
from tests.server.lab import api, run_jobs

PROJECT, STEP = "/api/v1/projects/lab/", "/projects/lab/study/"


def make(lab, **fields):
    lab.configure(requires_qualification=fields.pop("tests", False))
    body = {"name": "Rewrite", "role": "annotator", "places": 2, "cases_per_person": 2, **fields}
    return api(lab.admin).post(f"{PROJECT}studies/", body, format="json").json()


class Visitor(Client):
    def __init__(self, study, id="5f1a", parameter="PROLIFIC_PID"):
        super().__init__()
        self.link = f"{study['link']}?{parameter}={id}&STUDY_ID=s1&SESSION_ID=x{id}"

    def join(self):
        self.post(self.link, {"consent": "yes"})
        self.post(STEP)
        return self

    def send(self, path, body=None, **options):
        return self.post(f"/api/v1/{path}", body or {}, "application/json", **options)

    def take(self, kind="annotation", **options):
        return self.send(f"projects/lab/{kind}s/next/", **options)

    def annotate(self):
        work = self.take().json()
        self.send(f"annotations/{work['id']}/submit/", five_variants())
        run_jobs()
        return work

    def codes(self, study):
        page = self.get(self.link, follow=True).text
        return [name for name, code in study.items() if name.startswith("code_") and code in page]

    def lose_reply(self, send, *arguments):
        """The server gets the request, and the browser gets no cookie."""
        before = deepcopy(self.cookies)
        send(*arguments)
        self.cookies = before
