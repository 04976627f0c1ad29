"""What systems write around and inside a sentence that is no part of it.

Nothing is taken off that the sentence's source has too.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence

from spanlock.cases import Pair
from spanlock.files.text import tidy
from spanlock.formats.characters import INVISIBLE, composed_like
from spanlock.formats.predictions.checks import NO_ANSWER, Note, Prediction, is_unlike
from spanlock.formats.predictions.wrappers import NO_CHANGE, unwrapped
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
_MARKED = re.compile(r"[<\[\x1b@#_*&\\]|^analysis")
_ANALYSIS = re.compile("^analysis.*assistantfinal", re.DOTALL)  # gpt-oss, less its special tokens.
_ENTITY = re.compile(r"&(?:quot|apos|amp|lt|gt|nbsp|#\d+|#x[\da-fA-F]+);")
_BOLD = re.compile(r"(?:\*\*|<b>)(?! )([^*<]+)(?<! )(?:\*\*|</b>)")
_SAYS_NO_CHANGE = re.compile(rf"\W*(?:{NO_CHANGE})\W*", re.IGNORECASE).fullmatch
_WORD_STARTS = "▁Ġ"  # SentencePiece's, and byte-level BPE's.


def cleaned(predictions: Sequence[Prediction], samples: Sequence[Pair]) -> list[Prediction]:
    """Each prediction as the sentence alone, with the accents of its sample."""
    found = alone(predictions, [sample.source for sample in samples])
    return [*map(_composed, found, samples), *predictions[len(samples) :]]


def alone(predictions: Sequence[Prediction], sources: Sequence[str]) -> list[Prediction]:
    """The `predictions` without reasoning, model tokens, formatting and wrappers."""
    return unwrapped(list(map(_bare, predictions, sources)), sources)


def _bare(prediction: Prediction, source: str) -> Prediction:
    text = source if Note.REFUSED in prediction.notes else prediction.text.strip()
    if text != prediction.text:
        prediction = prediction._replace(text=text)
    if text.endswith(NO_ANSWER) and text != source:
        return prediction.changed(source, Note.UNANSWERED)
    if text != source and (not text.isascii() or _MARKED.search(text)):
        for note, clean in _CLEANERS.items():
            if (shorter := clean(prediction.text, source)) != prediction.text:
                prediction = prediction.changed(shorter.strip(), note)
    if _SAYS_NO_CHANGE(prediction.text) and is_unlike(source, prediction.text):
        return prediction.changed(source, Note.NO_CHANGE)
    return prediction


def _composed(prediction: Prediction, sample: Pair) -> Prediction:
    text = tidy(prediction.text)
    if text != sample.source and not text.isascii():
        if unicodedata.is_normalized("NFC", f"{sample.source} {sample.target}"):
            text = unicodedata.normalize("NFC", text)  # Also the words that the sample lacks.
        text = composed_like(text, sample.source, sample.target)
    return prediction if text == prediction.text else prediction._replace(text=text)


def _without_tokens(text: str, source: str) -> str:
    if "\x1b" not in source:
        text = _COLOUR.sub("", text)
    source = source.replace(" ", "").lower()  # A tokeniser may have split `<s>`.
    text = _SPECIAL_TOKEN.sub(lambda token: token[0] if token[0].lower() in source else " ", text)
    for mark, join in _JOINS.items():
        if mark in text and mark not in source:
            text = join.sub("", text)
    for mark in _WORD_STARTS:
        if (
            text.count(mark) > (0 if text.lstrip().startswith("▁") else 2)
            and mark.lower() not in source
        ):
            text = text.replace(" ", "").replace(mark, " ")
    return text


def _without_invisible(text: str, source: str) -> str:
    return text if INVISIBLE.search(source) else INVISIBLE.sub("", text)


def _without_formatting(text: str, source: str) -> str:
    if "*" not in source and "<" not in source:
        text = _BOLD.sub(r"\1", text)
    if "\\" not in source:
        text = text.replace("\\n", "\n")
    return _ENTITY.sub(lambda it: it[0] if it[0][1:-1] in source else html.unescape(it[0]), text)


_CLEANERS: dict[Note, Callable[[str, str], str]] = {
    Note.REASONING: lambda text, source: _ANALYSIS.sub("", without_reasoning(text, source)),
    Note.TOKENS: _without_tokens,
    Note.INVISIBLE: _without_invisible,
    Note.FORMATTING: _without_formatting,
}
