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
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("version", models.CharField(max_length=40)),
                (
                    "description",
                    models.TextField(
                        blank=True, help_text="Markdown, for the dataset card.", max_length=5000
                    ),
                ),
                (
                    "license",
                    models.CharField(
                        blank=True,
                        help_text="An identifier such as cc-by-4.0.",
                        max_length=60,
                        verbose_name="licence",
                    ),
                ),
                (
                    "terms",
                    models.TextField(
                        blank=True,
                        help_text="What the corpora's owners allow. Markdown.",
                        max_length=5000,
                    ),
                ),
                ("citation", models.TextField(blank=True, help_text="BibTeX.", max_length=5000)),
                (
                    "hides_targets",
                    models.BooleanField(
                        default=False,
                        help_text="Researchers get the inputs and aggregate figures only.",
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("work", "Frozen from this project"),
                            ("file", "Loaded from a file"),
                            ("robustgec", "The released RobustGEC"),
                        ],
                        default="work",
                        max_length=10,
                    ),
                ),
                ("chosen_subsets", models.JSONField(default=list, help_text="Empty for all.")),
                ("splits", models.JSONField(help_text="See `spanlock.splits.Splits`.", null=True)),
                ("case_count", models.PositiveIntegerField(default=0)),
                (
                    "checksum",
                    models.CharField(blank=True, help_text="SHA-256 of its JSONL.", max_length=64),
                ),
                ("contents", models.JSONField(default=dict, help_text="See `contents.Contents`.")),
                (
                    "left_out",
                    models.JSONField(default=list, help_text="A list of {code, reason, cases}."),
                ),
                (
                    "card",
                    models.JSONField(
                        default=dict, help_text="The date, tools, agreement and facts."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "archive",
                    models.ForeignKey(
                        help_text="Written once, so that its bytes outlast any upgrade.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="jobs.upload",
                    ),
                ),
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
                        related_name="releases",
                        to="projects.project",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.upload",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="FrozenCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Its place in the release, from 1."),
                ),
                ("subset", models.TextField(blank=True)),
                ("split", models.TextField(blank=True)),
                ("line", models.TextField(help_text="The case as a line of the release's JSONL.")),
                (
                    "release",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="releases.release",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "version"), name="release_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="frozencase",
            constraint=models.UniqueConstraint(fields=("release", "number"), name="case_once"),
        ),
    ]
