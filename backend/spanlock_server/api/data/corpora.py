"""Upload a corpus, preview it, and follow or cancel its import."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock.files.options import Option
from spanlock_server.api.base import JobSerializer, Serializer, View
from spanlock_server.api.work import serializers as shapes
from spanlock_server.corpora import selectors
from spanlock_server.corpora.models import Corpus
from spanlock_server.importing import discarding, previews, services
from spanlock_server.importing.recipes import OPTIONS, Recipe
from spanlock_server.jobs import uploads
from spanlock_server.lengths import longest
from spanlock_server.projects.models import Role

_FIELDS = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
}


def _field(item: Option) -> Any:
    """The field for an option. `Recipe` checks its bounds."""
    common: dict[str, Any] = {"required": False, "allow_null": True, "help_text": item.description}
    if item.choices:
        choices = [(str(value), label) for value, label in item.choices.items()]
        return serializers.ChoiceField(choices, **common)
    if item.is_list:
        return serializers.ListField(child=serializers.CharField(), **common)
    if item.type is str:
        is_sheet = item.name == "sheet"  # A sheet's name may end in a space.
        return serializers.CharField(
            allow_blank=item.may_be_empty, trim_whitespace=not is_sheet, **common
        )
    return _FIELDS[item.type](**common)


def option_fields(options: Iterable[Option]) -> dict[str, Any]:
    return {item.name: _field(item) for item in options}


class ImportOptionsSerializer(Serializer):
    """An option that is absent or null is guessed, or takes its default."""

    def get_fields(self) -> dict[str, Any]:
        return option_fields(OPTIONS.values()) | super().get_fields()


class CorpusChangeSerializer(ImportOptionsSerializer):
    name = serializers.CharField(
        max_length=longest(Corpus, "name"), required=False, allow_blank=True
    )


class CorpusUploadSerializer(CorpusChangeSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        help_text="Repeat it for parallel text: the sources, then the corrections.",
    )
    preview = serializers.BooleanField(
        default=False,
        help_text="Only store the files for a preview. Call `import/` to start the import.",
    )


class FileProblemSerializer(Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()
    file = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)


class ShownSentenceSerializer(Serializer):
    target = serializers.CharField(source="sentence.target")
    other_targets = shapes.other_targets(source="sentence.other_targets")
    locks = shapes.LockSerializer(source="sentence.locks", many=True)
    id = serializers.CharField(source="sentence.id")
    subset = serializers.CharField(source="sentence.subset")
    split = serializers.CharField(source="sentence.split")
    extra = serializers.DictField(source="sentence.extra", child=serializers.CharField())
    left_out = serializers.CharField(
        help_text="Why the sentence is left out. Empty if it will be imported."
    )

    def get_fields(self) -> dict[str, Any]:
        # As an attribute it would hide the serializer's own `source`.
        return {"source": serializers.CharField(source="sentence.source"), **super().get_fields()}


class TakenSerializer(Serializer):
    sentences = serializers.IntegerField()
    is_estimate = serializers.BooleanField(
        help_text="True if the filters on errors were tried on a sample only."
    )


class EditableSerializer(Serializer):
    tokens = serializers.FloatField(help_text="The share of tokens that no reference locks.")
    sentences = serializers.FloatField(
        help_text="The share of sentences that have an unlocked word."
    )
    is_estimate = serializers.BooleanField(help_text="True if these shares come from a sample.")


class CorpusPreviewSerializer(Serializer):
    can_import = serializers.BooleanField(source="reading.can_import")
    options = serializers.DictField(
        source="reading.options.to_json",
        help_text="The options in use, including those that were guessed.",
    )
    encodings = serializers.ListField(source="reading.encodings", child=serializers.CharField())
    columns = serializers.ListField(source="reading.columns", child=serializers.CharField())
    sheets = serializers.ListField(source="reading.sheets", child=serializers.CharField())
    annotators = serializers.ListField(
        source="reading.annotators", child=serializers.IntegerField()
    )
    sentence_count = serializers.IntegerField(source="reading.sentence_count")
    is_complete = serializers.BooleanField(source="reading.is_complete")
    taken = TakenSerializer(
        allow_null=True, help_text="How many sentences pass the filters and the sample."
    )
    references = serializers.IntegerField(
        source="reading.references",
        help_text="The largest number of references that any sentence has.",
    )
    editable = EditableSerializer(source="reading.editable", allow_null=True)
    counts = serializers.DictField(
        source="reading.counts",
        child=serializers.IntegerField(),
        help_text="The number of problems and warnings for each code, including those that are"
        " not listed.",
    )
    sentences = ShownSentenceSerializer(source="first", many=True)
    refusal = FileProblemSerializer(source="reading.refusal", allow_null=True)
    faults = FileProblemSerializer(source="reading.faults", many=True)
    warnings = FileProblemSerializer(source="reading.warnings", many=True)


class CorpusSerializer(serializers.ModelSerializer[Corpus]):
    state = serializers.CharField(help_text="preview, queued, running, done, failed or cancelled.")
    job = JobSerializer(allow_null=True)
    problems = serializers.SerializerMethodField(help_text="Why the job refused the files.")

    class Meta:
        model = Corpus
        fields = [
            *("id", "name", "state", "file_names", "options", "job", "problems"),
            *("case_count", "report", "created_at"),
        ]

    @extend_schema_field(FileProblemSerializer(many=True))
    def get_problems(self, corpus: Corpus) -> Any:
        return corpus.job.result.get("problems", []) if corpus.job else []


class CorpusDetailSerializer(CorpusSerializer):
    preview = serializers.SerializerMethodField(help_text="Only in the state `preview`.")

    class Meta(CorpusSerializer.Meta):
        fields = [*CorpusSerializer.Meta.fields, "preview"]

    @extend_schema_field(CorpusPreviewSerializer(allow_null=True))
    def get_preview(self, corpus: Corpus) -> Any:
        return CorpusPreviewSerializer(previews.preview(corpus)).data if corpus.is_preview else None


class KeptCasesSerializer(Serializer):
    code = serializers.ChoiceField(list(discarding.REASONS))
    reason = serializers.CharField()
    cases = serializers.ListField(child=serializers.IntegerField())


class UndoSerializer(Serializer):
    untouched = serializers.IntegerField(help_text="How many cases the undo deletes.")
    kept = KeptCasesSerializer(many=True)


class Corpora(View):
    @extend_schema(responses=CorpusSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(CorpusSerializer, selectors.corpora(self.actor()))

    @extend_schema(
        request={"multipart/form-data": CorpusUploadSerializer},
        responses={201: CorpusDetailSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Import a corpus, or with `preview` only upload it. A bad file stores nothing."""
        actor, data = self.actor(Role.ADMIN), self.read(CorpusUploadSerializer)
        take = services.upload if data["preview"] else services.import_files
        files = [uploads.received(file) for file in data["file"]]
        corpus = take(actor, files, data.get("name", ""), Recipe.from_json(data))
        return Response(CorpusDetailSerializer(corpus).data, HTTPStatus.CREATED)


