from django import forms

from sessions_app.core.filters import ANY, DayField, Filters
from sessions_app.models import AuditEvent


class AuditFilters(Filters):
    action = forms.ChoiceField(label="Event", required=False, choices=[ANY, *AuditEvent.Action.choices])
    actor = forms.CharField(label="User", required=False, max_length=150)
    session = forms.UUIDField(label="Session ID", required=False)
    start = DayField(label="From", required=False)
    end = DayField(label="To", required=False)
