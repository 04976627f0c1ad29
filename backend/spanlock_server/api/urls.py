from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from spanlock_server.api.errors import no_such_route

MODULES = [
    "campaign.projects",
    "work.views",
    "campaign.cases",
    "data.corpora",
    "data.releases",
    "data.transfer",
    "campaign.stats",
    "campaign.quality",
    "campaign.studies",
    "campaign.assistants",
    "evaluation.submissions",
    "evaluation.leaderboards",
]

# Swagger UI styles its elements inline and draws its icons from data URLs.
_loosened = csp_update({"style-src": [SELF, UNSAFE_INLINE], "img-src": [SELF, "data:"]})

_reference = SpectacularSwaggerSplitView.as_view(
    url_name="api:schema", template_name="api_reference.html"
)

app_name = "api"
urlpatterns = [
    *(path("", include(f"spanlock_server.api.{module}")) for module in MODULES),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", _loosened(_reference), name="docs"),
    re_path("", no_such_route),
]
