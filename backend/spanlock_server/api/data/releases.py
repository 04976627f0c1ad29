"""Freeze or load a release, and download its files."""

from http import HTTPStatus
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Download, JobSerializer, Serializer, View
from spanlock_server.api.data.corpora import option_fields
from spanlock_server.importing.recipes import SECTIONS, reading_from
from spanlock_server.jobs import uploads
from spanlock_server.projects.models import Member, Role
from spanlock_server.releases import candidates, files, selectors, services
from spanlock_server.releases.models import Clean, Release
from spanlock_server.releases.secrecy import IfGivenAway


def _if_given_away() -> serializers.ChoiceField:
    text = (
        "Required if the release would reveal hidden targets: hide them in every release that has"
        " them, leave those cases out of the new release, or continue anyway."
    )
    return serializers.ChoiceField(IfGivenAway.values, default="", help_text=text)


class NewReleaseSerializer(serializers.ModelSerializer[Release]):
    file = serializers.FileField(
        required=False, allow_empty_file=True, help_text="A benchmark to load unchanged."
    )
    robustgec = serializers.BooleanField(
        default=False, help_text="Load the released RobustGEC: from `file`, a zip, or by download."
    )
    clean = serializers.ChoiceField(
        Clean.values,
        default=Clean.NONE,
        help_text="With `robustgec`: leave out the variants with any finding, or with a refusal.",
    )
    hides_targets = serializers.BooleanField(
        allow_null=True,
        default=None,
        help_text="When freezing, this is true by default if an earlier release hides its targets.",
    )
    subsets = serializers.ListField(child=serializers.CharField(), default=list)
    splits = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="The sizes of train, dev and test, such as 80/10/10.",
    )
    seed = serializers.IntegerField(default=0, help_text="The random seed for the splits.")
    if_given_away = _if_given_away()

    class Meta:
        model = Release
        fields = [
            *services.DETAILS,
            "file",
            "robustgec",
            "clean",
            "subsets",
            "splits",
            "seed",
            "if_given_away",
        ]
        extra_kwargs = {
            "name": {"required": False, "help_text": "Required, except for RobustGEC."},
            "version": {"required": False, "help_text": "Default: 1.0, then 2.0 and so on."},
        }

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | option_fields(SECTIONS["Reading"])

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "name" not in attrs and not attrs["robustgec"]:
            raise serializers.ValidationError({"name": "This field is required."}, "required")
        if attrs["subsets"] and ("file" in attrs or attrs["robustgec"]):
            raise serializers.ValidationError(
                {"subsets": "You cannot choose subsets when you load a benchmark."}
            )
        if attrs["clean"] and not attrs["robustgec"]:
            detail = "This needs `robustgec`. Clean another benchmark with `spanlock audit -o`."
            raise serializers.ValidationError({"clean": detail})
        return attrs


class ReleaseChangeSerializer(Serializer):
    hides_targets = serializers.BooleanField()
    if_given_away = _if_given_away()


class SplitSizeSerializer(Serializer):
    name = serializers.CharField()
    cases = serializers.IntegerField()


class SubsetSizeSerializer(SplitSizeSerializer):
    variants = serializers.IntegerField()
    splits = SplitSizeSerializer(many=True)


class LeftOutSerializer(Serializer):
    code = serializers.CharField()
    reason = serializers.CharField()
    cases = serializers.IntegerField()


class GivenAwaySerializer(Serializer):
    cases = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.IntegerField(), source="release_ids")
    warning = serializers.CharField()


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    state = serializers.CharField(help_text="queued, running, failed or ready.")
    language = serializers.CharField(
        source="language.code", help_text="Available when the release is ready."
    )
    job = JobSerializer(allow_null=True)
    subsets = SubsetSizeSerializer(source="contents.subsets", many=True, default=list)
    left_out = LeftOutSerializer(many=True)
    files = serializers.SerializerMethodField(help_text="The files that you can download.")
    given_away = serializers.SerializerMethodField(
        help_text="For admins: which of its hidden targets can be downloaded from other releases."
    )

    class Meta:
        model = Release
        fields = [
            *("id", *services.DETAILS, "basis", "state", "job", "case_count", "checksum"),
            *("language", "subsets", "splits", "left_out", "files", "created_at", "given_away"),
        ]

    def get_files(self, release: Release) -> list[str]:
        return [file.name for file in files.available(self.context["actor"], release)]

    @extend_schema_field(GivenAwaySerializer(allow_null=True))
    def get_given_away(self, release: Release) -> Any:
        known = selectors.given_away(self.context["actor"], release)
        return known and GivenAwaySerializer(known).data


