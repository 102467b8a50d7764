from django.apps.registry import Apps
from django.db import migrations, models


def copy_teams(apps: Apps, schema_editor: object) -> None:
    events = apps.get_model("sessions_app", "AuditEvent")._base_manager
    sessions = apps.get_model("sessions_app", "ChatSession")._base_manager.exclude(team=None)
    team = sessions.filter(pk=models.OuterRef("session_id")).values("team")
    events.filter(session_id__in=sessions.values("pk")).update(team_id=models.Subquery(team))
    for team_id in apps.get_model("sessions_app", "Team")._base_manager.values_list("pk", flat=True):
        events.filter(action="erased", details__team_id=team_id).update(team_id=team_id)


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0023_approvals")]

    operations = [
        migrations.AddField(model_name="auditevent", name="team_id", field=models.BigIntegerField(null=True)),
        migrations.RunPython(copy_teams, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(
                condition=models.Q(("team_id__isnull", False)), fields=["team_id", "number"], name="team_events"
            ),
        ),
    ]
