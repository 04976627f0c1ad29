"""How `perturb` and `probe` are told to make variants."""

# ruff: noqa: PLC0415 - spaCy is imported when the command runs, so that `--help` is quick.

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spanlock.cli.help_pages import Heading
from spanlock.cli.reading import Command
from spanlock.cli.system_options import SystemOptions, say, settings_of, system_options
from spanlock.languages import Language
from spanlock.specs import load_system, name_of, takes_prompt
from spanlock.systems import Monitor
from spanlock.systems.journal import AnswerFile
from spanlock.systems.options import Options
from spanlock.systems.prompts import PLACEHOLDER

if TYPE_CHECKING:
    from spanlock.synthetic.correctors import Corrector
    from spanlock.synthetic.writer import Writer

# Where there is a writer, these are its own, and the other systems keep their defaults.
_WRITERS_OWN = ("prompt", "max_new_tokens", "extra_body")
_OPTIONS = [
    Heading.VARIANTS.option(
        "--method",
        "methods",
        multiple=True,
        type=click.Choice(["rules", "mlm", "llm", "surround"]),
        help="Choose how variants are made: by rules for English (rules), with a masked language"
        " model (mlm), with the --writer model (llm), or by adding a correct sentence of the corpus"
        " before or after the original (surround). Repeat this option for an even mix. With"
        " --writer, the default is llm. Otherwise it is rules for English and surround for other"
        " languages. For English, `spanlock probe` mixes rules and surround.",
    ),
    Heading.VARIANTS.option(
        "--writer",
        metavar="SPEC",
        help="Let this model write variants, such as openai:MODEL or hf:NAME. --prompt,"
        " --max-new-tokens and --extra-body then apply only to this model. Its prompt can contain"
        " {sentence}, {target}, {task} and {language}.",
    ),
    Heading.VARIANTS.option(
        "--no-balance",
        is_flag=True,
        help="Let the writer model choose what to change. By default it is asked for replacements,"
        " insertions and deletions, both near an error and far from it.",
    ),
    Heading.VARIANTS.option(
        "--against",
        multiple=True,
        metavar="SPEC",
        help="Search for variants on which this system's corrections change. SPEC is as for"
        " `spanlock predict --system`. You can repeat this option.",
    ),
    Heading.VARIANTS.option(
        "--budget",
        type=click.IntRange(2, 10_000),
        metavar="N",
        help="With --against, call each system at most N times per case.  [default: 50]",
    ),
    Heading.VARIANTS.option(
        "--variants",
        "count",
        type=click.IntRange(1),
        default=5,
        show_default=True,
        metavar="N",
        help="Make this many variants per case.",
    ),
    Heading.VARIANTS.option(
        "--seed",
        type=int,
        default=0,
        show_default=True,
        metavar="N",
        help="Set the random seed. The same seed gives the same variants.",
    ),
]


def variant_options(function: Command) -> Command:
    """Give a command these options and those of systems, as the one argument `making`."""

    @wraps(function)
    def command(**arguments: Any) -> None:
        making = Making(**{it.name: arguments.pop(it.name) for it in fields(Making)})
        function(making=making, **arguments)

    result = system_options(command)
    for option in reversed(_OPTIONS):
        result = option(result)
    return result


@dataclass(frozen=True, slots=True)
class Making:
    """The values of `variant_options` and `system_options`."""

    methods: tuple[str, ...]
    writer: str | None
    no_balance: bool
    against: tuple[str, ...]
    budget: int | None
    count: int
    seed: int
    systems: SystemOptions

    def check_options(self, *other_specs: str) -> None:
        """Refuse options that do not go together. `other_specs` are the command's own systems."""
        if self.methods and ("llm" in self.methods) != bool(self.writer):
            raise click.UsageError(
                "--method llm needs --writer SPEC, and --writer needs --method llm."
            )
        if self.budget and not self.against:
            raise click.UsageError("--budget needs --against SPEC.")
        self.systems.check([*filter(None, [self.writer]), *self.against, *other_specs])

    def check(self, language: Language) -> None:
        """Refuse a method that cannot run. Outside English, say what the default is."""
        from spanlock.synthetic.methods import chosen

        chosen(self.methods, language, has_writer=bool(self.writer))
        if not (self.methods or self.writer or language.is_english):
            say(
                f"The text is {language.name}, so the method is surround: each variant has a"
                " correct sentence before or after the original. For other kinds, see --method."
            )

    def keywords(self, language: Language, monitor: Monitor, memory: Path | None) -> dict[str, Any]:
        """For `perturb` and `probe`, with the systems loaded. The file `memory` keeps answers."""
        writer = self._writer(self.writer, language, monitor, memory) if self.writer else None
        return {
            "variants": self.count,
            "seed": self.seed,
            "method": self.methods,
            "writer": writer,
            "against": [self.corrector(spec, language, monitor, memory) for spec in self.against],
            **({"budget": self.budget} if self.budget else {}),
            "tell": say,
        }

    def corrector(
        self, spec: str, language: Language, monitor: Monitor, memory: Path | None
    ) -> "Corrector":
        from spanlock.synthetic.correctors import Corrector

        system = load_system(spec, monitor, language, self._options(spec))
        # A model's default prompt names any language but English.
        is_named = takes_prompt(spec) and not language.is_english
        raw_text = self.systems.raw_text
        settings = f"{settings_of(spec, self._options(spec))} {raw_text}"
        store = AnswerFile(memory, settings + f" {language.name}" * is_named) if memory else None
        return Corrector(system, name_of(spec), language, raw_text, store, monitor, settings)

    def _options(self, spec: str) -> Options | None:
        return self.systems.of(spec, **dict.fromkeys(_WRITERS_OWN if self.writer else ()))

    def _writer(
        self, spec: str, language: Language, monitor: Monitor, memory: Path | None
    ) -> "Writer":
        from spanlock.synthetic.writer import PROMPT, Writer

        prompt = getattr(self.systems.of(spec), "prompt", PLACEHOLDER) or PROMPT
        options = self.systems.of(spec, prompt=PLACEHOLDER)
        return Writer(
            load_system(spec, monitor, language, options),
            name_of(spec),
            prompt,
            balanced=not self.no_balance,
            raw_text=self.systems.raw_text,
            store=AnswerFile(memory, f"writer {settings_of(spec, options)}") if memory else None,
            monitor=monitor,
        )


@contextmanager
def resumable(memory: Path | None) -> Iterator[None]:
    """Say that a run goes on from `memory` and, if it fails, that the answers are kept there."""
    if memory and memory.exists():
        say(
            f"Resuming with the answers in {memory}. Answers that may have been given with other"
            " settings or in another language are requested again."
        )
    try:
        yield
    except BaseException:
        if memory and memory.exists():
            say(f"The answers so far are kept in {memory}.")
        raise
