"""What systems write around and inside a sentence that is no part of it.

Nothing is taken off that the sentence's source has too.
"""

import re
import unicodedata
from collections.abc import Callable

from spanlock.cases import Pair
from spanlock.files.text import tidy
from spanlock.formats.characters import INVISIBLE, composed_like
from spanlock.formats.predictions.checks import Note, Prediction
from spanlock.reasoning import without_reasoning

_SPECIAL_TOKEN = re.compile(
    r"</?s>|<(?:pad|bos|eos|sep|cls|(?:start|end)_of_turn|extra_id_\d+)>|\[(?:CLS|SEP|PAD)\]"
    r"|<[|｜][\w▁]{1,40}[|｜]>"
    r"|(?-i:\b(?:[a-z]{2}_XX|[a-z]{3}_(?:Latn|Cyrl|Arab|Han[st]))\b)",  # mBART's, NLLB's language.
    re.IGNORECASE,
)
# Each mark of a subword, and where it joins two: those of subword-nmt and of WordPiece.
_JOINS = {"@@": re.compile(r"@@(?: |$)"), "##": re.compile(r" ##(?=\w)")}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # Of output that was meant for a terminal.
# Text in ASCII has nothing to clean without one of these.
_MARKED = re.compile(r"[<\[\x1b@#_]")
_WORD_START = "▁"  # SentencePiece's.


def cleaned(prediction: Prediction, sample: Pair) -> Prediction:
    """The prediction without reasoning and model tokens, and with the accents of `sample`."""
    if Note.REFUSED in prediction.notes:
        return prediction._replace(text=sample.source)
    text, notes = tidy(prediction.text), prediction.notes
    if text != sample.source and (not text.isascii() or _MARKED.search(text)):
        for note, clean in _CLEANERS.items():
            if (shorter := clean(text, sample.source)) != text:
                text, notes = tidy(shorter), (*notes, note)
        if unicodedata.is_normalized("NFC", f"{sample.source} {sample.target}"):
            text = unicodedata.normalize("NFC", text)  # Also the words that the sample lacks.
        text = composed_like(text, sample.source, sample.target)
    return Prediction(text, prediction.line, prediction.id, notes)


def _without_tokens(text: str, source: str) -> str:
    if "\x1b" not in source:
        text = _COLOUR.sub("", text)
    source = source.replace(" ", "").lower()  # A tokeniser may have split `<s>`.
    text = _SPECIAL_TOKEN.sub(lambda token: token[0] if token[0].lower() in source else " ", text)
    for mark, join in _JOINS.items():
        if mark in text and mark not in source:
            text = join.sub("", text)
    if text.lstrip().startswith(_WORD_START) and _WORD_START not in source:
        text = text.replace(" ", "").replace(_WORD_START, " ")
    return text


def _without_invisible(text: str, source: str) -> str:
    return text if INVISIBLE.search(source) else INVISIBLE.sub("", text)


_CLEANERS: dict[Note, Callable[[str, str], str]] = {
    Note.REASONING: without_reasoning,
    Note.TOKENS: _without_tokens,
    Note.INVISIBLE: _without_invisible,
}
