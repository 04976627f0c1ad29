import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.services.programs import eventually, free_port, need


class Postgres:
    """A cluster of its own on a free port. `durable` keeps fsync on, as benchmarks must."""

    def __init__(self, *options, durable=False):
        self.bin = Path(need("initdb")).resolve().parent
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="spanlock-postgres-"))
        self.options = [
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            *([] if durable else ["-F"]),
            *options,
        ]
        self.account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.account = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")

    def __enter__(self):
        command = [self.bin / "initdb", "-D", self.folder, "-U", "spanlock", "-A", "trust", "-N"]
        command += [
            "--encoding=UTF8",
            "--locale=C.UTF-8" if os.uname().sysname == "Linux" else "--locale=C",
        ]
        subprocess.run(command, check=True, capture_output=True, cwd="/", **self.account)
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        command = [self.bin / "postgres", "-D", self.folder, *self.options]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd="/", **self.account)
        eventually(self._answers, what="PostgreSQL")

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def url(self, name="postgres"):
        return f"postgres://spanlock@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"db_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True
