"""`spanlock.load`."""

from typing import Any

from spanlock.errors import InputError
from spanlock.files.problems import Tally
from spanlock.formats import robustgec
from spanlock.formats.corpus.sentences import CorpusOptions, Layout
from spanlock.formats.memory import inputs_of
from spanlock.formats.reading import GUESS, Need, Rows, read
from spanlock.scoring import Benchmark
from spanlock.verbs import log
from spanlock.verbs.systems import is_system

ROBUSTGEC = "robustgec"

_KEYWORDS = {
    "columns_needed": "source_column='…' and target_columns=['…']",
    "empty_target": "empty_target='no-change', 'deletion' or 'leave-out'",
}


def load(data: Any, *targets: Any, **options: Any) -> Benchmark:
    """Read a corpus or a benchmark from a file or from memory. Both get the same checks.

    `data` is one of:

    - the path of anything that `spanlock convert` reads;
    - rows in a list, a generator, a DataFrame, or a Hugging Face `Dataset` or `DatasetDict`. A row
      is a `(sentence, correction)` pair, a dict as in a JSONL file, a `Case` or just a sentence;
    - `"robustgec"`, the released benchmark, which is downloaded once.

    For parallel text, `data` is the path or the list of the sources, and `targets` are the paths or
    lists of the corrections. Raw text is tokenised. Cases chosen from one M2 file keep that file's
    own edits, so they are scored as in the file.

    `options` replace what is detected, as the commands' reading options do: `language`,
    `source_column`, `target_columns`, `id_column`, `subset_column`, `annotator`, `tokenized`,
    `empty_target` and `skip_faulty`, and for files `format`, `encoding`, `delimiter`, `quoted`,
    `sheet` and `header_line`. `spanlock convert --help` explains each.
    """
    if isinstance(columns := options.get("target_columns"), str):
        options["target_columns"] = [columns]
    return opened(data, *targets, options=CorpusOptions.from_json(options))


def opened(
    data: Any, *targets: Any, options: CorpusOptions = GUESS, need: Need = Need.TARGETS
) -> Benchmark:
    """As `load`. A verb that can do without targets says what it does `need`."""
    if isinstance(data, Benchmark):
        if targets or options not in (GUESS, CorpusOptions(language=data.language.code)):
            raise TypeError(
                "This benchmark is already loaded. Give the options when you first load its data."
            )
        return data
    if is_system(data):
        raise TypeError("The first argument is a system. Give the data first, and the system next.")
    if isinstance(data, str) and data == ROBUSTGEC and not targets:
        data = Rows(robustgec.fetch(log.warning), "RobustGEC")
    inputs, notes = inputs_of(data, *targets), Tally(1)
    if isinstance(inputs, Rows) and options == GUESS:
        part = Benchmark.of_m2_cases(inputs.values)
        if part is not None:
            return part
    try:
        reading = read(inputs, options, need=need, warn=notes, every_line=True)
        if need is Need.TARGETS and _is_text_alone(reading.layout):
            reading = read(inputs, options, need=Need.ANY, warn=notes, every_line=True)
        benchmark = Benchmark.of(reading, notes)
    except InputError as error:
        if keywords := _KEYWORDS.get(error.problems[0].code):
            error.add_note(f"In Python, give {keywords} to spanlock.load.")
        raise
    for note in benchmark.notes:
        log.warning(note)
    return benchmark


def _is_text_alone(layout: Layout) -> bool:
    """In a table, a column that is not known may be that of the corrections: the reader asks."""
    known = (layout.options.source_column, layout.options.id_column, layout.options.subset_column)
    return not layout.has_targets and all(name in known for name in layout.columns)
