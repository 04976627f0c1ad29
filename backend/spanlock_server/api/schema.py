"""What the OpenAPI schema says of every route."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    detail = serializers.CharField()
    attr = serializers.CharField(required=False, allow_null=True, help_text="The field at fault.")
    variant = serializers.IntegerField(required=False, allow_null=True)
    file = serializers.CharField(required=False, allow_blank=True)
    line = serializers.IntegerField(required=False, allow_null=True)


class ErrorsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {"errors": ErrorSerializer(many=True)}  # As an attribute it would hide `errors`.


class Schema(AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> Any:
        refused = self._get_response_for_code(ErrorsSerializer, "4XX")  # type: ignore[no-untyped-call]
        return {**super()._get_response_bodies(direction), "4XX": refused}
