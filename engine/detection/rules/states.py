"""Words that say how a password is, not what it is: "expired", "falsch", "obligatoire"."""

import re

from engine.detection.rules.words import Words

_STATES = Words(
    en="(?:in)?(?:correct|valid)|wrong|weak|strong|not|too|case|blank|empty|unknown|optional|mandatory|the|your|must"
    "|please|enter|click|forgot(?:ten)?|yes|see|same|still|now|use|new|true|false|hidden|lost|at|minimum|reset|set"
    "|changed?|null|none|string|secret|password|issue|problem|error|default|required|expired|missing|needed|locked"
    "|rejected|accepted|verified|confirmed|sensitive|different|saved|stored|updated|username|login|email",
    de="falsch|richtig|korrekt|(?:un)?gültig|abgelaufen|vergessen|gesperrt|weg|leer|neu|(?:un)?sicher|schwach|nicht"
    "|pflicht(?:feld)?|erforderlich|unbekannt|geändert|ändern|zurücksetzen|bitte|mindestens|ihre?|kaputt|geheim|fehler"
    "|fehlgeschlagen|defekt",
    fr="incorrecte?|correcte|(?:in)?valide|fau(?:x|sse)|expirée?|oubliée?|bloquée?|refusée?|perdue?|erronée?|faible"
    "|obligatoire|requise?|vide|bon(?:ne)?|inconnue?|changée?|modifiée?|périmée?|réinitialisée?|votre|veuillez|court",
    es="(?:in)?correct[oa]|(?:in)?válid[oa]|errónea|caducad[oa]|olvidad[oa]|obligatori[oa]|débil|(?:in)?segura|corta"
    "|larga|nueva|otra|misma|temporal|personal|secreta|difícil|fácil|esta|mala|buena|fallid[oa]|bloquead[oa]|usuario",
    it="errata|sbagliata|scaduta|corretta|giusta|obbligatoria|debole|sicura|vuota|nuova|diversa|uguale|questa|lunga"
    "|fallit[oa]|bloccat[oa]",
    nl="(?:on)?juist|(?:on)?geldig|fout(?:ief)?|verkeerd|verlopen|vergeten|kwijt|verplicht|geblokkeerd|gewijzigd|zwak"
    "|sterk|(?:on)?veilig|goed|leeg|onbekend|hetzelfde|nieuw|nodig|vereist|kapot|mislukt",
    pt="(?:in)?correta|errada|expirada|obrigatória|fraca|forte|curta|nova|mesma|outra|certa|pessoal|essa",
)
_STATE = re.compile(_STATES)
# The endings of participles and adjectives in the six other languages.
_INFLECTED = re.compile(
    r"(?:ab|an|auf|aus|ein|zurue?ck)?ge\w+(?:[td]|en)|(?:ver|be|er|un|on)\w+(?:[td]|en)"
    r"|\w{2,}(?:ig|lich|lijk|bar|baar|los|iert|[ai]d[oa]|[au]t[oa]|ble|bile|vel|[ae]nte|[ao]ri[oa]|[ao]ire|ique|isee?)"
)


def is_state(word: str) -> bool:
    return bool(_STATE.fullmatch(word.lower()))


def looks_inflected(word: str) -> bool:
    return bool(_INFLECTED.fullmatch(word))
