"""The project's writer model, reviewer model and systems under test."""

from http import HTTPStatus

from django.urls import path
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Serializer, View
from spanlock_server.api.campaign.stats import AuditSerializer, ShareSerializer
from spanlock_server.assistance import selectors
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import dispatching, drafting, naming
from spanlock_server.evaluation.services.submitting import Model
from spanlock_server.lengths import LONG_TEXT, longest
from spanlock_server.projects.models import Role
from spanlock_server.workflow.models import Destination


class AssistantSerializer(Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(read_only=True)
    role = serializers.ChoiceField(Assistant.Role.choices)
    system = serializers.CharField(
        max_length=longest(Assistant, "system"),
        help_text="rules, mlm, hf:NAME, openai:MODEL, or a name from the operator.",
    )
    endpoint = serializers.CharField(
        max_length=longest(Assistant, "endpoint"), default="", allow_blank=True
    )
    api_key = serializers.CharField(
        max_length=LONG_TEXT, default="", allow_blank=True, write_only=True
    )
    prompt = serializers.CharField(
        max_length=longest(Assistant, "prompt"), default="", allow_blank=True
    )
    max_new_tokens = serializers.IntegerField(min_value=1, default=None, allow_null=True)
    extra_body = serializers.JSONField(default=None, allow_null=True)
    health = serializers.SerializerMethodField()
    last_error = serializers.CharField(read_only=True)
    last_error_at = serializers.DateTimeField(read_only=True, allow_null=True)
    input_tokens = serializers.IntegerField(read_only=True)
    output_tokens = serializers.IntegerField(read_only=True)

    @extend_schema_field(serializers.ChoiceField(selectors.Health.choices))
    def get_health(self, assistant: Assistant) -> str:
        return selectors.health(assistant)


class TargetSystemSerializer(Serializer):
    model = AssistantSerializer(source="assistant")
    breaking = ShareSerializer(help_text="Accepted variants that change its corrections.")


class ModelsSerializer(Serializer):
    writer = AssistantSerializer(allow_null=True)
    outcomes = serializers.DictField(
        child=ShareSerializer(), help_text="Drafts, by why they were rejected."
    )
    undrafted = serializers.IntegerField()
    drafting = serializers.IntegerField(help_text="Cases that wait for the writer model.")
    reviewer = AssistantSerializer(allow_null=True)
    audit = AuditSerializer(allow_null=True)
    targets = TargetSystemSerializer(many=True)


class DraftingSerializer(Serializer):
    to = serializers.ChoiceField(Destination.choices, default=Destination.EDITOR, write_only=True)
    cases = serializers.IntegerField(
        min_value=1, max_value=2**31, required=False, help_text="Default: all without drafts."
    )


@method_decorator(sensitive_post_parameters("api_key", "endpoint"), name="dispatch")
class Models(View):
    @extend_schema(responses=ModelsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(ModelsSerializer(selectors.overview(self.actor())).data)

    @extend_schema(request=AssistantSerializer, responses={201: AssistantSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a model. A writer or reviewer model replaces the one before."""
        actor, data = self.actor(Role.ADMIN), self.read(AssistantSerializer)
        assistant = naming.name(actor, Assistant.Role(data.pop("role")), Model(**data))
        return Response(AssistantSerializer(assistant).data, HTTPStatus.CREATED)


class OneModel(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        actor = self.actor()
        naming.remove(actor, selectors.assistant(actor, pk))
        return Response(status=HTTPStatus.NO_CONTENT)


class Drafts(View):
    @extend_schema(request=DraftingSerializer, responses={202: DraftingSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Have the writer model draft cases that nobody has begun."""
        actor, data = self.actor(Role.ADMIN), self.read(DraftingSerializer)
        count = drafting.ask_for_drafts(actor, Destination(data["to"]), data.get("cases"))
        dispatching.dispatch(actor.project_id)
        return Response({"cases": count}, HTTPStatus.ACCEPTED)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Leave the cases that still wait for the writer model to people."""
        drafting.stop(self.actor())
        return Response(status=HTTPStatus.NO_CONTENT)


urlpatterns = [
    path("projects/<slug:slug>/models/", Models.as_view()),
    path("projects/<slug:slug>/models/<int:pk>/", OneModel.as_view()),
    path("projects/<slug:slug>/drafts/", Drafts.as_view()),
]
