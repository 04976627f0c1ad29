"""Submissions: files and models, their scores, their cases, and two compared."""

from http import HTTPStatus
from typing import Any

from django.http import HttpResponseBase
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock.scoring.causes import with_causes
from spanlock_server.api.base import Download, ProgressSerializer, Serializer, View
from spanlock_server.downloads import attachment
from spanlock_server.evaluation import outcomes, selectors, splits
from spanlock_server.evaluation.models import Outcome, Submission
from spanlock_server.evaluation.services import resuming, submitting
from spanlock_server.evaluation.services.submitting import DETAILS, MODEL_FIELDS, Listing, Model
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.uploads import received
from spanlock_server.lengths import LONG_TEXT, SHORT_TEXT, longest
from spanlock_server.projects.models import Member
from spanlock_server.releases.selectors import release_for

SCORES_HELP = "As from `spanlock score --json`. If they are on one split, `split` names it."


class SplitSerializer(Serializer):
    split = serializers.CharField(
        required=False, help_text="Where the release has a test split, that is the default."
    )


class EntrySerializer(serializers.ModelSerializer[Submission]):
    class Meta:
        model = Submission
        fields = DETAILS


class NewSubmissionSerializer(EntrySerializer):
    """Either `file` or `system`."""

    is_published = serializers.BooleanField(default=True)
    file = serializers.FileField(required=False, allow_empty_file=True)
    column = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=SHORT_TEXT,
        help_text="The column or key that has the predictions, in a table or a JSON file.",
    )
    system = serializers.CharField(
        required=False,
        max_length=longest(Submission, "system"),
        help_text="`hf:NAME`, or `openai:MODEL` with `endpoint`.",
    )
    api_key = serializers.CharField(required=False, allow_blank=True, max_length=LONG_TEXT)
    extra_body = serializers.JSONField(
        required=False, allow_null=True, help_text="An object, merged into each request."
    )

    class Meta:
        model = Submission
        fields = [*DETAILS, "file", "column", *MODEL_FIELDS]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("file" in attrs) == ("system" in attrs):
            detail = "Give either a file of predictions or a system to run, but not both."
            raise serializers.ValidationError({"file": detail}, code="required")
        return attrs


class ResumeSerializer(Serializer):
    api_key = serializers.CharField(required=False, allow_blank=True, max_length=LONG_TEXT)
    endpoint = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=longest(Submission, "endpoint"),
        help_text="Required again if the endpoint's URL had a query.",
    )


class TokensUsedSerializer(Serializer):
    input = serializers.IntegerField(source="input_tokens")
    output = serializers.IntegerField(source="output_tokens")


class SubmissionSerializer(serializers.ModelSerializer[Submission]):
    """`log` and `tokens_used` are for the owner and admins."""

    url = serializers.SerializerMethodField(help_text="The URL of the submission's page.")
    state = serializers.ChoiceField(Job.State.choices)
    progress = ProgressSerializer(source="job")
    error = serializers.SerializerMethodField(help_text="Why it failed.")
    waiting = serializers.SerializerMethodField(help_text="Why it is still queued.")
    log = serializers.SerializerMethodField()
    tokens_used = serializers.SerializerMethodField()
    scores = serializers.SerializerMethodField(help_text=SCORES_HELP)
    why_no_scores = serializers.SerializerMethodField(
        help_text="Why a finished submission has no scores, if it has none."
    )
    is_baseline = serializers.BooleanField()

    class Meta:
        model = Submission
        fields = [
            *("id", "url", "release", *DETAILS, "is_withdrawn", "is_baseline", "system"),
            *("created_at", "state", "progress", "error", "log", "scores", "is_explained"),
            *("waiting", "tokens_used", "answered_split", "why_no_scores"),
        ]

    def get_url(self, submission: Submission) -> str:
        page = reverse("submission", args=[submission.pk])
        return str(self.context["request"].build_absolute_uri(page))

    def get_error(self, submission: Submission) -> str:
        return submission.job.error if submission.job and not submission.scored_at else ""

    def get_waiting(self, submission: Submission) -> str:
        return "" if submission.scored_at else selectors.waiting_reason(submission)

    @extend_schema_field(TokensUsedSerializer(allow_null=True))
    def get_tokens_used(self, submission: Submission) -> dict[str, int] | None:
        is_shown = submission.endpoint and selectors.manages(self.context["viewer"], submission)
        return TokensUsedSerializer(submission).data if is_shown else None

    def get_log(self, submission: Submission) -> str:
        return submission.log if selectors.manages(self.context["viewer"], submission) else ""

    @extend_schema_field(serializers.DictField(allow_null=True))
    def get_scores(self, submission: Submission) -> dict[str, Any] | None:
        return selectors.scores(self.context["viewer"], submission, self.context["split"])

    def get_why_no_scores(self, submission: Submission) -> str:
        return selectors.why_no_scores(self.context["viewer"], submission, self.context["split"])


class OutcomeFilterSerializer(SplitSerializer):
    unstable = serializers.BooleanField(default=False)
    action = serializers.CharField(required=False, max_length=SHORT_TEXT)
    distance = serializers.CharField(required=False, max_length=SHORT_TEXT)
    error_type = serializers.CharField(required=False, max_length=SHORT_TEXT)
    subset = serializers.CharField(required=False, max_length=SHORT_TEXT)
    frequency = serializers.CharField(required=False, max_length=SHORT_TEXT)
    part_of_speech = serializers.CharField(required=False, max_length=SHORT_TEXT)


