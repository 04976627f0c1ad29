"""Spanlock's commands, each forked from a process that has loaded spaCy, torch and Django.

A command gets its caller's arguments, folder, environment and streams, and goes through the entry
point that pip installs. Only the start-up is saved, which would be minutes for the whole manual.
"""

import gc
import json
import os
import socket
import socketserver
import sys
import traceback
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

import django

from tests.manual import models, not_run, running, stand_ins

PROGRAMS = {
    **{
        name: entry_points(group="console_scripts")[name].load()
        for name in ("spanlock", "spanlock-server")
    },
    "run-page": running.main,
    "not-run": not_run.main,
}
CLIENT = """#!/bin/sh
exec "{python}" -IS -c '
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as line:
    line.connect("{address}")
    socket.send_fds(line, [b"."], [0, 1, 2])
    line.sendall(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit(int(line.recv(8) or 1))
' {name} "$@"
"""


class Command(socketserver.BaseRequestHandler):
    def handle(self):
        _, streams, *_ = socket.recv_fds(self.request, 1, 3)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        sys.stdin, sys.stdout, sys.stderr = map(os.fdopen, range(3), "rww", [-1, -1, 1])
        sys.argv, folder, environment = json.loads(self.request.makefile().readline())
        os.chdir(folder)
        status = run(environment)
        sys.stdout.flush()
        sys.stderr.flush()
        self.request.sendall(b"%d" % status)


def run(environment):
    if environment["SPANLOCK_DATA_DIR"] != os.environ["SPANLOCK_DATA_DIR"]:
        # Django has read its settings already, so this one must start anew.
        program = Path(sys.executable).with_name(sys.argv[0])
        return os.spawnve(os.P_WAIT, program, sys.argv, environment)
    os.environ.clear()
    os.environ.update(environment)
    try:
        PROGRAMS[sys.argv[0]]()
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
        return int(bool(end.code))
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def main(home):
    """Fill `home` with `bin`, `files` and `hub`, and then serve."""
    address = home / "socket"
    for name in PROGRAMS:
        client = CLIENT.format(python=sys.executable, address=address, name=name)
        stand_ins.write_program(home / "bin" / name, client)
    stand_ins.write_programs(home / "bin")
    stand_ins.write_files(home / "files")
    models.write_models(home / "hub", home / "files")
    stand_ins.warm_up()
    django.setup()
    import_module("spanlock_server.config.urls")
    gc.freeze()
    with Server(str(address), Command) as server:
        server.serve_forever(0.1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
