"""Whole conversations, for the ways in which maskers are known to fail. Model-labelled.

«…» must not reach the provider. The text between the marks must reach it unchanged.
"""

import re

import pytest

from engine import CAMPMasker

CASES = {
    "names in capitals or lower case": ["Credit issued to «HAROLD» «PENNIFOLD», and copy in «beatrice» «ashgrove»."],
    "labelled SSN without separators": ["The webhook carried ssn=«457555462» in its body."],
    "address over several lines": ["Deliver it to:\n«Flat 3»\n«18a Wexcombe Road»\n«Bristol»\n«BS7 8QP»"],
    "card, code and e-mail together": ["Declined: «4242 4242 4242 4242», CVV «914», tell «ida.roos@example.org»."],
    "invisible characters inside values": ["Copied over: «o.berg@exa\u200bmple.org» with SSN «457-55-\u200b5462»."],
    "timestamp that passes Luhn": ["The export froze at 1700000000004 in the trace."],
    "time words": ["It was promised for tomorrow, but could take three weeks from today."],
    "overlapping detections": ["His number is «2125550143», so call after lunch."],
    "a name inside other words": ["«Tim» wrote that the estimate is sometimes out of time."],
    "short forms and a handle of one person": [
        "«Deborah» «Whitlock» disputes a late fee.",
        "«Deborah»'s statement is attached, so answer Ms. «Whitlock», known online as @«dwhitlock71».",
    ],
    "pasted JSON": [
        '{"name":"«Hugo Lindqvist»","to":{"email":"«hl@example.org»","phone":"«617-555-0119»"},"paid":true}'
    ],
    "one customer over several turns": [
        "caller is «anjali» «venkataraman», lives at «27 oak ave apt 5c tacoma 98402»",
        "she's «41», has «asthma» and takes «montelukast»",
        "«Anjali» works at «Rainier Logistics», makes «78k»",
        "Ms. «Venkataraman» was born «11/23/1983», email «anjali.v83@gmail.com»",
        "Write to «Anjali» by Tuesday about the 14 day return period.",
    ],
    "labels are not organisations": ["Her SSN is «457-55-5462» and the CVV is «208»"],
    "2-series and mistyped cards": ["first card «2221 0000 0000 0009», second card «4242 4242 4242 4243»"],
    "a blocked value repeated without its label": ["His account number is «73018846»", "was «73018846» ever closed?"],
    "an answer in the next message": ["She is reading me the last four of her social", "«8157»"],
    "digits spelled out": ["his phone is «six one seven, five five five, zero one one nine»"],
    "password and API key": ["she pasted her password: «Cl4rinet#77» and api key «sk-test-4hT8wN2cRy6Ub1Kd9Ze3Mq»"],
    "health identifiers": ["MRN «00731264», member ID «QPL730018254», passport «611742093»"],
    "prices, products and errors": ["Credit $8.50 of the $29 Basic plan; Android 14 gives error 502. Will June do?"],
    "known values that are also ordinary words": [
        "The caller is «Mark Dunleavy», aged «52».",
        "Please mark all 52 parcels as sent.",
    ],
}


@pytest.mark.parametrize("turns", CASES.values(), ids=CASES)
def test_marked_values_are_hidden_and_the_rest_is_kept(turns):
    masker = CAMPMasker(threshold=0)
    for index, turn in enumerate(turns):
        pieces = re.split("[«»]", turn)
        sent = masker.process_turn("".join(pieces), index).sent_to_llm
        # Two values side by side may go as one stand-in.
        kept = re.split("«.*?»", turn.replace("» «", " "))
        replaced = re.fullmatch("(.+)".join(map(re.escape, kept)), sent, re.DOTALL)
        assert replaced, sent
        assert [value for value in pieces[1::2] if value in sent] == []
