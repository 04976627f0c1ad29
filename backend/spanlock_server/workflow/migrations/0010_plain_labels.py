from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflow", "0009_plain_names"),
    ]

    operations = [
        migrations.AlterField(
            model_name="case",
            name="stage",
            field=models.CharField(
                choices=[
                    ("open", "To annotate"),
                    ("annotating", "With an annotator"),
                    ("returned", "Returned"),
                    ("checking", "Being checked"),
                    ("review", "In review"),
                    ("adjudication", "In adjudication"),
                    ("complete", "Complete"),
                    ("flagged", "Flagged"),
                    ("relocking", "Updating locks"),
                    ("retired", "Retired"),
                ],
                db_default="open",
                default="open",
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="plantedfault",
            name="kind",
            field=models.CharField(
                choices=[
                    ("new_error", "A new error"),
                    ("lost_reason", "The locked error is no longer an error"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="variant",
            name="screening",
            field=models.CharField(
                blank=True,
                choices=[
                    ("rejected", "Rejected"),
                    ("accepted", "Accepted"),
                    ("sampled", "Passed, and drawn for the audit"),
                    ("passed", "Passed"),
                    ("unread", "The model gave no verdict"),
                ],
                db_default="",
                default="",
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="variant",
            name="status",
            field=models.CharField(
                choices=[
                    ("checking", "Being checked"),
                    ("review", "In review"),
                    ("disputed", "Disputed"),
                    ("accepted", "Accepted"),
                    ("returned", "Returned"),
                    ("refused", "Failed the check"),
                    ("superseded", "Replaced by a newer version"),
                ],
                default="checking",
                max_length=10,
            ),
        ),
    ]
