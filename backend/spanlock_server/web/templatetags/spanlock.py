"""Tags and filters that every template has."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import regex
from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from spanlock.edits import Edit, Span, diff, position
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock, places, reading
from spanlock_server.importing.recipes import for_forms
from spanlock_server.projects import defaults
from spanlock_server.releases.selectors import sent_back_since
from spanlock_server.web import navigation
from spanlock_server.web.campaign import wording
from spanlock_server.web.error_types import all_error_types, error_type

register = template.Library()
register.filter(for_forms)
register.filter(error_type)
register.filter("translated_default", defaults.translated)
register.filter(wording.draft_outcome)
register.filter(wording.event_details)
register.filter(wording.event_title)
register.simple_tag(all_error_types)
register.simple_tag(sent_back_since)

# Raw HTML stays text, and images are off because no page loads anything from another host.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MORE = ' <span class="more" title="{0}">+{1}<span class="hidden">: {0}</span></span>'
# The space before a token that must not begin a line, as `js/sentence.js` finds it.
_BEFORE_CLOSING = regex.compile(r" (?=[\p{Pe}\p{Pf}\p{Terminal_Punctuation}…%]|n['’]t|'\p{L}|'')")
_UNBROKEN_SPACE = SafeString('<span class="unbroken"> </span>')
_TONES = {
    **dict.fromkeys(["accepted", "ready"], "success"),
    **dict.fromkeys(["queued", "running"], "warning"),
    **dict.fromkeys(["failed", "refused", "returned"], "error"),
}


@dataclass(frozen=True, slots=True)
class Piece:
    """Some words of a sentence, with their markup if a lock or an edit lies on them."""

    words: str
    markup: str = ""


@register.filter
def markdown(text: str) -> SafeString:
    return SafeString(_MARKDOWN.render(text))


@register.filter
def to_json(value: object) -> str:
    """For an attribute such as `data-chart`. The template escapes it like any other text."""
    return json.dumps(value)


@register.filter
def tone(state: str) -> str:
    """The class that colours the badge of a variant's status or a job's state."""
    return _TONES.get(state, "")


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None or isinstance(share, str) else f"{share:.0%}"


@register.filter
def duration(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@register.simple_tag
def key_help(*keys: str, does: str) -> SafeString:
    """An entry in a list of keys."""
    shown = format_html_join(" ", "<kbd>{}</kbd>", ((key,) for key in keys))
    return format_html("<dt>{}</dt><dd>{}</dd>", shown, does)


@register.simple_tag(takes_context=True)
def sentence(
    context: template.Context,
    source: str,
    locks: Sequence[Lock] = (),
    edits: Sequence[Edit] = (),
    types: bool = False,
) -> SafeString:
    """An original with its locks, and a perturbation of it as a diff.

    With `types`, each lock also names its error type.
    No template makes this, since its line breaks would show as spaces between Chinese characters.
    """
    language, tokens, pieces, done = _language(context, source), source.split(), [], 0
    marked = [(span, [_locked(tokens, span, its, types, language)]) for span, its in places(locks)]
    marked += [(edit, _edited(tokens, edit, language)) for edit in edits]
    for span, its_pieces in sorted(marked, key=lambda item: position(item[0])):
        pieces += [Piece(" ".join(tokens[done : span.start])), *its_pieces]
        done = max(done, span.end)
    pieces.append(Piece(" ".join(tokens[done:])))
    parts: list[tuple[str, str]] = []
    before = ""
    for piece in pieces:
        if piece.words or piece.markup:
            space = _space(before, piece.words, language) if parts else ""
            if _BEFORE_CLOSING.match(space + piece.words):
                space = _UNBROKEN_SPACE
            parts.append((space, piece.markup or _shown(piece.words, language)))
            before = piece.words or before
    return format_html(
        '<span class="sentence" lang="{}" dir="{}">{}</span>',
        language.code,
        language.direction,
        format_html_join("", "{}{}", parts),
    )


@register.simple_tag(takes_context=True)
def written(context: template.Context, text: str) -> SafeString:
    """Tokenised text without marks, as its language is written."""
    language = _language(context, text)
    return format_html(
        '<bdi lang="{}" dir="{}">{}</bdi>',
        language.code,
        language.direction,
        _shown(text, language),
    )


def _shown(text: str, language: Language) -> SafeString:
    """Tokenised text as it is written, with each closing mark kept on the line of its word."""
    parts = _BEFORE_CLOSING.split(language.show(text))
    return format_html_join(_UNBROKEN_SPACE, "{}", ((part,) for part in parts))


def _language(context: template.Context, text: str) -> Language:
    """The page's language. The default qualification test is in English in any project."""
    language: Language = context.get("language") or ENGLISH
    return ENGLISH if language.direction == "rtl" and text.isascii() else language


def _space(before: str, after: str, language: Language) -> str:
    if not language.by_character:
        return " "
    return " " if before and after and " " in language.show(f"{before[-1]} {after[0]}") else ""


def _edited(tokens: Sequence[str], edit: Edit, language: Language) -> list[Piece]:
    sides = {"del": " ".join(tokens[edit.start : edit.end]), "ins": edit.text}
    return [
        Piece(text, format_html("<{0}>{1}</{0}>", tag, _shown(text, language)))
        for tag, text in sides.items()
        if text
    ]


def _locked(
    tokens: Sequence[str], span: Span, locks: Sequence[Lock], shows_type: bool, language: Language
) -> Piece:
    """Locks that overlap, as one. It has the correction of the first reference that has one."""
    references = sorted({lock.reference for lock in locks})
    readings = (language.show(reading(tokens, span, locks, it)) for it in references)
    first, *alternatives = dict.fromkeys(readings)
    types = dict.fromkeys(lock.type for lock in locks if lock.reference == references[0])
    lock = Lock(span.start, span.end, first, " ".join(types))
    named = ", ".join(map(error_type, types))
    words = " ".join(tokens[span.start : span.end])
    arrow = "←" if language.direction == "rtl" else "→"
    others = " ".join(
        _("or “%(words)s”") % {"words": text} if text else _("or nothing") for text in alternatives
    )
    markup = format_html(
        '<span class="lock{}"><span class="hidden">{} </span>{}<span class="fix">{}{}{}'
        "</span></span>",
        " gap" if lock.is_gap else "",
        _("locked:"),
        language.show(words) or format_html('<span class="hidden">{}</span>', _("missing word")),
        f"{arrow} {first or '∅'}" if lock.is_corrected else _("uncorrected"),
        format_html(' <span class="type">{}</span>', named) if shows_type else "",
        format_html(_MORE, others, len(alternatives)) if alternatives else "",
    )
    return Piece(words, markup)


@register.filter
def changed_to(before: str, after: str) -> Sequence[Edit]:
    return diff(before.split(), after.split())


@register.filter
def corrected_to(source: str, target: str) -> Sequence[Lock]:
    """Untyped locks by plain comparison, for sentences that ERRANT has not seen."""
    return [Lock(edit.start, edit.end, edit.text, "") for edit in changed_to(source, target)]


@register.simple_tag(takes_context=True)
def project_tabs(context: template.RequestContext) -> list[navigation.Tab]:
    may_be_stuck = bool(context.get("may_be_stuck", True))
    return navigation.tabs(context["actor"], context.request.path, may_be_stuck=may_be_stuck)
