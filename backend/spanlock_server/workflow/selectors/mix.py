"""What kinds of change a project's variants make, and what it is short of."""

from collections import Counter
from itertools import chain

from django.core.cache import cache
from django.db.models import Count, Max
from django.utils.translation import gettext_lazy as _

from spanlock.edits import Action
from spanlock.languages import traits
from spanlock.locks import Lock, categories
from spanlock.perturbations.neighbours import SURROUND
from spanlock_server.projects.models import Project
from spanlock_server.workflow.models import Stage
from spanlock_server.workflow.selectors import published

ORDER = {
    "action": [*(action.value for action in Action), SURROUND],
    "part_of_speech": [],
    "distance": [*traits.DISTANCES, traits.NO_ERROR],
    "frequency": [*traits.FREQUENCIES],
}
NEAR, FAR = ("0", "1", "2"), ("6–10", "11+")
HINTS = {
    "replace": _("The project needs more replacements (%(share)s of edits so far)."),
    "insert": _("The project needs more insertions (%(share)s of edits so far)."),
    "delete": _("The project needs more deletions (%(share)s of edits so far)."),
    "near": _("The project needs more edits close to the error (%(share)s of edits so far)."),
    "far": _("The project needs more edits far from the error (%(share)s of edits so far)."),
}
SCARCE = 0.2
ENOUGH_TO_TELL = 20
HINT_SECONDS = 60
TYPES_SECONDS = 3600


def mix(project: Project) -> dict[str, dict[str, int]]:
    """Edits by each trait: along its scale where it has one, else the commonest first."""
    counts: dict[str, Counter[str]] = {trait: Counter() for trait in ORDER}
    for *labels, count in published.changes(project).values_list(*ORDER).annotate(n=Count("*")):
        for counter, label in zip(counts.values(), labels, strict=True):
            if label:
                counter[label] += count
    return {
        trait: {label: counts[trait][label] for label in scale} or dict(counts[trait].most_common())
        for trait, scale in ORDER.items()
    }


def error_types(project: Project) -> dict[str, int]:
    """How many originals have each type of error, the commonest first. Kept for a while."""
    cases = project.cases.exclude(stage=Stage.RETIRED)

    def count() -> dict[str, int]:
        found = (
            categories(Lock(*fields) for fields in locks) or [traits.NO_ERROR]
            for locks in cases.order_by("original").values_list("original__stored_locks", flat=True)
        )
        return dict(Counter(chain.from_iterable(found)).most_common())

    sizes = cases.aggregate(Count("pk"), Max("pk")).values()
    key = ":".join(map(str, ["types", project.pk, project.created_at.timestamp(), *sizes]))
    return cache.get_or_set(key, count, TYPES_SECONDS) or {}


def hint(project: Project) -> str:
    """A line for annotators about the scarcest kind of edit, if any is scarce."""
    shares = cache.get_or_set(f"shares:{project.pk}", lambda: _shares(project), HINT_SECONDS)
    if not shares or min(shares.values()) >= SCARCE:
        return ""
    scarcest = min(shares, key=lambda kind: shares[kind])
    return HINTS[scarcest] % {"share": f"{shares[scarcest]:.0%}"}


def _shares(project: Project) -> dict[str, float]:
    """Each kind of edit in `HINTS` as a share of all edits. Empty while there are too few."""
    counts = mix(project)
    actions, distances = counts["action"], counts["distance"]
    total = sum(actions.values())
    if total < ENOUGH_TO_TELL:
        return {}
    shares = {action.value: actions[action] / total for action in sorted(project.actions)}
    if beside_errors := total - distances[traits.NO_ERROR]:
        shares["near"] = sum(distances[key] for key in NEAR) / beside_errors
        shares["far"] = sum(distances[key] for key in FAR) / beside_errors
    return shares
