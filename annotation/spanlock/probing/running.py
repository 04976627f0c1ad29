"""Lock what anyone would correct, make variants around it, and score the systems on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spanlock.cases import MACHINES, Approval, Variant
from spanlock.edits import Span, apply
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.locks import Lock, shifted, touched, with_marks
from spanlock.perturbations import perturbed
from spanlock.probing.result import Probe, Subject
from spanlock.probing.text import Text, has_reference
from spanlock.scoring import CaseResult, Settings, compare, score
from spanlock.scoring.consistency import landed
from spanlock.scoring.gate import Condition, Gate, gate
from spanlock.scoring.report import build_report
from spanlock.scoring.results import SampleResult
from spanlock.scoring.settings import Respace, Tokenize
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.writer import Writer


def run(
    text: Text, correctors: Sequence[Corrector], recipe: Recipe, min_strict_crs: float | None
) -> Probe:
    """`correctors` are the system and, if there is one, the baseline."""
    sentences = _with_variants(text, correctors, recipe)
    is_peoples = any(not _is_made(it, variant) for it in sentences for variant in it.variants)
    # People's benchmarks are tokenised as `score` does it, so that the figures are the same.
    tokenize = Tokenize.SPACY if is_peoples else Tokenize.NONE
    settings = Settings(tokenize=tokenize, respace=Respace.NEVER, language=text.language)
    # A benchmark's cases are numbered as `score` does it, and other sentences by their line.
    numbers = (n if is_peoples else it.line or n for n, it in enumerate(sentences, 1))
    cases = [replace(it.case, id=it.id or str(n)) for it, n in zip(sentences, numbers, strict=True)]
    sources = [sample.source for case in cases for sample in case.samples]
    scored = [
        score(cases, it.outputs(sources), settings=settings, explain=True, resamples=0).results
        for it in correctors
    ]
    results = list(zip(*map(_fair, sentences, zip(*scored, strict=True)), strict=True))
    if not any(result.variants for result in results[0]):
        raise SpanlockError(
            "No sentence has a variant that leaves its errors and the systems' edits alone. Give"
            " longer sentences, and check that each system answers with the corrected sentence."
        )
    referenced = list(map(has_reference, sentences))
    subjects = [
        Subject.of(it.name, build_report(found, settings), referenced)
        for it, found in zip(correctors, results, strict=True)
    ]
    system, *others = subjects
    before = others[0].results if others else ()
    names = ("the baseline", "the system")
    differences = compare(before, system.results, names=names) if others else None
    set_aside = len(sources) - sum(len(result.samples) for result in system.results)
    conditions = gate(system.results, before, differences, min_strict_crs).conditions
    return Probe(
        system,
        others[0] if others else None,
        differences,
        Gate((*conditions, *_too_few_left(sentences, set_aside))),
        sentences,
        set_aside=set_aside,
        is_synthetic=not is_peoples,
    )


def _too_few_left(sentences: Sequence[Sentence], set_aside: int) -> Iterator[Condition]:
    """A system that spoils most new words would look stable. But a search seeks such words out."""
    made = [variant.provenance for sentence in sentences for variant in sentence.variants]
    if 2 * set_aside > len(made) and not any(it and it.against for it in made):
        detail = f"A system edits the new words of most variants: {set_aside:,} of {len(made):,}."
        yield Condition("fair", False, detail)


def _with_variants(text: Text, correctors: Sequence[Corrector], recipe: Recipe) -> list[Sentence]:
    """A file's own variants are used again. Only sentences without any get new ones."""
    sources = [sentence.source for sentence in text.sentences]
    edits = zip(*(it.edits(sources, typed=True) for it in correctors), strict=True)
    sentences = list(map(_locked, with_locks(text.sentences), edits))
    if any(sentence.variants for sentence in sentences):
        return [replace(it, variants=tuple(_still_sound(it))) for it in sentences]
    language = get_language(text.language)
    if not (language.is_english or isinstance(recipe.method, Writer)):
        raise SpanlockError(f"The rules write only English. {language.name} text needs a writer.")
    return list(recipe.make(sentences))


def _locked(sentence: Sentence, edits: Sequence[tuple[Lock, ...]]) -> Sentence:
    """With the systems' `edits` locked too. Without a reference, the first to edit stands in."""
    tokens, locks = sentence.source.split(), sentence.locks or ()
    if not has_reference(sentence):
        locks = next(filter(None, edits), ())
        target = " ".join(apply(tokens, [lock.edit for lock in locks]))
        sentence = replace(sentence, target=target)
    marks = [Span(edit.start, edit.end) for found in edits for edit in found]
    return replace(sentence, locks=with_marks(tokens, locks, marks))


def _is_made(sentence: Sentence, variant: Variant) -> bool:
    """Whether a program made it, and no review has vouched for it."""
    made = variant.provenance
    is_unchecked = bool(made and made.origin in MACHINES and made.approval is Approval.UNREVIEWED)
    return is_unchecked or not has_reference(sentence)


def _still_sound(sentence: Sentence) -> Iterator[Variant]:
    """Saved variants were made around other systems' edits."""
    locks = sentence.locks or ()
    for variant in sentence.variants:
        if not _is_made(sentence, variant) or (edits := variant.perturbation) is None:
            yield variant
        elif not any(touched(edit, locks) for edit in edits):
            yield perturbed(sentence, locks, edits, variant.provenance)


def _fair(sentence: Sentence, results: Sequence[CaseResult]) -> list[CaseResult]:
    """Each system's result, less the made variants that are no fair test of one of them."""
    kept = [
        at
        for at, variant in enumerate(sentence.variants)
        if not _is_made(sentence, variant)
        or not any(_is_unfair(result.original, result.variants[at]) for result in results)
    ]
    return [replace(it, samples=(it.original, *(it.variants[at] for at in kept))) for it in results]


def _is_unfair(original: SampleResult, variant: SampleResult) -> bool:
    """Whether the corrections differ for a reason that says nothing about context.

    Either the system edits the new words, which may well be wrong; or its output is as expected,
    and ERRANT only divides it into other edits.
    """
    if variant.is_consistent:
        return False
    if any(touched(edit, original.edits) for edit in variant.perturbation):
        return True
    new_words = [span for span in landed(variant.perturbation) if not span.is_gap]
    if any(touched(span, variant.edits) for span in new_words):
        return True
    expected = [lock.edit for lock in shifted(original.edits, variant.perturbation)]
    return " ".join(apply(variant.source.split(), expected)) == variant.prediction
