from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflow", "0012_closed_to"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["member", "touched_at"], name="assignment_touched"),
        ),
    ]
