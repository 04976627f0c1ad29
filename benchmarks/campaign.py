"""The dashboard, the case browser and "next" in a campaign of 5,000 and of 50,000 cases.

Both servers run at once and are asked in turn, so that the ratio holds on a noisy machine.
"""

import argparse
import json
import time
from collections import defaultdict
from contextlib import ExitStack

import requests

from benchmarks.data import ROOT
from benchmarks.stacks import DATABASES, milliseconds, serving
from tests.services.server import Api, Server

PAGES = {
    "dashboard": "",
    "case browser": "cases/",
    "case browser, last page": "cases/?page=999999",
    "case browser, search": "cases/?q=week+4711",
    "case browser, by person": "cases/?person={person}&stage=complete",
    "case browser, nobody eligible": "cases/?only=stuck",
}
PAGE_REPEATS, NEXT_REPEATS = 7, 60


class Site:
    def __init__(self, server: Server, cases: int) -> None:
        server.env["PYTHONPATH"] = f"{ROOT}:{server.env.get('PYTHONPATH', '')}"
        self.facts = json.loads(
            server.python(f"from benchmarks.campaign_data import fill; fill({cases})")
        )
        self.url = server.url
        self.people = {kind: Api(server.url, token) for kind, token in self.facts["tokens"].items()}
        self.times: dict[str, list[float]] = defaultdict(list)

    def open(self, name: str) -> None:
        url = f"{self.url}/projects/campaign/{PAGES[name].format(**self.facts)}"
        started = time.perf_counter()
        response = requests.get(url, cookies=self.facts["cookies"], allow_redirects=False)
        self.times[name].append(time.perf_counter() - started)
        if response.status_code != 200:
            raise SystemExit(f"{url}: {response.status_code}")

    def take(self, kind: str) -> None:
        started = time.perf_counter()
        work = self.people[kind].ok("POST", f"projects/campaign/{kind}s/next/")
        self.times[f"next {kind}"].append(time.perf_counter() - started)
        self.people[kind].ok("POST", f"{kind}s/{work['id']}/skip/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default=DATABASES[0])
    parser.add_argument("--cases", type=int, nargs=2, default=[5_000, 50_000])
    options = parser.parse_args()
    with ExitStack() as stack:
        sites = [Site(stack.enter_context(serving(options.database)), n) for n in options.cases]
        for name in [*PAGES] * PAGE_REPEATS:
            for site in sites:
                site.open(name)
        for kind in ["annotation", "review"] * NEXT_REPEATS:
            for site in sites:
                site.take(kind)
    verdicts = [site.facts["verdicts"] for site in sites]
    print(f"{options.database}: {options.cases} complete cases, {verdicts} verdicts")
    for name in sites[0].times:
        small, large = (milliseconds(site.times[name]) for site in sites)
        print(f"{name:32} {small:7.1f} ms {large:7.1f} ms  {large / small:5.2f}x  (medians)")


if __name__ == "__main__":
    main()
