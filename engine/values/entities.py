"""The kinds of personal data that CAMP knows, and one finding of them in a text."""

from dataclasses import dataclass, field
from enum import StrEnum


class Treatment(StrEnum):
    """What the model gets in place of a value."""

    BLOCK = "block"
    PSEUDONYM = "pseudonym"
    PLACEHOLDER = "placeholder"
    # A placeholder with a coarse fact that is true.
    GENERALISE = "generalise"
    KEEP = "keep"


class Group(StrEnum):
    """A family of types. Pages give each family one colour."""

    SECRET = "secret"
    IDENTITY = "identity"
    CONTACT = "contact"
    HEALTH = "health"
    MONEY = "money"
    BUSINESS = "business"


@dataclass(frozen=True, slots=True)
class EntityType:
    name: str
    label: str
    group: Group
    weight: float
    treatment: Treatment


@dataclass(frozen=True, slots=True)
class Entity:
    """A value found in a text. It holds offsets and never the value, so it is safe to log."""

    entity_type: str
    start: int
    end: int
    score: float
    # One of the type's GRAINS, once it is known.
    grain: str = ""
    # The name of what found it, where that is known.
    recognizer: str = field(default="", kw_only=True, compare=False)


# It may be a misread card or an order number, so the record claims neither.
PICTURED_NUMBER = "PICTURED_NUMBER"

ENTITY_TYPES = {
    kind.name: kind
    for kind in (
        EntityType("US_SSN", "Social Security number", Group.SECRET, 1.0, Treatment.BLOCK),
        EntityType("NATIONAL_ID", "National ID number", Group.SECRET, 1.0, Treatment.BLOCK),
        EntityType("CREDIT_CARD", "Card number", Group.SECRET, 1.0, Treatment.BLOCK),
        EntityType("ACCOUNT_NUMBER", "Account number", Group.SECRET, 0.95, Treatment.BLOCK),
        EntityType("CARD_SECURITY_CODE", "Security code", Group.SECRET, 1.0, Treatment.BLOCK),
        EntityType("CREDENTIAL", "Password or key", Group.SECRET, 1.0, Treatment.BLOCK),
        EntityType(PICTURED_NUMBER, "Long number in a picture", Group.SECRET, 0.95, Treatment.BLOCK),
        EntityType("PERSON", "Name", Group.IDENTITY, 0.6, Treatment.PSEUDONYM),
        EntityType("LOCATION", "Place", Group.CONTACT, 0.5, Treatment.PSEUDONYM),
        EntityType("ORGANIZATION", "Organisation", Group.BUSINESS, 0.3, Treatment.PSEUDONYM),
        EntityType("EMAIL_ADDRESS", "E-mail address", Group.CONTACT, 0.8, Treatment.PSEUDONYM),
        EntityType("PHONE_NUMBER", "Phone number", Group.CONTACT, 0.75, Treatment.PSEUDONYM),
        EntityType("DATE_OF_BIRTH", "Date of birth", Group.IDENTITY, 0.9, Treatment.PSEUDONYM),
        EntityType("IP_ADDRESS", "IP address", Group.CONTACT, 0.5, Treatment.PSEUDONYM),
        EntityType("USERNAME", "Username", Group.CONTACT, 0.6, Treatment.PSEUDONYM),
        EntityType("US_DRIVER_LICENSE", "Driving licence", Group.IDENTITY, 0.85, Treatment.PSEUDONYM),
        EntityType("PASSPORT", "Passport number", Group.IDENTITY, 0.9, Treatment.PSEUDONYM),
        EntityType("CUSTOMER_ID", "Customer number", Group.IDENTITY, 0.7, Treatment.PSEUDONYM),
        EntityType("US_ITIN", "Taxpayer number", Group.IDENTITY, 1.0, Treatment.PSEUDONYM),
        EntityType("IBAN_CODE", "IBAN", Group.MONEY, 1.0, Treatment.PSEUDONYM),
        EntityType("SWIFT_BIC", "SWIFT code", Group.MONEY, 1.0, Treatment.PSEUDONYM),
        EntityType("CRYPTO", "Crypto wallet", Group.MONEY, 0.9, Treatment.PSEUDONYM),
        EntityType("TRANSACTION_ID", "Transaction ID", Group.MONEY, 0.7, Treatment.PSEUDONYM),
        EntityType("HEALTH_ID", "Health ID", Group.HEALTH, 0.9, Treatment.PSEUDONYM),
        EntityType("MEDICAL", "Medical detail", Group.HEALTH, 0.85, Treatment.PLACEHOLDER),
        EntityType("ETHNICITY", "Ethnicity", Group.IDENTITY, 0.7, Treatment.PLACEHOLDER),
        EntityType("RELIGION", "Religion", Group.IDENTITY, 0.7, Treatment.PLACEHOLDER),
        EntityType("SEXUAL_ORIENTATION", "Sexual orientation", Group.IDENTITY, 0.85, Treatment.PLACEHOLDER),
        EntityType("POLITICS", "Political opinion", Group.IDENTITY, 0.7, Treatment.PLACEHOLDER),
        EntityType("UNION", "Union membership", Group.IDENTITY, 0.7, Treatment.PLACEHOLDER),
        EntityType("CRIMINAL_RECORD", "Criminal record", Group.IDENTITY, 0.85, Treatment.PLACEHOLDER),
        EntityType("IMMIGRATION_STATUS", "Immigration status", Group.IDENTITY, 0.85, Treatment.PLACEHOLDER),
        EntityType("AGE", "Age", Group.IDENTITY, 0.55, Treatment.PLACEHOLDER),
        EntityType("SALARY", "Salary", Group.MONEY, 0.6, Treatment.PLACEHOLDER),
        EntityType("FINANCIAL_AMOUNT", "Large amount", Group.MONEY, 0.8, Treatment.PLACEHOLDER),
        EntityType("FINANCIAL_METRIC", "Financial metric", Group.BUSINESS, 0.85, Treatment.PLACEHOLDER),
        EntityType("INTERNAL_PROJECTION", "Internal projection", Group.BUSINESS, 0.9, Treatment.PLACEHOLDER),
        EntityType("CONFIDENTIAL_DATA", "Confidential data", Group.BUSINESS, 0.95, Treatment.PLACEHOLDER),
    )
}

ALWAYS_BLOCKED = frozenset(name for name, kind in ENTITY_TYPES.items() if kind.treatment is Treatment.BLOCK)
NAMED_TYPES = frozenset({"PERSON", "LOCATION", "ORGANIZATION"})
# Beside health and ethnicity.
SPECIAL_CATEGORIES = ("RELIGION", "SEXUAL_ORIENTATION", "POLITICS", "UNION", "CRIMINAL_RECORD", "IMMIGRATION_STATUS")

# What a policy can treat apart within a type, with a label for each. The one that says most about a person is first.
GRAINS = {
    "LOCATION": {"address": "Street or postcode", "town": "Town", "region": "State or country"},
    "ORGANIZATION": {"other": "Small or local organisation", "well_known": "Well-known organisation"},
}


def subject_of(name: str, grain: str = "") -> str:
    """What a policy's rule is about: "PERSON", or "LOCATION.town". An unknown grain counts as the finest."""
    return f"{name}.{grain or next(iter(GRAINS[name]))}" if name in GRAINS else name


def entity_type(name: str) -> EntityType:
    """The built-in type of that name, or the defaults for a type that a policy made up."""
    label = name.replace("_", " ").capitalize()
    return ENTITY_TYPES.get(name) or EntityType(name, label, Group.BUSINESS, 0.3, Treatment.PLACEHOLDER)
