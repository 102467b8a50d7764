import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Article',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=200)),
                ('text', models.TextField()),
                ('public_values', models.JSONField(blank=True, default=list)),
                ('updated_at', models.DateTimeField(auto_now=True, verbose_name='last saved')),
            ],
        ),
        migrations.CreateModel(
            name='Connection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80, unique=True)),
                ('kind', models.CharField(choices=[('openai', 'OpenAI-compatible'), ('azure', 'Azure OpenAI'), ('anthropic', 'Anthropic'), ('builtin', 'Built-in trial model')], default='openai', max_length=20)),
                ('model', models.CharField(blank=True, help_text='For Azure, the deployment. For the built-in model, 135M, 360M or 1.7B.', max_length=200)),
                ('base_url', models.CharField(blank=True, help_text="Leave it empty for OpenAI's or Anthropic's own address.", max_length=500, verbose_name='base URL')),
                ('sealed_key', models.BinaryField(null=True)),
                ('context_tokens', models.PositiveIntegerField(blank=True, help_text='In tokens. Leave it empty for the usual size.', null=True, verbose_name='context size')),
                ('timeout', models.PositiveIntegerField(default=60, help_text='How many seconds the provider may stay silent.')),
            ],
            options={
                'verbose_name': 'provider',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Key',
            fields=[
                ('purpose', models.CharField(max_length=20, primary_key=True, serialize=False)),
                ('wrapped', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='AuditEvent',
            fields=[
                ('number', models.PositiveBigIntegerField(primary_key=True, serialize=False)),
                ('at', models.DateTimeField(db_index=True)),
                ('actor', models.CharField(blank=True, max_length=150)),
                ('action', models.CharField(choices=[('signed_in', 'Signed in'), ('sign_in_failed', 'Sign-in failed'), ('signed_out', 'Signed out'), ('user_created', 'User created'), ('user_changed', 'User changed'), ('policy_saved', 'Policy saved'), ('hidden_terms_viewed', 'Hidden terms viewed'), ('provider_saved', 'Provider saved'), ('provider_deleted', 'Provider deleted'), ('team_saved', 'Team saved'), ('password_changed', 'Password changed'), ('locked_out', 'Locked out'), ('unlocked', 'Unlocked'), ('keys_rotated', 'Keys rotated'), ('backup_restored', 'Backup restored'), ('session_started', 'Session started'), ('session_renamed', 'Session renamed'), ('session_archived', 'Session archived'), ('session_restored', 'Session restored'), ('message_screened', 'Message screened'), ('message_removed', 'Message removed'), ('redacted_later', 'Redacted later'), ('request_sent', 'Request sent'), ('request_stopped', 'Request stopped by the last check'), ('reply_findings', 'Personal data in a reply'), ('session_viewed', 'Session viewed'), ('value_revealed', 'Value revealed'), ('transcript_revealed', 'Transcript revealed'), ('session_flagged', 'Session flagged'), ('session_cleared', 'Session cleared'), ('note_added', 'Note added'), ('person_searched', 'Person searched for'), ('vault_revealed', 'Vault revealed by a search'), ('exported', 'Exported'), ('erased', 'Erasure'), ('session_erased', 'Session erased'), ('hold_placed', 'Legal hold placed'), ('hold_lifted', 'Legal hold lifted'), ('chain_verified', 'Audit trail verified'), ('value_hidden', 'Value hidden by hand'), ('detection_lifted', 'Detection lifted'), ('protected_by_hand', 'Protected by hand'), ('article_saved', 'Article saved'), ('article_deleted', 'Article deleted'), ('alert_acknowledged', 'Alert acknowledged')], max_length=40)),
                ('session_id', models.UUIDField(db_index=True, null=True)),
                ('details', models.JSONField(default=dict)),
                ('digest', models.CharField(max_length=64)),
            ],
            options={
                'indexes': [models.Index(fields=['action', 'number'], name='sessions_ap_action_5b9597_idx'), models.Index(fields=['actor', 'number'], name='sessions_ap_actor_202e41_idx')],
            },
        ),
        migrations.CreateModel(
            name='ChatSession',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('wrapped_key', models.BinaryField()),
                ('sealed_title', models.BinaryField(null=True)),
                ('sealed_state', models.BinaryField(null=True)),
                ('revision', models.PositiveBigIntegerField(default=0)),
                ('turn_count', models.PositiveIntegerField(default=0)),
                ('request_count', models.PositiveIntegerField(default=0)),
                ('score', models.FloatField(default=0)),
                ('band', models.CharField(default='LOW', max_length=10)),
                ('trigger_turn', models.PositiveIntegerField(null=True)),
                ('block_count', models.PositiveIntegerField(default=0)),
                ('sent_in_clear', models.JSONField(default=dict)),
                ('review', models.CharField(choices=[('unreviewed', 'Unreviewed'), ('flagged', 'Flagged'), ('cleared', 'Cleared'), ('erased', 'Erased')], default='unreviewed', max_length=10)),
                ('on_hold', models.BooleanField(default=False)),
                ('erased_at', models.DateTimeField(null=True)),
                ('is_demo', models.BooleanField(default=False)),
                ('archived', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='chat_sessions', to=settings.AUTH_USER_MODEL)),
                ('tested_provider', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='tests', to='sessions_app.connection')),
            ],
        ),
        migrations.CreateModel(
            name='Correction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('hidden', 'Hidden by hand'), ('lifted', 'Not personal')], max_length=10)),
                ('entity_type', models.TextField()),
                ('value_id', models.PositiveIntegerField()),
                ('digest', models.CharField(db_index=True, max_length=32)),
                ('sealed_text', models.BinaryField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='corrections', to='sessions_app.chatsession')),
            ],
        ),
        migrations.CreateModel(
            name='Export',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('access_request', 'Access request'), ('fine_tuning', 'Fine-tuning data set')], max_length=20)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('sessions', models.ManyToManyField(related_name='exports', to='sessions_app.chatsession')),
            ],
        ),
        migrations.CreateModel(
            name='IndexEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(db_index=True, max_length=32)),
                ('value_id', models.PositiveIntegerField()),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='index_entries', to='sessions_app.chatsession')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('kind', models.CharField(choices=[('what_if', 'Replay'), ('verify_audit', 'Verification'), ('audit_export', 'Audit export'), ('evidence', 'Evidence report'), ('fine_tuning', 'Fine-tuning export'), ('access_request', 'Access request'), ('erasure', 'Erasure')], max_length=20)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('wrapped_key', models.BinaryField()),
                ('sealed_request', models.BinaryField()),
                ('sealed_result', models.BinaryField(null=True)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('attempt', models.PositiveSmallIntegerField(default=0)),
                ('lease_until', models.DateTimeField(null=True)),
                ('percent', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(blank=True, max_length=200)),
                ('text', models.TextField()),
                ('detected', models.JSONField(default=dict)),
                ('article', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='sessions_app.article')),
            ],
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80, unique=True)),
                ('is_default', models.BooleanField(default=False)),
                ('retention_days', models.PositiveIntegerField(null=True)),
                ('sealed_hidden_terms', models.BinaryField(null=True)),
                ('provider', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='policies', to='sessions_app.connection')),
            ],
            options={
                'verbose_name_plural': 'policies',
                'ordering': ['-is_default', 'name'],
            },
        ),
        migrations.AddField(
            model_name='chatsession',
            name='policy',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='sessions', to='sessions_app.policy'),
        ),
        migrations.CreateModel(
            name='PolicyVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('rules', models.JSONField()),
                ('setup', models.JSONField(default=dict)),
                ('remark', models.CharField(blank=True, max_length=100)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('policy', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='versions', to='sessions_app.policy')),
            ],
        ),
        migrations.CreateModel(
            name='Rendering',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('since_request', models.PositiveIntegerField()),
                ('sealed_message', models.BinaryField(null=True)),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='renderings', to='sessions_app.chatsession')),
            ],
            options={
                'ordering': ['position', 'since_request'],
            },
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('metric', models.CharField(max_length=20)),
                ('day', models.DateField()),
                ('key', models.CharField(max_length=80)),
                ('count', models.BigIntegerField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('metric', 'day', 'key'), name='one_tally_a_day')],
            },
        ),
        migrations.CreateModel(
            name='Team',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80, unique=True)),
                ('members', models.ManyToManyField(blank=True, related_name='teams', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.AddField(
            model_name='policy',
            name='teams',
            field=models.ManyToManyField(related_name='policies', to='sessions_app.team'),
        ),
        migrations.AddField(
            model_name='chatsession',
            name='team',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='sessions', to='sessions_app.team'),
        ),
        migrations.AddField(
            model_name='article',
            name='team',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='articles', to='sessions_app.team'),
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('index', models.PositiveIntegerField()),
                ('client_id', models.UUIDField()),
                ('revision', models.PositiveBigIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('sealed_message', models.BinaryField()),
                ('decision', models.CharField(max_length=12)),
                ('score', models.FloatField()),
                ('band', models.CharField(max_length=10)),
                ('triggered', models.BooleanField()),
                ('types', models.JSONField(default=dict)),
                ('new_values', models.JSONField(default=dict)),
                ('distinct_values', models.PositiveIntegerField(default=0)),
                ('removed', models.BooleanField(default=False)),
                ('has_hidden_terms', models.BooleanField(default=False)),
                ('has_files', models.BooleanField(default=False)),
                ('characters_used', models.PositiveIntegerField(null=True)),
                ('sealed_passages', models.BinaryField(null=True)),
                ('article_ids', models.JSONField(default=list)),
                ('team_ids', models.JSONField(default=list)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('answering', 'Answering'), ('done', 'Done'), ('stopped', 'Stopped'), ('failed', 'Failed'), ('refused', 'Refused')], default='waiting', max_length=10)),
                ('attempt', models.PositiveIntegerField(default=0)),
                ('lease_until', models.DateTimeField(null=True)),
                ('lapses', models.PositiveSmallIntegerField(default=0)),
                ('stop_requested', models.BooleanField(default=False)),
                ('sealed_reply', models.BinaryField(null=True)),
                ('findings', models.JSONField(default=dict)),
                ('error', models.TextField(blank=True)),
                ('request_count', models.PositiveIntegerField(default=0)),
                ('omitted_turns', models.PositiveIntegerField(default=0)),
                ('policy_version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='sessions_app.policyversion')),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='turns', to='sessions_app.chatsession')),
            ],
            options={
                'ordering': ['index'],
            },
        ),
        migrations.CreateModel(
            name='ProviderRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('provider', models.CharField(max_length=300)),
                ('model', models.CharField(max_length=300)),
                ('sent_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('first_position', models.PositiveIntegerField()),
                ('last_position', models.PositiveIntegerField()),
                ('omitted_turns', models.PositiveIntegerField(default=0)),
                ('policy_version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='sessions_app.policyversion')),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='requests', to='sessions_app.chatsession')),
                ('turn', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='requests', to='sessions_app.turn')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('critical', 'A session reached CRITICAL'), ('blocked_in_reply', 'A reply held a blocked value'), ('last_check', 'The last check stopped a request'), ('findings_spike', 'Findings in replies have spiked')], max_length=20)),
                ('detail', models.TextField()),
                ('raised_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('acknowledged_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('session', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='alerts', to='sessions_app.chatsession')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('acknowledged_by__isnull', True)), fields=['-id'], name='open_alerts'), models.Index(fields=['kind', 'raised_at'], name='sessions_ap_kind_a636c2_idx')],
            },
        ),
        migrations.AddConstraint(
            model_name='policyversion',
            constraint=models.UniqueConstraint(fields=('policy', 'number'), name='one_version_per_number'),
        ),
        migrations.AddConstraint(
            model_name='rendering',
            constraint=models.UniqueConstraint(fields=('session', 'position', 'since_request'), name='one_rendering_per_request'),
        ),
        migrations.AddConstraint(
            model_name='policy',
            constraint=models.UniqueConstraint(condition=models.Q(('is_default', True)), fields=('is_default',), name='one_default'),
        ),
        migrations.AddIndex(
            model_name='chatsession',
            index=models.Index(condition=models.Q(('erased_at__isnull', True)), fields=['policy', 'updated_at'], name='retained'),
        ),
        migrations.AddIndex(
            model_name='chatsession',
            index=models.Index(fields=['owner', 'archived', '-updated_at'], name='sessions_ap_owner_i_5eada1_idx'),
        ),
        migrations.AddIndex(
            model_name='chatsession',
            index=models.Index(fields=['updated_at', 'band', 'review', 'owner', 'team', 'policy', 'trigger_turn', 'turn_count', 'block_count'], name='sessions_by_updated_at'),
        ),
        migrations.AddIndex(
            model_name='chatsession',
            index=models.Index(fields=['score', 'updated_at', 'band', 'review', 'owner', 'team', 'policy', 'trigger_turn', 'turn_count', 'block_count'], name='sessions_by_score'),
        ),
        migrations.AddIndex(
            model_name='chatsession',
            index=models.Index(fields=['block_count', 'updated_at', 'band', 'review', 'owner', 'team', 'policy', 'trigger_turn', 'turn_count'], name='sessions_by_block_count'),
        ),
        migrations.AddIndex(
            model_name='chatsession',
            index=models.Index(fields=['review', 'score', 'updated_at', 'band'], name='review_queue'),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(condition=models.Q(('lease_until__isnull', False)), fields=['lease_until'], name='unfinished_turns'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(fields=('session', 'index'), name='one_turn_per_index'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(fields=('session', 'client_id'), name='one_turn_per_client_id'),
        ),
        migrations.AddConstraint(
            model_name='providerrequest',
            constraint=models.UniqueConstraint(fields=('session', 'number'), name='one_request_per_number'),
        ),
    ]
