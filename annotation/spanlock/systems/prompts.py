"""What a language model is asked."""

import json
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from spanlock.languages import Language
from spanlock.systems.protocol import PredictionError

PLACEHOLDER = "{sentence}"

SEQ2SEQ = "Fix grammatical errors in this sentence: {sentence}"
CHAT = (
    "Correct the grammar, spelling and punctuation of the sentence below. Change as little as"
    " possible, and repeat it as it is if it has no errors. Reply with the sentence alone."
    "\n\n{sentence}"
)
COMPLETION = "Sentence with errors: {sentence}\nCorrected sentence:"

_IN_OTHER_LANGUAGES = {
    SEQ2SEQ: "Fix grammatical errors in this {language} sentence: {sentence}",
    CHAT: (
        "Correct the grammar, spelling and punctuation of the {language} sentence below. Do not"
        " translate it. Change as little as possible, and repeat it as it is if it has no errors."
        " Reply with the sentence alone.\n\n{sentence}"
    ),
    COMPLETION: "{language} sentence with errors: {sentence}\nCorrected {language} sentence:",
}

# Well-known GEC models, by their names on the Hub without the owner, and what they were trained on.
KNOWN = {
    "t5-base-grammar-correction": "grammar: {sentence}",
    "grammar_error_correcter_v1": "gec: {sentence}",
    "gec-t5_small": "gec: {sentence}",
    "coedit-*": SEQ2SEQ,
    "*grammar-synthesis*": PLACEHOLDER,
}


def default_for(default: str, language: Language) -> str:
    """`SEQ2SEQ`, `CHAT` or `COMPLETION`, naming the `language` unless that is English."""
    if language.is_english:
        return default
    return _IN_OTHER_LANGUAGES[default].replace("{language}", language.name)


def of_model(name: str) -> str | None:
    """The prompt that a model on the Hub or in a folder was trained with, if that is known."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(Path(name, "training.json").read_text(encoding="utf-8"))
        return str(record["prompt"] or SEQ2SEQ)
    short = Path(name).name.lower()
    return next((prompt for known, prompt in KNOWN.items() if fnmatchcase(short, known)), None)


@dataclass(frozen=True, slots=True)
class Prompt:
    """A template. Braces other than `{sentence}` are plain text, in it and in the sentence."""

    template: str

    def __post_init__(self) -> None:
        if PLACEHOLDER not in self.template:
            raise PredictionError(f"The prompt must contain {PLACEHOLDER} where the sentence goes.")

    def fill(self, sentence: str) -> str:
        return self.template.replace(PLACEHOLDER, sentence)
