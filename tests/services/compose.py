"""The services of docker-compose.yml, each started by its own command as a plain process.

Only addresses and paths are changed: every name becomes loopback and every port a free one. As in
containers, no two processes share a folder.
"""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
import requests

from tests.services.postgres import Postgres
from tests.services.programs import ROOT, eventually, free_port, need
from tests.services.redis import Redis
from tests.services.server import Api

WORKERS = ("checks", "bulk", "models", "suggestions")


def read_compose(folder, settings):
    """What Compose makes of the file, with deploy/env.example and these settings as `.env`."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    lines = [f"{name}={value}\n" for name, value in settings.items()]
    (folder / ".env").write_text((ROOT / "deploy" / "env.example").read_text() + "".join(lines))
    command = [need("docker-compose"), "config", "--format=json"]
    env = {"HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


class Stack:
    def __init__(self, folder, **settings):
        self.folder, self.processes, self.tokens = folder, {}, {}
        self.web, self.url = f"127.0.0.1:{free_port()}", f"https://localhost:{free_port()}"
        self.certificate = folder / "proxy/caddy/pki/authorities/local/root.crt"
        given = {
            "SPANLOCK_URL": self.url,
            "SPANLOCK_SECRET_KEY": secrets.token_hex(32),
            "POSTGRES_PASSWORD": secrets.token_hex(32),
            "SPANLOCK_PROXY_OPTIONS": (
                f'"local_certs\\ndefault_bind 127.0.0.1\\nhttp_port {free_port()}"'
            ),
        }
        done = read_compose(folder, given | settings)
        assert done.returncode == 0, done.stderr
        self.services = json.loads(done.stdout)["services"]

    def __enter__(self):
        with ExitStack() as cleanup:
            self.postgres = cleanup.enter_context(Postgres(*self._options("postgres")))
            self.redis = cleanup.enter_context(Redis(*self._options("redis")))
            self.database = self.postgres.new_database()
            self.connect()
            cleanup.callback(lambda: self._connection.close())
            self._moved = {
                "postgres:5432/spanlock": self.database.partition("@")[2],
                "--port=5432": f"--port={self.postgres.port}",
                **dict.fromkeys(("redis:6379", "127.0.0.1:6379"), f"127.0.0.1:{self.redis.port}"),
                **dict.fromkeys(("0.0.0.0:8000", "127.0.0.1:8000", "web:8000"), self.web),
                "web 8000": self.web.replace(":", " "),
                "127.0.0.1:2020": f"127.0.0.1:{free_port()}",
                "/etc/caddy": str(self.folder),
            }
            caddyfile = (ROOT / "deploy" / "Caddyfile").read_text()
            (self.folder / "Caddyfile").write_text(self._local(caddyfile))
            cleanup.callback(lambda: [self.kill(name) for name in list(self.processes)])
            assert self.start("migrate").wait() == 0, self.log("migrate")
            del self.processes["migrate"]
            for name in self.services.keys() - {"postgres", "redis", "migrate"}:
                self.start(name)
            self.wait_until_ready()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def start(self, name, **env):
        """`bulk` starts that service, and `bulk.2` another of it."""
        service = name.partition(".")[0]
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                **self._invocation(name, self.services[service]["command"], env),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.processes[name]

    def kill(self, name):
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def restart(self, name, **env):
        self.kill(name)
        return self.start(name, **env)

    @contextmanager
    def paused(self, *names):
        processes = [self.processes[name] for name in names]
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            for process in processes:
                process.send_signal(signal.SIGCONT)

    def run(self, name, command, **env):
        """Standard output of a command inside a service, as from `docker compose exec`."""
        done = subprocess.run(**self._invocation(name, command, env), capture_output=True)
        assert done.returncode == 0, f"{name}: {done.stdout.decode()} {done.stderr.decode()}"
        return done.stdout

    def manage(self, *arguments, **env):
        return self.run("web", ["spanlock-server", *arguments], **env).decode()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def sql(self, query, *values):
        cursor = self._connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description else None

    def connect(self):
        """Open the connection that `sql` uses, also after PostgreSQL has been restarted."""
        self._connection = psycopg.connect(self.database, autocommit=True)

    def client(self):
        """A stranger who comes through the proxy, and trusts its certificate alone."""
        client = requests.Session()
        client.trust_env, client.verify = False, str(self.certificate)
        return client

    def api(self, username):
        api = Api(self.url, self.tokens[username])
        api.verify = str(self.certificate)
        return api

    def wait_until_ready(self):
        def is_ready():
            for name, process in self.processes.items():
                assert process.poll() is None, f"{name} ended:\n{self.log(name)}"
            with suppress(OSError):
                return client.get(f"{self.url}/readyz", timeout=30).ok

        with self.client() as client:
            eventually(is_ready, seconds=240, what="/readyz")

    def _options(self, name):
        return self.services[name]["command"][1:]

    def _local(self, text):
        for there, here in self._moved.items():
            text = text.replace(there, here)
        return text

    def _invocation(self, name, command, env):
        home = self.folder / name
        home.mkdir(exist_ok=True)
        listed = self.services[name.partition(".")[0]].get("environment", {})
        inherited = ("PYTHONPATH", "SPANLOCK_SPACY_MODEL", "HOME", "LANG")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = {
            **{key: os.environ[key] for key in inherited if key in os.environ},
            **dict.fromkeys(("SPANLOCK_DATA_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(home)),
            "PATH": path,
            "TMPDIR": str(home),
            # The image has an account of its own, but tests may run as root.
            "C_FORCE_ROOT": "1",
            "PYTHONWARNINGS": "ignore:::celery.platforms",
            **{key: self._local(value) for key, value in listed.items()},
            **env,
        }
        program, *arguments = map(self._local, command)
        found = shutil.which(program, path=path) or need(program)
        return {"args": [found, *arguments], "env": env, "cwd": home}
