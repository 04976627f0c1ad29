import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("projects", "0001_initial"),
        ("releases", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Leaderboard",
            fields=[
                (
                    "release",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="releases.release",
                    ),
                ),
                (
                    "is_public",
                    models.BooleanField(
                        default=False,
                        help_text="Anyone with the address sees the published entries, and no sentence or account.",
                        verbose_name="public",
                    ),
                ),
                (
                    "daily_quota",
                    models.PositiveSmallIntegerField(
                        default=20,
                        help_text="Submissions a researcher a day. Failures don't count; 0 closes the leaderboard.",
                        validators=[django.core.validators.MaxValueValidator(10000)],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=100)),
                (
                    "family",
                    models.CharField(
                        blank=True,
                        help_text="The kind of system, such as seq2seq, seq2edit or LLM.",
                        max_length=40,
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=2000)),
                (
                    "link",
                    models.CharField(
                        blank=True,
                        help_text="A paper or a repository.",
                        max_length=500,
                        validators=[
                            django.core.validators.URLValidator(
                                ["http", "https"], message="Give an http:// or https:// URL."
                            )
                        ],
                    ),
                ),
                (
                    "is_published",
                    models.BooleanField(
                        default=True,
                        help_text="Otherwise only you and the project's admins see it.",
                        verbose_name="publish on the leaderboard",
                    ),
                ),
                ("is_withdrawn", models.BooleanField(default=False)),
                (
                    "system",
                    models.CharField(
                        blank=True, help_text="Empty for an uploaded file.", max_length=200
                    ),
                ),
                ("endpoint", models.CharField(blank=True, max_length=500)),
                ("prompt", models.TextField(blank=True, max_length=4000)),
                (
                    "sealed_key",
                    models.TextField(
                        blank=True, help_text="Encrypted, and kept only during the run."
                    ),
                ),
                ("log", models.TextField(blank=True)),
                (
                    "scores",
                    models.JSONField(
                        help_text="As `spanlock score --json` prints them.", null=True
                    ),
                ),
                ("scored_at", models.DateTimeField(null=True)),
                (
                    "is_explained",
                    models.BooleanField(default=False, help_text="Its outcomes match its scores."),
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
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="projects.member",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="releases.release",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="output",
                        serialize=False,
                        to="evaluation.submission",
                    ),
                ),
                ("packed", models.BinaryField()),
                ("warnings", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="The case's place in the release, from 1."
                    ),
                ),
                (
                    "variants",
                    models.TextField(
                        help_text="To filter by: “[unstable/insert/0]” for each variant."
                    ),
                ),
                ("error_types", models.TextField(help_text="To filter by: “[DET][NOUN]”.")),
                ("packed", models.BinaryField()),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outcomes",
                        to="evaluation.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)), fields=("release",), name="baseline_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.UniqueConstraint(
                fields=("submission", "number"), name="outcome_once"
            ),
        ),
    ]