class OneCorpus(View):
    @extend_schema(responses=CorpusDetailSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(CorpusDetailSerializer(selectors.corpus_for(self.user, pk)[1]).data)

    @extend_schema(request=CorpusChangeSerializer, responses=CorpusDetailSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Correct the options of an import that is yet to start, failed or was cancelled.

        With `name` alone, rename a corpus in any state.
        """
        actor, corpus = selectors.corpus_for(self.user, pk)
        data = self.read(CorpusChangeSerializer, partial=True)
        if set(data) == {"name"}:
            corpus = services.rename(actor, corpus, data["name"] or corpus.name)
        else:
            recipe = Recipe.from_json(corpus.options | data)
            corpus = services.change(actor, corpus, data.get("name", ""), recipe)
        return Response(CorpusDetailSerializer(corpus).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Discard an upload, and its cases if nobody has worked on any."""
        discarding.discard(*selectors.corpus_for(self.user, pk))
        return Response(status=HTTPStatus.NO_CONTENT)


class CorpusImport(View):
    @extend_schema(request=None, responses=CorpusSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Start the import after its preview, or again."""
        return Response(CorpusSerializer(services.start(*selectors.corpus_for(self.user, pk))).data)


class CorpusCancel(View):
    @extend_schema(request=None, responses=CorpusSerializer)
    def post(self, request: Request, pk: int) -> Response:
        corpus = services.cancel(*selectors.corpus_for(self.user, pk))
        return Response(CorpusSerializer(corpus).data)


class CorpusUndo(View):
    @extend_schema(responses=UndoSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What undoing the import would delete, and which cases would stay."""
        found = discarding.preview(*selectors.corpus_for(self.user, pk))
        return Response(UndoSerializer(found).data)

    @extend_schema(request=None, responses=UndoSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Delete the cases that nobody has touched, and the corpus too if none stays."""
        return Response(UndoSerializer(discarding.undo(*selectors.corpus_for(self.user, pk))).data)


urlpatterns = [
    path("projects/<slug:slug>/corpora/", Corpora.as_view()),
    path("corpora/<int:pk>/", OneCorpus.as_view()),
    path("corpora/<int:pk>/import/", CorpusImport.as_view()),
    path("corpora/<int:pk>/cancel/", CorpusCancel.as_view()),
    path("corpora/<int:pk>/undo/", CorpusUndo.as_view()),
]
