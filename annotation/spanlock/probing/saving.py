"""A probe's variants as a JSONL benchmark, which also holds the baseline's answers."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from random import Random

from spanlock.cases import Case
from spanlock.edits import Span
from spanlock.files.writing import write_atomically
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.jsonl import write_jsonl
from spanlock.locks import with_marks
from spanlock.probing import controls
from spanlock.probing.result import Probe
from spanlock.probing.text import has_reference
from spanlock.scoring.benchmark import marked_raw
from spanlock.synthetic.correctors import Corrector

LARGEST_SAMPLE = 100


def save(
    path: Path, probe: Probe, baseline: Corrector | None = None, *, is_raw: bool = False
) -> None:
    """The `baseline`'s answers are kept if it has `settings`, of which only the hash is stored."""
    sentences = marked_raw(probe.sentences) if is_raw else probe.sentences
    with write_atomically(path) as file:
        file.writelines(write_jsonl(_cases(sentences, baseline)))


def are_stale(saved: Mapping[str, str], baseline: Corrector) -> bool:
    """Whether the `baseline` now answers a sample differently. Half of it are corrections."""
    edited = [source for source, answer in saved.items() if answer != source]
    left = [source for source, answer in saved.items() if answer == source]
    size, rng = min(len(saved) // 10 + 1, LARGEST_SAMPLE // 2), Random(0)
    sample = [it for group in (edited, left) for it in rng.sample(group, min(size, len(group)))]
    return baseline.ask(sample) != [saved[source] for source in sample]


def answers(sentences: Iterable[Sentence], settings: str) -> dict[str, str]:
    """What a baseline with these `settings` answered when the `sentences` were saved."""
    known: dict[str, str] = {}
    for sentence in sentences:
        with suppress(KeyError, ValueError, TypeError):
            saved = dict(json.loads(sentence.extra[_key(settings)]))
            known |= {source: text for source, text in saved.items() if isinstance(text, str)}
    return known


def _key(settings: str) -> str:
    return f"answers {sha256(settings.encode()).hexdigest()[:16]}"


def _cases(sentences: Iterable[Sentence], baseline: Corrector | None) -> Iterator[Case]:
    for at, sentence in enumerate(sentences):
        case = replace(sentence.case, id=sentence.id or str(sentence.line))
        if not has_reference(sentence):
            # A system's corrections stood in for the reference. They are kept only as marks.
            marks = (Span(lock.start, lock.end) for lock in case.locks or ())
            case = replace(
                case,
                original=replace(case.original, target=sentence.source),
                variants=tuple(replace(it, target=it.source) for it in case.variants),
                locks=with_marks(sentence.source.split(), (), marks),
            )
        if baseline and baseline.settings:
            sources = [sample.source for sample in case.samples]
            # The first case also holds the answers on the control sentences.
            answered = baseline.known(sources if at else [*sources, *controls.sentences()])
            case = replace(
                case,
                extra={
                    **case.extra,
                    _key(baseline.settings): json.dumps(answered, ensure_ascii=False),
                },
            )
        yield case
