"""A whole project's export, and its restore."""

import io
import json
import zipfile

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from spanlock.files.inputs import InputFile
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
from spanlock_server.assistance.services import naming
from spanlock_server.corpora.models import Original
from spanlock_server.crowd import services as crowd
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.services import submitting
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Invitation, Project, Role
from spanlock_server.transfer import tables
from spanlock_server.transfer.restoring import restore_project
from spanlock_server.workflow.inputs import VariantInput
from spanlock_server.workflow.models import Activity, Stage
from spanlock_server.workflow.services import annotating, curating, gold, judging, leases
from tests.server.files import M2, attached, download, released, upload
from tests.server.lab import NOUNS, Lab, api, browser, codes, run_jobs, swaps


@pytest.fixture
def operator(db):
    return User.objects.create(username="operator", is_superuser=True)


def exported(lab):
    return api(lab.admin).get(f"/api/v1/projects/{lab.project.slug}/export/").getvalue()


def restored(owner, content, **options):
    return restore_project(owner, InputFile.from_bytes("lab.zip", content), "copy", **options)


def rewritten(content, name, change):
    source, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for member in source.namelist():
            text = source.read(member).decode()
            archive.writestr(member, change(text) if name in member else text)
    return result.getvalue()


def portrait(project):
    """Every row of a project, with each key replaced by its row's place in its table."""
    rows = {table: list(tables.rows(table, project).values()) for table in tables.in_order()}
    places = {
        table: {row[table._meta.pk.attname]: place for place, row in enumerate(found)}
        for table, found in rows.items()
    }
    for table, found in rows.items():
        for row in found:
            for key, target in tables.links(table):
                row[key.attname] = places[target].get(row[key.attname])
            if "original_key" in row:
                row["original_key"] = places[Original][row["original_key"]]
            for name in ("id", "slug", "signed_up_here", "arguments", "secret"):
                row.pop(name, None)
            for name, pk in row.get("data", {}).items():
                named = [table for table in rows if f"{table._meta.model_name}_id" == name]
                row["data"][name] = places[named[0]][pk] if named else pk
    return {table.__name__: found for table, found in rows.items() if table is not User}


def fill_every_table(lab, settings):
    """Needs `faults_at_once`. Returns the release."""
    gold.set_gold(lab.admin, lab.adjudicated_case(), is_gold=True)
    type(lab.project).objects.update(gold_share=100)
    lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0], reject=[2])  # With a planted fault, so a second review is held.
    lab.configure(gold_share=0)
    lab.review(reject=[2])
    curating.retire(lab.admin, lab.project.cases.last(), "Done with.")
    curating.comment(lab.admin, lab.complete_case(), "A good example.")
    lab.researcher.sittings.create(right=4, asked=5)
    release = released(lab)
    inputs = InputFile.from_bytes("same.txt", download(lab.admin, release, "input.txt"))
    submitting.submit_file(
        lab.researcher, lab.project.releases.get(), submitting.Listing("Ours"), inputs
    ).saved_answers.create(index=0, text="An answer .")
    run_jobs()
    settings.NAMED_SYSTEMS = {"ours": "identity"}
    target = naming.name(lab.admin, "target", submitting.Model("ours"))
    target.trials.create(variant=lab.project.cases.first().variants.first(), breaks=True)
    lab.project.cases.first().drafts.create(edits=[], origin="imported")
    target.answers.create(digest="0" * 32, text="An answer .")
    study = crowd.create_study(lab.admin, name="Pilot", places=1, cases_per_person=1)
    crowd.join(study, {"PROLIFIC_PID": "first"})
    upload(lab, M2, preview=True)
    return release


def test_every_row_of_a_busy_project_comes_back_and_none_of_another(lab, faults_at_once, settings):
    release = fill_every_table(lab, settings)
    Lab("other").complete_case()

    content = exported(lab)
    admin = restored(lab.admin.user, content, known={"lab-admin": lab.admin.user}).admin
    before, after = portrait(lab.project), portrait(admin.project)
    assert after["Event"].pop()["verb"] == "project.restored"
    assert after == before
    assert [name for name, rows in before.items() if not rows] == []
    assert len(before["Case"]) == 3
    copy = {"id": admin.project.releases.get().pk}
    assert download(admin, copy, "release.zip") == download(admin, release, "release.zip")


def test_only_what_belongs_to_the_installation_stays_behind():
    ours = {model for model in apps.get_models() if model.__module__.startswith("spanlock_server")}
    behind = {model.__name__ for model in ours - set(tables.in_order())}
    assert behind == {
        *("DemoLink", "Heartbeat", "Invitation", "Restore", "SetupLink"),
        *("Readmission", "Throttle", "TokenDetails"),
    }
    columns = {
        str(field)
        for table in set(tables.in_order()) - {User}
        for field in set(table._meta.concrete_fields) - set(tables.columns(table))
    }
    assert columns == {
        "assistance.Assistant.sealed_key",
        "assistance.Assistant.sealed_query_secret",
        "crowd.Study.secret",
        "crowd.Worker.browser_key",
        "evaluation.Submission.sealed_key",
        "evaluation.Submission.sealed_query_secret",
    }


