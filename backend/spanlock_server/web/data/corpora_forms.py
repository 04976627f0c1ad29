"""The forms of an import: the files, and the corrections to what was guessed of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms

from spanlock.files.options import Option
from spanlock.files.text import ENCODINGS
from spanlock.formats.corpus.sentences import FORMAT_NAMES, CorpusOptions, Format
from spanlock.languages import Language, get_language
from spanlock_server.corpora.models import Corpus
from spanlock_server.importing.previews import CorpusPreview
from spanlock_server.importing.recipes import OPTIONS, SECTIONS, Recipe, reading_from
from spanlock_server.lengths import longest
from spanlock_server.projects.models import Project
from spanlock_server.projects.services import has_sentences
from spanlock_server.web.editing import EditForm

NO_COLUMN = " "  # No column has this name: headers are tidied.
_READING = {item.name for item in SECTIONS["Reading"]}


class _ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class _ManyFilesField(forms.FileField):
    widget = _ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data]


class UploadForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="M2, CSV, TSV, XLSX, JSON, Parquet or para.txt. If the sentences and their"
        " corrections are in separate files, choose the uncorrected sentences here.",
    )
    corrections = _ManyFilesField(
        required=False,
        allow_empty_file=True,
        help_text="Only if the corrections are in a separate file. If each sentence has several"
        " corrections, choose all their files.",
    )


class RenameForm(EditForm):
    name = forms.CharField(max_length=longest(Corpus, "name"))


def _choice(item: Option, choices: Mapping[Any, str], blank: str) -> forms.Field:
    return forms.TypedChoiceField(
        label=item.label,
        choices=[("", blank), *choices.items()],
        coerce={str(value): value for value in choices}.get,
        empty_value=None,
        required=False,
    )


def _field(item: Option) -> forms.Field:
    common: dict[str, Any] = {"label": item.label, "help_text": item.help, "required": False}
    if item.choices:
        return forms.ChoiceField(choices=item.choices, label=item.label, help_text=item.help)
    if item.type is int:
        return forms.IntegerField(min_value=item.least, max_value=item.most, **common)
    return forms.BooleanField(**common) if item.type is bool else forms.CharField(**common)


class ReadingForm(forms.Form):
    """Every reading option, for a file that is read without a preview."""

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        for item in SECTIONS["Reading"]:
            choices = {True: "Yes", False: "No"} if item.off_flag else item.choices
            self.fields[item.name] = (
                _choice(item, choices, "Automatic") if choices else _field(item)
            )
            if item.may_be_empty:  # Here an empty field asks for a guess.
                self.fields[item.name].help_text = ""
        self.fields["target_columns"].help_text = "One column per reference, separated by commas."

    def options(self) -> CorpusOptions:
        values = {name: value for name, value in self.cleaned_data.items() if value != ""}
        if names := values.get("target_columns"):
            values["target_columns"] = [name.strip() for name in names.split(",")]
        return reading_from(values)


class RecipeForm(EditForm):
    """Offers only what applies to the file. An empty choice leaves the guess in force."""

    name = forms.CharField(
        max_length=longest(Corpus, "name"),
        help_text="Sentences that have no subset in the file use this name as their subset.",
    )

    def __init__(self, data: Any, corpus: Corpus, preview: CorpusPreview) -> None:
        super().__init__(data, initial=_initial(corpus))
        found, options = preview.reading, preview.reading.options
        self.fields |= {name: _field(item) for name, item in OPTIONS.items()}
        self.fields["error_free_share"] = forms.FloatField(
            label="Maximum error-free sentences (%)", min_value=0, max_value=100, required=False
        )
        formats = {
            kind: name
            for kind, name in FORMAT_NAMES.items()
            if kind not in (Format.PARALLEL, Format.PARQUET, Format.LINES)
        }
        self._offer("format", formats, options.format)
        self._offer("sheet", _plain(found.sheets), options.sheet)
        self._offer("encoding", _plain(ENCODINGS), ", ".join(dict.fromkeys(found.encodings)))
        self._offer("delimiter", OPTIONS["delimiter"].choices, options.delimiter)
        self._offer("quoted", {True: "In quotes", False: "As written"}, options.quoted)
        columns = _plain(found.columns)
        self._offer("source_column", columns, options.source_column)
        self._offer("target_columns", columns, ", ".join(options.target_columns or ()))
        for name in ("id_column", "subset_column"):
            self._offer(name, {NO_COLUMN: "None", **columns}, getattr(options, name) or NO_COLUMN)
        self._offer("annotator", _plain(_annotators(preview)), None, "All of them")
        if options.format is not Format.M2:
            self.fields["annotator"].label = "Reference (the first is 0)"
        self._offer(
            "tokenized", {True: "Already tokenised", False: "Not tokenised yet"}, options.tokenized
        )
        meanings = OPTIONS["empty_target"].choices
        self._offer("empty_target", meanings, None, "Not chosen")
        self._offer_languages(corpus.project, found.other_languages)
        for name, applies in _applicable(corpus, preview).items():
            # A wrong choice can hide the columns. Those that were made stay, to be used again.
            if not applies and not (
                found.refusal and self.initial.get(name) is not None and name in _READING
            ):
                del self.fields[name]

    @property
    def sections(self) -> dict[str, list[forms.BoundField]]:
        names = {title: [item.name for item in items] for title, items in SECTIONS.items()}
        names["Reading"] = list(dict.fromkeys(["name", "format", *names["Reading"]]))
        present = {
            title: [self[name] for name in section if name in self.fields]
            for title, section in names.items()
        }
        return {title: fields for title, fields in present.items() if fields}

    def recipe(self) -> Recipe:
        values = dict(self.cleaned_data)
        values["error_types"] = values["error_types"].replace(",", " ").split()
        if values["error_free_share"] is not None:
            values["error_free_share"] /= 100
        if values.get("target_columns"):
            values["target_columns"] = [values["target_columns"]]
        return Recipe.from_json({k: "" if v == NO_COLUMN else v for k, v in values.items()})

    def _offer_languages(self, project: Project, others: Sequence[Language]) -> None:
        """The project's, and those that the text seems to be in while the project can take it."""
        own, chosen = project.text_language, self.initial.get("language")
        others = [get_language(chosen)] if chosen and chosen != own.code else others
        if not (others or chosen):
            del self.fields["language"]
            return
        choices = {own.code: f"{own.name} (the project's language)"}
        if not has_sentences(project):
            choices = {
                it.code: f"{it.name} (changes the project's language)" for it in others
            } | choices
        self._offer("language", choices, None, "Not chosen")

    def _offer(
        self, name: str, choices: Mapping[Any, str], found: object, blank: str = "Automatic"
    ) -> None:
        chosen = self.initial.get(name)
        if chosen is not None and chosen not in choices:
            choices = {**choices, chosen: str(chosen)}
        is_guess = chosen is None and found not in (None, "")
        automatic = f"{blank}: {choices.get(found, found)}" if is_guess else blank
        self.fields[name] = _choice(OPTIONS[name], choices, automatic)


