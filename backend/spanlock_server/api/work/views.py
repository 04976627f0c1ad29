"""Take work, keep its draft, and hand it in."""

from contextlib import suppress
from http import HTTPStatus

from django.core.exceptions import PermissionDenied
from django.urls import URLPattern, path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Serializer, View
from spanlock_server.api.work import serializers as shapes
from spanlock_server.assistance.services import feedback
from spanlock_server.errors import RefusedError
from spanlock_server.projects import machines
from spanlock_server.projects.models import Member
from spanlock_server.projects.selectors import actor_for
from spanlock_server.workflow.inputs import VariantInput, VerdictInput
from spanlock_server.workflow.models import Activity, Assignment
from spanlock_server.workflow.selectors import assignments
from spanlock_server.workflow.services import annotating, judging, leases, suggesting

MODEL_HEADER = "Spanlock-Model"
_DECLARATION = OpenApiParameter(
    MODEL_HEADER,
    location=OpenApiParameter.HEADER,
    description="The name of the model that does this work. It is then labelled as a model's.",
)


class WorkView(View):
    kind = Activity.ANNOTATION

    def assignee(self) -> Member:
        member = assignments.assignee(self.user, self.kind, self.kwargs["pk"])
        if self.request.headers.get(MODEL_HEADER, member.model_name).strip() != member.model_name:
            detail = f"This work was not taken by that model. Send {MODEL_HEADER} with “next” too."
            raise RefusedError("other_worker", detail)
        return member

    def own(self) -> Assignment:
        return assignments.unfinished(self.assignee(), self.kind, self.kwargs["pk"])

    def submitted(self, assignment: Assignment, *, take_next: bool) -> Response:
        """The submit is saved by now, so a refusal of more work must not look like its own."""
        answer = dict(shapes.AssignmentSerializer(assignment).data)
        if take_next:
            with suppress(RefusedError, PermissionDenied):
                actor = assignment.member
                if actor.is_model:
                    actor = machines.client(
                        actor_for(self.user, actor.project_id), actor.model_name
                    )
                following = leases.take_next(actor, self.kind)
                answer["next"] = following and assignments.describe(following)
        return Response(answer)


class Next(WorkView):
    def post(self, request: Request, slug: str) -> Response:
        """The case that is reserved for you, a returned one first, or a new case. 204 if none."""
        actor = assignments.taker(self.user, self.kind, slug)
        if (name := request.headers.get(MODEL_HEADER)) is not None:
            if self.kind is Activity.ADJUDICATION:
                raise RefusedError("people_only", "A model cannot adjudicate. Only a person can.")
            actor.require_active(self.kind.role)
            actor = machines.client(actor, name.strip())
        assignment = leases.take_next(actor, self.kind)
        if assignment is None:
            return Response(status=HTTPStatus.NO_CONTENT)
        return Response(assignments.describe(assignment))


class Draft(WorkView):
    body: type[Serializer] = shapes.VariantsDraftSerializer

    def put(self, request: Request, pk: int) -> Response:
        """Save a draft and restart the time limit. 409 `stale_draft` carries the newer draft."""
        assignment = leases.save_draft(self.assignee(), self.kind, pk, **self.read(self.body))
        return Response(shapes.AssignmentSerializer(assignment).data)


