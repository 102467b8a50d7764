import json

import pytest
from engine.policy import SHIPPED_POLICIES, Policy

from engine.detection import Pattern


def test_a_policy_survives_json():
    policy = Policy(
        threshold=1.5,
        distinct_values_trigger=4,
        trigger_alone=frozenset({"PASSPORT"}),
        weights={"PERSON": 1},
        treatments={"AGE": "keep"},
        redactions={"US_SSN": "[SSN]"},
        patterns=(Pattern("EMPLOYEE_ID", r"EMP-\d{6}", must_match=("EMP-123456",)),),
        never_hidden=("Acme",),
        refuse_blocked=True,
    )
    assert Policy.from_dict(json.loads(json.dumps(policy.to_dict()))) == policy


def test_always_hidden_terms_are_in_neither_export_nor_repr():
    policy = Policy(always_hidden=("Falcon",))
    assert "Falcon" not in f"{policy!r} {policy.to_dict()}"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"threshold": -1}, "threshold"),
        ({"threshold": float("nan")}, "threshold"),
        ({"alpha": "0.3"}, "alpha"),
        ({"min_confidence": 2}, "min_confidence"),
        ({"distinct_values_trigger": 0}, "distinct_values_trigger"),
        ({"weights": {"PERSON": -1}}, "weight of PERSON"),
        ({"weights": []}, "weights"),
        ({"treatments": {"US_SSN": "keep"}}, "US_SSN is always blocked"),
        ({"treatments": {"AGE": "hide"}}, "treatment of AGE"),
        ({"redactions": {"US_SSN": " "}}, "redaction for US_SSN"),
        ({"trigger_alone": ["not a type"]}, "not a type name"),
        ({"never_hidden": "Acme"}, "never_hidden must be a list"),
        ({"always_hidden": ["--"]}, "Entry 1 of always_hidden"),
        ({"treshold": 1}, "no setting called treshold"),
        ({"version": 2}, "format version"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Policy.from_dict({"version": 1, **settings})


def test_the_shipped_policies_have_their_thresholds():
    thresholds = {name: policy.threshold for name, policy in SHIPPED_POLICIES.items()}
    assert thresholds == {"General": 2.0, "Hiring": 2.0, "Healthcare": 1.5, "Finance": 1.5, "Strict": 0}
