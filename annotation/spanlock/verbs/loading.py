"""`spanlock.load`."""

from typing import Any

from spanlock.errors import InputError
from spanlock.files.problems import Tally
from spanlock.formats import robustgec
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.memory import inputs_of
from spanlock.formats.reading import Need, Rows, read
from spanlock.scoring import Benchmark
from spanlock.verbs import log

ROBUSTGEC = "robustgec"

_KEYWORDS = {
    "columns_needed": "source_column='…' and target_columns=['…']",
    "empty_target": "empty_target='no-change', 'deletion' or 'leave-out'",
}


def load(data: Any, *targets: Any, **options: Any) -> Benchmark:
    """A corpus or a benchmark, from a file or from memory. Both get the same checks.

    `data` is one of:

    - the path of anything that `spanlock convert` reads;
    - rows: `(sentence, correction)` pairs, dicts as in a JSONL file, `Case`s or sentences alone,
      in a list, a generator, a DataFrame, or a Hugging Face `Dataset` or `DatasetDict`;
    - `"robustgec"`, the released benchmark, which is downloaded once.

    For parallel text, `data` is the path or the list of the sources, and `targets` are those of
    the corrections. `options` correct what is guessed, as the commands' reading options do:
    `language`, `source_column`, `target_columns`, `annotator`, `tokenized`, `empty_target`,
    `skip_faulty` and so on. Raw text is tokenised.
    """
    if isinstance(data, Benchmark) and not (targets or options):
        return data
    if isinstance(data, str) and data == ROBUSTGEC and not targets:
        data = Rows(robustgec.fetch(log.warning), "RobustGEC")
    if isinstance(columns := options.get("target_columns"), str):
        options["target_columns"] = [columns]
    inputs, chosen, notes = inputs_of(data, *targets), CorpusOptions.from_json(options), Tally(1)
    try:
        reading = read(inputs, chosen, warn=notes, every_line=True)
        if not reading.layout.has_targets and len(reading.layout.columns) <= 1:
            reading = read(inputs, chosen, need=Need.ANY, warn=notes, every_line=True)
        benchmark = Benchmark.of(reading, notes)
    except InputError as error:
        if keywords := _KEYWORDS.get(error.problems[0].code):
            error.add_note(f"In Python, give {keywords} to spanlock.load.")
        raise
    for note in benchmark.notes:
        log.warning(note)
    return benchmark


def opened(data: Any, need: Need, language: str | None = None) -> Benchmark:
    """As `load`, for a verb that can do without targets."""
    options = {"language": language} if language else {}
    if isinstance(first_argument(data), Benchmark) or (isinstance(data, str) and data == ROBUSTGEC):
        return load(data, **options)
    chosen = CorpusOptions.from_json(options)
    return Benchmark.of(read(inputs_of(data), chosen, need=need, every_line=need is Need.SOURCES))


def first_argument(data: Any) -> Any:
    """`data`, unless it is plainly a system: then the arguments were given the other way round."""
    if callable(data) or callable(getattr(type(data), "correct", None)):
        raise TypeError("The first argument is a system. Give the data first, and the system next.")
    return data
