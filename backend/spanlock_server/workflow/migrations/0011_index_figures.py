from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflow", "0010_plain_labels"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("is_corrected", None), ("stage", "open")),
                fields=["project", "stage", "id"],
                name="case_unranked",
            ),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                condition=models.Q(("status", "accepted")),
                fields=["project", "id"],
                name="variant_accepted",
            ),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                condition=models.Q(("screening", ""), _negated=True),
                fields=["project", "screening", "status", "case"],
                name="variant_screened",
            ),
        ),
    ]
