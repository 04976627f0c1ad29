"""The Celery application. It finds each app's `tasks` module."""

from celery import Celery

app = Celery("spanlock")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
