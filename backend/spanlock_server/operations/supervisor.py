"""Keep a few child processes running, and take them all down together."""

import gc
import logging
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self

from spanlock.errors import SpanlockError
from spanlock_server.operations import guard

logger = logging.getLogger(__name__)

STARTUP_SECONDS = 10
_STANDARD_OUTPUT = 1


@dataclass(frozen=True, slots=True)
class Program:
    """`command` is what would follow `python -m`."""

    name: str
    command: Sequence[str]
    niceness: int = 0


class Supervisor:
    """Children stay in our process group, so whatever ends the group ends them too.

    If we alone are killed, the guard ends them. It keeps the descriptor `lock` open until then.
    On Linux they share what this process has imported, so it must have no other thread, and no
    open connection, when it enters the supervisor or calls `revive`.
    """

    def __init__(self, programs: Sequence[Program], lock: int) -> None:
        self._programs, self._lock = programs, lock
        self._children: dict[str, tuple[BaseProcess, float]] = {}
        self.stopping = False

    def __enter__(self) -> Self:
        if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
            # Under nohup. The children set handlers of their own, but they inherit the mask.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._stop_soon)
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", guard.__file__],
            stdin=subprocess.PIPE,
            bufsize=0,
            pass_fds=[self._lock],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
        )
        gc.collect()
        gc.freeze()  # Else each child's collector writes to every shared object, and so copies it.
        for program in self._programs:
            self._start(program)
        return self

    def __exit__(self, *exception: object) -> None:
        children = [child for child, _ in self._children.values()]
        for child in children:
            child.terminate()
        deadline = time.monotonic() + guard.GRACE_SECONDS
        for child in children:
            child.join(max(deadline - time.monotonic(), 0))
            child.kill()  # A job cut short here is run again at the next start.
            child.join()
        self._guard.communicate(b"\n")

    def revive(self) -> None:
        """Restart what has died. A program that fails as it starts would only do so again."""
        for program in self._programs:
            child, started = self._children[program.name]
            if (code := child.exitcode) is None or self.stopping:
                continue
            if code > 0 and time.monotonic() - started < STARTUP_SECONDS:
                raise SpanlockError(f"The {program.name} could not start; see its message above.")
            logger.warning("The %s ended with status %s; starting it again.", program.name, code)
            self._start(program)

    def _start(self, program: Program) -> None:
        child = multiprocessing.get_context("fork").Process(target=self._become, args=[program])
        child.start()
        self._children[program.name] = (child, time.monotonic())
        assert self._guard.stdin
        pids = " ".join(str(child.pid) for child, _ in self._children.values())
        with suppress(BrokenPipeError):
            self._guard.stdin.write(f"{pids}\n".encode())

    def _become(self, program: Program) -> None:
        """Run the program in place of this copy of the supervisor."""
        # Ctrl-C reaches the whole group, and would be a traceback in a child still starting.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        assert self._guard.stdin
        self._guard.stdin.close()
        os.close(self._lock)
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STANDARD_OUTPUT)
        os.nice(program.niceness)
        # Celery warns about root at every start; here that is the user's own choice.
        os.environ.setdefault("C_FORCE_ROOT", "1")
        if sys.platform != "linux":  # The system libraries of macOS do not survive a fork.
            python = [sys.executable, "-Wignore:::celery.platforms", "-m"]
            os.execv(sys.executable, [*python, *program.command])
        warnings.filterwarnings("ignore", module="celery.platforms")
        with suppress(OSError):
            Path("/proc/self/comm").write_text(program.name)  # For `top` and `pstree`.
        sys.argv = list(program.command)
        runpy.run_module(program.command[0], run_name="__main__", alter_sys=True)

    def _stop_soon(self, *signal_and_frame: object) -> None:
        self.stopping = True
