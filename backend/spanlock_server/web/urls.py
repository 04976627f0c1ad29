from django.urls import include, path

MODULES = [
    "accounts",
    "projects",
    "people",
    "qualification",
    "work",
    "dashboard",
    "cases",
    "corpora",
    "releases",
    "transfer",
    "leaderboards",
    "submitting",
    "submissions",
    "outcomes",
    "tokens",
]

urlpatterns = [path("", include(f"spanlock_server.web.{module}")) for module in MODULES]
