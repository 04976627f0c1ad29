"""Mail, through a real SMTP server on loopback: reminders, TLS, and what the probes say."""

import runpy
import socket
import ssl
from contextlib import ExitStack
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from spanlock_server.accounts.models import User
from spanlock_server.config import settings as installation
from spanlock_server.reminders.services import remind
from tests.server.lab import browser

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data:DeprecationWarning")


class Inbox(list):
    reply = "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
        if self.reply == Inbox.reply:
            self.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.reply


def check_password(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"lab", b"p@ss"))


@pytest.fixture
def serve(settings, monkeypatch, tmp_path):
    """Starts a server that speaks `scheme`, and takes the settings from its `EMAIL_URL`."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def serve(scheme):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = {
            "smtps": {"ssl_context": tls},
            "smtp+tls": {"tls_context": tls, "require_starttls": True},
        }.get(scheme, {})
        options |= {"authenticator": check_password, "auth_require_tls": False}
        server = Controller(Inbox(), "127.0.0.1", port, server_hostname="localhost", **options)
        server.start()
        servers.callback(server.stop)
        monkeypatch.setenv("EMAIL_URL", f"{scheme}://lab:p%40ss@127.0.0.1:{port}")
        for name, value in runpy.run_path(installation.__file__).items():
            if name.startswith(("EMAIL_", "SENDS_MAIL")):
                setattr(settings, name, value)
        return server.handler

    with ExitStack() as servers:
        yield serve


@pytest.fixture
def returned(lab):
    User.objects.filter(pk=lab.annotator.user_id).update(email="ann@lab.test")
    lab.add_case()
    lab.annotate()
    lab.review(reject=[0])


@pytest.mark.parametrize("scheme", ["smtp", "smtps", "smtp+tls"])
def test_a_reminder_arrives(returned, serve, scheme):
    inbox = serve(scheme)
    remind()
    (sent,) = inbox
    assert sent["To"] == "ann@lab.test"
    assert "Lab\r\n- Cases returned to you: 1\r\n" in sent.get_content()


def test_no_mail_goes_to_a_server_whose_certificate_is_unknown(returned, serve, monkeypatch):
    inbox = serve("smtps")
    monkeypatch.delenv("SSL_CERT_FILE")
    remind()
    assert (inbox, Client().get("/readyz").json()["mail_error"]) == ([], "SSLCertVerificationError")


def test_one_mail_a_day_until_it_is_turned_off(lab, returned, serve, time_machine):
    inbox = serve("smtp")
    inbox.reply = "451 Try later"
    remind()
    inbox.reply = Inbox.reply
    remind()
    remind()
    assert len(inbox) == 1
    client = browser(lab.annotator)
    assert 'title="Cases returned to you">1<' in client.get("/projects/lab/guidelines/").text
    for _ in range(2):
        time_machine.move_to(timedelta(hours=25))
        remind()
        assert len(inbox) == 2
        client.post("/account/reminders/")


def test_failed_mail_shows_in_the_probes_until_one_gets_out(db, serve, settings):
    inbox, settings.METRICS_TOKEN = serve("smtp"), "secret"
    User.objects.create_user("someone", "someone@example.org", "a phrase")
    client = Client(headers={"Authorization": "Bearer secret"})

    def after_a_mail(reply):
        inbox.reply = reply
        assert client.post("/forgot-password/", {"email": "someone@example.org"}).status_code == 302
        return client.get("/readyz").json(), client.get("/metrics").text

    ready, metrics = after_a_mail("554 No service")
    assert (ready["mail"], ready["mail_error"]) == (False, "SMTPDataError")
    assert "spanlock_mail_up 0.0" in metrics
    ready, metrics = after_a_mail(Inbox.reply)
    assert ready["mail"] is True
    assert "spanlock_mail_up 1.0" in metrics
