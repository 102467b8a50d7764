"""What an admin does about the delivery of alerts."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from sessions_app import audit
from sessions_app.core.errors import Refused
from sessions_app.delivery import selectors
from sessions_app.models import Delivery, Recipient


@transaction.atomic
def save_recipient(admin: User, recipient: Recipient) -> None:
    recipient.save()
    # What waits for a digest follows the new timing, and still goes as one mail.
    recipient.deliveries.filter(in_digest=True, attempts=0).update(due_at=recipient.next_mail(timezone.now()))
    officer = recipient.officer and recipient.officer.username
    choices = {"officer": officer, "timing": recipient.timing, "without": recipient.muted_kinds}
    audit.record(audit.Action.RECIPIENT_SAVED, admin, address=recipient.address, **choices)


@transaction.atomic
def delete_recipient(admin: User, recipient: Recipient) -> None:
    unsent = selectors.unsent_to(recipient)
    recipient.delete()
    audit.record(audit.Action.RECIPIENT_DELETED, admin, address=recipient.address, unsent=unsent)


@transaction.atomic
def send_test(admin: User, recipient: Recipient | None) -> None:
    """To the webhook, if there is no recipient. It takes the way that an alert takes."""
    if not (settings.EMAIL_HOST if recipient else settings.CAMP_ALERT_WEBHOOK_URL):
        raise Refused(f"No test was sent: {'EMAIL_HOST' if recipient else 'CAMP_ALERT_WEBHOOK_URL'} is not set.")
    channel = Delivery.Channel.MAIL if recipient else Delivery.Channel.WEBHOOK
    Delivery.objects.create(channel=channel, recipient=recipient, due_at=timezone.now())
    audit.record(audit.Action.DELIVERY_TESTED, admin, channel=channel)


@transaction.atomic
def retry_failed(admin: User) -> int:
    """Each keeps its id, and is tried for a day from now."""
    failed = selectors.overseen(admin, selectors.failed())
    count = failed.update(due_at=timezone.now(), ended_at=None, first_tried_at=timezone.now())
    if count:
        audit.record(audit.Action.DELIVERIES_RETRIED, admin, deliveries=count)
    return count
