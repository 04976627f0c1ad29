"""Probes have no routes here: see `middleware.PROBES`."""

from django.urls import include, path

from spanlock_server.config import failures

urlpatterns = [
    path("api/v1/", include("spanlock_server.api.urls")),
    path("", include("spanlock_server.web.urls")),
]
handler500 = failures.server_error
