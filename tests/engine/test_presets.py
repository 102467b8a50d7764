from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from engine import (
    PRESETS,
    SHIPPED_POLICIES,
    CAMPMasker,
    CAMPSession,
    CannotCorrect,
    Conversation,
    Decision,
    Policy,
    SessionState,
    dump_policy,
    parse_policy,
)
from engine.values.entities import SPECIAL_CATEGORIES

TRADES = ["Support", "Finance", "Healthcare", "Hiring"]
NAME = "My name is Michael Torres."


def test_the_presets_differ_and_the_released_ones_are_unchanged():
    assert list(PRESETS) == [*TRADES, "General", "Strict"]
    assert len({PRESETS[name].system_prompt for name in TRADES}) == 4
    assert [PRESETS[name] for name in ("General", "Strict")] == [
        SHIPPED_POLICIES[name] for name in ("General", "Strict")
    ]


@pytest.mark.parametrize(
    ("subject", "rules"),
    [
        *((subject, ["first pseudonym"] * 4) for subject in ("PERSON", "LOCATION.address", "PASSPORT", "CUSTOMER_ID")),
        *((subject, ["later pseudonym"] * 4) for subject in ("LOCATION.town", "ORGANIZATION.other")),
        *((subject, ["never keep"] * 4) for subject in ("LOCATION.region", "ORGANIZATION.well_known", "SALARY")),
        *((subject, ["first placeholder"] * 4) for subject in ("ETHNICITY", *SPECIAL_CATEGORIES, "CONFIDENTIAL_DATA")),
        ("US_SSN", ["first block"] * 4),
        ("DATE_OF_BIRTH", [*["first generalise"] * 3, "first placeholder"]),
        ("AGE", [*["never keep"] * 3, "first placeholder"]),
        ("MEDICAL", ["first placeholder", "first placeholder", "never keep", "first placeholder"]),
    ],
)
def test_when_and_how_each_trade_hides(subject, rules):
    def rule(policy):
        times_hidden = policy.hides(subject, triggered=False) + policy.hides(subject, triggered=True)
        return f"{('never', 'later', 'first')[times_hidden]} {policy.treatment(subject)}"

    assert [rule(PRESETS[name]) for name in TRADES] == rules


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_survives_its_file(name):
    assert parse_policy(dump_policy(name, PRESETS[name])) == (name, PRESETS[name])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"treatments": {"LOCATION.town": "block"}}, "cannot be blocked alone"),
        ({"treatments": {"LOCATION.city": "keep"}}, "LOCATION.town"),
        ({"weights": {"LOCATION.town": 1}}, "not a type name"),
        ({"from_first_message": "PERSON"}, "must be a list"),
        ({"allow_sharing": "yes"}, "true or false"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Policy(**settings)


def test_a_name_is_hidden_and_restored_before_any_trigger():
    masker = CAMPMasker(policy=PRESETS["Support"])
    result = masker.process_turn(NAME, 0)

    assert (result.decision, result.triggered, result.cpe_score) == (Decision.PSEUDONYMIZE, False, 0.6)
    assert "Michael" not in result.sent_to_llm
    assert "Torres" not in result.sent_to_llm
    assert result.rewritten_history == [result.sent_to_llm]
    assert masker.demask_response(result.sent_to_llm) == NAME
    assert masker.process_turn("What is the returns window?", 1).decision is Decision.PASS


def test_a_wrapped_function_never_gets_the_name():
    prompts = []
    session = CAMPSession.wrap(lambda prompt: prompts.append(prompt) or "Noted.", policy=PRESETS["Support"])
    session.chat(NAME)
    session.chat("Is Torres owed a refund?")
    assert len(prompts) == 2
    assert "Torres" not in str(prompts)


def test_the_parts_of_a_place_are_treated_apart_and_count_once():
    masker = CAMPMasker(policy=PRESETS["Support"])
    sent = masker.process_turn(f"{NAME} I live at 1420 Maple Street, Austin, Texas.", 0).sent_to_llm

    assert sent.endswith(", Texas.")
    assert not [word for word in ("1420", "Maple", "Austin") if word in sent]
    assert masker.conversation.state.distinct_values() == 2


def test_a_hidden_region_is_never_another_region():
    sent = CAMPMasker(threshold=0).process_turn("I live in Austin, Texas.", 0).sent_to_llm
    assert sent.endswith(", [LOCATION_2].")


@pytest.mark.parametrize("written", ["[AGE_1, 30 to 39]", "[AGE_1]", r"\[AGE\_1, in her thirties\]", "[AGE_1: 30-39]"])
def test_a_generalised_value_is_restored_with_or_without_its_hint(chat_with, written):
    chat = chat_with({"34": "AGE"}, told=False, treatments={"AGE": "generalise"})
    assert chat.say("She is 34.") == "She is [AGE_1, 30 to 39]."
    assert chat.restore(*f"At {written}, yes.") == chat.restore(f"At {written}, yes.") == "At 34, yes."


def test_a_hint_gives_away_no_term_that_is_always_hidden(chat_with):
    chat = chat_with({"34": "AGE"}, told=False, treatments={"AGE": "generalise"}, always_hidden=("30 to 39",))
    assert chat.say("She is 34.") == "She is [AGE_1]."


def test_a_shared_value_is_sent_from_then_on_until_it_is_hidden_again(chat_with):
    chat = chat_with({"asthma": "MEDICAL", "Anna Müller": "PERSON"})
    conversation = chat.conversation
    conversation.share(1)
    conversation.state = SessionState.from_dict(conversation.state.to_dict())

    assert chat.sent() == f"asthma\n{chat.stand_ins['Anna Müller']}"
    assert chat.restore("[MEDICAL_1]") == "asthma"
    conversation.hide("asthma", "MEDICAL", chat.history)
    assert "asthma" not in chat.sent()


@pytest.mark.parametrize(
    "change",
    [{"allow_sharing": False}, {"treatments": {"MEDICAL": "block"}}, {"always_hidden": ("asthma",)}],
    ids=str,
)
def test_a_policy_that_forbids_sharing_refuses_it_and_ends_an_earlier_one(chat_with, change):
    chat = chat_with({"asthma": "MEDICAL"})
    chat.conversation.share(1)
    chat.conversation.policy = replace(chat.conversation.policy, **change)

    assert "asthma" not in chat.sent()
    with pytest.raises(CannotCorrect):
        chat.conversation.share(1)


@pytest.mark.parametrize(("age", "findings"), [(17, {}), (45, {"AGE": 1})])
def test_a_reply_that_repeats_a_hint_holds_nothing_new(age, findings):
    conversation = Conversation(PRESETS["Support"])
    conversation.screen(f"Her date of birth is {datetime.now(UTC) - timedelta(days=17.5 * 365):%d %B %Y}.", 0)
    reader = conversation.reply_reader()
    reader.feed(f"She is {age} years old.")
    reader.close()

    assert reader.findings() == findings
