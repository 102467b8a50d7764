"""The words of a date: months in several languages, and days spelt out."""

from functools import cache
from importlib import import_module

from babel import Locale
from babel.localedata import clear_caches

from engine.masking.tokens import key_of

# Spelt out here because the standard library's names follow the process's locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh"),
    *("twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth"),
    "twentieth",
)
DAYS_OF_MONTH = (*_DAYS, *(f"twenty-{day}" for day in _DAYS[:9]), "thirtieth", "thirty-first")
_LOCALES = ("de_DE", "es_ES", "fr_FR", "it_IT", "nl_NL", "pt_BR")


@cache
def months() -> dict[str, tuple[int, tuple[str, ...]]]:
    """By key: the month's number, and all twelve in its language. English wins where spellings agree."""
    found: dict[str, tuple[int, tuple[str, ...]]] = {
        name[:cut].lower(): (number, MONTHS) for number, name in enumerate(MONTHS, 1) for cut in (3, 4, None)
    }
    for locale in _LOCALES:
        listed = import_module(f"faker.providers.date_time.{locale}").Provider.MONTH_NAMES
        names = tuple(listed[number] for number in sorted(listed))
        for number, name in enumerate(names, 1):
            found.setdefault(key_of(name), (number, names))
    for locale in _LOCALES:
        short = Locale.parse(locale).months["format"]["abbreviated"]
        names = tuple(short[number].rstrip(".") for number in range(1, 13))
        for number, name in enumerate(names, 1):
            found.setdefault(key_of(name), (number, names))
    clear_caches()  # or Babel keeps half a megabyte for each locale
    return found


def ordinal_ending(day: int) -> str:
    return "th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
