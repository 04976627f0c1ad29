"""An admin's view of cases, and what they can do to one."""

from http import HTTPStatus

from django.urls import path
from django_filters.utils import translate_validation
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock.files.limits import MAX_REFERENCES, MAX_SENTENCE_CHARACTERS
from spanlock_server.api.base import Serializer, View
from spanlock_server.api.work import serializers as shapes
from spanlock_server.projects import selectors as projects
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models import Case, Stage
from spanlock_server.workflow.selectors import browsing
from spanlock_server.workflow.services import bulk, correcting, curating, gold, unblocking


class CaseSerializer(Serializer):
    id = serializers.IntegerField()
    stage = serializers.ChoiceField(Stage.choices)
    source = serializers.CharField(source="original.source")  # type: ignore[assignment]
    target = serializers.CharField(source="original.target")
    other_targets = shapes.other_targets(source="original.other_targets")
    locks = shapes.LockSerializer(source="original.locks", many=True)
    subset = serializers.CharField(source="original.subset")
    note = serializers.CharField()
    is_gold = serializers.SerializerMethodField()

    def get_is_gold(self, case: Case) -> bool:
        return case.gold_round_id is not None


class NamedVerdictSerializer(shapes.GivenSerializer):
    by = serializers.CharField(source="assignment.member")
    kind = serializers.CharField(source="assignment.kind")


class RevisionSerializer(shapes.VariantSerializer):
    slot = serializers.IntegerField()
    status = serializers.CharField()
    reason = serializers.CharField()
    origin = serializers.CharField()
    assisted = serializers.BooleanField()
    is_gold = serializers.BooleanField()
    verdicts = NamedVerdictSerializer(many=True)


class RoundSerializer(Serializer):
    number = serializers.IntegerField()
    author = serializers.CharField(allow_null=True)
    variants = RevisionSerializer(many=True)


class EventSerializer(Serializer):
    at = serializers.DateTimeField()
    verb = serializers.CharField()
    actor = serializers.CharField(allow_null=True)
    details = serializers.DictField(source="data")


class HistorySerializer(Serializer):
    case = CaseSerializer()
    rounds = RoundSerializer(many=True)
    comments = shapes.CommentSerializer(many=True)
    events = EventSerializer(many=True)


class TargetSerializer(Serializer):
    target = serializers.CharField(max_length=MAX_SENTENCE_CHARACTERS, allow_blank=True)
    other_targets = shapes.other_targets(required=False, max_length=MAX_REFERENCES - 1)


class SupersededSerializer(Serializer):
    id = serializers.IntegerField()
    slot = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]


class CorrectionSerializer(Serializer):
    target = serializers.CharField()
    other_targets = shapes.other_targets()
    locks = shapes.LockSerializer(many=True)
    reviewed_again = SupersededSerializer(many=True)
    rewritten = SupersededSerializer(many=True)


class ReopenSerializer(Serializer):
    variants = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1), max_length=50, default=[]
    )
    reason = shapes.text(default="", allow_blank=True)


class ReassignSerializer(Serializer):
    member = serializers.IntegerField(allow_null=True, help_text="Null lets anyone take it.")
    holder = serializers.IntegerField(
        allow_null=True, default=None, help_text="The member to take it from."
    )


class GoldSerializer(Serializer):
    is_gold = serializers.BooleanField()
    variants = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        max_length=100,
        required=False,
        help_text="If left out, `is_gold` marks the first adjudicated round, or unmarks all.",
    )


class BulkSerializer(Serializer):
    action = serializers.ChoiceField(bulk.BulkAction.choices)
    cases = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1), max_length=bulk.MOST_CASES
    )
    reason = shapes.text(default="", allow_blank=True)
    member = serializers.IntegerField(
        default=None, allow_null=True, help_text="To reassign. Null lets anyone take them."
    )


class SkippedSerializer(Serializer):
    case = serializers.IntegerField()
    code = serializers.CharField()
    detail = serializers.CharField()


class BulkOutcomeSerializer(Serializer):
    done = serializers.ListField(child=serializers.IntegerField())
    skipped = SkippedSerializer(many=True)


