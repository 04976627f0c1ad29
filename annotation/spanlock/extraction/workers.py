"""Run batches on several processes, in order, with only a few in flight."""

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


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_JOBS)


def batches(items: Iterable[T], weight: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """The items in lists that each weigh about `most`."""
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
    """`map(work, tasks)`. A daemonic process may have no children, so it works alone."""
    tasks = iter(tasks)
    is_alone = jobs == 1 or multiprocessing.current_process().daemon
    first = [] if is_alone else list(islice(tasks, 3))
    if len(first) < 3:
        yield from map(work, chain(first, tasks))
        return
    # Forked workers share the loaded model, but forking is safe only without other threads.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if can_fork:
        with shared_parser():
            pass
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_start_worker)
    try:
        running: deque[Future[R]] = deque()
        for task in chain(first, tasks):
            running.append(pool.submit(work, task))
            if len(running) > 3 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    do_without_torch()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
