"""The Python API, which the commands call too. `spanlock` offers each verb under its own name."""

import logging

from spanlock.systems.events import Caveat, Event, Monitor, Retrying, Usage

# With no logging set up, Python shows warnings on standard error and hides the rest.
log = logging.getLogger("spanlock")


def _log(event: Event) -> None:
    if isinstance(event, Caveat):
        log.warning(event.text)
    elif not isinstance(event, Usage):
        log.log(logging.WARNING if isinstance(event, Retrying) else logging.INFO, event)


LOGGED = Monitor(on=_log)
