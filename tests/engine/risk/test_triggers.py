PEOPLE = dict.fromkeys(["Ada Okafor", "Bruno Lindqvist", "Carla Mendes"], "PERSON")


def trigger(chat):
    return chat.conversation.state.trigger_reason, chat.conversation.state.trigger_turn


def test_a_score_equal_to_the_threshold_triggers(chat_with):
    assert trigger(chat_with({"Ada Okafor": "PERSON", "ada@corp.test": "EMAIL_ADDRESS"}, threshold=1.82)) == (
        "threshold",
        1,
    )


def test_many_values_of_one_type_trigger_only_where_the_policy_says_so(chat_with):
    assert trigger(chat_with(PEOPLE, threshold=2)) == (None, None)
    assert trigger(chat_with(PEOPLE, threshold=2, distinct_values_trigger=3)) == ("distinct values", 2)


def test_the_forms_of_one_name_are_one_value(chat_with):
    forms = dict.fromkeys(["Priya", "Priya Nair", "Ms. Nair", "PRIYA NAIR"], "PERSON")
    chat = chat_with(forms, threshold=2, distinct_values_trigger=2)
    assert trigger(chat) == (None, None)
    assert (chat.conversation.value(2).first_turn, chat.conversation.value(2).count) == (1, 3)


def test_some_types_trigger_alone(chat_with):
    chat = chat_with({"K4820193": "PASSPORT"}, threshold=2, trigger_alone=frozenset({"PASSPORT"}))
    assert trigger(chat) == ("type alone", 0)
