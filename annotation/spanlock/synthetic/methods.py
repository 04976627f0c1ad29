"""The methods of making variants, by name, and what each of them needs."""

from collections.abc import Sequence
from enum import StrEnum

from spanlock import suggestions
from spanlock.errors import SpanlockError
from spanlock.languages import Language


class Name(StrEnum):
    RULES = "rules"
    MLM = "mlm"
    LLM = "llm"
    SURROUND = "surround"


def chosen(
    names: str | Sequence[str],
    language: Language,
    *,
    has_writer: bool = False,
    probes: bool = False,
) -> tuple[Name, ...]:
    """The methods that `names` ask for, each once, for text in `language`.

    Without names, that is the writer if the caller `has_writer`. Otherwise it is the rules in
    English, with neighbours too if the caller `probes`, and neighbours in any other language.
    A SpanlockError says why a method cannot run.
    """
    given = [names] if isinstance(names, str) else list(names)
    if unknown := [name for name in given if name not in list(Name)]:
        raise SpanlockError(f"There is no method {unknown[0]!r}. Choose from: {', '.join(Name)}.")
    found = tuple(dict.fromkeys(map(Name, given))) or _default(language, has_writer, probes)
    if (Name.LLM in found) != has_writer:
        raise SpanlockError(
            "The method llm needs a writer model, and a writer model needs the method llm. Give"
            " both, or neither."
        )
    if Name.RULES in found and not language.is_english:
        raise SpanlockError(
            f"The method rules would write English words into this {language.name} text. Use"
            " surround, mlm, or llm with a writer model. If the text really is English, set its"
            " language to en."
        )
    if Name.MLM in found:
        suggestions.require(language)
    return found


def _default(language: Language, has_writer: bool, probes: bool) -> tuple[Name, ...]:
    if has_writer:
        return (Name.LLM,)
    if not language.is_english:
        return (Name.SURROUND,)
    return (Name.RULES, Name.SURROUND) if probes else (Name.RULES,)
