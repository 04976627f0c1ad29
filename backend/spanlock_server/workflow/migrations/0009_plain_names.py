from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0004_other_targets"),
        ("projects", "0011_every_language"),
        ("workflow", "0008_drafts_as_rows"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="assignment",
            name="assignment_bar",
        ),
        migrations.RemoveIndex(
            model_name="case",
            name="case_pool",
        ),
        migrations.RemoveIndex(
            model_name="case",
            name="case_corrected",
        ),
        migrations.RemoveIndex(
            model_name="variant",
            name="variant_panel",
        ),
        migrations.RenameField(
            model_name="assignment",
            old_name="bars",
            new_name="excludes_member",
        ),
        migrations.RenameField(
            model_name="case",
            old_name="seats",
            new_name="places_left",
        ),
        migrations.RenameField(
            model_name="variant",
            old_name="panel",
            new_name="verdict_summary",
        ),
        migrations.AlterField(
            model_name="variant",
            name="verdict_summary",
            field=models.CharField(
                blank=True, help_text="See `verdict_summaries.encode`.", max_length=200
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("excludes_member", True)),
                fields=["member", "case"],
                name="assignment_excludes",
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("places_left__gt", 0)),
                fields=["project", "stage", "id"],
                name="case_pool",
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("is_corrected", True), ("places_left__gt", 0)),
                fields=["project", "stage", "id"],
                name="case_corrected",
            ),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                fields=["project", "verdict_summary", "status", "case"], name="variant_verdicts"
            ),
        ),
    ]
