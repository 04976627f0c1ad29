from django.urls import include, path

from spanlock_server.config import health

urlpatterns = [
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("api/v1/", include("spanlock_server.api.urls")),
    path("", include("spanlock_server.web.urls")),
]
