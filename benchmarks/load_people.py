"""The people of the load benchmark, and the real variants that they send."""

import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from http.client import HTTPConnection, HTTPException
from random import Random
from typing import Any

from benchmarks.data import real_data
from spanlock import checks
from spanlock.cases import Case
from spanlock.edits import Edit
from spanlock.extraction import extract
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.languages import ENGLISH
from spanlock.perturbations import recover

# Seconds that a person takes: for one variant of five, and for one review.
A_VARIANT, A_REVIEW = 12, 13

Variants = dict[tuple[str, str], list[dict[str, Any]]]


def real_variants(every: int = 1) -> Variants:
    """By original pair, the released benchmark's variants, where the server takes all five.

    `every` thins the benchmark to each nth case.
    """
    cases = read_benchmark_path(real_data() / "robustgec")
    return dict(_sendable(cases[::every]))


def _sendable(cases: list[Case]) -> Iterator[tuple[tuple[str, str], list[dict[str, Any]]]]:
    for case, locks in zip(cases, extract((case.original for case in cases), jobs=2), strict=True):
        found = [recover(case.original, locks, variant) or () for variant in case.variants]
        tokens = case.original.source.split()
        readings = (
            [[_typed(edit, split) for edit in edits] for edits in found] for split in (True, False)
        )
        if case.original.target and not any(
            checks.refusals(tokens, locks, each, checks.Limits()) for each in readings
        ):
            variants = [{"edits": [asdict(edit) for edit in edits]} for edits in found]
            yield (case.original.source, case.original.target), variants


def _typed(edit: Edit, split_hyphens: bool) -> Edit:
    return replace(
        edit, text=" ".join(ENGLISH.tokenize_typed(edit.text, split_hyphens=split_hyphens))
    )


class Run:
    """What all the people of one run saw. It ends by itself."""

    def __init__(self, port: int, variants: Variants, seconds: float) -> None:
        self.port, self.variants = port, variants
        self.started = time.monotonic()
        self.ends = self.started + seconds
        self.times: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.handed_out: list[int] = []

    def wait(self, seconds: float) -> bool:
        """Whether there is time left afterwards."""
        time.sleep(max(min(seconds, self.ends - time.monotonic()), 0))
        return time.monotonic() < self.ends

    @property
    def doubles(self) -> int:
        return sum(count > 1 for count in Counter(self.handed_out).values())


class Person(threading.Thread):
    """`http.client` is used bare, since the clients share two cores with the server."""

    def __init__(self, run: Run, token: str, role: str) -> None:
        super().__init__(target=getattr(self, role))
        self.log, self.random = run, Random(token)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.answer: Any = None  # To their last submit.
        self.connection = HTTPConnection("127.0.0.1", run.port, timeout=60)

    def call(self, path: str, body: object = None, method: str = "POST") -> Any:
        started = time.perf_counter()
        try:
            self.connection.request(
                method, f"/api/v1/{path}/", body and json.dumps(body), self.headers
            )
            response = self.connection.getresponse()
            content = response.read()
        except (OSError, HTTPException) as error:
            self.log.errors.append(f"{path}: {error!r}")
            self.connection.close()
            return None
        self.log.times[path.rpartition("/")[2]].append(time.perf_counter() - started)
        if response.status >= 400:
            self.log.errors.append(f"{path}: {response.status} {content[:200]!r}")
            return None
        return json.loads(content or "null")

    def pause(self, seconds: float) -> bool:
        self.connection.close()  # The server would close it meanwhile.
        return self.log.wait(seconds * self.random.uniform(0.5, 1.5))

    def next(self, kind: str) -> Any:
        """A submit answers with the next case, unless the server is an earlier version."""
        answer, self.answer = self.answer or {}, None
        return answer["next"] if "next" in answer else self.call(f"projects/load/{kind}s/next")

    def take(self) -> Any:
        work = self.next("annotation")
        if work and not work["is_return"]:
            self.log.handed_out.append(work["case"])
        return work

    def hand_in(self, work: Any) -> None:
        if work["is_return"]:  # ERRANT found other edits in a released variant.
            self.call(f"annotations/{work['id']}/skip")
        else:
            variants = self.log.variants[work["source"], work["target"]]
            body = {"variants": variants, "next": True}
            self.answer = self.call(f"annotations/{work['id']}/submit", body)

    def tireless(self) -> None:
        started = time.perf_counter()
        while self.log.wait(0) and (work := self.take()):
            self.hand_in(work)
            if not work["is_return"]:
                self.log.times["cycle"].append(time.perf_counter() - started)
            started = time.perf_counter()

    def annotator(self) -> None:
        """As the editor does: a draft and a check for each variant, then the submit."""
        written = self.random.randrange(5)  # People are at different points of their first case.
        self.log.wait(self.random.uniform(0, A_VARIANT))
        while self.log.wait(0) and (work := self.take()):
            self.call("projects/load/standing", method="GET")
            variants, path = (
                self.log.variants[work["source"], work["target"]],
                f"annotations/{work['id']}",
            )
            for version, count in enumerate(range(written + 1, 6), start=work["version"]):
                if not self.pause(A_VARIANT):
                    return
                self.call(f"{path}/draft", {"draft": variants[:count], "version": version}, "PUT")
                self.call(f"{path}/check", {"variants": variants[:count]})
            self.hand_in(work)
            written = 0

    def reviewer(self) -> None:
        self.log.wait(self.random.uniform(0, A_REVIEW))
        while self.log.wait(0):
            work = self.next("review")
            if self.pause(A_REVIEW if work else 3) and work:
                verdicts = [
                    {"variant": v["id"], "correct": True, "faithful": True}
                    for v in work["variants"]
                ]
                body = {"verdicts": verdicts, "next": True}
                self.answer = self.call(f"reviews/{work['id']}/submit", body)
