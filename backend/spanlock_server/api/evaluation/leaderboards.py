"""A release's leaderboard: its rows, its exports and its rules."""

from http import HTTPStatus
from typing import Any

from django.http import Http404, HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotAuthenticated
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Download, JobSerializer, Serializer, View
from spanlock_server.api.evaluation.submissions import SCORES_HELP, SplitSerializer
from spanlock_server.downloads import attachment
from spanlock_server.evaluation import ranking, selectors
from spanlock_server.evaluation.exports import FORMATS, file_stem
from spanlock_server.evaluation.models import Leaderboard
from spanlock_server.evaluation.services import boards, bundling
from spanlock_server.projects.models import Role
from spanlock_server.releases.selectors import release_for


class StandingsQuerySerializer(SplitSerializer):
    subset = serializers.CharField(required=False, help_text="Rank by this subset's figures.")
    sort = serializers.ChoiceField(
        list(ranking.FIGURES),
        required=False,
        help_text="The figure to sort by, best first. Sorting does not change the ranks.",
    )


class RankedEntrySerializer(Serializer):
    rank = serializers.IntegerField(
        allow_null=True, help_text="Null for the baseline and for outdated submissions."
    )
    id = serializers.IntegerField(source="submission.pk")
    name = serializers.CharField(source="submission.name")
    family = serializers.CharField(source="submission.family", allow_blank=True)
    description = serializers.CharField(source="submission.description", allow_blank=True)
    link = serializers.CharField(source="submission.link", allow_blank=True)
    created_at = serializers.DateTimeField(source="submission.created_at")
    is_baseline = serializers.BooleanField(source="submission.is_baseline")
    is_outdated = serializers.BooleanField(
        help_text="True if its signature differs from that of the latest score."
    )
    scores = serializers.DictField(help_text=SCORES_HELP)


class LeaderboardSettingsSerializer(serializers.ModelSerializer[Leaderboard]):
    class Meta:
        model = Leaderboard
        fields = boards.SETTINGS


class RescoringSerializer(Serializer):
    entries = serializers.IntegerField()


class StandingsView(View):
    permission_classes = [AllowAny]

    def standings(self) -> ranking.Standings:
        found = selectors.board_for(self.request.user, self.kwargs["pk"])
        if found is None:
            raise NotAuthenticated
        viewer, release = found
        boards.open_board(release)
        return ranking.standings(viewer, release, **self.query(StandingsQuerySerializer))


class Standings(StandingsView):
    @extend_schema(
        parameters=[StandingsQuerySerializer], responses=RankedEntrySerializer(many=True)
    )
    def get(self, request: Request, pk: int) -> Response:
        """The published submissions by lower-bound F0.5, then F0.5. A public one needs no token."""
        rows: Any = self.standings().rows
        return self.paged(RankedEntrySerializer, rows)


class Export(Download, StandingsView):
    @extend_schema(
        operation_id="releases_leaderboard_export",
        parameters=[
            StandingsQuerySerializer,
            OpenApiParameter("extension", str, OpenApiParameter.PATH, enum=list(FORMATS)),
        ],
        responses={(200, export.media_type): OpenApiTypes.STR for export in FORMATS.values()},
    )
    def get(self, request: Request, pk: int, extension: str) -> HttpResponseBase:
        """The leaderboard as CSV, Markdown or LaTeX."""
        if not (export := FORMATS.get(extension)):
            raise Http404
        standings, media_type = self.standings(), f"{export.media_type}; charset=utf-8"
        name = f"{file_stem(standings)}.{extension}"
        return attachment(name, media_type, export.write(standings))


class Rules(View):
    @extend_schema(responses=LeaderboardSettingsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(
            LeaderboardSettingsSerializer(boards.open_board(release_for(self.user, pk)[1])).data
        )

    @extend_schema(request=LeaderboardSettingsSerializer, responses=LeaderboardSettingsSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Make the leaderboard public or private, or set its daily quota."""
        actor, release = release_for(self.user, pk)
        actor.require(Role.ADMIN)
        board = boards.configure(
            actor, release, self.read(LeaderboardSettingsSerializer, partial=True)
        )
        return Response(LeaderboardSettingsSerializer(board).data)


class Rescore(View):
    @extend_schema(request=None, responses={202: RescoringSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Score every submission again, as after a change of the scorer's signature."""
        entries = boards.rescore(*release_for(self.user, pk))
        return Response({"entries": entries}, HTTPStatus.ACCEPTED)


class BundleSerializer(SplitSerializer):
    entries = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**63 - 1),
        max_length=bundling.MOST_ENTRIES,
        help_text="The ids of the submissions, in the order of the tables' rows.",
    )


class Bundle(Download):
    @extend_schema(request=BundleSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have a worker make the tables and figures of `spanlock report` for these submissions."""
        job = bundling.ask(*release_for(self.user, pk), **self.read(BundleSerializer))
        return Response(JobSerializer(job).data, HTTPStatus.ACCEPTED)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The last that you asked for. 409 `not_ready` until it is made."""
        content = bundling.content(*release_for(self.user, pk))
        return attachment(f"report-{pk}.zip", "application/zip", content)


urlpatterns = [
    path("releases/<int:pk>/bundle/", Bundle.as_view(), name="bundle"),
    path("releases/<int:pk>/leaderboard/", Standings.as_view()),
    path("releases/<int:pk>/leaderboard.<slug:extension>", Export.as_view(), name="leaderboard"),
    path("releases/<int:pk>/leaderboard/settings/", Rules.as_view()),
    path("releases/<int:pk>/leaderboard/rescore/", Rescore.as_view()),
]
