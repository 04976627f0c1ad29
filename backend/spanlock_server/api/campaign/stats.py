"""A project's figures, a person's own, and failed jobs."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import JobSerializer, Serializer, View
from spanlock_server.evaluation.services.resuming import retry_job
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.naming import name_of
from spanlock_server.jobs.selectors import failed_jobs
from spanlock_server.projects.models import Role
from spanlock_server.projects.services import dismiss_job
from spanlock_server.workflow.selectors.dashboard import dashboard
from spanlock_server.workflow.selectors.workload import standing


class ShareSerializer(Serializer):
    part = serializers.IntegerField()
    whole = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True)


class AgreementSerializer(Serializer):
    variants = serializers.IntegerField()
    raw = serializers.FloatField(allow_null=True)
    undefined = serializers.CharField(help_text="Why the coefficient is null, if it is.")


class AlphaSerializer(AgreementSerializer):
    alpha = serializers.FloatField(source="coefficient", allow_null=True)


class KappaSerializer(AgreementSerializer):
    kappa = serializers.FloatField(source="coefficient", allow_null=True)


class AlphasSerializer(Serializer):
    correctness = AlphaSerializer()
    faithfulness = AlphaSerializer()


class PairSerializer(Serializer):
    reviewers = serializers.ListField(child=serializers.CharField())
    correctness = KappaSerializer()
    faithfulness = KappaSerializer()


class RemedySerializer(Serializer):
    text = serializers.CharField()
    cases = serializers.ListField(
        child=serializers.IntegerField(), help_text="The cases that it frees."
    )


class NoticeSerializer(Serializer):
    code = serializers.CharField()
    count = serializers.IntegerField()
    detail = serializers.CharField()
    cases = serializers.ListField(child=serializers.IntegerField(), help_text="The first ten.")
    actions = RemedySerializer(many=True, source="remedies")


class VolumeSerializer(Serializer):
    annotations = serializers.IntegerField()
    reviews = serializers.IntegerField()
    adjudications = serializers.IntegerField()
    acceptance = ShareSerializer()


class RecordSerializer(VolumeSerializer):
    username = serializers.CharField(source="member")
    seconds = serializers.IntegerField()
    gold = ShareSerializer(help_text="Right verdicts on all gold variants and planted errors.")
    caught = ShareSerializer(help_text="Bad test variants that they rejected.")
    passed = ShareSerializer(help_text="Good test variants that they passed.")


class HandoverSerializer(Serializer):
    id = serializers.IntegerField(help_text="Of your assignment.")
    kind = serializers.CharField()
    detail = serializers.CharField()


class StandingSerializer(VolumeSerializer):
    returned = serializers.IntegerField()
    hint = serializers.CharField()
    handed_on = HandoverSerializer(
        many=True, help_text="Your work that went to a colleague, and replies to your flags."
    )


class AuditSerializer(Serializer):
    accepted = serializers.IntegerField(help_text="Variants accepted after only a model's review.")
    rejected = serializers.IntegerField(help_text="By a model.")
    unread = serializers.IntegerField(help_text="Left to people: the answer had no verdict.")
    waiting = serializers.IntegerField(help_text="Drawn for the audit, and not yet decided.")
    judged = serializers.IntegerField(source="estimate.judged")
    faulty = serializers.IntegerField(source="estimate.faulty")
    share = serializers.FloatField(source="estimate.share", allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), source="estimate.interval")
    more_needed = serializers.IntegerField(
        help_text="To reach `audit_margin`, or all that are left."
    )


class StatsSerializer(Serializer):
    cases = serializers.IntegerField(source="progress.cases", help_text="Without the retired ones.")
    complete = serializers.IntegerField(source="progress.complete")
    stages = serializers.DictField(child=serializers.IntegerField(), source="progress.stages")
    pace = serializers.FloatField(source="progress.pace", help_text="Cases per day.")
    expected_finish = serializers.DateField(source="progress.expected_finish", allow_null=True)
    notices = NoticeSerializer(many=True)
    rounds = serializers.DictField(child=ShareSerializer(), help_text="Acceptance by round.")
    agreement = AlphasSerializer()
    pairs = PairSerializer(many=True)
    people = RecordSerializer(many=True)
    mix = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))
    error_types = serializers.DictField(child=serializers.IntegerField())
    audit = AuditSerializer(allow_null=True)


class FailedJobSerializer(JobSerializer):
    name = serializers.SerializerMethodField()

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "name", "cause"]

    def get_name(self, job: Job) -> str:
        return name_of(job)


class Stats(View):
    @extend_schema(responses=StatsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(StatsSerializer(dashboard(self.actor())).data)


class Standing(View):
    @extend_schema(responses=StandingSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How much work you have done, and how much of it was accepted."""
        return Response(StandingSerializer(standing(self.actor())).data)


class FailedJobs(View):
    @extend_schema(responses=FailedJobSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(FailedJobSerializer, failed_jobs(self.actor(Role.ADMIN).project_id))


class Retry(View):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        return Response(JobSerializer(retry_job(self.actor(), pk)).data)


class Dismiss(View):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Take a failed job off the list."""
        return Response(JobSerializer(dismiss_job(self.actor(), pk)).data)


urlpatterns = [
    path("projects/<slug:slug>/stats/", Stats.as_view()),
    path("projects/<slug:slug>/standing/", Standing.as_view()),
    path("projects/<slug:slug>/failed-jobs/", FailedJobs.as_view()),
    path("projects/<slug:slug>/failed-jobs/<int:pk>/retry/", Retry.as_view()),
    path("projects/<slug:slug>/failed-jobs/<int:pk>/dismiss/", Dismiss.as_view()),
]