class OutlookQuerySerializer(Serializer):
    subsets = serializers.ListField(child=serializers.CharField(), default=list)


class ReviewerRecordSerializer(Serializer):
    member = serializers.IntegerField(source="member.pk")
    caught = serializers.IntegerField()
    met = serializers.IntegerField(
        help_text="The number of known errors that the reviewer was shown. 0 means not tested."
    )
    was_paused = serializers.BooleanField()


class OutlookSerializer(Serializer):
    cases = serializers.IntegerField(source="preview.cases")
    subsets = serializers.DictField(child=serializers.IntegerField(), source="preview.subsets")
    left_out = LeftOutSerializer(many=True, source="preview.left_out")
    origins = serializers.DictField(child=serializers.IntegerField(), source="preview.origins")
    approvals = serializers.DictField(child=serializers.IntegerField(), source="preview.approvals")
    reviewers = ReviewerRecordSerializer(many=True, source="preview.records")
    given_away = GivenAwaySerializer(
        allow_null=True,
        help_text="The targets that would not be secret even if this release hid them.",
    )


def _described(actor: Member, release: Release) -> Any:
    return ReleaseSerializer(release, context={"actor": actor}).data


class Releases(View):
    @extend_schema(responses=ReleaseSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        actor = self.actor()
        page = self.paginate_queryset(selectors.releases(actor)) or []
        listed = ReleaseSerializer(page, many=True, context={"actor": actor})
        return self.get_paginated_response(listed.data)

    @extend_schema(request=NewReleaseSerializer, responses={201: ReleaseSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Freeze the complete cases, or load a benchmark. A job makes the release ready."""
        actor, data = self.actor(Role.ADMIN), self.read(NewReleaseSerializer)
        given = {name: data[name] for name in services.DETAILS if data.get(name) is not None}
        given["splits"] = services.parse_splits(data["splits"], data["seed"])
        given["if_given_away"] = data["if_given_away"]
        file = uploads.received(data["file"]) if "file" in data else None
        if data["robustgec"]:
            release = services.load_robustgec(actor, file, data["clean"], **given)
        elif file:
            release = services.load(actor, file, reading_from(data), **given)
        else:
            release = services.freeze(actor, subsets=data["subsets"], **given)
        return Response(_described(actor, release), HTTPStatus.CREATED)


class ReleasePreview(View):
    @extend_schema(
        parameters=[OpenApiParameter("subsets", str, many=True)], responses=OutlookSerializer
    )
    def get(self, request: Request, slug: str) -> Response:
        """What a release would hold just now, and what it would leave out and why."""
        actor = self.actor(Role.ADMIN)
        subsets = self.query(OutlookQuerySerializer)["subsets"]
        scope = candidates.Scope.of(actor.project, subsets)
        preview, known = candidates.preview(scope), candidates.given_away(scope)
        return Response(OutlookSerializer({"preview": preview, "given_away": known}).data)


class OneRelease(View):
    @extend_schema(responses=ReleaseSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_described(*selectors.release_for(self.user, pk)))

    @extend_schema(request=ReleaseChangeSerializer, responses=ReleaseSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        actor, release = selectors.release_for(self.user, pk)
        actor.require(Role.ADMIN)
        services.set_hidden(actor, release, **self.read(ReleaseChangeSerializer))
        return Response(_described(actor, release))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Stop and discard a release that is not ready."""
        services.discard(*selectors.release_for(self.user, pk))
        return Response(status=HTTPStatus.NO_CONTENT)


class ReleaseFile(Download):
    @extend_schema(
        parameters=[
            OpenApiParameter("name", str, "path", enum=[file.name for file in files.FILES]),
            OpenApiParameter("subset", str),
            OpenApiParameter("split", str),
        ],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """One file, streamed. Where targets are hidden, a researcher gets only the inputs."""
        actor, release = selectors.release_for(self.user, pk)
        query = request.query_params
        part = files.Part(release, query.get("subset"), query.get("split"))
        return files.download(actor, part, name)


urlpatterns = [
    path("projects/<slug:slug>/releases/", Releases.as_view()),
    path("projects/<slug:slug>/releases/preview/", ReleasePreview.as_view()),
    path("releases/<int:pk>/", OneRelease.as_view()),
    path("releases/<int:pk>/files/<str:name>", ReleaseFile.as_view(), name="release-file"),
]
