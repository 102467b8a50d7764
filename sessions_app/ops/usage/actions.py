from django.contrib.auth.models import User
from django.db import transaction

from sessions_app import audit
from sessions_app.models import Price


@transaction.atomic
def save_price(user: User, price: Price) -> None:
    price.save()
    _report(audit.Action.PRICE_SAVED, user, price)


@transaction.atomic
def delete_price(user: User, price: Price) -> None:
    price.delete()
    _report(audit.Action.PRICE_DELETED, user, price)


def _report(action: audit.Action, user: User, price: Price) -> None:
    amounts = {"input": f"{price.prompt_price:f}", "output": f"{price.completion_price:f}"}
    audit.record(action, user, None, price=str(price), currency=price.currency, **amounts)
