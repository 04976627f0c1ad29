from typing import Any

from django.db import migrations
from django.db.models.functions import Lower


def revoke_tokens(apps: Any, schema_editor: Any) -> None:
    workers = apps.get_model("crowd", "Worker").objects.values("member__user")
    apps.get_model("knox", "AuthToken").objects.filter(user__in=workers).delete()


def mark_recalled(apps: Any, schema_editor: Any) -> None:
    workers = apps.get_model("crowd", "Worker").objects.annotate(known_as=Lower("platform_id"))
    recalls = apps.get_model("audit", "Event").objects.filter(verb="work.recalled", case=None)
    for event in recalls:
        team = workers.filter(study__project=event.project_id)
        named = team.filter(member__user__username=event.data["member"])
        team.filter(known_as__in=named.values("known_as")).update(is_recalled=True)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_studies_and_reminders"),
        ("audit", "0001_initial"),
        ("crowd", "0002_coming_back"),
    ]

    operations = [
        migrations.RunPython(revoke_tokens, migrations.RunPython.noop),
        migrations.RunPython(mark_recalled, migrations.RunPython.noop),
    ]
