"""How much a file may hold."""

from spanlock.errors import InputError, Problem

MAX_BYTES = (
    512 * 2**20
)  # Of one file, and of all that a gzip, zip, XLSX or Parquet file unpacks to.
# Text packs to a fifth or a twentieth of its size, and a bomb to a thousandth.
MAX_PACKING, PACKING_JUDGED_FROM = 200, 16 * 2**20
MAX_EMPTY_ROWS = 2**20  # A whole sheet of them, which Excel sometimes writes.
MAX_LINES = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCES = 1_000_000
MAX_REFERENCES = 32  # Of one sentence.
MAX_TOKENS = 1_000
MAX_SENTENCE_CHARACTERS = 20_000
MAX_ESSAY_CHARACTERS = 100_000
MAX_MEMBERS = 10_000


def check_count(sentences: int, file: str) -> None:
    """Refuse the file named `file` if its count of `sentences` is over the limit."""
    if sentences > MAX_SENTENCES:
        detail = (
            f"The file has more than {MAX_SENTENCES:,} sentences, which is the limit. Split it into"
            " smaller files."
        )
        raise InputError(Problem("too_many_sentences", detail, file))


def essay_too_long(text: str) -> str | None:
    """What to say of an essay that is over the limit."""
    if len(text) <= MAX_ESSAY_CHARACTERS:
        return None
    size = f"{len(text):,} characters, and the limit is {MAX_ESSAY_CHARACTERS:,}"
    return f"The essay has {size}. Split it, or leave it out."


def too_many_references(count: int) -> str | None:
    """What to say of a sentence with `count` references, if that is over the limit."""
    if count <= MAX_REFERENCES:
        return None
    return f"The sentence has over {MAX_REFERENCES} references. Choose one with --annotator."


def too_long(text: str) -> str | None:
    """What to say of a tokenised sentence that is over the limits."""
    if (tokens := text.count(" ") + 1) > MAX_TOKENS:
        size = f"{tokens:,} tokens, and the limit is {MAX_TOKENS:,}"
    elif len(text) > MAX_SENTENCE_CHARACTERS:
        size = f"{len(text):,} characters, and the limit is {MAX_SENTENCE_CHARACTERS:,}"
    else:
        return None
    return f"The sentence has {size}. Split it, or leave it out."
