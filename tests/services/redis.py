import subprocess

import redis

from tests.services.programs import eventually, free_port, need


class Redis:
    """A server on a free port that keeps nothing on disk."""

    def __init__(self, *options):
        self.options = options
        self.program = need("redis-server", "valkey-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([*command, *self.options], stdout=subprocess.DEVNULL)
        eventually(self._answers, what="Redis")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def _answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False