def _applicable(corpus: Corpus, preview: CorpusPreview) -> dict[str, bool]:
    """Whether each option that depends on the kind of file applies to this one."""
    found, options = preview.reading, preview.reading.options
    has_columns = bool(found.columns) and not preview.has_variants
    return {
        "format": len(corpus.file_names) == 1 and options.format is not Format.PARQUET,
        "sheet": bool(found.sheets),
        "encoding": not found.sheets and options.format is not Format.PARQUET,
        "delimiter": options.format is Format.TABLE and not found.sheets,
        "quoted": options.delimiter == "\t",
        "header_line": options.format is Format.TABLE,
        **{name: has_columns for name in OPTIONS if "_column" in name},
        "annotator": len(_annotators(preview)) > 1 or options.annotator is not None,
        "tokenized": options.format not in (Format.M2, Format.BENCHMARK),
        "empty_target": not found.has_edits,
        "variants": preview.has_variants,
        "synthetic": preview.has_variants,
    }


def _annotators(preview: CorpusPreview) -> Sequence[int]:
    """A benchmark does not say beforehand how many references it has."""
    return preview.reading.annotators or range(preview.reading.references)


def _plain(values: Iterable[object]) -> dict[object, str]:
    return {value: str(value) for value in values}


def _initial(corpus: Corpus) -> dict[str, Any]:
    values = {k: NO_COLUMN if v == "" else v for k, v in Recipe.of(corpus).to_json().items()}
    values["language"] = corpus.options.get("language")
    share = Recipe.of(corpus).selection.error_free_share
    return values | {
        "name": corpus.name,
        "target_columns": next(iter(values["target_columns"] or ()), None),
        "error_types": ", ".join(values["error_types"]),
        "error_free_share": share and round(share * 100, 6),
        **{name: values[name] or None for name in ("min_tokens", "min_errors")},
    }
