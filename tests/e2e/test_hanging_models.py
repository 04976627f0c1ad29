"""A project's models that hang or fail, with a real server and workers, on loopback."""

import json
import threading
from urllib.parse import urljoin

from playwright.sync_api import expect

from tests.e2e.editing import press, row
from tests.e2e.visitors import serious_faults
from tests.server.evaluation.endpoint import Endpoint, mend
from tests.services.programs import ROOT
from tests.services.server import Server

SET_UP = f"""
import json, sys
sys.path.append({str(ROOT)!r})
from spanlock_server.accounts.services import make_demo_link
from tests.server.lab import Lab
lab, links = Lab(), {{}}
lab.add_case()
for name, member in [("admin", lab.admin), ("annotator", lab.annotator)]:
    member.user.is_demo = True
    links[name] = f"/sign-in/{{make_demo_link(member.user)}}/"
print(json.dumps(links))
"""


def test_models_that_hang_or_fail_hold_up_no_other(visit, tmp_path):
    ended = threading.Event()
    with Endpoint() as hung, Endpoint() as locked, Endpoint() as sound:
        hung.answer = lambda *request: ended.wait(300) and mend(*request)
        locked.answer = lambda *_: (401, {"error": "Wrong key."}, {})
        hosts = ",".join(it.origin for it in (hung, locked, sound))
        with Server(tmp_path, SPANLOCK_ENDPOINT_HOSTS=hosts) as server:
            paths = json.loads(server.python(SET_UP))
            server.sign_in_links = {name: urljoin(server.url, it) for name, it in paths.items()}
            for role, name, endpoint in [
                ("writer", "slow", hung),
                ("target", "hung", hung),
                ("reviewer", "locked", locked),
                ("target", "sound", sound),
            ]:
                model = {"role": role, "system": f"openai:{name}", "endpoint": endpoint.origin}
                server.api("lab-admin").ok("POST", "projects/lab/models/", json=model)
            admin = visit(server, "admin", "/projects/lab/models/")
            expect(admin.get_by_role("row", name="openai:locked")).to_contain_text("Wrong key.")
            expect(admin.locator("#health").get_by_role("row", name="sound")).to_contain_text(
                "Ready"
            )
            assert serious_faults(admin) == []

            page = visit(server, "annotator", "/projects/lab/annotate/")
            page.get_by_role("button", name="Skip the practice").click()
            row(page, 1).locator(".word").nth(8).click()
            page.keyboard.type("uncle")
            press(page, "Enter")
            expect(row(page, 1)).to_contain_text("in the same way as the original.")

            admin.get_by_role("link", name="Remove openai:slow").click()
            admin.get_by_role("button", name="Remove the model").click()
            expect(admin.locator("#health")).not_to_contain_text("openai:slow")
            ended.set()
