"""What the commands that run systems share: their options, and how a run is shown and ended."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, fields, replace
from functools import wraps
from typing import Any

import click

from spanlock.cli.help_pages import Heading
from spanlock.cli.parameters import finite, json_object
from spanlock.cli.reading import Command
from spanlock.specs import FORMS, parse_spec, with_environment
from spanlock.systems import Monitor, endpoint
from spanlock.systems.events import Event, Usage
from spanlock.systems.options import EndpointOptions, HuggingFaceOptions, Options, TaggerOptions

LOG_EVERY_SECONDS = 30

_KINDS = {"hf": HuggingFaceOptions, "openai": EndpointOptions, "tagger": TaggerOptions}
_TAKEN = {kind: {it.name for it in fields(options)} for kind, options in _KINDS.items()}
# The options that a system's answers depend on.
_DECISIVE = ("prompt", "max_new_tokens", "base_url", "extra_body", "keep_bias")
# Windows has no SIGHUP, and only Windows has SIGBREAK.
_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")
_POSITIVE = click.IntRange(min=1)
_OPTIONS = [
    Heading.MODELS.option(
        "--raw/--tokenized",
        "raw_text",
        default=None,
        help="Give the system ordinary text (“I'm late.”) or tokens (“I 'm late .”).  [default: raw"
        " for hf and openai; tokenized for the others]",
    ),
    Heading.MODELS.option(
        "--prompt",
        metavar="TEMPLATE",
        help="Send this prompt to an hf or openai model. {sentence} is replaced with the sentence. "
        " [default: an instruction to correct it, or the prompt that a known model was trained"
        " with]",
    ),
    Heading.MODELS.option(
        "--max-new-tokens",
        type=_POSITIVE,
        metavar="N",
        help="Let an hf or openai model generate at most N tokens per answer.  [default: depends on"
        " the sentence's length]",
    ),
    Heading.MODELS.option(
        "--batch-size",
        type=_POSITIVE,
        metavar="N",
        help="Give an hf model this many sentences at a time.  [default: 16, or 64 on a GPU]",
    ),
    Heading.MODELS.option(
        "--keep-bias",
        type=float,
        callback=finite,
        metavar="X",
        help="Make a tagger correct less (higher values) or more (lower values).  [default:"
        " the value saved with it]",
    ),
    Heading.MODELS.option(
        "--device",
        metavar="NAME",
        help="Run an hf model or a tagger on this device, such as cpu or cuda:1.  [default: a"
        " GPU if there is one]",
    ),
    Heading.ENDPOINT.option(
        "--base-url",
        metavar="URL",
        help="Send requests to this address, with the key in $OPENAI_API_KEY.  [default:"
        " $OPENAI_BASE_URL]",
    ),
    Heading.ENDPOINT.option(
        "--extra-body",
        metavar="JSON",
        callback=json_object,
        help="Add the fields of this JSON object to each request. A null value removes a field.",
    ),
    Heading.ENDPOINT.option(
        "--concurrency",
        type=click.IntRange(1, 256),
        metavar="N",
        help=f"Send this many requests at a time.  [default: {EndpointOptions().concurrency}]",
    ),
    Heading.ENDPOINT.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        metavar="SECONDS",
        help=f"Wait this long for the answer to a request.  [default: {EndpointOptions().timeout}]",
    ),
    Heading.ENDPOINT.option(
        "--retries",
        type=click.IntRange(0, 1000),
        metavar="N",
        help=f"Try a failed request again this many times.  [default: {endpoint.RETRIES}, or"
        f" {endpoint.RETRIES_WHILE_BUSY} while the endpoint says that it is busy]",
    ),
]


@dataclass(frozen=True, slots=True)
class SystemOptions:
    """The command line's options for each kind of system. `named` are those that the user gave."""

    raw_text: bool | None
    by_kind: dict[str, Options]
    named: frozenset[str]

    def check(self, specs: Sequence[str]) -> None:
        """Refuse an option that none of the systems takes, or an endpoint that is not named."""
        kinds = [parse_spec(spec)[0] for spec in specs]
        for name in sorted(self.named):
            if not any(name in _TAKEN.get(kind, ()) for kind in kinds):
                systems = " or ".join(dict.fromkeys(FORMS[kind] for kind in kinds))
                raise click.UsageError(
                    f"--{name.replace('_', '-')} does not apply to {systems or 'this method'}."
                )
        for options in (self.by_kind.get(kind) for kind in dict.fromkeys(kinds)):
            if isinstance(options, EndpointOptions):
                _check_endpoint(with_environment(options))

    def of(self, spec: str, **changes: Any) -> Options | None:
        """The options of this system, with those of the `changes` that its kind takes."""
        kind = parse_spec(spec)[0]
        if kind not in self.by_kind:
            return None
        taken = {name: value for name, value in changes.items() if name in _TAKEN[kind]}
        options = replace(self.by_kind[kind], **taken)
        return with_environment(options) if isinstance(options, EndpointOptions) else options