class OutcomeSerializer(Serializer):
    number = serializers.IntegerField(help_text="The case's place in the release, from 1.")
    id = serializers.CharField()
    subset = serializers.CharField(allow_blank=True)
    split = serializers.CharField(allow_blank=True)
    samples = serializers.ListField(child=serializers.DictField())

    def to_representation(self, instance: Outcome) -> dict[str, Any]:
        return {"number": instance.number, "split": instance.split, **with_causes(instance.result)}


class DifferenceSerializer(Serializer):
    first = serializers.FloatField()
    second = serializers.FloatField()
    difference = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    p_value = serializers.FloatField()


class ComparisonSerializer(Serializer):
    figures = serializers.DictField(child=DifferenceSerializer())
    causes = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()),
        help_text="The inconsistent variants by cause, for `first` and `second`.",
    )
    warnings = serializers.ListField(child=serializers.CharField())
    split = serializers.CharField(allow_blank=True, help_text="Empty for the whole release.")


class SubmissionView(View):
    viewer: Member | None = None
    split = ""

    def get_serializer_context(self) -> dict[str, Any]:
        return {**super().get_serializer_context(), "viewer": self.viewer, "split": self.split}

    def submission(self) -> tuple[Member, Submission]:
        self.viewer, submission = selectors.submission_for(self.user, self.kwargs["pk"])
        return self.viewer, submission

    def answer(self, submission: Submission, status: int = HTTPStatus.OK) -> Response:
        context = self.get_serializer_context()
        return Response(SubmissionSerializer(submission, context=context).data, status)


class Submissions(SubmissionView):
    @extend_schema(responses=SubmissionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Your submissions to a release. Admins get everyone's."""
        self.viewer, release = release_for(self.user, pk)
        return self.paged(SubmissionSerializer, selectors.submissions(self.viewer, release))

    @extend_schema(request=NewSubmissionSerializer, responses={201: SubmissionSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Upload predictions, or name a model for the server to run. Then poll the submission."""
        self.viewer, release = release_for(self.user, pk)
        data = self.read(NewSubmissionSerializer)
        listing = Listing(**{name: data[name] for name in DETAILS if name in data})
        if "file" in data:
            file, column = received(data["file"]), data["column"]
            submission = submitting.submit_file(self.viewer, release, listing, file, column=column)
        else:
            model = Model(**{name: data[name] for name in MODEL_FIELDS if name in data})
            submission = submitting.submit_model(self.viewer, release, listing, model)
        return self.answer(submission, HTTPStatus.CREATED)


class OneSubmission(SubmissionView):
    @extend_schema(parameters=[SplitSerializer], responses=SubmissionSerializer)
    def get(self, request: Request, pk: int) -> Response:
        self.split = self.query(SplitSerializer).get("split", "")
        return self.answer(self.submission()[1])

    @extend_schema(request=EntrySerializer, responses=SubmissionSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Describe your submission, publish it or make it private."""
        actor, submission = self.submission()
        changes = self.read(EntrySerializer, partial=True)
        return self.answer(submitting.change(actor, submission, changes))


class Cancel(SubmissionView):
    @extend_schema(request=None, responses=SubmissionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Stop a submission that has no score yet. It uses no quota."""
        return self.answer(submitting.cancel(*self.submission()))


class Resume(SubmissionView):
    @extend_schema(request=ResumeSerializer, responses=SubmissionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Go on with your failed or cancelled run. The answers so far are not asked again."""
        return self.answer(resuming.resume(*self.submission(), **self.read(ResumeSerializer)))


class Withdraw(SubmissionView):
    @extend_schema(request=None, responses=SubmissionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Take a submission off the leaderboard for good."""
        return self.answer(submitting.withdraw(*self.submission()))


class Predictions(Download, SubmissionView):
    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The lines that were scored, for the owner and admins. See `answered_split`."""
        lines = selectors.predictions(*self.submission())
        content = "".join(f"{line}\n" for line in lines).encode()
        return attachment(f"predictions-{pk}.txt", "text/plain; charset=utf-8", content)


class Outcomes(SubmissionView):
    @extend_schema(parameters=[OutcomeFilterSerializer], responses=OutcomeSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The result for each case. Filters take the labels of the score's `breakdowns`."""
        actor, submission = self.submission()
        wanted = outcomes.Filter(**self.query(OutcomeFilterSerializer))
        return self.paged(OutcomeSerializer, outcomes.outcomes(actor, submission, wanted))


class Comparison(SubmissionView):
    @extend_schema(parameters=[SplitSerializer], responses=ComparisonSerializer)
    def get(self, request: Request, pk: int, other: int) -> Response:
        """The paired test. Each difference is `other` minus this submission."""
        actor, first = self.submission()
        second = selectors.submission_for(self.user, other)[1]
        split = splits.chosen(first.release, self.query(SplitSerializer).get("split", ""))
        tested = outcomes.paired_test(actor, first, second, split)
        causes = dict(zip(("first", "second"), tested.causes, strict=False))
        answer = {"figures": tested, "causes": causes, "warnings": tested.warnings, "split": split}
        return Response(ComparisonSerializer(answer).data)


urlpatterns = [
    path("releases/<int:pk>/submissions/", Submissions.as_view()),
    path("submissions/<int:pk>/", OneSubmission.as_view()),
    path("submissions/<int:pk>/cancel/", Cancel.as_view()),
    path("submissions/<int:pk>/resume/", Resume.as_view()),
    path("submissions/<int:pk>/withdraw/", Withdraw.as_view()),
    path("submissions/<int:pk>/predictions/", Predictions.as_view(), name="predictions"),
    path("submissions/<int:pk>/cases/", Outcomes.as_view()),
    path("submissions/<int:pk>/compare/<int:other>/", Comparison.as_view()),
]
