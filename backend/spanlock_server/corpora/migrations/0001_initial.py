import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="The subset of sentences that name none.", max_length=200
                    ),
                ),
                (
                    "splits_hyphens",
                    models.BooleanField(default=True, help_text="Typed text follows suit."),
                ),
                ("file_names", models.JSONField(default=list)),
                ("options", models.JSONField(default=dict, help_text="See `Recipe`.")),
                (
                    "is_preview",
                    models.BooleanField(
                        default=False, help_text="No import has been asked for yet."
                    ),
                ),
                ("case_count", models.PositiveIntegerField(default=0)),
                (
                    "report",
                    models.JSONField(
                        default=dict, help_text="What the import took, left out and doubted."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corpora",
                        to="projects.project",
                    ),
                ),
                ("uploads", models.ManyToManyField(related_name="+", to="jobs.upload")),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.TextField()),
                ("target", models.TextField(blank=True)),
                ("stored_locks", models.JSONField(default=list)),
                ("external_id", models.TextField(blank=True)),
                ("subset", models.TextField(blank=True)),
                ("extra", models.JSONField(default=dict)),
                (
                    "number",
                    models.PositiveIntegerField(
                        default=0, help_text="Its place in the file, from 1."
                    ),
                ),
                (
                    "fingerprint",
                    models.BigIntegerField(
                        db_index=True, default=0, help_text="Of the text as read."
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="originals",
                        to="corpora.corpus",
                    ),
                ),
            ],
        ),
    ]
