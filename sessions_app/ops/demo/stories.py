"""The demo's conversations, from stories.toml, with invented values in their gaps."""

import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files

from django.utils import timezone
from faker import Faker


@dataclass(frozen=True)
class Story:
    team: str
    policies: list[str]
    # How often it is told, against the others.
    weight: int
    # Pairs of a message and its reply.
    turns: list[list[str]]
    # The type of a value that the agent shares with the model after the first message.
    shares: str = ""


def load_stories() -> list[Story]:
    text = (files("sessions_app.ops.demo") / "stories.toml").read_text(encoding="utf-8")
    return [Story(**story) for story in tomllib.loads(text)["story"]]


def invent_values(fake: Faker) -> dict[str, str]:
    first, last, pick = fake.first_name(), fake.last_name(), fake.random_element
    return {
        "name": f"{first} {last}",
        "email": f"{first}.{last}@{fake.safe_domain_name()}".lower(),
        # 555-01xx is set aside for fiction.
        "phone": fake.numerify(f"({pick(['212', '312', '415', '617'])}) 555-01##"),
        "other_phone": fake.numerify("(202) 555-01##"),
        "other_name": f"{fake.first_name()} {fake.last_name()}",
        "town": pick(["Denver, Colorado", "Tucson, Arizona", "Madison, Wisconsin", "Raleigh, North Carolina"]),
        "street": f"{fake.random_int(12, 980)} {fake.last_name()} {pick(['Street', 'Avenue', 'Road'])}",
        "employer": f"{fake.last_name()} {pick(['Logistics', 'Engineering', 'Foods'])} Inc.",
        "born": f"{fake.date_of_birth(minimum_age=24, maximum_age=80):%m/%d/%Y}",
        "born_17": f"{timezone.localdate() - timedelta(days=17 * 365 + fake.random_int(60, 300)):%d %B %Y}",
        "age": str(fake.random_int(24, 63)),
        "condition": pick(["type 2 diabetes", "asthma", "hypertension", "rheumatoid arthritis"]),
        "salary": f"${fake.random_int(48, 140)},000",
        "amount": f"${fake.random_int(1100, 9800):,}",
        "ssn": fake.ssn(),
        "card": pick(["4111 1111 1111 1111", "5555 5555 5555 4444", "4242 4242 4242 4242"]),
        "account": fake.numerify("%#########"),
        "member": fake.bothify("??%#######").upper(),
        "passport": fake.numerify("%########"),
        "ip": fake.numerify("203.0.113.%#"),
        "password": fake.password(12, special_chars=False),
        "reference": fake.numerify("%#######"),
        "ticket": fake.numerify("%####"),
    }
