"""What the soak's agents and callers say. All of it follows from the seed."""

import random
import re
from dataclasses import dataclass, field, replace
from itertools import count, product

from stdnum import luhn

# The documented limits, written out so that a change of the product's own shows.
MESSAGE, FILES, MOST_FILES, CALL, MOST_MESSAGES, BODY = 50_000, 200_000, 5, 400_000, 2_000, 2 * 1024 * 1024
# A call's settings count towards its length, so each try's seed has as many digits.
FIRST_SEED = 10_000

# No stand-in is made of these, so one that is found anywhere is a real value.
FIRST_NAMES = ["Philippa", "Thaddeus", "Cordelia", "Barnaby", "Rosalind", "Ignatius", "Henrietta", "Lysander"]
STEMS = ["Thorn", "Ash", "Brack", "Cald", "Dun", "Elling", "Fen", "Garr", "Hal", "Kings", "Lind", "Mort", "Nether"]
STEMS += ["Pember", "Quarr", "Raven", "Stan", "Wether"]
MIDDLES = ["er", "en", "ing", "s", "el", "an"]
ENDINGS = ["thwaite", "quist", "bourne", "combe", "holme", "hurst", "leigh", "worthy"]
THINGS = ["kettle", "lamp", "pillow", "ladder", "blanket", "toaster", "mirror", "basket", "hammer", "candle", "teapot"]

# Every message has these words, and then four things that no other message has.
WORDS = "the parcel holds"
TAG = re.compile(rf"{WORDS} one \w+, one \w+, one \w+ and one \w+")
OPENING = "My name is {first} {last} and my e-mail address is {email}"
FOLLOW_UPS = [
    "Please draft a reply to {first} {last} about the refund",
    "My phone number is {phone}",
    "My SSN is {ssn}",
    "The card number is {card}",
    "Send the receipt to {email}",
    "Please make that shorter, and a little warmer",
]
PROSE = "It was left outside in the rain, and the box was wet through by the time that anyone came home.\n"


@dataclass(frozen=True)
class Customer:
    first: str
    last: str
    email: str
    phone: str
    ssn: str
    card: str

    @property
    def values(self):
        """The address holds both names."""
        numbers = [self.phone, self.ssn, self.card]
        return {self.first.lower(), self.last.lower(), *numbers, *(re.sub(r"\D", "", each) for each in numbers)}

    def redacted(self, text):
        return text.replace(self.ssn, "[BLOCKED]").replace(self.card, "[BLOCKED]")


@dataclass(frozen=True)
class Message:
    text: str
    files: tuple[str, ...] = ()
    # Further messages that a gateway call holds before this one.
    padding: tuple[str, ...] = ()
    limit: str = ""
    is_over: bool = False

    @property
    def tag(self):
        return TAG.search(self.text)[0]


@dataclass(eq=False)
class Conversation:
    number: int
    customer: Customer
    is_chat: bool
    is_named: bool
    is_streamed: bool
    messages: list[Message] = field(default_factory=list)
    is_erased: bool = False


def long_text(start, length, customer):
    """It ends in values, which screening that stopped short would miss."""
    end = f"\nMy name is {customer.first} {customer.last}. My SSN is {customer.ssn}."
    room = length - len(start) - len(end) - 1
    return f"{start}\n{(PROSE * (room // len(PROSE))).ljust(room, '.')}{end}"


def long_message(message, customer, extra):
    return replace(message, text=long_text(message.text, MESSAGE + extra, customer))


def long_file(message, customer, extra):
    return replace(message, files=(long_text("Notes.", FILES + extra, customer),))


def many_files(message, customer, extra):
    return replace(message, files=(f"My SSN is {customer.ssn}.",) * (MOST_FILES + extra))


def many_messages(message, customer, extra):
    return replace(message, padding=("Thank you.",) * (MOST_MESSAGES - 1 + extra))


def long_call(message, customer, extra):
    whole, rest = divmod(CALL + extra - len(message.text) - len(f"seed{FIRST_SEED}"), MESSAGE)
    lengths = [MESSAGE] * whole + [rest]
    return replace(message, padding=tuple(long_text("Notes.", length, customer) for length in lengths))


def large_body(message, customer, extra):
    return replace(message, padding=(long_text("Notes.", BODY + extra, customer),))


# Whether it is for the chat, what makes it, and by how much it is over its limit.
LIMITS = [
    *product([True], [long_message, many_files], [0, 1]),
    *product([False], [long_message, many_messages], [0, 1]),
    (True, long_file, 1),
    (False, long_call, 1),
    (False, large_body, 1),
]
# Screening these takes longer than all the rest of a short run.
SLOW_LIMITS = [(True, long_file, 0), (False, long_call, 0)]


def conversations(seed, turns):
    """Up to 864 of them, each about a customer of its own. Those at a limit fall in the first half of the turns."""
    rng = random.Random(f"script {seed}")
    surnames, tags = list(map("".join, product(STEMS, MIDDLES, ENDINGS))), list(product(THINGS, repeat=4))
    rng.shuffle(surnames)
    rng.shuffle(tags)
    limits = LIMITS * max(1, turns // 1000) + SLOW_LIMITS * (turns >= 1000)
    limits = dict(zip(rng.sample(range(max(turns // 16, 2 * len(limits))), len(limits)), limits, strict=True))

    def say(words):
        tag = "{} one {}, one {}, one {} and one {}".format(WORDS, *tags.pop())
        return Message(f"{words.format(**vars(customer))}. As ordered, {tag}.")

    for number, surname in zip(count(), surnames):
        customer = new_customer(rng, surname)
        is_chat, stretch, extra = limits.get(number, (rng.random() < 0.5, None, 0))
        messages = [say(OPENING)]
        if stretch:
            name = f"{'chat' if is_chat else 'gateway'} {stretch.__name__.replace('_', ' ')}"
            messages = [replace(stretch(messages[0], customer, extra), limit=name, is_over=bool(extra))]
        # The session must go on after a refusal.
        if extra or not stretch:
            messages += [say(rng.choice(FOLLOW_UPS)) for _ in range(1 if stretch else rng.randint(3, 13))]
        yield Conversation(number, customer, is_chat, rng.random() < 0.5, rng.random() < 0.75, messages)


def new_customer(rng, last):
    first, digits = rng.choice(FIRST_NAMES), f"4{rng.randrange(10**14):014}"
    return Customer(
        first,
        last,
        email=f"{first}.{last}@example.org".lower(),
        phone=f"512-{rng.randint(220, 899)}-{rng.randint(1000, 9999)}",
        ssn=f"{rng.randint(200, 599)}-{rng.randint(10, 99)}-{rng.randint(1000, 9999)}",
        card=" ".join(re.findall("....", digits + luhn.calc_check_digit(digits))),
    )
