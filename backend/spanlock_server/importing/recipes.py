"""An admin's choices for one import. The page, the API and the command are built from these."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from spanlock.files.options import JsonOptions, OptionError, option
from spanlock.files.records import is_storable_json
from spanlock.formats.corpus.sampling import Selection
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock_server.corpora.models import Corpus
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Project

SYNTHETIC_NEEDS_PEOPLE = (
    "Variants that a program wrote cannot count as accepted. Send them to review, or to annotators"
    " as drafts."
)


class Destination(StrEnum):
    """Where the valid variants of an imported benchmark go."""

    REVIEW = "review"
    ACCEPTED = "accepted"
    DRAFTS = "drafts"
    IGNORED = "ignored"


@dataclass(frozen=True, slots=True, kw_only=True)
class BenchmarkOptions(JsonOptions):
    """What to do with a file's variants. A `para.txt` cannot say that they are synthetic."""

    variants: Destination = option(
        Destination.REVIEW,
        "Variants that pass the checks",
        "Variants that fail a check always go to annotators, together with the reason.",
        choices={
            Destination.REVIEW: "Go to review",
            Destination.ACCEPTED: "Count as accepted",
            Destination.DRAFTS: "Go to annotators as drafts",
            Destination.IGNORED: "Are not imported (import only the originals)",
        },
        description="Say where the variants that pass the checks go. The default is review."
        " Variants that fail a check go to annotators, together with the reason.",
    )
    synthetic: bool = option(
        False,
        "A program wrote the variants",
        "They will be marked as synthetic, and must be reviewed before they are accepted.",
        description="Mark the variants as written by a program. They cannot count as accepted"
        " without review.",
    )

    def __post_init__(self) -> None:
        if self.synthetic and self.variants is Destination.ACCEPTED:
            raise OptionError("variants", SYNTHETIC_NEEDS_PEOPLE)


SECTIONS = {
    "Reading": CorpusOptions.declared(),
    "Variants": BenchmarkOptions.declared(),
    "Filter and sample": Selection.declared(),
}
OPTIONS = {item.name: item for section in SECTIONS.values() for item in section}
_LABELS = {item.flag: item.label for item in OPTIONS.values()} | {"--column": "Column"}


def for_forms(message: object) -> str:
    """The library's `message` for a page, which has a field where a command has a flag."""

    def field_for(flag: re.Match[str]) -> str:
        if flag[1] not in _LABELS:
            return flag[0]
        return f"the field “{_LABELS[flag[1]]}”" + (f" set to{flag[2]}" if flag[2] else "")

    return re.sub(r"(?<= )`?(--[a-z-]+)(?:( \d+)| [A-Z]+`)?", field_for, str(message))


@dataclass(frozen=True, slots=True)
class Recipe:
    """How to read the files, which sentences to take, and what becomes of their variants."""

    reading: CorpusOptions = field(default_factory=CorpusOptions)
    selection: Selection = field(default_factory=Selection)
    benchmark: BenchmarkOptions = field(default_factory=BenchmarkOptions)

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """From one flat mapping. An option that is absent or None takes its default."""
        try:
            for name in OPTIONS:
                if not is_storable_json(values.get(name)):
                    raise OptionError(name, "This value contains an invalid character. Remove it.")
            return cls(
                CorpusOptions.picked_from(values),
                Selection.picked_from(values),
                BenchmarkOptions.picked_from(values),
            )
        except OptionError as error:
            raise RefusedError("bad_option", str(error), attr=error.option) from None

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """The recipe stored with `corpus`, in its project's language unless it names one."""
        return cls.from_json(corpus.options).for_project(corpus.project)

    def for_project(self, project: Project) -> Self:
        language = self.reading.language or project.language
        return replace(self, reading=replace(self.reading, language=language))

    def to_json(self) -> dict[str, Any]:
        return self.reading.to_json() | self.selection.to_json() | self.benchmark.to_json()


def reading_from(values: Mapping[str, Any]) -> CorpusOptions:
    """The reading options among `values`, which may hold other names too."""
    own = {item.name: values.get(item.name) for item in SECTIONS["Reading"]}
    return Recipe.from_json(own).reading
