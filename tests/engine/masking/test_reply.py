import pytest
from dateutil.parser import parse
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.values.messages import Form

VALUES = {
    "Ronald McDonald": "PERSON",
    "Sean O'Brien": "PERSON",
    "Will Hartigan": "PERSON",
    "Chase": "ORGANIZATION",
    "14 Elm St, Boulder 80302": "LOCATION",
    "sean_ob@corp.test": "EMAIL_ADDRESS",
    "(415) 867-5309": "PHONE_NUMBER",
    "03/04/1991": "DATE_OF_BIRTH",
    "912-70-1234": "US_ITIN",
    "lupus": "MEDICAL",
    "$92,000": "SALARY",
}
FILLERS = [" and ", ". ", ", then ", "\n\n- ", " **or** ", "'s file; ", " — é ", " (see) ", '", "x": "', " \\n- "]
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.fixture(scope="module")
def chat(chat_with):
    return chat_with(VALUES)


def texts(words):
    parts = st.lists(st.tuples(st.sampled_from(words), st.sampled_from(FILLERS)), max_size=8)
    return parts.map(lambda pairs: "".join(word + filler for word, filler in pairs))


def test_a_model_may_rewrite_a_stand_in_and_it_is_still_restored(chat):
    first, last = chat.stand_ins["Ronald McDonald"].split()
    phone = "".join(filter(str.isdigit, chat.stand_ins["(415) 867-5309"]))
    born, email = parse(chat.stand_ins["03/04/1991"]), chat.stand_ins["sean_ob@corp.test"]
    expected = {
        f"Mr. {last}'s": "Mr. McDonald's",
        f"**{first.upper()}** _{last.lower()}_": "**RONALD** _mcdonald_",
        f"{first[0]}. {last}": "R. McDonald",
        f'"Hi,\\n{first}"': '"Hi,\\nRonald"',
        email.replace("_", "\\_"): "sean\\_ob@corp.test",
        email.replace("@", "\\u0040"): "sean_ob\\u0040corp.test",
        f"+1 {phone[:3]}.{phone[3:6]}.{phone[6:]}": "+1 415.867.5309",
        phone: "4158675309",
        f"{born:%B %d, %Y}": "March 4, 1991",
        f"{born:%Y-%m-%d}": "1991-03-04",
        "MEDICAL_1, \\[MEDICAL\\_1\\], [medical 1]": "lupus, lupus, lupus",
        "$[SALARY_1]": "$92,000",
    }
    assert {reply: chat.restore(reply) for reply in expected} == expected
    assert {reply: chat.restore(*reply) for reply in expected} == expected


def test_nothing_is_restored_inside_another_word_or_in_plain_english(chat):
    first = chat.stand_ins["Ronald McDonald"].split()[0]
    reply = f"{first}ish x{first} {first}2 [MEDICAL_12] a medical 1 day pass"
    assert chat.restore(reply) == chat.restore(*reply) == reply


def test_an_untriggered_session_restores_nothing(chat_with):
    chat = chat_with({"Michael Torres": "PERSON", "lupus": "MEDICAL"}, threshold=99)
    reply = f"{chat.conversation.stand_in(1)} [MEDICAL_1]"
    assert chat.restore(reply) == reply


def test_only_a_tail_that_could_be_a_value_is_held_back(chat):
    reader, name = chat.conversation.reply_reader(), chat.stand_ins["Ronald McDonald"]
    shown = [reader.feed(chunk) for chunk in ("Hello", f" {name[:3]}", name[3:], ", welcome")]
    assert shown == ["Hello", " ", "", "Ronald McDonald, welcome"]


def test_a_blocked_value_in_a_reply_is_redacted_and_counted(chat):
    reader = chat.conversation.reply_reader()
    shown = "".join(map(reader.feed, "Use card 4111 1111 1111 1111 now.")) + reader.close()
    assert shown == reader.message.text == "Use card [BLOCKED] now."
    assert ([span.form for span in reader.message.spans], reader.findings()) == ([Form.REDACTED], {"CREDIT_CARD": 1})


def test_a_known_blocked_value_is_redacted_from_a_reply_without_its_label(chat_with):
    chat = chat_with()
    chat.say("account number 55910274, password: Tr0mbone!42")
    assert chat.restore(*"Try 5591 0274 or Tr0mbone!42 again") == "Try [BLOCKED] or [BLOCKED] again"


def test_a_stand_in_is_not_taken_for_a_blocked_value(chat):
    reply = f"SSN {chat.stand_ins['912-70-1234']}, account number {chat.stand_ins['(415) 867-5309']}."
    assert chat.restore(*reply) == "SSN 912-70-1234, account number (415) 867-5309."


def test_findings_count_only_what_the_session_never_held(chat_with):
    chat = chat_with({"Michael Torres": "PERSON", "mt@corp.test": "EMAIL_ADDRESS"}, min_confidence=0.4)
    reader = chat.conversation.reply_reader()
    reader.feed("Mr. {} is at {}; or write to help@other.test.".format(*chat.stand_ins.values()))
    reader.close()
    assert reader.findings() == {"EMAIL_ADDRESS": 1}


@seeded
@given(
    text=texts([*VALUES, "McDonald", "SEAN", "o'brien", "415-867-5309", "March 4, 1991", "we will", "Hartigans"]),
    seed=st.integers(0, 999),
)
def test_restoring_a_masked_text_gives_it_back(chat_with, text, seed):
    chat = chat_with(VALUES, told=False, secret=str(seed))
    chat.say("; ".join(VALUES))
    sent = chat.say(text)
    assert not [word for word in ("mcdonald", "brien", "hartigan", "5309", "lupus") if word in sent.lower()]
    assert chat.restore(sent) == text


@seeded
@given(data=st.data())
def test_any_chunking_restores_as_the_whole_does(chat, data):
    stand_ins = [form for text in chat.stand_ins.values() for form in (text, text.upper(), text[:-1], *text.split())]
    reply = data.draw(texts([*stand_ins, "SSN 512-34-7891", "the cvv is 737", "4111 1111 1111 1111", "12"]))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(reply)), max_size=30)))
    chunks = [reply[start:end] for start, end in zip([0, *cuts], [*cuts, len(reply)], strict=True)]
    assert chat.restore(*chunks) == chat.restore(reply)