class Skip(WorkView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Leave the case to others."""
        leases.skip(self.assignee(), self.kind, pk)
        return Response(status=HTTPStatus.NO_CONTENT)


class Unskip(WorkView):
    def post(self, request: Request, pk: int) -> Response:
        """Take back a skipped case with its draft. 409 `case_taken` if someone else has it."""
        return Response(assignments.describe(leases.unskip(self.assignee(), self.kind, pk)))


class SubmitVariants(WorkView):
    @extend_schema(request=shapes.VariantsSubmitSerializer, responses=shapes.SubmittedSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Send the variants that the case lacks, with or without its accepted ones."""
        actor, data = self.assignee(), self.read(shapes.VariantsSubmitSerializer)
        written = [
            VariantInput(shapes.edits_of(item), item["assisted"]) for item in data["variants"]
        ]
        assignment = annotating.submit(actor, pk, written, data.get("version"))
        return self.submitted(assignment, take_next=data["next"])


class SubmitVerdicts(WorkView):
    @extend_schema(request=shapes.VerdictsSerializer, responses=shapes.SubmittedSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """One verdict per variant. Rejections, and an adjudicator's decisions, need a comment."""
        actor, data = self.assignee(), self.read(shapes.VerdictsSerializer)
        judged = [VerdictInput(**item) for item in data["verdicts"]]
        assignment = judging.submit(actor, self.kind, pk, judged, data.get("version"))
        return self.submitted(assignment, take_next=data["next"])


class Check(WorkView):
    @extend_schema(request=shapes.VariantsSerializer, responses=shapes.FindingsSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Refusals and warnings for unfinished variants. Nothing is saved."""
        case, data = self.own().case, self.read(shapes.VariantsSerializer)
        findings = annotating.findings(case, [shapes.edits_of(item) for item in data["variants"]])
        shown = [annotating.as_json(finding) for finding in findings]
        return Response(shapes.FindingsSerializer({"findings": shown}).data)


class Flag(WorkView):
    @extend_schema(request=shapes.ReasonSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Send a faulty original to the admin."""
        leases.flag(self.assignee(), pk, **self.read(shapes.ReasonSerializer))
        return Response(status=HTTPStatus.NO_CONTENT)


class AskForSuggestions(WorkView):
    @extend_schema(request=shapes.AskSerializer, responses={202: shapes.SuggestionsSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have a worker look for replacements. Poll the answer by its id."""
        actor, data = self.assignee(), self.read(shapes.AskSerializer)
        job = suggesting.ask(actor, pk, shapes.edits_of(data), data["word"])
        return Response(shapes.SuggestionsSerializer(job).data, HTTPStatus.ACCEPTED)


class Suggestions(WorkView):
    @extend_schema(responses=shapes.SuggestionsSerializer)
    def get(self, request: Request, pk: int, job: int) -> Response:
        return Response(shapes.SuggestionsSerializer(suggesting.answer(self.own(), job)).data)


class AskForFeedback(WorkView):
    @extend_schema(request=shapes.VariantsSerializer, responses={202: shapes.FeedbackSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Have a worker try unfinished variants on the systems under test. Poll it by its id."""
        assignment, data = self.own(), self.read(shapes.VariantsSerializer)
        asked = feedback.ask(assignment, [shapes.edits_of(item) for item in data["variants"]])
        return Response(shapes.FeedbackSerializer(asked).data, HTTPStatus.ACCEPTED)


class Feedback(WorkView):
    @extend_schema(responses=shapes.FeedbackSerializer)
    def get(self, request: Request, pk: int, job: int) -> Response:
        return Response(shapes.FeedbackSerializer(feedback.answer(self.own(), job)).data)


class Comments(WorkView):
    kind = Activity.ADJUDICATION

    @extend_schema(request=shapes.CommentSerializer, responses={201: shapes.CommentSerializer})
    def post(self, request: Request, pk: int) -> Response:
        comment = judging.comment(self.assignee(), pk, **self.read(shapes.CommentSerializer))
        return Response(shapes.CommentSerializer(comment).data, HTTPStatus.CREATED)


def routes(
    kind: Activity, work: type[Serializer], draft: type[Serializer], submit: type[WorkView]
) -> list[URLPattern]:
    """The routes that each kind of work has."""

    @extend_schema_view(
        post=extend_schema(
            request=None, parameters=[_DECLARATION], responses={200: work, 204: None}
        )
    )
    class NextOfKind(Next):
        pass

    @extend_schema_view(put=extend_schema(request=draft, responses=shapes.AssignmentSerializer))
    class DraftOfKind(Draft):
        body = draft

    @extend_schema_view(post=extend_schema(request=None, responses=work))
    class UnskipOfKind(Unskip):
        pass

    return [
        path(f"projects/<slug:slug>/{kind}s/next/", NextOfKind.as_view(kind=kind)),
        path(f"{kind}s/<int:pk>/draft/", DraftOfKind.as_view(kind=kind)),
        path(f"{kind}s/<int:pk>/submit/", submit.as_view(kind=kind)),
        path(f"{kind}s/<int:pk>/skip/", Skip.as_view(kind=kind)),
        path(f"{kind}s/<int:pk>/unskip/", UnskipOfKind.as_view(kind=kind)),
    ]


urlpatterns = [
    *routes(
        Activity.ANNOTATION,
        shapes.AnnotationSerializer,
        shapes.VariantsDraftSerializer,
        SubmitVariants,
    ),
    *routes(
        Activity.REVIEW, shapes.ReviewSerializer, shapes.VerdictsDraftSerializer, SubmitVerdicts
    ),
    *routes(
        Activity.ADJUDICATION,
        shapes.AdjudicationSerializer,
        shapes.VerdictsDraftSerializer,
        SubmitVerdicts,
    ),
    path("annotations/<int:pk>/check/", Check.as_view()),
    path("annotations/<int:pk>/flag/", Flag.as_view()),
    path("annotations/<int:pk>/suggestions/", AskForSuggestions.as_view()),
    path("annotations/<int:pk>/suggestions/<int:job>/", Suggestions.as_view()),
    path("annotations/<int:pk>/feedback/", AskForFeedback.as_view()),
    path("annotations/<int:pk>/feedback/<int:job>/", Feedback.as_view()),
    path("adjudications/<int:pk>/comments/", Comments.as_view()),
]
