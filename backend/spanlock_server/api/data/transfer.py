"""Export a whole project, and restore one."""

from http import HTTPStatus

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from spanlock_server.api.base import Download, Serializer, View
from spanlock_server.downloads import attachment
from spanlock_server.jobs import uploads
from spanlock_server.transfer import exporting, restoring


class RestoreSerializer(Serializer):
    file = serializers.FileField()
    slug = serializers.SlugField(
        default="", allow_blank=True, help_text="Default: the slug of the exported project."
    )


class RestoredSerializer(Serializer):
    slug = serializers.CharField(source="admin.project.slug")
    accounts = serializers.DictField(
        child=serializers.CharField(), help_text="Each new account, by its name in the export."
    )


class ProjectExport(Download):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The project with its whole history, streamed. It holds user names, and no secret."""
        actor = self.actor()
        name = exporting.file_name(actor.project)
        return attachment(name, "application/zip", exporting.export_project(actor))


class Restores(View):
    @extend_schema(
        request={"multipart/form-data": RestoreSerializer}, responses={201: RestoredSerializer}
    )
    def post(self, request: Request) -> Response:
        """For a superuser, who becomes the project's admin. Its people get new accounts."""
        restoring.require_operator(self.user)
        data = self.read(RestoreSerializer)
        restored = restoring.restore_upload(self.user, uploads.received(data["file"]), data["slug"])
        return Response(RestoredSerializer(restored).data, HTTPStatus.CREATED)


urlpatterns = [
    path("projects/<slug:slug>/export/", ProjectExport.as_view()),
    path("restores/", Restores.as_view()),
]
