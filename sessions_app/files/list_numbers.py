"""The numbers that Word and browsers put before a list's items, and that no file holds as text."""

from string import ascii_lowercase

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_LAST_SPELLED = 3999


def spelled(number: int, style: str, *, repeats_letters: bool = False) -> str:
    """`style` is how the first is written: "a", "A", "i", "I" or "01". Word goes on from z with aa, bb."""
    if style.lower() not in ("a", "i") or not 0 < number <= _LAST_SPELLED:
        return str(number).zfill(len(style))
    if style.lower() == "a":
        rounds, place = divmod(number - 1, len(ascii_lowercase))
        letter = ascii_lowercase[place]
        text = (letter * rounds if repeats_letters or not rounds else spelled(rounds, "a")) + letter
    else:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.isupper() else text
