import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Case",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("open", "To annotate"),
                            ("annotating", "With an annotator"),
                            ("returned", "Returned"),
                            ("checking", "Being checked"),
                            ("review", "In review"),
                            ("adjudication", "In adjudication"),
                            ("complete", "Complete"),
                            ("flagged", "Flagged"),
                            ("relocking", "Getting new locks"),
                            ("retired", "Retired"),
                        ],
                        db_default="open",
                        default="open",
                        max_length=12,
                    ),
                ),
                (
                    "seats",
                    models.PositiveSmallIntegerField(
                        db_default=1, default=1, help_text="How many more people the stage needs."
                    ),
                ),
                (
                    "wanted",
                    models.PositiveSmallIntegerField(
                        help_text="How many variants complete it. Fixed when work on it begins.",
                        null=True,
                    ),
                ),
                (
                    "seed",
                    models.JSONField(
                        help_text="Imported drafts to start from: a list of {edits, origin, reason}.",
                        null=True,
                    ),
                ),
                (
                    "note",
                    models.TextField(
                        blank=True,
                        db_default="",
                        default="",
                        help_text="Why it is flagged or retired.",
                    ),
                ),
                ("completed_on", models.DateField(null=True)),
                (
                    "original",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="case",
                        to="corpora.original",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="projects.member",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="comments",
                        to="workflow.case",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveSmallIntegerField(
                        default=1, help_text="Starts anew with each author."
                    ),
                ),
                ("is_closed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="projects.member",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="workflow.case",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="case",
            name="gold_round",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="workflow.round",
            ),
        ),
        migrations.AddField(
            model_name="case",
            name="round",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="workflow.round",
            ),
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("annotation", "Annotation"),
                            ("review", "Review"),
                            ("adjudication", "Adjudication"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("submitted", "Submitted"),
                            ("expired", "Expired"),
                            ("skipped", "Skipped"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="held",
                        max_length=10,
                    ),
                ),
                (
                    "round_number",
                    models.PositiveSmallIntegerField(default=1, help_text="Of an annotation."),
                ),
                ("is_return", models.BooleanField(default=False)),
                (
                    "bars",
                    models.BooleanField(
                        default=False, help_text="They are not offered this case again."
                    ),
                ),
                ("is_gold", models.BooleanField(default=False)),
                ("gold_judged", models.PositiveSmallIntegerField(default=0)),
                ("gold_right", models.PositiveSmallIntegerField(default=0)),
                ("leased_until", models.DateTimeField()),
                ("draft", models.JSONField(null=True)),
                ("version", models.PositiveIntegerField(default=0, help_text="Of the draft.")),
                (
                    "digest",
                    models.CharField(blank=True, help_text="Of what was submitted.", max_length=64),
                ),
                ("seconds", models.PositiveIntegerField(default=0, help_text="Active time.")),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="projects.member",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="workflow.case",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        help_text="The round that it judges; for an annotation, the round that it follows.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="workflow.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("round_number", models.PositiveSmallIntegerField()),
                (
                    "slot",
                    models.PositiveSmallIntegerField(
                        help_text="Its place among the case's, from 0."
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("person", "person"),
                            ("model-written", "model-written"),
                            ("synthetic", "synthetic"),
                            ("imported", "imported"),
                        ],
                        max_length=20,
                    ),
                ),
                ("assisted", models.BooleanField(default=False)),
                ("edits", models.JSONField()),
                ("source", models.TextField()),
                ("target", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("checking", "Being checked"),
                            ("review", "In review"),
                            ("disputed", "Disputed"),
                            ("accepted", "Accepted"),
                            ("returned", "Returned"),
                            ("refused", "Failed the check"),
                            ("superseded", "Superseded"),
                        ],
                        default="checking",
                        max_length=10,
                    ),
                ),
                (
                    "approval",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reviewed", "reviewed"),
                            ("adjudicated", "adjudicated"),
                            ("unreviewed", "unreviewed"),
                            ("demo", "demo"),
                        ],
                        max_length=20,
                    ),
                ),
                ("warnings", models.JSONField(default=list)),
                (
                    "reason",
                    models.TextField(
                        blank=True, help_text="Why the check or an admin sent it back."
                    ),
                ),
                (
                    "panel",
                    models.CharField(blank=True, help_text="See `panels.encode`.", max_length=200),
                ),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="projects.member",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="variants",
                        to="workflow.case",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="variants",
                        to="projects.project",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="variants",
                        to="workflow.round",
                    ),
                ),
            ],
            options={
                "ordering": ["slot", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=10)),
                ("part_of_speech", models.CharField(max_length=10)),
                ("distance", models.CharField(max_length=10)),
                ("frequency", models.CharField(blank=True, max_length=12)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to="projects.project",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="workflow.variant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("correct", models.BooleanField()),
                ("faithful", models.BooleanField()),
                ("comment", models.TextField(blank=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="workflow.assignment",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="workflow.variant",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("seats__gt", 0)),
                fields=["project", "stage", "id"],
                name="case_pool",
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["project", "stage", "completed_on"], name="case_stage"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["member", "kind", "state", "seconds", "gold_right", "gold_judged"],
                name="assignment_member",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("state", "held")),
                fields=["leased_until"],
                name="assignment_lease",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("bars", True)), fields=["member", "case"], name="assignment_bar"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "held"), models.Q(("kind", "review"), _negated=True)),
                fields=("case",),
                name="one_annotator_or_adjudicator",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("state__in", ["held", "submitted"]),
                    models.Q(("kind", "annotation"), _negated=True),
                ),
                fields=("round", "member"),
                name="one_judgement_a_round",
            ),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(fields=["project", "panel"], name="variant_panel"),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                fields=["project", "author", "round_number", "status", "approval"],
                name="variant_fate",
            ),
        ),
        migrations.AddConstraint(
            model_name="variant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("checking", "review", "disputed", "accepted"))),
                fields=("case", "slot"),
                name="one_variant_a_slot",
            ),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                fields=["project", "action", "part_of_speech", "distance", "frequency"],
                name="change_mix",
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(
                fields=("assignment", "variant"), name="one_verdict_a_variant"
            ),
        ),
    ]
