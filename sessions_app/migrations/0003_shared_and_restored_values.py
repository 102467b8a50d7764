from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0002_passage_search'),
    ]

    operations = [
        migrations.AddField(
            model_name='providerrequest',
            name='shared_values',
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name='turn',
            name='sealed_restored',
            field=models.BinaryField(null=True),
        ),
        migrations.AlterField(
            model_name='auditevent',
            name='action',
            field=models.CharField(choices=[('signed_in', 'Signed in'), ('sign_in_failed', 'Sign-in failed'), ('signed_out', 'Signed out'), ('user_created', 'User created'), ('user_changed', 'User changed'), ('policy_saved', 'Policy saved'), ('hidden_terms_viewed', 'Hidden terms viewed'), ('provider_saved', 'Provider saved'), ('provider_deleted', 'Provider deleted'), ('team_saved', 'Team saved'), ('password_changed', 'Password changed'), ('locked_out', 'Locked out'), ('unlocked', 'Unlocked'), ('keys_rotated', 'Keys rotated'), ('backup_restored', 'Backup restored'), ('session_started', 'Session started'), ('session_renamed', 'Session renamed'), ('session_archived', 'Session archived'), ('session_restored', 'Session restored'), ('message_screened', 'Message screened'), ('message_removed', 'Message removed'), ('redacted_later', 'Redacted later'), ('request_sent', 'Request sent'), ('request_stopped', 'Request stopped by the last check'), ('reply_findings', 'Personal data in a reply'), ('session_viewed', 'Session viewed'), ('value_revealed', 'Value revealed'), ('transcript_revealed', 'Transcript revealed'), ('session_flagged', 'Session flagged'), ('session_cleared', 'Session cleared'), ('note_added', 'Note added'), ('person_searched', 'Person searched for'), ('vault_revealed', 'Vault revealed by a search'), ('exported', 'Exported'), ('erased', 'Erasure'), ('session_erased', 'Session erased'), ('hold_placed', 'Legal hold placed'), ('hold_lifted', 'Legal hold lifted'), ('chain_verified', 'Audit trail verified'), ('value_hidden', 'Value hidden by hand'), ('detection_lifted', 'Detection lifted'), ('value_shared', 'Value shared with the model'), ('sharing_stopped', 'Value no longer shared'), ('protected_by_hand', 'Protected by hand'), ('article_saved', 'Article saved'), ('article_deleted', 'Article deleted'), ('alert_acknowledged', 'Alert acknowledged')], max_length=40),
        ),
    ]
