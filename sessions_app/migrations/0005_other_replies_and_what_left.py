from typing import Any

from django.db import migrations, models


def copy_articles_to_requests(apps: Any, schema_editor: Any) -> None:
    requests = apps.get_model("sessions_app", "ProviderRequest").objects
    turns = apps.get_model("sessions_app", "Turn").objects.filter(sealed_passages__isnull=False)
    for turn_id, article_ids in turns.values_list("pk", "article_ids").iterator():
        # No article has the id 0, so passages whose articles are no longer known stay withheld.
        requests.filter(turn_id=turn_id).update(article_ids=article_ids or [0])


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0004_held_sessions'),
    ]

    operations = [
        migrations.AddField(
            model_name='providerrequest',
            name='article_ids',
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name='providerrequest',
            name='was_sent',
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name='rendering',
            name='in_clear',
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name='turn',
            name='kept_reply',
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name='turn',
            name='sealed_other_replies',
            field=models.BinaryField(null=True),
        ),
        migrations.AlterField(
            model_name='auditevent',
            name='action',
            field=models.CharField(choices=[('signed_in', 'Signed in'), ('sign_in_failed', 'Sign-in failed'), ('signed_out', 'Signed out'), ('user_created', 'User created'), ('user_changed', 'User changed'), ('policy_saved', 'Policy saved'), ('hidden_terms_viewed', 'Hidden terms viewed'), ('provider_saved', 'Provider saved'), ('provider_deleted', 'Provider deleted'), ('team_saved', 'Team saved'), ('password_changed', 'Password changed'), ('locked_out', 'Locked out'), ('unlocked', 'Unlocked'), ('keys_rotated', 'Keys rotated'), ('backup_restored', 'Backup restored'), ('session_started', 'Session started'), ('session_renamed', 'Session renamed'), ('session_archived', 'Session archived'), ('session_restored', 'Session restored'), ('message_screened', 'Message screened'), ('message_removed', 'Message removed'), ('redacted_later', 'Redacted later'), ('request_sent', 'Request sent'), ('request_not_sent', 'Request never left: no connection'), ('request_stopped', 'Request stopped by the last check'), ('reply_findings', 'Personal data in a reply'), ('session_viewed', 'Session viewed'), ('value_revealed', 'Value revealed'), ('transcript_revealed', 'Transcript revealed'), ('session_flagged', 'Session flagged'), ('session_cleared', 'Session cleared'), ('note_added', 'Note added'), ('person_searched', 'Person searched for'), ('vault_revealed', 'Vault revealed by a search'), ('exported', 'Exported'), ('erased', 'Erasure'), ('session_erased', 'Session erased'), ('hold_placed', 'Legal hold placed'), ('hold_lifted', 'Legal hold lifted'), ('chain_verified', 'Audit trail verified'), ('value_hidden', 'Value hidden by hand'), ('detection_lifted', 'Detection lifted'), ('value_shared', 'Value shared with the model'), ('sharing_stopped', 'Value no longer shared'), ('protected_by_hand', 'Protected by hand'), ('article_saved', 'Article saved'), ('article_deleted', 'Article deleted'), ('alert_acknowledged', 'Alert acknowledged')], max_length=40),
        ),
        migrations.AddIndex(
            model_name='rendering',
            index=models.Index(condition=models.Q(('in_clear__isnull', True)), fields=['session'], name='unread_ledger'),
        ),
        migrations.RunPython(copy_articles_to_requests, migrations.RunPython.noop),
    ]
