"""What the OpenAPI schema says of every route."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    detail = serializers.CharField()
    attr = serializers.CharField(
        required=False, allow_null=True, help_text="The field that is wrong."
    )
    variant = serializers.IntegerField(required=False, allow_null=True)
    file = serializers.CharField(required=False, allow_blank=True)
    line = serializers.IntegerField(required=False, allow_null=True)


class ErrorsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {"errors": ErrorSerializer(many=True)}  # As an attribute it would hide `errors`.


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            errors = self.resolve_serializer(ErrorsSerializer(), "response").ref
            content = {"application/json": {"schema": errors}}
            operation["responses"]["4XX"] = {"content": content, "description": ""}
        return operation
