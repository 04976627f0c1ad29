"""A function, an object or a spec, as the corrector or the writer that the library works with."""

# ruff: noqa: PLC0415 - `specs` imports an HTTP client, and most calls name no spec.

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os.path import lexists

from spanlock.files.arguments import kind_of
from spanlock.languages import Language
from spanlock.systems import Answer, Monitor
from spanlock.systems.protocol import System

AnySystem = Callable[[str], str | Answer] | System | str


@dataclass(frozen=True, slots=True)
class _Function:
    function: Callable[[str], str | Answer]
    raw_text: bool

    def correct(self, sentences: Sequence[str], /) -> Iterable[str | Answer]:
        return (self.function(sentence) for sentence in sentences)


def as_system(
    given: AnySystem, language: Language, is_raw: bool, monitor: Monitor, prompt: str | None = None
) -> System:
    """A function gets raw text if `is_raw`. A spec's model is loaded with `prompt`."""
    if isinstance(given, str):
        from spanlock.specs import default_options, load_system

        return load_system(given, monitor, language, default_options(given, prompt))
    if isinstance(given, type) and given is not str:  # `str` serves as a function that keeps all.
        raise TypeError(f"The system is {kind_of(given)}. Give an instance: {given.__name__}().")
    if isinstance(given, System) and callable(given.correct):
        return given
    if callable(given):
        return _Function(given, is_raw)
    advice = " To score predictions, use spanlock.score." if isinstance(given, Iterable) else ""
    raise TypeError(
        "A system is a function from a sentence to its correction, an object with a method"
        f" `correct`, or a spec such as 'hf:NAME'. This is {kind_of(given)}.{advice}"
    )


def is_system(value: object) -> bool:
    """Whether `value`, which should be data, is plainly a system."""
    if isinstance(value, str):
        from spanlock.specs import FORMS

        return value.partition(":")[0] in FORMS and not lexists(value)
    return callable(value) or isinstance(value, System)


def name_for(given: object) -> str:
    """What reports and the provenance of variants call a system."""
    if isinstance(given, str):
        from spanlock.specs import name_of

        return name_of(given)
    return str(getattr(given, "__name__", type(given).__name__))
