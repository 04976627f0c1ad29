"""Names in any letter case, email addresses, and the first admin."""

import os
import subprocess
import sys

import pytest
from django.core import mail
from django.test import Client

from spanlock_server.accounts import first_admin
from spanlock_server.accounts.models import User
from spanlock_server.errors import RefusedError
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Role
from tests.server.lab import api, browser, codes

PASSWORD = "seven tall lanterns"
pytestmark = pytest.mark.django_db


def signed_in_as(name, password=PASSWORD):
    user = Client().post("/sign-in/", {"username": name, "password": password}).wsgi_request.user
    return user.username or None


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def add(lab, name):
    body = {"username": name, "roles": ["reviewer"]}
    return api(lab.admin).post("/api/v1/projects/lab/members/", body, "json")


def test_signing_in_signing_up_and_adding_ignore_case(lab):
    User.objects.create_user("Élève", password=PASSWORD)
    assert signed_in_as("éLÈVE") == "Élève"
    assert add(lab, "élève").json()["username"] == "Élève"
    link = f"/invitations/{projects.invite(lab.admin, [Role.REVIEWER])}/"
    assert "already exists" in sign_up(link, "élève").text


def test_accounts_whose_names_differ_only_in_case_each_keep_their_own(lab):
    for name in ("Twin", "twin"):
        User.objects.create_user(name, password=PASSWORD)
    assert [signed_in_as(name) for name in ("Twin", "twin", "TWIN")] == ["Twin", "twin", None]
    assert codes(add(lab, "TWIN")) == ["ambiguous_user"]
    assert add(lab, "twin").json()["username"] == "twin"


def test_another_case_gets_no_more_tries_at_a_password():
    User.objects.create_user("someone", password=PASSWORD)
    for _ in range(10):
        signed_in_as("someone", "no")
    assert signed_in_as("SomeOne") is None


@pytest.mark.parametrize("name", ["", "a\0b"])
def test_an_impossible_name_is_an_error_on_the_form(name):
    assert Client().post("/sign-in/", {"username": name, "password": "x"}).status_code == 200


def test_an_address_is_set_with_the_password_and_then_gets_reset_links():
    client = browser(User.objects.create_user("someone", password=PASSWORD))
    address = {"email": "someone@example.org"}
    assert "not your password" in client.post("/account/email/", {**address, "password": "x"}).text
    assert User.objects.get().email == ""
    client.post("/account/email/", {**address, "password": PASSWORD})
    Client().post("/forgot-password/", address)
    assert mail.outbox[0].to == ["someone@example.org"]


def test_the_latest_setup_link_makes_one_admin():
    User.objects.create(username="demo", is_demo=True, can_create_projects=True)
    old, new = (f"/setup/{first_admin.make_link()}/" for _ in "12")
    assert "no admin yet" in Client().get("/sign-in/").text
    assert sign_up(old, "early").status_code == 400
    assert sign_up(new, "first").wsgi_request.user.creates_projects
    assert sign_up(new, "second").status_code == 400
    assert [user.username for user in User.objects.filter(is_demo=False)] == ["first"]
    assert "no admin yet" not in Client().get("/sign-in/").text


def test_a_setup_link_ends_when_an_admin_is_made_another_way():
    link = f"/setup/{first_admin.make_link()}/"
    User.objects.create_superuser("operator")
    assert "already has an admin" in sign_up(link, "late").text
    with pytest.raises(RefusedError):
        first_admin.make_link()


def test_before_the_first_serve_a_command_works_or_says_what_to_do(tmp_path):
    env = {**os.environ, "SPANLOCK_DATA_DIR": str(tmp_path), "DATABASE_URL": ""}
    env.pop("DJANGO_SETTINGS_MODULE", None)

    def run(*arguments):
        command = [sys.executable, "-m", "spanlock_server", *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert "is empty. To set it up, run" in run("token", "first").stderr
    made = run("createsuperuser", "--no-input", "--username=first", "--email=a@example.org")
    assert (made.stdout, made.stderr) == ("Superuser created successfully.\n", "")
