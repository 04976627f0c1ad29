"""The warnings: possible errors in a variant's English, from its parse and the original's.

Both parses are of targets. There the locked errors are corrected, so they mislead neither the
parser nor the rules, and a correction that no longer fits shows up as a fault. Of several
references, the first is read. A neighbouring sentence is parsed and judged by itself.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from threading import Lock as Mutex

from spacy.tokens import Doc

from spanlock.checks.grammar import clauses, cues, nouns, punctuation, spelling, verbs
from spanlock.checks.grammar.change import Change, Fault, Step
from spanlock.checks.registry import Finding
from spanlock.edits import Edit, Span, Tokens
from spanlock.extraction import parse
from spanlock.locks import Lock, derive_target, of_reference
from spanlock.perturbations.neighbours import parted

# These read one sentence. What they also find in the original is not the perturbation's doing.
SENTENCE_RULES: tuple[Callable[[Doc], Iterator[Fault]], ...] = (
    spelling.doubled_words,
    spelling.lost_capitals,
    nouns.a_or_an,
    nouns.determiner_agreement,
    nouns.bare_singulars,
    nouns.doubled_determiners,
    verbs.subject_agreement,
    verbs.governed_forms,
    clauses.pronoun_cases,
    clauses.doubled_degrees,
    punctuation.unbalanced_marks,
    punctuation.stray_commas,
    punctuation.missing_commas,
)

# These read what was changed.
CHANGE_RULES: tuple[Callable[[Change], Iterator[Fault]], ...] = (
    spelling.unknown_words,
    spelling.respellings,
    spelling.changed_capitals,
    nouns.lost_articles,
    nouns.added_articles,
    nouns.changed_numbers,
    verbs.replaced_forms,
    verbs.shifted_tenses,
    clauses.needed_words,
    clauses.word_classes,
    clauses.swapped_prepositions,
    punctuation.lost_stops,
    punctuation.lost_commas,
    cues.changed_cues,
)

BATCH = 256

# The dictionaries load on first use, and do not promise to be safe in threads.
_mutex = Mutex()


@dataclass(frozen=True, slots=True)
class Draft:
    """An original and one perturbation of it that `refusals` lets through."""

    tokens: Tokens
    locks: tuple[Lock, ...]
    perturbation: tuple[Edit, ...]

    @property
    def targets(self) -> tuple[Tokens, Tokens]:
        """The original's, and the variant's."""
        return (
            derive_target(self.tokens, self.locks, ()),
            derive_target(self.tokens, self.locks, self.perturbation),
        )


def find_warnings(drafts: Iterable[Draft]) -> Iterator[tuple[Finding, ...]]:
    """The warnings for each draft. Many at once are parsed several times as fast."""
    stream = iter(drafts)
    while batch := list(islice(stream, BATCH)):
        parts = [parted(draft.tokens, draft.perturbation) for draft in batch]
        neighbours = [edits for edits, _ in parts]
        batch = [
            replace(it, perturbation=edits) for it, (_, edits) in zip(batch, parts, strict=True)
        ]
        sentences = [target for draft in batch for target in draft.targets]
        sentences += [edit.tokens for edits in neighbours for edit in edits]
        sentences = list(dict.fromkeys(sentences))
        parses = dict(zip(sentences, parse(sentences), strict=True))
        for draft, edits in zip(batch, neighbours, strict=True):
            before, after = (parses[target] for target in draft.targets)
            with _mutex:
                findings = _judge(draft, before, after)
                for edit in edits:
                    findings += _judge_neighbour(edit, before, parses[edit.tokens])
            yield findings


@lru_cache(maxsize=1000)
def _judge_neighbour(edit: Edit, original: Doc, sentence: Doc) -> tuple[Finding, ...]:
    """One finding for each code. All its words are new, and it changes none of the `original`."""
    gap = Span(edit.start, edit.end)
    step = Step(gap, gap, Span(0, len(sentence)), (), tuple(sentence))
    faults = [*spelling.unknown_words(Change(original, sentence, (step,), {}, {}))]
    faults += [fault for rule in SENTENCE_RULES for fault in rule(sentence)]
    return tuple({it.code: Finding(it.code, it.detail, span=gap) for it in faults}.values())


@lru_cache(maxsize=1000)  # While someone types, only one of their variants changes at a time.
def _judge(draft: Draft, before: Doc, after: Doc) -> tuple[Finding, ...]:
    """In reading order, one finding for each code and run of changed words."""
    change = Change.of(draft.tokens, of_reference(draft.locks), draft.perturbation, before, after)
    if not (change.steps and len(before) and len(after)):
        return ()
    faults = [fault for rule in CHANGE_RULES for fault in rule(change)]
    for rule in SENTENCE_RULES:
        if near := [fault for fault in rule(after) if change.reaches(fault)]:
            old = list(rule(before))
            faults += [fault for fault in near if not change.inherits(fault, old)]
    findings: dict[tuple[str, Span], Finding] = {}
    for fault in sorted(faults, key=lambda fault: fault.place.start):
        span = change.nearest(fault.place).origin
        findings.setdefault((fault.code, span), Finding(fault.code, fault.detail, span=span))
    return tuple(findings.values())