def test_no_secret_leaves_with_a_project(lab):
    lab.complete_case()
    release = lab.project.releases.get(pk=released(lab)["id"])
    Submission.objects.create(release=release, owner=lab.researcher, sealed_key="sealed-by-us")
    lab.admin.user.set_password("correct horse")
    lab.admin.user.email = "admin@example.org"
    lab.admin.user.save()
    secrets = ["sealed-by-us", lab.admin.user.password, "example.org", create_token(lab.admin.user)]
    secrets += [projects.invite(lab.admin, [Role.ADMIN]), Invitation.objects.get().digest]

    archive = zipfile.ZipFile(io.BytesIO(exported(lab)))
    text = b"".join(map(archive.read, archive.namelist())).decode()
    assert "lab-researcher" in text
    assert [secret for secret in secrets if secret in text] == []


def test_work_in_flight_goes_on_in_the_copy_and_leaves_the_original_alone(lab, operator):
    in_review, unchecked = lab.add_case(), lab.add_case()
    lab.annotate()
    review = leases.take_next(lab.reviewers[0], Activity.REVIEW)
    draft = [{"variant": judging.to_judge(review)[3].pk, "correct": True, "faithful": None}]
    leases.save_draft(lab.reviewers[0], Activity.REVIEW, review.pk, draft, 0)
    written = [VariantInput(edits) for edits in swaps(NOUNS[:5])]
    annotating.submit(
        lab.annotator, leases.take_next(lab.annotator, Activity.ANNOTATION).pk, written
    )
    lab.project.jobs.create(kind="predict", queue=Queue.MODELS)

    project = restored(operator, exported(lab)).admin.project
    lab.project.jobs.update(state=Job.State.CANCELLED)
    run_jobs()
    assert list(project.cases.values_list("stage", flat=True)) == [Stage.REVIEW] * 2
    assert lab.project.cases.get(pk=unchecked.pk).stage == Stage.CHECKING
    assert "moved" in project.jobs.get(kind="predict").error
    held = leases.take_next(project.members.get(number=lab.reviewers[0].number), Activity.REVIEW)
    assert held.case_id != in_review.pk
    assert held.draft[0]["variant"] == judging.to_judge(held)[3].pk


def test_an_account_of_the_same_name_neither_gets_the_project_nor_is_taken_over(lab, operator):
    content = exported(lab)
    result = restored(operator, content, known={"lab-reviewer1": lab.reviewers[0].user})
    assert api(lab.admin).get("/api/v1/projects/copy/").status_code == 404

    namesake = result.accounts["lab-admin"]
    assert namesake.username == "lab-admin-2"
    assert not namesake.has_usable_password()
    assert not namesake.creates_projects
    members = result.admin.project.members
    assert projects.reset_password(result.admin, members.get(user=namesake))
    assert not members.get(user=lab.reviewers[0].user).signed_up_here
    assert members.get(user=namesake).pseudonym == lab.admin.pseudonym


def test_accounts_that_the_operator_names_wrongly_are_refused(lab, operator):
    content = exported(lab)
    with pytest.raises(RefusedError, match="nobody named maria"):
        restored(operator, content, known={"maria": operator})
    with pytest.raises(RefusedError, match="cannot share"):
        restored(operator, content, known={"lab-admin": operator, "lab-annotator": operator})


def newer(text):
    return json.dumps(json.loads(text) | {"format_version": tables.FORMAT_VERSION + 1})


DAMAGE = {
    "not a zip": (lambda content: b"S A sentence .", "damaged_file"),
    "cut short": (lambda content: content[:-40], "damaged_file"),
    "a later version": (lambda content: rewritten(content, "manifest", newer), "newer_format"),
    "rows missing": (lambda content: rewritten(content, "verdict", lambda _: ""), "damaged_file"),
    "a link to a row outside": (
        lambda content: rewritten(
            content, "verdict", lambda t: t.replace('"variant_id":', '"variant_id":9000')
        ),
        "damaged_file",
    ),
    "rights for an account": (
        lambda content: rewritten(
            content, "user", lambda t: t.replace("{", '{"is_superuser":true,')
        ),
        "newer_format",
    ),
}


def test_a_damaged_export_restores_nothing(lab, operator):
    lab.complete_case()
    content, accounts = exported(lab), User.objects.count()
    for name, (damage, code) in DAMAGE.items():
        sent = {"file": attached("lab.zip", damage(content)), "slug": "copy"}
        assert codes(api(operator).post("/api/v1/restores/", sent)) == [code], name
    assert (Project.objects.count(), User.objects.count()) == (1, accounts)


def test_admins_export_and_only_the_operator_restores(lab, operator):
    for url, client in [("/api/v1/projects/lab/export/", api), ("/projects/lab/export/", browser)]:
        people = [lab.admin, lab.researcher, operator]
        assert [client(who).get(url).status_code for who in people] == [200, 403, 404]

    def form(**fields):
        return {"file": attached("lab.zip", exported(lab)), **fields}

    assert api(lab.admin).post("/api/v1/restores/", form(slug="copy")).status_code == 403
    assert browser(lab.admin).post("/restore/", form(slug="copy")).status_code == 403
    assert "Choose another short name" in browser(operator).post("/restore/", form()).text
    assert browser(operator).post("/restore/", form(slug="copy")).url == "/projects/copy/people/"
    answer = api(operator).post("/api/v1/restores/", form(slug="third")).json()
    assert (answer["slug"], answer["accounts"]["lab-admin"]) == ("third", "lab-admin-3")


def test_an_export_is_read_only_as_it_is_downloaded(lab):
    with CaptureQueriesContext(connection) as queries:
        response = api(lab.admin).get("/api/v1/projects/lab/export/")
    assert not [query for query in queries if 'FROM "workflow_' in query["sql"]]
    assert b"".join(response.streaming_content).startswith(b"PK")
