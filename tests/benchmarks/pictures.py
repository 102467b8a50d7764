"""How many values planted in synthetic screenshots would reach the model, if the agent corrected nothing.

python -m tests.benchmarks.pictures [--seed N] [--count N]. It needs the DejaVu and Liberation fonts.
"""

import argparse
import os
import random
import re
import resource
from collections import Counter, defaultdict
from difflib import SequenceMatcher

import django
from faker import Faker
from PIL import Image, ImageFilter, ImageFont

from engine import PRESETS, Conversation, Form
from engine.text import as_picture
from tests.pictures import drawn, saved

FONTS = ["DejaVuSans", "DejaVuSansMono", "DejaVuSerif", "LiberationSans-Regular", "LiberationSerif-Regular"]
LAYOUTS = [
    [
        "Customer\t{name}",
        "E-mail\t{email}",
        "Phone\t{phone}",
        "Address\t{street}",
        "Card\t{card}",
        "SSN\t{ssn}",
        "Balance\t{price}",
    ],
    [
        "Hi, this is {name}. I was charged {price} twice.",
        "I paid with {card} last week.",
        "You asked for this too: {ssn}",
        "Call me on {phone} or write to {email}",
        "The parcel should go to {street}.",
    ],
    ["{name}", "{street}", "{email}\t{phone}", "{card}\t{price}", "{ssn}"],
]
LOOKALIKES = str.maketrans("OoDQlIi|ZSsGbTBgq", "00001111255667899")
COLUMNS = ["planted", "read exactly", "stay in", "without the rule", "if typed", "unscreened"]
SCALES = (1, 0.7, 0.5)


def planted(fake, chance):
    card, gap = fake.credit_card_number(chance.choice(["visa16", "mastercard"])), chance.choice(["", " ", "-"])
    return {
        "card": gap.join(re.findall("....", card)),
        "ssn": fake.ssn().replace("-", chance.choice(["", " ", "-"])),
        "phone": fake.numerify(chance.choice(["(512) 4##-####", "312-7##-####", "+1 206 3## ####"])),
        "name": f"{fake.first_name()} {fake.last_name()}",
        "email": fake.free_email(),
        "street": f"{fake.building_number()} {fake.street_name()}",
        "price": f"${chance.randint(1000, 99999) / 100:.2f}",
    }


def screenshot(lines, chance, scale):
    font = ImageFont.truetype(f"{chance.choice(FONTS)}.ttf", size := chance.randint(12, 20))
    ink, ground = chance.choice([("#111", "#fff"), ("#555", "#f2f2f2"), ("#ddd", "#202124")])
    picture = drawn(*lines, size=size, ink=ink, ground=ground, font=font)
    if scale == 1:
        return saved(picture)
    picture = picture.rotate(chance.uniform(-2, 2), Image.Resampling.BICUBIC, expand=True, fillcolor=ground)
    picture = picture.resize([round(side * scale) for side in picture.size]).filter(ImageFilter.GaussianBlur(0.5))
    return saved(picture, "JPEG", quality=40)


def in_clear(text):
    conversation = Conversation(PRESETS["Support"])
    sent = conversation.for_model(conversation.screen(text, 0).message)
    return "".join(piece if span is None or span.form is Form.REAL else "\0" for piece, span in sent.pieces())


def stays_in(kind, value, clear):
    if kind == "price":
        return value in clear
    if kind in ("card", "ssn", "phone"):
        digits, left = re.sub(r"\D", "", value), re.sub(r"[^\w\0]", "", clear.translate(LOOKALIKES))
        return any(digits[at : at + 5] in left for at in range(len(digits) - 4))
    # A surname, a street's own name, or what stands before the @.
    word = value.partition("@")[0] if kind == "email" else value.split()[1]
    return any(SequenceMatcher(None, word.lower(), seen).ratio() >= 0.8 for seen in re.findall(r"\w+", clear.lower()))


def measure(seed, count, scale):
    from sessions_app.files.ocr.running import MOST_PICTURES, recognise
    from sessions_app.files.pieces import Picture

    fake, chance, table = Faker("en_US"), random.Random(seed), defaultdict(Counter)
    fake.seed_instance(seed)
    people = [planted(fake, chance) for _ in range(count)]
    texts = [[line.format(**values) for line in LAYOUTS[at % len(LAYOUTS)]] for at, values in enumerate(people)]
    pictures = [Picture("", screenshot(lines, chance, scale)) for lines in texts]
    read = [one.text for at in range(0, count, MOST_PICTURES) for one in recognise(at, pictures[at:][:MOST_PICTURES])]
    for values, lines, text in zip(people, texts, read, strict=True):
        clear = [in_clear(each) for each in (as_picture(text), text, "\n".join(lines))]
        for kind, value in values.items():
            facts = [True, value in text, *(stays_in(kind, value, each) for each in (*clear, text))]
            table[kind].update(column for column, is_so in zip(COLUMNS, facts, strict=True) if is_so)
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=42)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    for scale in SCALES:
        print(f"scale {scale}", *COLUMNS, sep=" | ")
        for kind, counts in measure(options.seed, options.count, scale).items():
            print(kind, *(counts[column] for column in COLUMNS), sep=" | ", flush=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{(used.ru_utime + used.ru_stime) / options.count / len(SCALES):.1f} CPU-seconds a picture")


if __name__ == "__main__":
    main()
