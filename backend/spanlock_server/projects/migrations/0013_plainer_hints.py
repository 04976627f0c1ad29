import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0012_plainer_labels"),
    ]

    operations = [
        migrations.AlterField(
            model_name="project",
            name="gold_minimum",
            field=models.PositiveSmallIntegerField(
                default=15,
                help_text="With fewer, a reviewer is paused only if they are far below the minimum and have made at least four mistakes.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1000),
                ],
                verbose_name="minimum tests before a reviewer can be paused",
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="guidelines",
            field=models.TextField(
                help_text="Annotators and reviewers read these. You can use Markdown, but not HTML. The default text has a Chinese translation. Once you change the text, everyone sees only what you wrote.",
                max_length=50000,
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="return_hours",
            field=models.PositiveSmallIntegerField(
                default=72,
                help_text="How long a returned or reassigned case stays reserved. Applies to cases that are returned from now on.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(720),
                ],
                verbose_name="time limit for returned cases (hours)",
            ),
        ),
        migrations.AlterField(
            model_name="question",
            name="answer",
            field=models.CharField(
                choices=[
                    ("sound", "Valid: it adds no error, and the locked error stays"),
                    ("incorrect", "Not correct: it adds an error"),
                    (
                        "unfaithful",
                        "Not faithful: the locked error is gone or needs a different correction",
                    ),
                ],
                max_length=10,
            ),
        ),
    ]
