"""What a language model is asked."""

from dataclasses import dataclass

from spanlock.systems.protocol import PredictionError

PLACEHOLDER = "{sentence}"

SEQ2SEQ = "Fix grammatical errors in this sentence: {sentence}"
CHAT = (
    "Correct the grammar, spelling and punctuation of the sentence below. Change as little as"
    " possible, and repeat it as it is if it has no errors. Reply with the sentence alone."
    "\n\n{sentence}"
)
COMPLETION = "Sentence with errors: {sentence}\nCorrected sentence:"


@dataclass(frozen=True, slots=True)
class Prompt:
    """A template. Braces other than `{sentence}` are plain text, in it and in the sentence."""

    template: str

    def __post_init__(self) -> None:
        if PLACEHOLDER not in self.template:
            raise PredictionError(f"The prompt must hold {PLACEHOLDER} where the sentence goes.")

    def fill(self, sentence: str) -> str:
        return self.template.replace(PLACEHOLDER, sentence)
