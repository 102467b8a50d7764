import pytest

VALUES = {
    "Will Hartigan": "PERSON",
    "Ann Rose": "PERSON",
    "peter o'neil": "PERSON",
    "Don Ferreira": "PERSON",
    "Chase": "ORGANIZATION",
    "Austin, Texas": "LOCATION",
    "14 Main St, New Haven 06511": "LOCATION",
    "34": "AGE",
    "$1,200": "FINANCIAL_AMOUNT",
    "type 2 diabetes": "MEDICAL",
    "MS": "MEDICAL",
    "10.1.11.1": "IP_ADDRESS",
    "03/04/1991": "DATE_OF_BIRTH",
    "(415) 867-5309": "PHONE_NUMBER",
    "jo_k@corp.test": "EMAIL_ADDRESS",
}


@pytest.fixture(scope="module")
def chat(chat_with):
    return chat_with(VALUES)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Will called again.", "Will"),
        ("Thanks, Will!", "Will"),
        ("Will, your refund is ready.", "Will"),
        ("Will is here, is he not?", "Will"),
        ("please tell will today", "will"),
        ("HARTIGAN'S order", "HARTIGAN"),
        ("see will_hartigan.pdf", "hartigan"),
        ("see WillHartigan.pdf", "Hartigan"),
        ("the folder of whartigan", "hartigan"),
        ("the Hartigans moved", "Hartigan"),
        ('{"to":"Hi,\\nHartigan"}', "Hartigan"),
        ("C:\\Users\\rose\\hartigan and \\nhartigan", "hartigan"),
        ("Har\u200btigan", "tigan"),
        ("Hártigan", "rtigan"),
        ("Mrs. Rose agreed", "Rose"),
        ("maybe peter knows", "peter"),
        ("O’Neil knows", "Neil"),
        ("Chase offers refunds.", "Chase"),
        ("- **Chase** will reply", "Chase"),
        ("she banks with chase", "chase"),
        ("weather in austin", "austin"),
        ("Texas law", "Texas"),
        ("at 14 Main Street", "14"),
        ("zip 06511", "06511"),
        ("As a 34-year-old", "34"),
        ("since she's 34, yes", "34"),
        ("a refund of $1200", "1200"),
        ("Managing diabetes", "diabetes"),
        ("born on March 4th, 1991", "March 4"),
        ("1991-03-04", "03-04"),
        ("tel:+14158675309", "8675309"),
        ("?to=jo_k%40corp.test", "jo_k"),
    ],
)
def test_a_known_value_is_hidden_wherever_it_is_meant(chat, text, value):
    assert value not in chat.mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "We will refund all 34 items.",
        "Will this be fixed?",
        "Will refunds be paid today?",
        "WE WILL REFUND IT",
        "Please chase the courier.",
        "Chase the courier, please.",
        "Prices rose, and a red rose is extra.",
        "She cannot open the planning channel.",
        "Don't worry.",
        "New orders come first. Main issue: none.",
        "It is 12:34, on page 34, for $34.",
        "Ticket 1200 cost $12.00.",
        "Ms. X waited 20 ms.",
        "Host 10.11.1.1 is down.",
    ],
)
def test_the_same_words_stay_where_they_mean_something_else(chat, text):
    assert chat.mask(text) == text
