from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


def mark_failures(apps: Any, schema_editor: Any) -> None:
    """Only what stored rows prove: an earlier try's failure left no trace."""
    requests = apps.get_model("sessions_app", "ProviderRequest").objects
    later = requests.filter(turn=models.OuterRef("turn"), number__gt=models.OuterRef("number"))
    # A turn with an earlier try's whole reply may have failed before making another request.
    is_its_own = models.Q(turn__kept_reply__isnull=True) | models.Q(turn__request_count__gt=1)
    failed = requests.filter(is_its_own, ~models.Exists(later), turn__status="failed", completion_tokens=None)
    failed.update(failure="unknown")
    requests.filter(was_sent=False).update(failure="unreachable")


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0016_team_limits'),
    ]

    operations = [
        migrations.CreateModel(
            name='DailyUsage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField(db_index=True)),
                ('provider', models.CharField(max_length=300)),
                ('model', models.CharField(max_length=300)),
                ('failure', models.CharField(blank=True, max_length=40)),
                ('requests', models.PositiveBigIntegerField(default=0)),
                ('uncounted', models.PositiveBigIntegerField(default=0)),
                ('prompt_tokens', models.PositiveBigIntegerField(default=0)),
                ('completion_tokens', models.PositiveBigIntegerField(default=0)),
                ('timed', models.PositiveBigIntegerField(default=0)),
                ('total_delay_ms', models.PositiveBigIntegerField(default=0)),
                ('longest_delay_ms', models.PositiveIntegerField(default=0)),
            ],
            options={
                'verbose_name': 'usage',
                'verbose_name_plural': 'usage',
            },
        ),
        migrations.CreateModel(
            name='Price',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=300)),
                ('provider', models.CharField(blank=True, max_length=300)),
                ('prompt_price', models.DecimalField(decimal_places=6, max_digits=14, validators=[django.core.validators.MinValueValidator(0)], verbose_name='price of a million input tokens')),
                ('completion_price', models.DecimalField(decimal_places=6, max_digits=14, validators=[django.core.validators.MinValueValidator(0)], verbose_name='price of a million output tokens')),
                ('currency', models.CharField(default='USD', max_length=3, validators=[django.core.validators.RegexValidator('\\A[A-Z]{3}\\Z', 'Give a code of three letters, such as USD or EUR.')])),
                ('since', models.DateField(blank=True, null=True)),
            ],
            options={
                'ordering': ['model', 'provider', models.OrderBy(models.F('since'), nulls_first=True)],
            },
        ),
        migrations.AddField(
            model_name='providerrequest',
            name='failure',
            field=models.CharField(blank=True, db_default='', default='', max_length=40),
        ),
        migrations.AddField(
            model_name='providerrequest',
            name='is_counted',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name='auditevent',
            name='action',
            field=models.CharField(choices=[('signed_in', 'Signed in'), ('sign_in_failed', 'Sign-in failed'), ('signed_out', 'Signed out'), ('user_created', 'User created'), ('user_changed', 'User changed'), ('policy_saved', 'Policy saved'), ('hidden_terms_viewed', 'Hidden terms viewed'), ('provider_saved', 'Provider saved'), ('provider_tested', 'Provider tested'), ('provider_deleted', 'Provider deleted'), ('price_saved', 'Price saved'), ('price_deleted', 'Price deleted'), ('team_saved', 'Team saved'), ('password_changed', 'Password changed'), ('locked_out', 'Locked out'), ('unlocked', 'Unlocked'), ('api_key_created', 'API key created'), ('api_key_revoked', 'API key revoked'), ('api_key_refused', 'API key refused'), ('keys_rotated', 'Keys rotated'), ('backup_restored', 'Backup restored'), ('session_started', 'Session started'), ('session_renamed', 'Session renamed'), ('session_archived', 'Session archived'), ('session_restored', 'Session restored'), ('message_screened', 'Message screened'), ('message_removed', 'Message removed'), ('redacted_later', 'Redacted later'), ('request_sent', 'Request recorded for sending'), ('request_not_sent', 'Request never left: no connection'), ('request_stopped', 'Request stopped by the last check'), ('reply_findings', 'Personal data in a reply'), ('session_viewed', 'Session viewed'), ('value_revealed', 'Value revealed'), ('transcript_revealed', 'Transcript revealed'), ('session_flagged', 'Session flagged'), ('session_cleared', 'Session cleared'), ('note_added', 'Note added'), ('person_searched', 'Person searched for'), ('vault_revealed', 'Vault revealed by a search'), ('exported', 'Exported'), ('erased', 'Erasure'), ('session_erased', 'Session erased'), ('hold_placed', 'Legal hold placed'), ('hold_lifted', 'Legal hold lifted'), ('chain_verified', 'Audit trail verified'), ('value_hidden', 'Value hidden by hand'), ('detection_lifted', 'Detection lifted'), ('value_shared', 'Value shared with the model'), ('sharing_stopped', 'Value no longer shared'), ('protected_by_hand', 'Protected by hand'), ('article_saved', 'Article saved'), ('article_deleted', 'Article deleted'), ('alert_acknowledged', 'Alert acknowledged')], max_length=40),
        ),
        migrations.AddIndex(
            model_name='providerrequest',
            index=models.Index(condition=models.Q(('is_counted', False)), fields=['id'], name='uncounted_requests'),
        ),
        migrations.AddField(
            model_name='dailyusage',
            name='policy',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='sessions_app.policy'),
        ),
        migrations.AddField(
            model_name='dailyusage',
            name='team',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='sessions_app.team'),
        ),
        migrations.RunPython(mark_failures, migrations.RunPython.noop),
    ]
