"""To a caller, each policy is a model."""

from typing import Any

from django.db.models import IntegerField, QuerySet
from django.http import HttpRequest, JsonResponse

from sessions_app.core.names import namesake
from sessions_app.core.prepared import Prepared, Slot
from sessions_app.gateway.envelope import endpoint, in_thread
from sessions_app.gateway.errors import GatewayError
from sessions_app.models import ApiKey, Policy
from sessions_app.policies.selectors import policies_open_to


@Prepared
def _open_to() -> QuerySet[Policy]:
    return policies_open_to(Slot("user", IntegerField)).select_related("provider")


def policy_named(key: ApiKey, model: str, *, or_retired: bool = False) -> Policy:
    """A retired policy starts no session, but those that it has go on."""
    open_to_key = _open_to(user=key.owner_id)
    policies = {policy.name: policy for policy in open_to_key if or_retired or not policy.is_retired}
    if name := model if model in policies else namesake(model, policies):
        return policies[name]
    names = ", ".join(f"'{policy.name}'" for policy in open_to_key if not policy.is_retired)
    message = f"There is no such model. In CAMP, 'model' names a policy, and this key may use: {names or 'none'}."
    raise GatewayError(404, message, param="model", code="model_not_found")


@endpoint("GET")
async def models(request: HttpRequest, key: ApiKey) -> JsonResponse:
    usable = policies_open_to(key.owner_id).filter(is_retired=False)
    return JsonResponse({"object": "list", "data": await in_thread(lambda: [_as_model(each) for each in usable])})


@endpoint("GET")
async def model(request: HttpRequest, key: ApiKey, name: str) -> JsonResponse:
    return JsonResponse(await in_thread(lambda: _as_model(policy_named(key, name))))


def _as_model(policy: Policy) -> dict[str, Any]:
    created = int(policy.current.created_at.timestamp())
    return {"id": policy.name, "object": "model", "created": created, "owned_by": "camp"}
