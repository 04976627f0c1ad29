"""What a new project still needs before it has a release."""

from dataclasses import dataclass

from spanlock_server.projects.models import Member, Project, Role


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    page: str
    is_done: bool


def checklist(project: Project) -> list[Step]:
    """A new project's next steps; none once all are done."""
    has_cases, has_release = project.cases.exists(), project.releases.exists()
    if has_cases and has_release:
        return []
    reviewers = project.reviewers_per_variant
    active = project.members.filter(state=Member.State.ACTIVE)
    annotators, judges = (
        set(active.with_role(role).values_list("pk", flat=True))
        for role in (Role.ANNOTATOR, Role.REVIEWER)
    )
    # Nobody judges their own variants, so there must be enough besides one of the annotators.
    others = max((len(judges - {pk}) for pk in annotators), default=len(judges))
    needed = reviewers + (reviewers > 1)
    why = f" ({reviewers} review it, and one decides if they disagree)" if reviewers > 1 else ""
    review = f"Add reviewers: at least {needed} besides the author of a variant{why}"
    has_complete_case = project.cases.filter(stage="complete").exists()
    has_annotators = bool(annotators) or project.studies.filter(role=Role.ANNOTATOR).exists()
    return [
        Step("Import a corpus of sentences and their corrections", "corpora", has_cases),
        Step("Add annotators: invite people, or give yourself the role", "people", has_annotators),
        *([Step(review, "people", others >= needed)] if project.review_share else []),
        Step("Complete the first case", "cases", has_complete_case),
        Step("Freeze the complete cases as a release", "releases", has_release),
    ]
