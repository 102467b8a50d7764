from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0026_word_lists")]

    operations = [
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(
                condition=models.Q(("team_id__isnull", False)),
                fields=["team_id", "action", "number"],
                name="team_actions",
            ),
        ),
    ]
