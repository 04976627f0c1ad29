from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflow", "0014_index_open_work"),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="is_untouched",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Nothing has changed since its round's check.",
            ),
        ),
        migrations.AlterField(
            model_name="case",
            name="closed_to",
            field=models.TextField(
                blank=True, db_default="", default="", help_text="See `CaseWork.closed_to`."
            ),
        ),
    ]
