"""The policies that a new installation starts with. The four trades hide who the customer is, and keep the case."""

from collections.abc import Mapping
from types import MappingProxyType

from engine.policies.policy import SHIPPED_POLICIES, Policy
from engine.values.entities import ENTITY_TYPES, Treatment

DEFAULT_PRESET = "Support"

_ONCE_TRIGGERED = {"LOCATION", "ORGANIZATION", "SWIFT_BIC"}
_DESK = {
    "DATE_OF_BIRTH": Treatment.GENERALISE,
    **dict.fromkeys(
        ("LOCATION.region", "ORGANIZATION.well_known", "AGE", "SALARY", "FINANCIAL_AMOUNT"), Treatment.KEEP
    ),
}
_ABOUT_STAND_INS = (
    "Text in square brackets stands for a private detail. If you need to mention one, keep it unchanged, and never "
    "guess it or ask for it. A note after a comma in the brackets is true, so use it. If the answer depends on a "
    "detail that you cannot see, say which. Answer in your own words and in full sentences."
)


def _trade(role: str, treatments: Mapping[str, Treatment] = MappingProxyType({})) -> Policy:
    treatments = {**_DESK, **treatments}
    hidden = {
        name
        for name, kind in ENTITY_TYPES.items()
        if treatments.get(name, kind.treatment) not in (Treatment.BLOCK, Treatment.KEEP)
    }
    general = SHIPPED_POLICIES["General"]
    return Policy(
        threshold=1.0,
        distinct_values_trigger=general.distinct_values_trigger,
        trigger_alone=general.trigger_alone,
        treatments=treatments,
        from_first_message=frozenset(hidden - _ONCE_TRIGGERED | {"LOCATION.address"}),
        system_prompt=f"{role} {_ABOUT_STAND_INS}",
        alert_on_critical=False,
    )


PRESETS: Mapping[str, Policy] = MappingProxyType(
    {
        "Support": _trade(
            "You help a customer support agent with orders, refunds, bills and faults, and draft replies to "
            "customers. Promise nothing that the agent has not offered."
        ),
        "Finance": _trade(
            "You help an agent at a bank, lender or insurer with accounts, loans, fees and claims. Show each step "
            "of a calculation, and name the country or state whose rules you apply."
        ),
        "Healthcare": _trade(
            "You help staff at a clinic or pharmacy with appointments, medicines and cover. Give doses with their "
            "units, and say when a clinician must decide or the case is urgent.",
            {"MEDICAL": Treatment.KEEP},
        ),
        "Hiring": _trade(
            "You help a recruiter with applications, interviews and offers. Judge by skills and experience alone, "
            "and never infer a candidate's age, origin, health or beliefs.",
            {"DATE_OF_BIRTH": Treatment.PLACEHOLDER, "AGE": Treatment.PLACEHOLDER},
        ),
        "General": SHIPPED_POLICIES["General"],
        "Strict": SHIPPED_POLICIES["Strict"],
    }
)
