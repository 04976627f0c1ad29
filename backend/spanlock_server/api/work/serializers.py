"""The shapes of annotations, reviews and adjudications."""

from typing import Any

from rest_framework import serializers

from spanlock.edits import Edit
from spanlock.files.limits import MAX_SENTENCE_CHARACTERS
from spanlock.locks import Lock
from spanlock_server.api.base import Serializer
from spanlock_server.lengths import LONG_TEXT

# Generous bounds on a request's size. The project's own limits are far lower.
MOST_VARIANTS, MOST_EDITS = 50, 500
DRAFT_VERSION = "The version of the draft that you last saw. If a newer one exists, you get 409."
TAKE_NEXT = "Also take your next case, and answer with it."


def several(serializer: type[Serializer], most: int, **options: Any) -> Any:
    return serializers.ListSerializer(child=serializer(), max_length=most, **options)


def text(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=LONG_TEXT, **options)


def other_targets(**options: Any) -> serializers.ListField:
    target = serializers.CharField(allow_blank=True, max_length=MAX_SENTENCE_CHARACTERS)
    return serializers.ListField(
        child=target, help_text="The references after the first.", **options
    )


def edits_of(data: Any) -> tuple[Edit, ...]:
    return tuple(Edit(**edit) for edit in data["edits"])


# What people send


