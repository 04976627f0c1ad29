"""`origin|in_words` and `approval|in_words`, for the pages that count a release's variants."""

from django import template

from spanlock.cases import Approval, Origin

_WORDS: dict[str, str] = {
    Origin.PERSON: "By people",
    Origin.MODEL: "By a writer model",
    Origin.SYNTHETIC: "By a program",
    Origin.IMPORTED: "Imported from a file",
    Approval.REVIEWED: "By reviewers",
    Approval.ADJUDICATED: "By an adjudicator",
    Approval.MODEL: "By a reviewer model",
    Approval.UNREVIEWED: "Without review",
    Approval.DEMO: "As demo data",
}

register = template.Library()
register.filter("in_words", lambda value: _WORDS.get(value, value))
