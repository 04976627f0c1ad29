"""Studies for crowd workers, their pay, and sending one person's work back."""

from http import HTTPStatus

from django.http import HttpResponseBase
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Download, Serializer, View
from spanlock_server.api.campaign.stats import ShareSerializer
from spanlock_server.crowd import selectors, services
from spanlock_server.crowd.models import Study
from spanlock_server.downloads import attachment
from spanlock_server.projects.models import Role
from spanlock_server.projects.selectors import member_or_model
from spanlock_server.workflow.services import recalling


class StudySerializer(serializers.ModelSerializer[Study]):
    link = serializers.SerializerMethodField(help_text="A platform adds its query parameters.")
    platform_link = serializers.SerializerMethodField(help_text="With them, as Prolific takes it.")

    class Meta:
        model = Study
        fields = ["id", "link", "platform_link", *services.SETTINGS]

    def get_link(self, study: Study) -> str:
        path = reverse("study-link", args=[study.secret])
        return str(self.context["request"].build_absolute_uri(path))

    def get_platform_link(self, study: Study) -> str:
        return f"{self.get_link(study)}?{study.query}"


class WorkerSerializer(Serializer):
    id = serializers.CharField(source="worker.platform_id")
    session = serializers.CharField(source="worker.platform_session")
    member = serializers.IntegerField(source="worker.member_id")
    ending = serializers.CharField(source="stay.ending", help_text="Empty while they work.")
    has_left = serializers.BooleanField(source="stay.has_left", help_text="They may come back.")
    is_approved = serializers.BooleanField(source="stay.is_approved")
    is_recalled = serializers.BooleanField(source="worker.is_recalled")
    cases = serializers.IntegerField(source="stay.tally.submitted")
    done = serializers.IntegerField(source="stay.tally.done", help_text="With those skipped.")
    accepted = serializers.IntegerField(help_text="Variants.")
    acceptance = ShareSerializer()
    caught = ShareSerializer(help_text="Of planted errors and bad gold variants.")
    seconds = serializers.IntegerField(source="stay.seconds")


class WorkersSerializer(Serializer):
    workers = WorkerSerializer(many=True, source="records")
    hourly_active = serializers.DecimalField(None, 2, allow_null=True)
    hourly_overall = serializers.DecimalField(None, 2, allow_null=True)


class ReadmissionSerializer(Serializer):
    url = serializers.URLField()


class RecallSerializer(Serializer):
    to = serializers.ChoiceField(recalling.Back.choices, write_only=True)
    cases = serializers.IntegerField(read_only=True)


class Studies(View):
    serializer_class = StudySerializer

    @extend_schema(responses=StudySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(StudySerializer, selectors.studies(self.actor()))

    @extend_schema(responses={201: StudySerializer})
    def post(self, request: Request, slug: str) -> Response:
        study = services.create_study(self.actor(Role.ADMIN), **self.read(StudySerializer))
        return Response(self.get_serializer(study).data, HTTPStatus.CREATED)


class OneStudy(View):
    serializer_class = StudySerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(selectors.study(self.actor(), pk)).data)

    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change it, or pause or close it by its `state`."""
        actor = self.actor()
        study = selectors.study(actor, pk)
        study = services.change(actor, study, self.read(StudySerializer, partial=True))
        return Response(self.get_serializer(study).data)


class Workers(View):
    @extend_schema(responses=WorkersSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(WorkersSerializer(selectors.report(self.actor(), pk)).data)


class LetBackIn(View):
    @extend_schema(request=None, responses={201: ReadmissionSerializer})
    def post(self, request: Request, slug: str, pk: int, member: int) -> Response:
        """A link by which a worker goes on in another browser. It works once, for three days."""
        actor = self.actor()
        worker = selectors.worker(actor, pk, member)
        url = request.build_absolute_uri(worker.way_in(services.let_back_in(actor, worker)))
        return Response({"url": url}, HTTPStatus.CREATED)


class PayList(Download):
    kind = ""

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, pk: int) -> HttpResponseBase:
        """Lines to paste into a platform's bulk approval, or its bulk bonus payment."""
        lines = getattr(selectors.report(self.actor(), pk), self.kind)()
        return attachment(f"study-{pk}-{self.kind}.csv", "text/csv; charset=utf-8", lines.encode())


class Recall(View):
    @extend_schema(request=RecallSerializer, responses=RecallSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Send all of a member's work back to review or to annotation. A job does it."""
        actor = self.actor()
        member, to = member_or_model(actor, pk), self.read(RecallSerializer)["to"]
        return Response({"cases": services.recall(actor, member, recalling.Back(to))})


_STUDY = "projects/<slug:slug>/studies/<int:pk>/"
urlpatterns = [
    path("projects/<slug:slug>/studies/", Studies.as_view()),
    path(_STUDY, OneStudy.as_view()),
    path(f"{_STUDY}workers/", Workers.as_view()),
    path(f"{_STUDY}workers/<int:member>/link/", LetBackIn.as_view()),
    path(f"{_STUDY}approvals.csv", PayList.as_view(kind="approvals"), name="approvals"),
    path(f"{_STUDY}bonuses.csv", PayList.as_view(kind="bonuses"), name="bonuses"),
    path("projects/<slug:slug>/members/<int:pk>/recall/", Recall.as_view()),
]
