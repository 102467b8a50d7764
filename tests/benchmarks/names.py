"""The share of names that are hidden, by their origin: python -m tests.benchmarks.names"""

import re

from faker import Faker

from engine.detection import detect

ORIGINS = {
    "English": ["en_US", "en_GB"],
    "German and Dutch": ["de_DE", "nl_NL"],
    "Romance": ["fr_FR", "es_MX", "it_IT", "pt_BR"],
    "Central European": ["pl_PL", "cs_CZ", "hu_HU"],
    "Turkish": ["tr_TR"],
    "Arabic, in Latin letters": ["fr_DZ"],
    "South Asian": ["en_IN", "en_PK"],
    "Chinese and Japanese, in Latin letters": ["zh_CN", "ja_JP"],
    "Vietnamese and Indonesian": ["vi_VN", "id_ID"],
    "African": ["yo_NG", "ig_NG", "zu_ZA", "sw"],
    "Russian, in Cyrillic": ["ru_RU"],
}
# Model-written, and with no title or label for a rule to go by.
SENTENCES = [
    "{} never got the replacement.",
    "Can we waive the fee for {} this once?",
    "Second call today from {}, same fault.",
    "Parcel was signed for by {} at noon.",
    "Bitte {} wegen der Rechnung zurückrufen.",
    "Le dossier de {} est incomplet.",
]
EACH = 120


def is_hidden(name, sentence):
    text, start = sentence.format(name), sentence.index("{}")
    covered = {at for found in detect(text) for at in range(found.start, found.end)}
    return all(start + word.start() in covered for word in re.finditer(r"\w+", name))


def name_from(fake):
    if hasattr(fake, "romanized_name"):
        return fake.romanized_name()
    return f"{fake.first_name()} {fake.last_name()}"


def main():
    Faker.seed(15)
    print("| Origin | Full name | In lower case | One word of it |\n|---|---|---|---|")
    for origin, locales in ORIGINS.items():
        fakes = [Faker(locale) for locale in locales]
        names = [name_from(fakes[number // len(SENTENCES) % len(fakes)]) for number in range(EACH)]
        shares = [
            sum(is_hidden(form(name), SENTENCES[number % len(SENTENCES)]) for number, name in enumerate(names)) / EACH
            for form in (str, str.lower, lambda name: name.split()[0])
        ]
        print(f"| {origin} | " + " | ".join(f"{share:.0%}" for share in shares) + " |")


if __name__ == "__main__":
    main()
