"""Run batches on several processes, in order, with only a few in flight."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from spanlock.extraction.pipeline import do_without_torch, shared_parser

T = TypeVar("T")
R = TypeVar("R")

# Each process holds a model. More than this would pass 1 GB, for little gain.
MOST_DEFAULT_JOBS = 3
# For each process: the tasks that it is given ahead, and the results that wait for an earlier one.
TASKS_AHEAD = 2
RESULTS_HELD = 4


def default_jobs() -> int:
    """How many processes to use if the user does not say: one per core, up to a limit."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_JOBS)


def can_fork() -> bool:
    """Forking is safe only on Linux, and only without other threads."""
    return sys.platform == "linux" and threading.active_count() == 1


def collect_garbage_seldom() -> None:
    """For a program that owns its process. Most of what a run makes lives until its end."""
    gc.set_threshold(100_000)


def batches(items: Iterable[T], weight: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """`items` in lists. A list ends when the `weight` of its items adds up to `most`."""
    batch: list[T] = []
    load = 0
    for item in items:
        batch.append(item)
        load += weight(item)
        if load >= most:
            yield batch
            batch, load = [], 0
    if batch:
        yield batch


def in_order(work: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    """`map(work, tasks)` on `jobs` processes, of which this is one.

    A daemonic process may have no children, so it works alone.
    """
    tasks = iter(tasks)
    is_alone = jobs == 1 or multiprocessing.current_process().daemon
    first = [] if is_alone else list(islice(tasks, 3))
    if len(first) < 3:
        yield from map(work, chain(first, tasks))
        return
    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    if can_fork():
        with shared_parser():
            pass  # Forked workers share the loaded model.
    pool = ProcessPoolExecutor(jobs - 1, context, initializer=_start_worker)
    try:
        running: deque[Future[R]] = deque()
        for task in chain(first, tasks):
            if sum(not result.done() for result in running) < TASKS_AHEAD * (jobs - 1):
                running.append(pool.submit(work, task))
            else:
                running.append(Future())
                running[-1].set_result(work(task))
            while running and (running[0].done() or len(running) > RESULTS_HELD * jobs):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    do_without_torch()
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