class SpanSerializer(Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class EditSerializer(SpanSerializer):
    text = text(allow_blank=True, default="")


class WrittenSerializer(Serializer):
    edits = several(EditSerializer, MOST_EDITS)
    assisted = serializers.BooleanField(default=False)


class VariantsSerializer(Serializer):
    variants = several(WrittenSerializer, MOST_VARIANTS)
    version = serializers.IntegerField(required=False, help_text=DRAFT_VERSION)


class VariantsSubmitSerializer(VariantsSerializer):
    next = serializers.BooleanField(default=False, help_text=TAKE_NEXT)


class JudgedSerializer(Serializer):
    variant = serializers.IntegerField()
    correct = serializers.BooleanField()
    faithful = serializers.BooleanField()
    comment = text(allow_blank=True, default="")


class VerdictsSerializer(Serializer):
    verdicts = several(JudgedSerializer, MOST_VARIANTS)
    version = serializers.IntegerField(required=False, help_text=DRAFT_VERSION)
    next = serializers.BooleanField(default=False, help_text=TAKE_NEXT)


class VariantsDraftSerializer(Serializer):
    draft = several(WrittenSerializer, MOST_VARIANTS)
    version = serializers.IntegerField(help_text="The version that this draft was made from.")


class HalfJudgedSerializer(JudgedSerializer):
    correct = serializers.BooleanField(allow_null=True)
    faithful = serializers.BooleanField(allow_null=True)
    comment = text(allow_blank=True, default="", trim_whitespace=False)


class VerdictsDraftSerializer(VariantsDraftSerializer):
    draft = several(HalfJudgedSerializer, MOST_VARIANTS)


class ReasonSerializer(Serializer):
    reason = text()


class AskSerializer(Serializer):
    edits = several(EditSerializer, MOST_EDITS)
    word = serializers.IntegerField(min_value=0, help_text="A token of the original.")


class CommentSerializer(Serializer):
    author = serializers.CharField(read_only=True)
    text = text()
    at = serializers.DateTimeField(read_only=True)


# What they get


class LockSerializer(SpanSerializer):
    correction = serializers.CharField()
    type = serializers.CharField()
    reference = serializers.IntegerField(
        required=False, help_text="Absent for `target`; 1 for the first of `other_targets`."
    )

    def to_representation(self, instance: Any) -> Any:
        return instance.as_dict() if isinstance(instance, Lock) else instance


class AssignmentSerializer(Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    version = serializers.IntegerField()
    leased_until = serializers.DateTimeField()


class SubmittedSerializer(AssignmentSerializer):
    next = serializers.DictField(
        required=False,
        allow_null=True,
        help_text="If you asked for it: what “next” answers, or null if no case is waiting. It is"
        " left out if “next” would refuse you.",
    )


class LanguageSerializer(Serializer):
    code = serializers.CharField()
    direction = serializers.CharField(help_text="ltr or rtl.")
    unwritten_space = serializers.CharField(
        help_text="A pattern for the spaces between tokens that are not shown. Empty for none."
    )


class WorkSerializer(Serializer):
    id = serializers.IntegerField()
    progress = serializers.CharField(help_text="In a study: “Case 3 of 10”. Otherwise empty.")
    language = LanguageSerializer()
    tokens = serializers.ListField(child=serializers.CharField())
    locks = LockSerializer(many=True)
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()
    other_targets = other_targets()
    leased_until = serializers.DateTimeField()
    version = serializers.IntegerField()


class SlotSerializer(WrittenSerializer):
    accepted = serializers.BooleanField()
    synthetic = serializers.BooleanField(required=False, help_text="A program wrote this draft.")
    reasons = serializers.ListField(child=serializers.CharField())


class RulesSerializer(Serializer):
    actions = serializers.ListField(child=serializers.CharField())
    max_edits = serializers.IntegerField()
    max_changed_tokens = serializers.IntegerField()
    rounds = serializers.IntegerField()
    suggestions = serializers.BooleanField()
    targets = serializers.ListField(child=serializers.CharField(), help_text="Systems, by name.")
    token_pattern = serializers.CharField()


class AnnotationSerializer(WorkSerializer):
    case = serializers.IntegerField()
    round = serializers.IntegerField()
    is_return = serializers.BooleanField()
    variants = SlotSerializer(many=True)
    spares = serializers.ListField(child=EditSerializer(many=True), help_text="Further drafts.")
    rules = RulesSerializer()
    draft = WrittenSerializer(many=True, allow_null=True)


class WarningSerializer(Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()


class FindingSerializer(WarningSerializer):
    level = serializers.CharField()
    variant = serializers.IntegerField(allow_null=True)


class FindingsSerializer(Serializer):
    findings = FindingSerializer(many=True)


class SuggestionsSerializer(Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    error = serializers.CharField()
    words = serializers.ListField(child=serializers.CharField(), source="result.words", default=[])
    span = SpanSerializer(
        source="result.span",
        default=None,
        allow_null=True,
        help_text="The tokens of the original that each word replaces. Null until it is done.",
    )


class EffectSerializer(Serializer):
    variant = serializers.IntegerField()
    system = serializers.CharField()
    changes = serializers.ListField(
        child=serializers.CharField(),
        allow_null=True,
        help_text="Empty if none. Null if the system did not answer.",
    )


class FeedbackSerializer(Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    effects = EffectSerializer(many=True, help_text="Those of the systems that have answered.")
    silent = serializers.ListField(
        child=serializers.CharField(), help_text="The systems that failed."
    )


class VariantSerializer(Serializer):
    id = serializers.IntegerField()
    number = serializers.IntegerField(help_text="Its place in the case, from 1.")
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()
    other_targets = other_targets()
    edits = EditSerializer(many=True)
    warnings = WarningSerializer(many=True)


class JudgingSerializer(WorkSerializer):
    draft = HalfJudgedSerializer(many=True, allow_null=True)


class ReviewSerializer(JudgingSerializer):
    variants = VariantSerializer(many=True)
    follows_fault = serializers.BooleanField(
        help_text="Your last review of this case had a planted error in place of this variant."
    )


class GivenSerializer(Serializer):
    by = serializers.CharField()
    correct = serializers.BooleanField()
    faithful = serializers.BooleanField()
    comment = serializers.CharField()


class JudgedVariantSerializer(VariantSerializer):
    round = serializers.IntegerField()
    status = serializers.CharField()
    verdicts = GivenSerializer(many=True)


class AdjudicationSerializer(JudgingSerializer):
    variants = JudgedVariantSerializer(many=True)
    earlier = JudgedVariantSerializer(many=True)
    comments = CommentSerializer(many=True)
