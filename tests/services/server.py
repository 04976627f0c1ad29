"""A real `spanlock-server serve`, with its workers, and a client for its API."""

import os
import re
import signal
import subprocess
import sys

import requests

from tests.services.programs import eventually, free_port


class Api(requests.Session):
    def __init__(self, url, token):
        super().__init__()
        self.base = f"{url}/api/v1/"
        self.trust_env = False
        self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        return super().request(method, self.base + url, **{"timeout": 120, **options})

    def ok(self, method, url, **options):
        """The JSON of an answer that must be a success; None for 204."""
        response = self.request(method, url, **options)
        assert response.ok, f"{method} {url}: {response.status_code} {response.text}"
        return response.json() if response.content else None


class Server:
    def __init__(self, folder, *options, program=(sys.executable, "-m", "spanlock_server"), **env):
        self.program, self.options = list(program), options
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "serve.log"
        self.env = {**os.environ, "SPANLOCK_DATA_DIR": str(folder / "data"), **env}
        self.env.pop("DJANGO_SETTINGS_MODULE", None)
        self._tokens = {}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        command = [*self.program, "serve", "--port", str(self.port), *self.options]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log, process_group=0
            )
        try:
            eventually(self._has_greeted, seconds=300, what="the server")
        except AssertionError:
            self.stop()
            raise
        links = re.findall(r"^ +(\w+) +(http\S+)$", self.log.read_text(), re.MULTILINE)
        self.sign_in_links = dict(links)

    def stop(self):
        """Press Ctrl-C."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(30)

    def manage(self, *arguments):
        """Standard output of a management command."""
        done = subprocess.run(
            [*self.program, *arguments],
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def python(self, code):
        """Standard output of code run inside this installation."""
        return self.manage("shell", "--no-imports", "--verbosity=0", "-c", code)

    def api(self, username):
        if username not in self._tokens:
            self._tokens[username] = self.manage("token", username).strip()
        return Api(self.url, self._tokens[username])

    def _has_greeted(self):
        assert self.process.poll() is None, self.log.read_text()
        return "Ctrl-C" in self.log.read_text()
