"""Tags and filters that every template has."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from spanlock.edits import Edit, Span, diff, position
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock, places, reading
from spanlock_server.importing.recipes import for_forms
from spanlock_server.releases.selectors import sent_back_since
from spanlock_server.reminders.selectors import waiting

register = template.Library()
register.filter(for_forms)

# Raw HTML stays text, and images are off because no page loads anything from another host.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MORE = ' <span class="more" title="Or {}">+{}<span class="hidden">: or {}</span></span>'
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


@register.simple_tag(takes_context=True)
def sentence(
    context: template.Context,
    source: str,
    locks: Sequence[Lock] = (),
    edits: Sequence[Edit] = (),
    types: bool = False,
) -> SafeString:
    """An original with its locks, and a perturbation of it as a diff.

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
            parts.append((space, piece.markup or language.show(piece.words)))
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
        '<bdi lang="{}" dir="{}">{}</bdi>', language.code, language.direction, language.show(text)
    )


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
        Piece(text, format_html("<{0}>{1}</{0}>", tag, language.show(text)))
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
    words = " ".join(tokens[span.start : span.end])
    arrow = "←" if language.direction == "rtl" else "→"
    others = " or ".join(f"“{text}”" if text else "nothing" for text in alternatives)
    markup = format_html(
        '<span class="lock{}"><span class="hidden">locked: </span>{}<span class="fix">{}{}{}'
        "</span></span>",
        " gap" if lock.is_gap else "",
        language.show(words) or SafeString('<span class="hidden">missing word</span>'),
        f"{arrow} {first or '∅'}" if lock.is_corrected else "uncorrected",
        format_html(' <span class="type">{}</span>', lock.type) if shows_type else "",
        format_html(_MORE, others, len(alternatives), others) if alternatives else "",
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
def tab(context: template.RequestContext, name: str, label: str) -> SafeString:
    """A link of the project's navigation, marked while its page or one below it is open."""
    url, here = reverse(name, args=[context["project"].slug]), context.request.path
    is_current = here == url if name == "project" else here.startswith(url)
    counts = format_html_join(
        "",
        ' <span class="badge" title="{}">{}</span>',
        ((it.label, it.count) for it in context["waiting_here"] if it.page == name),
    )
    current = "page" if is_current else "false"
    return format_html('<a href="{}" aria-current="{}">{}{}</a>', url, current, label, counts)


register.simple_tag(waiting)


register.simple_tag(sent_back_since)
