"""National identity and tax numbers, other than those of the United States."""

import re
from collections.abc import Callable

from stdnum.au import tfn
from stdnum.br import cnpj, cpf
from stdnum.ca import sin
from stdnum.de import idnr
from stdnum.es import cif, dni, nie
from stdnum.fr import nif as french_nif
from stdnum.fr import nir
from stdnum.gb import utr
from stdnum.in_ import aadhaar, pan
from stdnum.it import codicefiscale, iva
from stdnum.nl import bsn
from stdnum.pt import cc, nif

from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import AFTER_REFERENCE, END, LOOSE, START, UNIT, Rule, digits, is_not_date, only_digits

_FISCAL_CODE = r"[A-Z]{6}\d[\dL-V][A-Z][\dL-V]{2}[A-Z][\dL-V]{3}[A-Z]"
NUMBER = (
    rf"{START}(?:[a-z]{{2}} ?\d\d(?: \d\d){{2}} ?[a-d]|[a-z]{{5}}\d{{4}}[a-z]|{_FISCAL_CODE}"
    r"|[a-z]{3} ?[a-z]{3} \d\d[a-z]\d\d ?[a-z]\d{3} ?[a-z]|(?-i:(?=[A-Z]{0,7}\d)[C-Z][A-Z\d]{8})"
    r"|(?:(?-i:[XYZ][ -]|(?:DE|FR|GB|NL|IT|PT) )|[a-z]{0,6})\d(?:[a-z0-9]|[ ./-]\d|(?-i: [A-Z](?= ?\d{3}))){6,19}"
    rf"(?:-[a-z]|(?-i: [A-Z]{{2}}\d| [A-Z](?![ '][a-z])))?){END}{UNIT}"
)
_OPEN_NUMBER = r"[a-z]{1,6}[ -]?|[a-z]{3} [a-z]{1,3} ?|(?:[a-z]{2,3} ){0,2}[a-z]{0,8}-?\d[a-z0-9 ./-]{0,22}"
# What may come of an unlabelled number before it is whole.
OPEN_SHAPE = r"(?-i:\b(?:[A-Z]{1,6}-?|[A-Z]{2} |(?:[A-Z]{2} |[A-Z]{1,6}-?)?\d[A-Z\d ./-]{0,22}))\Z"
_NOT_IN_A_RUN = rf"{AFTER_REFERENCE}|[+#]|\d |\b[a-z]{{2}}\d\d(?: [a-z]{{4}})? |\w[_/-]"


def is_number(value: str) -> bool:
    count = len(only_digits(value)) + 3 * value[0].isalpha()
    return 5 <= count <= 18 and is_not_date(value) and not re.fullmatch(r"(?:19|20)\d\d\W(?:19|20)\d\d", value)


def _passes(*checks: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda value: any(check(re.sub(r"[\W_]", "", value)) for check in checks)


def _bare(shape: str, check: Callable[[str], bool] | None, needs: str) -> Rule:
    value = rf"{START}(?-i:{shape}){END}(?! \d{{3}}){UNIT}"
    return Rule("NATIONAL_ID", value, 0.9, unless=_NOT_IN_A_RUN, check=check and _passes(check), needs=needs)


def _has_checksum(value: str) -> bool:
    """A third of all nine-digit numbers pass one of these, so they count only near a label."""
    kinds = (tfn, cpf, cnpj, sin, idnr, french_nif, nir, utr, aadhaar, iva, bsn, nif)
    return is_not_date(value) and any(kind.is_valid(only_digits(value)) for kind in kinds)


RECOGNIZERS = (
    Recognizer(
        "labelled national number",
        Rule("NATIONAL_ID", NUMBER, 0.96, labels.NATIONAL_ID, check=is_number, opens=_OPEN_NUMBER),
        Rule("NATIONAL_ID", digits(8, 15) + UNIT, 0.9, labels.NATIONAL_ID, LOOSE, "", AFTER_REFERENCE, _has_checksum),
        # Labels that mean something else too, and count only with their own checksum.
        Rule("NATIONAL_ID", digits(9, 9) + UNIT, 0.96, "sin|nas", check=_passes(sin.is_valid)),
        Rule("NATIONAL_ID", digits(10, 10) + UNIT, 0.96, "utr|tax reference"),
        Rule("NATIONAL_ID", digits(11, 14), 0.96, "tax (?:id|number|no)|tin", check=_has_checksum),
        Rule(
            "NATIONAL_ID",
            NUMBER,
            0.96,
            "cif|nie|pan",
            check=_passes(cif.is_valid, nie.is_valid, pan.is_valid),
            opens=_OPEN_NUMBER,
        ),
        needs=r"\d",
    ),
    Recognizer(
        "national number",
        _bare(r"\d\d\.?\d{3}\.?\d{3}[ -]?[A-Z]|\d{8}[a-z]", dni.is_valid, r"\d\d\d[ -]?[a-z]\b"),
        _bare(r"[XYZ]-?\d{7}-?[A-Z]|[xyz]\d{7}[a-z]", nie.is_valid, r"[xyz]-?\d\d"),
        _bare(_FISCAL_CODE, codicefiscale.is_valid, r"[a-z]\d\w[a-z]"),
        _bare(r"[12] ?\d\d ?\d\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d", nir.is_valid, r"\d\d\d ?\d\d\d"),
        _bare(r"\d{3}\.\d{3}\.\d{3}-\d\d|\d{9}-\d\d", cpf.is_valid, r"\d\d\d-\d\d"),
        _bare(r"\d\d\.\d{3}\.\d{3}/\d{4}-\d\d", cnpj.is_valid, r"\d\d\d-\d\d"),
        _bare(r"\d{8} ?\d ?[A-Z]{2}\d", cc.is_valid, r"\d ?[a-z][a-z]\d"),
        _bare(r"\d\d \d{3} \d{3} \d{3}", idnr.is_valid, r"\d\d\d \d\d\d"),
        _bare(r"[2-9]\d{3} \d{4} \d{4}", aadhaar.is_valid, r"\d\d\d \d\d\d"),
        _bare(r"[A-Z]{5}\d{4}[A-Z]", pan.is_valid, r"\d\d\d[a-z]\b"),
        # A German pension number holds a date of birth. It and a British NINO are known by their shape.
        _bare(r"\d\d ?[0-3]\d(?:0\d|1[0-2])\d\d ?[A-Z] ?\d{3}", None, r"\d ?[a-z] ?\d\d\d"),
        _bare(r"(?!BG|GB|NK|KN|TN|NT|ZZ)[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", None, r"\d\d ?[a-d]\b"),
    ),
)

# Not among the rules for a streamed reply, which would have to hold back every short word for it.
IN_LOWER_CASE = Recognizer(
    "national number in lower case", _bare(f"(?i:{_FISCAL_CODE})", codicefiscale.is_valid, r"[a-z]\d\w[a-z]")
)
