from django.apps.registry import Apps
from django.db import migrations


def keep_ranks(apps: Apps, schema_editor: object) -> None:
    """Until now, all targets ranked a case together. None need be asked again."""
    cases = apps.get_model("workflow", "Case").objects.exclude(is_corrected=None)
    for target in apps.get_model("assistance", "Assistant").objects.filter(role="target"):
        target.ranked_to = cases.filter(project=target.project_id).order_by("pk").last()
        target.save(update_fields=["ranked_to"])


class Migration(migrations.Migration):
    dependencies = [("assistance", "0002_health_and_answers")]

    operations = [migrations.RunPython(keep_ranks, migrations.RunPython.noop)]
