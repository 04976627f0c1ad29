from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0007_splits"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="savedanswer",
            name="saved_answer_once",
        ),
        migrations.AddField(
            model_name="savedanswer",
            name="digest",
            field=models.CharField(help_text="Of its question.", max_length=32, null=True),
        ),
        migrations.AlterField(
            model_name="savedanswer",
            name="index",
            field=models.PositiveIntegerField(
                help_text="Its place among the run's inputs, if it was stored without a digest.",
                null=True,
            ),
        ),
        migrations.AddConstraint(
            model_name="savedanswer",
            constraint=models.UniqueConstraint(
                fields=("submission", "digest"), name="saved_answer_once"
            ),
        ),
    ]