def system_option(name: str) -> Callable[[Command], Command]:
    """`--system`, which a command gets as the argument `name`."""
    return Heading.SYSTEM.option(
        "--system",
        name,
        required=True,
        metavar="SPEC",
        help="Run this corrector: cmd:COMMAND (a program that reads sentences from standard input"
        " and prints their corrections, one per line), hf:NAME (a Hugging Face model), openai:MODEL"
        " (a model behind an API), tagger:DIR (from `spanlock train`), python:MODULE:NAME (your own"
        " code), or identity (changes nothing).",
    )


def system_options(function: Command) -> Command:
    """Give a command the options of all systems, as the one argument `systems`."""

    @wraps(function)
    def command(raw_text: bool | None, **arguments: Any) -> None:
        values = {name: arguments.pop(name, None) for name in set().union(*_TAKEN.values())}
        named = frozenset(name for name, value in values.items() if value is not None)
        by_kind = {
            kind: options(**{name: values[name] for name in named & _TAKEN[kind]})
            for kind, options in _KINDS.items()
        }
        function(systems=SystemOptions(raw_text, by_kind, named), **arguments)

    result: Command = command
    for option in reversed(_OPTIONS):
        result = option(result)
    return result


def _check_endpoint(options: EndpointOptions) -> None:
    if not options.base_url:
        raise click.UsageError(
            "Give the endpoint's address with --base-url or OPENAI_BASE_URL. OpenAI's address is"
            " https://api.openai.com/v1"
        )
    if os.environ.get("OPENAI_API_KEY") and not options.api_key:
        say(
            "OPENAI_API_KEY is not sent, because plain HTTP would carry it off this machine"
            " unencrypted. If the endpoint needs it, use https://, or an SSH tunnel to localhost."
        )


def settings_of(spec: str, options: Options | None) -> str:
    """The system, and the options that its answers depend on."""
    return json.dumps([spec, *(getattr(options, it, None) for it in _DECISIVE)], sort_keys=True)


@contextmanager
def running(progress: Callable[[int, int], None] = lambda done, total: None) -> Iterator[Monitor]:
    """While systems run, what they print goes to standard error and not among the results."""
    with _ending_tidily(), redirect_stdout(sys.stderr), _counting_tokens() as count:
        yield Monitor(progress=progress, log=say, on=count)


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """A scheduler's SIGTERM or a closed terminal unwinds as Ctrl-C does, which stops a `cmd:`."""

    def end(number: int, frame: object) -> None:
        sys.exit(128 + number)

    # One that is ignored, as under nohup, stays so.
    known = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    fatal = [n for n in known if signal.getsignal(n) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _counting_tokens() -> Iterator[Callable[[Event], None]]:
    """Show the tokens that an endpoint reports: at its first reply, now and then, and last."""
    used = shown = Usage(0, 0)
    due = 0.0

    def count(event: Event) -> None:
        nonlocal used, shown, due
        if isinstance(event, Usage):
            used = Usage(used.read + event.read, used.written + event.written)
            if time.monotonic() >= due:
                say(str(used))
                shown, due = used, time.monotonic() + LOG_EVERY_SECONDS

    try:
        yield count
    finally:
        if used != shown:
            say(str(used))


def say(line: str) -> None:
    print(line, file=sys.stderr)
