"""Where a project's planted faults come from: rules in English, and else its own corpora."""

from collections.abc import Hashable
from functools import lru_cache

from spanlock.languages import get_language
from spanlock.synthetic import english_faults
from spanlock.synthetic.faults import Spoiler
from spanlock.synthetic.mistakes import MAX_SENTENCES, Mistakes
from spanlock_server.workflow.models import Case, Stage


def spoiler(case: Case) -> Spoiler:
    """What spoils the variants of `case`."""
    project, tokens, locks = case.project, case.original.tokens, case.original.locks
    if project.text_language.is_english:
        slips = english_faults.slips(tokens, locks)
    else:
        imports = tuple(project.corpora.values_list("created_at", "case_count"))
        slips = _mistakes(project.pk, project.language, imports).slips(tokens, locks)
    return Spoiler(tokens, locks, slips, project.limits(None), project.text_language)


@lru_cache(maxsize=8)
def _mistakes(project_id: int, language: str, imports: Hashable) -> Mistakes:
    """Those of the project's first cases. A worker learns them again when `imports` changes."""
    cases = Case.objects.filter(project=project_id).exclude(
        stage__in=(Stage.FLAGGED, Stage.RETIRED)
    )
    first = cases.select_related("original").order_by("pk")[:MAX_SENTENCES]
    return Mistakes([case.original.sentence(language) for case in first], get_language(language))
