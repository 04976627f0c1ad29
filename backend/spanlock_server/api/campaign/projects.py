"""Projects, their settings and their people."""

from http import HTTPStatus
from typing import Any

from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.accounts.services import find_user
from spanlock_server.api.base import Serializer, View
from spanlock_server.lengths import longest
from spanlock_server.projects import qualification, selectors, services
from spanlock_server.projects.models import Invitation, Member, Project, Question, Role
from spanlock_server.workflow.services import staffing


def roles_field(*, required: bool = True) -> serializers.ListField:
    child = serializers.ChoiceField(Role.choices)
    return serializers.ListField(child=child, allow_empty=False, required=required)


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "is_demo", *services.SETTINGS]
        read_only_fields = ["is_demo"]
        # In a form, an absent switch would otherwise be read as off.
        extra_kwargs = {"guidelines": {"required": False}} | {
            field.name: {"default": True} for field in Project._meta.fields if field.default is True
        }


class WorkerProjectSerializer(ProjectSerializer):
    """A crowd worker does not learn how their work is tested."""

    class Meta(ProjectSerializer.Meta):
        fields = ["slug", "name", "description", "language", "guidelines"]


class NewProjectSerializer(ProjectSerializer):
    people = serializers.IntegerField(
        min_value=1,
        required=False,
        help_text="How many will annotate and review. Settings that you leave out suit them.",
    )

    class Meta(ProjectSerializer.Meta):
        fields = [*ProjectSerializer.Meta.fields, "people"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Leave out the defaults, which would otherwise count as chosen."""
        return {name: value for name, value in attrs.items() if name in self.initial_data}


class SettingsSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = services.SETTINGS


class MembershipSerializer(Serializer):
    slug = serializers.CharField(source="project.slug")
    name = serializers.CharField(source="project.name")
    roles = roles_field()


class MemberSerializer(Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(source="user.username")
    pseudonym = serializers.CharField(read_only=True)
    roles = roles_field()
    is_qualified = serializers.BooleanField(default=False)
    attempts_left = serializers.IntegerField(read_only=True, help_text="At the qualification test.")
    state = serializers.CharField(read_only=True)


class MemberChangeSerializer(Serializer):
    roles = roles_field(required=False)
    is_qualified = serializers.BooleanField(required=False)
    state = serializers.ChoiceField(Member.State.choices, required=False)


class InvitationSerializer(Serializer):
    roles = roles_field()
    is_qualified = serializers.BooleanField(default=False)
    note = serializers.CharField(
        max_length=longest(Invitation, "note"), default="", allow_blank=True
    )
    url = serializers.URLField(read_only=True)


class QuestionSerializer(serializers.ModelSerializer[Question]):
    class Meta:
        model = Question
        fields = ["id", "source", "target", "variant"]


class PaperSerializer(Serializer):
    is_qualified = serializers.BooleanField()
    questions = QuestionSerializer(many=True)


class AnswerSerializer(Serializer):
    question = serializers.IntegerField()
    answer = serializers.ChoiceField(Question.Answer.choices)


class SittingSerializer(Serializer):
    answers = AnswerSerializer(many=True)


class MarkedSerializer(Serializer):
    question = serializers.IntegerField(source="question.pk")
    is_right = serializers.BooleanField()
    answer = serializers.CharField(source="question.answer")
    explanation = serializers.CharField(source="question.explanation")


class MarksSerializer(Serializer):
    is_qualified = serializers.BooleanField()
    marks = MarkedSerializer(many=True)


class Projects(View):
    @extend_schema(responses=MembershipSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you are in."""
        return self.paged(MembershipSerializer, selectors.memberships(self.user))

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project, with you as its admin."""
        services.require_creator(self.user)
        actor = services.create_project(self.user, **self.read(NewProjectSerializer))
        return Response(ProjectSerializer(actor.project).data, HTTPStatus.CREATED)


class OneProject(View):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The project's settings. A crowd worker gets only its texts and language."""
        actor = self.actor()
        shown = ProjectSerializer if actor.quota is None else WorkerProjectSerializer
        return Response(shown(actor.project).data)

    @extend_schema(request=SettingsSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        actor = self.actor(Role.ADMIN)
        staffing.change_settings(actor, self.read(SettingsSerializer, partial=True))
        return Response(ProjectSerializer(actor.project).data)


class Members(View):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(MemberSerializer, selectors.members_with_attempts(self.actor()))

    @extend_schema(request=MemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add someone who has an account. Others need an invitation."""
        actor, data = self.actor(Role.ADMIN), self.read(MemberSerializer)
        user = find_user(data["user"]["username"])
        member = services.add_member(actor, user, data["roles"], is_qualified=data["is_qualified"])
        return Response(MemberSerializer(member).data, HTTPStatus.CREATED)


class OneMember(View):
    @extend_schema(request=MemberChangeSerializer, responses=MemberSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change roles, qualify, pause, resume or remove. Their reserved cases are freed."""
        actor = self.actor()
        member = selectors.member(actor, pk)
        changes = self.read(MemberChangeSerializer, partial=True)
        return Response(MemberSerializer(staffing.change_member(actor, member, **changes)).data)


class Attempts(View):
    @extend_schema(request=None, responses=MemberSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Allow one more attempt at the qualification test to someone who has none left."""
        actor = self.actor()
        member = qualification.grant_attempt(actor, selectors.member(actor, pk))
        return Response(MemberSerializer(member).data)


class Invitations(View):
    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """A link that lets one person join, within seven days."""
        actor, data = self.actor(Role.ADMIN), self.read(InvitationSerializer)
        secret = services.invite(
            actor, data["roles"], is_qualified=data["is_qualified"], label=data["note"]
        )
        url = request.build_absolute_uri(reverse("invitation", args=[secret]))
        return Response(InvitationSerializer({**data, "url": url}).data, HTTPStatus.CREATED)


class Qualification(View):
    @extend_schema(responses=PaperSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The questions of your next attempt."""
        actor = self.actor()
        paper = {
            "is_qualified": actor.is_qualified,
            "questions": qualification.next_questions(actor),
        }
        return Response(PaperSerializer(paper).data)

    @extend_schema(request=SittingSerializer, responses=MarksSerializer)
    def post(self, request: Request, slug: str) -> Response:
        actor = self.actor(Role.ANNOTATOR, Role.REVIEWER)
        given = self.read(SittingSerializer)["answers"]
        marks = qualification.submit_answers(
            actor, {item["question"]: item["answer"] for item in given}
        )
        return Response(MarksSerializer({"is_qualified": actor.is_qualified, "marks": marks}).data)


urlpatterns = [
    path("projects/", Projects.as_view()),
    path("projects/<slug:slug>/", OneProject.as_view()),
    path("projects/<slug:slug>/members/", Members.as_view()),
    path("projects/<slug:slug>/members/<int:pk>/", OneMember.as_view()),
    path("projects/<slug:slug>/members/<int:pk>/attempts/", Attempts.as_view()),
    path("projects/<slug:slug>/invitations/", Invitations.as_view()),
    path("projects/<slug:slug>/qualification/", Qualification.as_view()),
]
