"""The reviewers' accuracy, and the items that they missed."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Serializer, View
from spanlock_server.api.campaign.stats import ShareSerializer
from spanlock_server.workflow.selectors import measuring


class MissSerializer(Serializer):
    at = serializers.DateTimeField()
    case = serializers.IntegerField(source="case.pk")
    source = serializers.CharField(source="shown.source")  # type: ignore[assignment]
    target = serializers.CharField(source="shown.target")
    is_planted = serializers.BooleanField(help_text="Otherwise it is a gold variant.")
    expected = serializers.CharField(help_text="What was planted, or the gold variant's outcome.")
    correct = serializers.BooleanField(source="verdict.correct")
    faithful = serializers.BooleanField(source="verdict.faithful")
    comment = serializers.CharField(source="verdict.comment")


class RejectionSerializer(Serializer):
    case = serializers.IntegerField(source="variant.case_id")
    source = serializers.CharField(source="variant.source")  # type: ignore[assignment]
    correct = serializers.BooleanField()
    faithful = serializers.BooleanField()
    comment = serializers.CharField()


class PauseSerializer(Serializer):
    at = serializers.DateTimeField()
    reason = serializers.CharField()


class ReviewerAccuracySerializer(Serializer):
    member = serializers.IntegerField(source="member.pk")
    username = serializers.CharField(source="member")
    pause_reason = serializers.CharField(source="member.pause_reason")
    pauses = PauseSerializer(
        many=True, source="member.pauses", help_text="Each pause for mistakes."
    )
    caught = ShareSerializer()
    passed = ShareSerializer()
    misses = MissSerializer(many=True)
    gold_left = serializers.IntegerField(help_text="Gold cases that they have not seen.")
    rejections = RejectionSerializer(many=True, help_text="Empty unless they reject nearly all.")


class QualitySerializer(Serializer):
    reviewers = ReviewerAccuracySerializer(many=True)
    gold_cases = serializers.IntegerField()
    no_gold = serializers.CharField(help_text="Why reviewers get no gold cases, if so.")
    faults = serializers.IntegerField(help_text="The number of planted errors made so far.")
    no_faults = serializers.CharField(help_text="Why reviewers get no planted errors, if so.")


class Quality(View):
    @extend_schema(responses=QualitySerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Bad variants caught and good variants passed, over each reviewer's whole record."""
        actor = self.actor()
        return Response(QualitySerializer(measuring.report(actor, measuring.reviewers(actor))).data)


urlpatterns = [path("projects/<slug:slug>/quality/", Quality.as_view())]
