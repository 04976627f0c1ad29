import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assistance", "0001_initial"),
        ("workflow", "0008_drafts_as_rows"),
    ]

    operations = [
        migrations.AddField(
            model_name="assistant",
            name="answered_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assistant",
            name="input_tokens",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assistant",
            name="last_error",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="assistant",
            name="last_error_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assistant",
            name="output_tokens",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assistant",
            name="ranked_to",
            field=models.ForeignKey(
                blank=True,
                help_text="The last case whose original a target was given.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="workflow.case",
            ),
        ),
        migrations.AlterField(
            model_name="trial",
            name="breaks",
            field=models.BooleanField(help_text="Null if the system did not answer.", null=True),
        ),
        migrations.CreateModel(
            name="AssistantAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "digest",
                    models.CharField(help_text="Of its question.", max_length=32, null=True),
                ),
                ("text", models.TextField(blank=True)),
                ("flaw", models.CharField(blank=True, max_length=20)),
                (
                    "assistant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="assistance.assistant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("assistant", "digest"), name="answered_once")
                ],
            },
        ),
    ]
