from django.db import migrations


class Migration(migrations.Migration):
    """Apart from the new columns: PostgreSQL cannot index a table in the transaction that changed its foreign keys."""

    dependencies = [("sessions_app", "0021_alerts_and_deliveries")]

    operations = [
        migrations.RunSQL(
            """
            UPDATE sessions_app_alert
            SET team_id = (SELECT team_id FROM sessions_app_chatsession WHERE id = sessions_app_alert.session_id)
            WHERE session_id IS NOT NULL
            """,
            migrations.RunSQL.noop,
        )
    ]
