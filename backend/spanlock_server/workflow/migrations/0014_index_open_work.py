from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0013_plainer_hints"),
        ("workflow", "0013_index_touched"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="assignment",
            name="assignment_gold",
        ),
        migrations.RemoveIndex(
            model_name="assignment",
            name="assignment_excludes",
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("excludes_member", True)),
                fields=["member", "case", "excludes_member"],
                name="assignment_excludes",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("kind", "review"), ("state", "submitted")),
                fields=["member", "id"],
                name="assignment_reviewed",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("is_gold", True)),
                fields=["member", "id"],
                name="assignment_gold",
            ),
        ),
        migrations.AddIndex(
            model_name="round",
            index=models.Index(fields=["cause"], name="round_cause"),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                condition=models.Q(("status", "accepted"), _negated=True),
                fields=["project", "status", "screening"],
                name="variant_unaccepted",
            ),
        ),
    ]
