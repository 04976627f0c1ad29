"""Forms that edit something stored, which someone else may change while the page is open."""

from hashlib import blake2b
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.http import urlencode
from django.utils.text import normalize_newlines
from django.utils.translation import gettext as _


class EditForm(forms.Form):
    """Saves only what the person changed, and never overwrites a change that they have not seen.

    Give it the stored values as `initial` or `instance`, render `opened` with its fields, and save
    `changes`. `opened` brings back a digest of each value that the page first showed. A field left
    as it was takes the value now stored. A field that both sides changed gets an error that quotes
    the stored value; the person's text stays, and saving again replaces the stored one.
    """

    opened = forms.CharField(widget=forms.HiddenInput, required=False)

    @property
    def changes(self) -> dict[str, Any]:
        """The cleaned values that differ from the stored ones, by the name of their field."""
        return {
            field.name: self.cleaned_data[field.name]
            for field in self._stored_fields()
            if _as_posted(field, field.data) != _as_posted(field, field.initial)
        }

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name != "opened":
            return super().get_initial_for_field(field, field_name)
        return urlencode({item.name: _digest(item, item.initial) for item in self._stored_fields()})

    def full_clean(self) -> None:
        conflicts = self._merge() if self.is_bound else []
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop("opened", None)
        for field in conflicts:
            message = _(
                "This was changed after you opened the page. Save again to replace it with yours. "
                "It is now: %(value)s"
            )
            self.add_error(field.name, message % {"value": _in_words(field)})

    def _stored_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.initial]

    def _merge(self) -> list[forms.BoundField]:
        """Bring the posted data up to date, and return the fields that both sides changed."""
        opened = QueryDict(self["opened"].data)
        if not opened:  # A script, which has opened no page.
            return []
        data, conflicts = QueryDict(mutable=True), []
        data.update(self.data)
        for field in self._stored_fields():
            mine, stored = _digest(field, field.data), _digest(field, field.initial)
            shown = opened.get(field.name, mine)  # The page may not have had this field.
            if mine == shown:
                data.setlist(field.html_name, _as_posted(field, field.initial))
            elif stored not in (shown, mine):
                conflicts.append(field)
        data[self["opened"].html_name] = self["opened"].initial
        self.data = data
        return conflicts


def _as_posted(field: forms.BoundField, value: Any) -> list[str]:
    """What a browser sends for `value`, so that stored and posted values can be compared."""
    if field.widget_type == "checkbox":
        return ["on"] if value else []
    values = value if isinstance(value, list | tuple) else [value]
    return sorted(normalize_newlines(str(item)) for item in values if item not in (None, ""))


def _digest(field: forms.BoundField, value: Any) -> str:
    return blake2b(repr(_as_posted(field, value)).encode(), digest_size=8).hexdigest()


def _in_words(field: forms.BoundField) -> str:
    if field.widget_type == "checkbox":
        return _("ticked") if field.initial else _("not ticked")
    labels = {str(value): str(label) for value, label in getattr(field.field, "choices", [])}
    values = _as_posted(field, field.initial)
    return ", ".join(labels.get(text, text) for text in values) or _("empty")
