from django.urls import include, path

MODULES = [
    "languages",
    "accounts.signing_in",
    "campaign.projects",
    "campaign.people",
    "campaign.questions",
    "work.qualification",
    "work.editors",
    "campaign.dashboard",
    "campaign.case_browser",
    "campaign.quality",
    "campaign.studies",
    "work.crowd",
    "accounts.reminders",
    "campaign.assistants",
    "campaign.cases",
    "data.corpora",
    "data.releases",
    "data.transfer",
    "evaluation.leaderboards",
    "evaluation.submitting",
    "evaluation.submissions",
    "evaluation.outcomes",
    "evaluation.across",
    "accounts.tokens",
]

urlpatterns = [path("", include(f"spanlock_server.web.{module}")) for module in MODULES]
