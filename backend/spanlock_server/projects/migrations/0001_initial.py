import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "slug",
                    models.SlugField(
                        help_text="Part of the project's address; fixed.", unique=True
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=2000)),
                (
                    "guidelines",
                    models.TextField(
                        help_text="Markdown. HTML is shown as text.", max_length=50000
                    ),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "variants_per_case",
                    models.PositiveSmallIntegerField(
                        default=5,
                        help_text="Cases that someone holds or has submitted keep their number.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10),
                        ],
                        verbose_name="variants a case",
                    ),
                ),
                (
                    "allow_replace",
                    models.BooleanField(default=True, verbose_name="allow replacing"),
                ),
                ("allow_insert", models.BooleanField(default=True, verbose_name="allow inserting")),
                (
                    "allow_delete",
                    models.BooleanField(
                        default=True,
                        help_text="Submitted variants stand, whatever they do.",
                        verbose_name="allow deleting",
                    ),
                ),
                (
                    "max_edits",
                    models.PositiveSmallIntegerField(
                        default=4,
                        help_text="Holds from the next submit. Submitted variants stand.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="most edits a variant",
                    ),
                ),
                (
                    "max_changed_tokens",
                    models.PositiveSmallIntegerField(
                        default=12,
                        help_text="Holds from the next submit. Submitted variants stand.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(200),
                        ],
                        verbose_name="most changed tokens",
                    ),
                ),
                (
                    "suggestions",
                    models.BooleanField(
                        default=False,
                        help_text="From a masked language model. Variants that use one are marked as assisted.",
                        verbose_name="suggest replacements",
                    ),
                ),
                (
                    "reviewers_per_variant",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="Holds for open rounds too. Decided variants stand.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5),
                        ],
                        verbose_name="reviewers a variant",
                    ),
                ),
                (
                    "review_share",
                    models.PositiveSmallIntegerField(
                        default=100,
                        help_text="The rest are marked unreviewed. Cases that have entered review stay in it.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="share of cases reviewed (%)",
                    ),
                ),
                (
                    "max_rounds",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="Then the case goes to another. Holds as each round ends.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10),
                        ],
                        verbose_name="rounds an annotator",
                    ),
                ),
                (
                    "lease_minutes",
                    models.PositiveSmallIntegerField(
                        default=60,
                        help_text="Each saved draft renews it, at the length then set.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="lease (minutes)",
                    ),
                ),
                (
                    "return_hours",
                    models.PositiveSmallIntegerField(
                        default=72,
                        help_text="Holds for work returned from now on.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(720),
                        ],
                        verbose_name="time to take up returned work (hours)",
                    ),
                ),
                (
                    "requires_qualification",
                    models.BooleanField(
                        default=True,
                        help_text="Nobody gets new work before passing. Work in hand can be finished.",
                        verbose_name="require the qualification test",
                    ),
                ),
                (
                    "pass_mark",
                    models.PositiveSmallIntegerField(
                        default=80,
                        help_text="Those who have passed stay qualified.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="pass mark (%)",
                    ),
                ),
                (
                    "gold_share",
                    models.PositiveSmallIntegerField(
                        default=10,
                        help_text="Of reviews from now on, once there are gold items.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="share of gold items (%)",
                    ),
                ),
                (
                    "gold_threshold",
                    models.PositiveSmallIntegerField(
                        default=70,
                        help_text="Holds from each reviewer's next gold item.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="pause under gold accuracy (%)",
                    ),
                ),
                (
                    "gold_minimum",
                    models.PositiveSmallIntegerField(
                        default=15,
                        help_text="Nobody is paused on fewer than these.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="gold variants before a pause",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Order of joining; makes the pseudonym."),
                ),
                ("is_admin", models.BooleanField(default=False)),
                ("is_annotator", models.BooleanField(default=False)),
                ("is_reviewer", models.BooleanField(default=False)),
                ("is_researcher", models.BooleanField(default=False)),
                ("is_qualified", models.BooleanField(default=False)),
                ("signed_up_here", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("paused", "Paused"),
                            ("removed", "Removed"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("pause_reason", models.TextField(blank=True)),
                ("active_since", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="members",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                ("roles", models.JSONField()),
                ("is_qualified", models.BooleanField(default=False)),
                ("note", models.CharField(blank=True, max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="invitations",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(help_text="The original, with its error.", max_length=500),
                ),
                ("target", models.CharField(help_text="The original, corrected.", max_length=500)),
                ("variant", models.CharField(help_text="The variant's source.", max_length=500)),
                (
                    "answer",
                    models.CharField(
                        choices=[
                            ("sound", "Sound: correct and faithful"),
                            ("incorrect", "Not correct: it adds an error"),
                            (
                                "unfaithful",
                                "Not faithful: the locked error is gone or needs another fix",
                            ),
                        ],
                        max_length=10,
                    ),
                ),
                ("explanation", models.CharField(max_length=1000)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Sitting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("right", models.PositiveSmallIntegerField()),
                ("asked", models.PositiveSmallIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sittings",
                        to="projects.member",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="member_once"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(
                fields=("project", "number"), name="member_number_once"
            ),
        ),
    ]
