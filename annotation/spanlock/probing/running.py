"""Lock what anyone would correct, make variants around it, and score the systems on them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from spanlock.cases import MACHINES, Approval, Variant
from spanlock.edits import Span, apply
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.predictions.checks import are_too_many
from spanlock.languages import get_language
from spanlock.locks import Lock, shifted, touched, with_marks
from spanlock.perturbations.neighbours import parted
from spanlock.probing import controls, neighbours
from spanlock.probing.noise import Noise
from spanlock.probing.result import Probe, Subject
from spanlock.probing.text import Text, has_reference
from spanlock.scoring import CaseResult, Settings, compare
from spanlock.scoring.causes import Cause, changes_of
from spanlock.scoring.gate import Condition, Gate, gate
from spanlock.scoring.report import build_report
from spanlock.scoring.results import Change, SampleResult
from spanlock.scoring.scorer import score
from spanlock.scoring.settings import Respace, Tokenize
from spanlock.scoring.significance import SIGNIFICANT, chance_of_rise
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.methods import Name
from spanlock.synthetic.recipes import Choice, Recipe
from spanlock.synthetic.rules import with_an_aside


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
        score(cases, it.outputs(sources), settings=settings, explain=True, resamples=0)
        for it in correctors
    ]
    referenced = list(map(has_reference, sentences))
    subjects = []
    for at, corrector in enumerate(correctors):
        others = scored[1 - at].results if scored[1:] else [None] * len(cases)
        results = list(map(partial(_excused, corrector), sentences, scored[at].results, others))
        report = build_report(
            results, settings, warnings=[*scored[at].warnings, *_silence(corrector)]
        )
        subjects.append(Subject.of(corrector.name, report, referenced))
    system, baseline = subjects[0], subjects[1] if subjects[1:] else None
    before = baseline.results if baseline else ()
    names = ("the baseline", "the system")
    is_controlled = baseline and get_language(text.language).is_english and not all(referenced)
    verdict = gate(
        system.results,
        before,
        min_strict_crs,
        settings=settings,
        referenced=referenced,
        controls=controls.results(*correctors) if is_controlled else (),
    )
    originals = [sentence.source for sentence in sentences]
    extra = _raw_faults(originals, correctors, subjects) if baseline else ()
    noise = Noise.of(correctors[0], originals)
    return Probe(
        system,
        baseline,
        compare(before, system.results, names=names) if baseline else None,
        Gate((*_unanswered(correctors), *verdict.conditions, *extra), noise.remark(system.results)),
        sentences,
        noise=noise.percentage,
        is_synthetic=not is_peoples,
    )


def _silence(corrector: Corrector) -> list[str]:
    """A line on the sentences that it did not answer, if there are any."""
    if not (flaws := Counter(it.flaw for it in corrector.unanswered.values() if it.flaw)):
        return []
    [(flaw, _)] = flaws.most_common(1)
    return [
        f"{corrector.name} did not answer {flaws.total():,} of {corrector.calls:,} sentences, which"
        f" count as uncorrected. Most often the reply was {flaw.wording}."
    ]


def _unanswered(correctors: Sequence[Corrector]) -> Iterator[Condition]:
    """A system that does not answer would pass for a stable one."""
    lacking = [it for it in correctors if are_too_many(len(it.unanswered), it.calls)]
    if lacking:
        yield Condition("answers", False, " ".join(_silence(it)[0] for it in lacking))


def _raw_faults(
    originals: Sequence[str], correctors: Sequence[Corrector], subjects: Sequence[Subject]
) -> Iterator[Condition]:
    """Scoring takes off remarks and mends spacing, but the corrector's users get the answer raw."""

    def were_cut(corrector: Corrector, subject: Subject) -> list[bool]:
        scored = (result.original.prediction for result in subject.results)
        pairs = zip(corrector.outputs(originals), scored, strict=True)
        return [answer.replace(" ", "") != text.replace(" ", "") for answer, text in pairs]

    faults = {
        ("extra text", "contain text other than the sentence"): map(were_cut, correctors, subjects),
        ("spacing", "lose the space after a punctuation mark"): (
            [source in corrector.misspaced for source in originals] for corrector in correctors
        ),
    }
    for (name, fault), (now, before) in faults.items():
        if chance_of_rise([new - old for new, old in zip(now, before, strict=True)]) < SIGNIFICANT:
            counts = f"{sum(now):,} against the baseline's {sum(before):,}"
            yield Condition(name, False, f"More answers {fault}: {counts}.")


def _with_variants(text: Text, correctors: Sequence[Corrector], recipe: Recipe) -> list[Sentence]:
    """A file's own variants are used again. Only sentences without any get new ones."""
    sources = [sentence.source for sentence in text.sentences]
    edits = zip(*(it.edits(sources, typed=True) for it in correctors), strict=True)
    sentences = list(map(_locked, with_locks(text.sentences), edits))
    if any(sentence.variants for sentence in sentences):
        return sentences
    choices = recipe.choices(get_language(text.language), probes=True)
    methods: list[Choice] = [it for it in choices if it not in (Name.RULES, Name.SURROUND)]
    if Name.RULES in choices:
        # They come first, so that every case gets the aside.
        methods.insert(0, with_an_aside)
    if Name.SURROUND in choices:
        methods.append(neighbours.surround(text, correctors, recipe.seed))
    sentences = list(replace(recipe, method=methods, by_turns=False).make(sentences))
    if any(sentence.variants for sentence in sentences):
        return sentences
    if correctors[1:]:
        # A system that rewrites every word can still be judged, on the baseline's variants.
        return _with_variants(text, correctors[1:], recipe)
    raise SpanlockError(
        neighbours.NONE_FOUND
        if choices == [Name.SURROUND]
        else "No sentence has a variant that leaves its errors and the systems' edits alone. Give"
        " longer sentences, and check that each system answers with the corrected sentence."
    )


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


def _excused(
    system: Corrector, sentence: Sentence, result: CaseResult, other: CaseResult | None
) -> CaseResult:
    """`result` without the changes on made variants that are not the system's doing."""
    variants = [
        replace(
            it,
            changes=_own_changes(
                system, result.original, it, other.variants[at] if other else None
            ),
        )
        if it.changes and _is_made(sentence, sentence.variants[at])
        else it
        for at, it in enumerate(result.variants)
    ]
    return replace(result, samples=(result.original, *variants))


def _own_changes(
    system: Corrector, original: SampleResult, variant: SampleResult, other: SampleResult | None
) -> tuple[Change, ...]:
    """None, if the output is as expected and ERRANT only divides it into other edits.

    An edit on new words that the `other` system makes too most likely mends the variant. So does
    one in a neighbour that the `system` edits on its own: saved ones were chosen for other systems.
    """
    if not any(touched(edit, original.edits) for edit in variant.perturbation):
        expected = [lock.edit for lock in shifted(original.edits, variant.perturbation)]
        if " ".join(apply(variant.source.split(), expected)) == variant.prediction:
            return ()
    theirs = {lock.edit for lock in other.edits} if other else set()
    shared = changes_of(variant, Cause.NEW_WORD)
    beside, inside = parted(original.source.split(), variant.perturbation)
    texts = [edit.text for edit in beside] if shared and not inside else []
    if system.outputs(texts) == texts:
        shared = [it for it in shared if it.after in theirs]
    return tuple(change for change in variant.changes if change not in shared)