class Cases(View):
    @extend_schema(
        parameters=[
            OpenApiParameter(
                "q", str, description="Text of an original or variant, an id, or a number."
            ),
            OpenApiParameter("stage", str, enum=Stage.values),
            OpenApiParameter("person", int),
            OpenApiParameter("only", str, enum=list(browsing.CONDITIONS)),
            OpenApiParameter("corpus", int),
            OpenApiParameter("subset", str),
        ],
        responses=CaseSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        found = browsing.CaseFilter(request.query_params, self.actor())
        if not found.is_valid():
            raise translate_validation(found.errors)
        ids = self.paginate_queryset(browsing.matching_ids(found)) or []
        cases = CaseSerializer(browsing.cases_by_id(ids), many=True)
        return self.get_paginated_response(cases.data)


class Bulk(View):
    @extend_schema(request=BulkSerializer, responses=BulkOutcomeSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Retire, reopen or reassign many cases. Each skipped case comes with its reason."""
        actor, data = self.actor(Role.ADMIN), self.read(BulkSerializer)
        to = None if data["member"] is None else projects.member(actor, data["member"])
        outcome = bulk.apply(actor, data["action"], data["cases"], data["reason"], to)
        return Response(BulkOutcomeSerializer(outcome).data)


class CaseView(View):
    def actor_and_case(self) -> tuple[Member, Case]:
        return browsing.case_for(self.user, self.kwargs["pk"])

    def current_case(self) -> Response:
        return Response(CaseSerializer(self.actor_and_case()[1]).data)


class OneCase(CaseView):
    @extend_schema(responses=HistorySerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(HistorySerializer(browsing.history(*self.actor_and_case())).data)


class CorrectTarget(CaseView):
    @extend_schema(request=TargetSerializer, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Replace the target and its locks. Variants that keep the new locks are reviewed again."""
        actor, case = self.actor_and_case()
        given = self.read(TargetSerializer)
        correcting.correct_target(actor, case, given["target"], given.get("other_targets"))
        return self.current_case()


class PreviewTarget(CaseView):
    @extend_schema(request=TargetSerializer, responses=CorrectionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """The locks that this target would give, and the variants that it would replace."""
        actor, case = self.actor_and_case()
        given = self.read(TargetSerializer)
        found = correcting.preview_target(actor, case, given["target"], given.get("other_targets"))
        return Response(CorrectionSerializer(found).data)


class Retire(CaseView):
    @extend_schema(request=shapes.ReasonSerializer, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        curating.retire(*self.actor_and_case(), **self.read(shapes.ReasonSerializer))
        return self.current_case()


class Reopen(CaseView):
    @extend_schema(request=ReopenSerializer, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Put a flagged or retired case back, or reject some variants of a complete one."""
        curating.reopen(*self.actor_and_case(), **self.read(ReopenSerializer))
        return self.current_case()


class Reassign(CaseView):
    @extend_schema(request=ReassignSerializer, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        actor, case = self.actor_and_case()
        sent = self.read(ReassignSerializer)
        to, holder = (
            None if sent[name] is None else projects.member(actor, sent[name])
            for name in ("member", "holder")
        )
        curating.reassign(actor, case, to, holder)
        return self.current_case()


class ReturnDisputed(CaseView):
    @extend_schema(request=None, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Treat variants that nobody can adjudicate as rejected."""
        unblocking.return_disputed(*self.actor_and_case())
        return self.current_case()


class AcceptUnreviewed(CaseView):
    @extend_schema(request=None, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Accept variants that nobody can review, marked as unreviewed."""
        unblocking.accept_unreviewed(*self.actor_and_case())
        return self.current_case()


class Gold(CaseView):
    @extend_schema(request=GoldSerializer, responses=CaseSerializer)
    def post(self, request: Request, pk: int) -> Response:
        gold.set_gold(*self.actor_and_case(), **self.read(GoldSerializer))
        return self.current_case()


class Comments(CaseView):
    @extend_schema(request=shapes.CommentSerializer, responses={201: shapes.CommentSerializer})
    def post(self, request: Request, pk: int) -> Response:
        comment = curating.comment(*self.actor_and_case(), **self.read(shapes.CommentSerializer))
        return Response(shapes.CommentSerializer(comment).data, HTTPStatus.CREATED)


urlpatterns = [
    path("projects/<slug:slug>/cases/", Cases.as_view()),
    path("projects/<slug:slug>/cases/bulk/", Bulk.as_view()),
    path("cases/<int:pk>/", OneCase.as_view()),
    path("cases/<int:pk>/target/", CorrectTarget.as_view()),
    path("cases/<int:pk>/target/preview/", PreviewTarget.as_view()),
    path("cases/<int:pk>/return-disputed/", ReturnDisputed.as_view()),
    path("cases/<int:pk>/accept-unreviewed/", AcceptUnreviewed.as_view()),
    path("cases/<int:pk>/retire/", Retire.as_view()),
    path("cases/<int:pk>/reopen/", Reopen.as_view()),
    path("cases/<int:pk>/reassign/", Reassign.as_view()),
    path("cases/<int:pk>/gold/", Gold.as_view()),
    path("cases/<int:pk>/comments/", Comments.as_view()),
]
