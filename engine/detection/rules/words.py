"""Words in each language that CAMP reads. All are always live, since one message may mix languages."""

import re
import unicodedata
from typing import Self

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
# The first part of a German or Dutch compound, as "Kunden" is of "Kundenpasswort".
COMPOUND = "[a-z]{0,16}"
# A keyboard without these letters spells them out.
_SPELT_OUT = str.maketrans({"ä": "(?:ae?)", "ö": "(?:oe?)", "ü": "(?:ue?)", "ß": "(?:ß|ss)"})


class Words(str):
    """An expression that matches any of the languages' alternatives, which may be written with their accents."""

    by_language: dict[str, str]

    def __new__(cls, *, en: str, de: str, fr: str, es: str, it: str, nl: str, pt: str) -> Self:
        by_language = dict(zip(LANGUAGES, map(unaccented, (en, de, fr, es, it, nl, pt)), strict=True))
        words = super().__new__(cls, "|".join(dict.fromkeys(by_language.values())))
        words.by_language = by_language
        return words

    @property
    def english(self) -> str:
        return self.by_language["en"]

    @property
    def others(self) -> str:
        return "|".join(words for language, words in self.by_language.items() if language != "en")


def unaccented(expression: str) -> str:
    """The expression for the text as rules read it, which has no accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", expression.translate(_SPELT_OUT)))


IS = Words(
    en="is|was",
    de="ist|war|lautet|lautete|heißt",
    fr="est|était|c'est|sera",
    es="es|era|sería",
    it="è|e'|era|sarebbe",
    nl="is|was|luidt",
    pt="é|era|seria",
)
WHOSE = Words(
    en="my|his|her|their|your|our|the",
    de="(?:mein|sein|ihr|dein|unser)(?:e[mnrs]?)?|de[mnrs]|die|das",
    fr="m(?:on|a|es)|s(?:on|a|es)|[nv]otre|leur|l(?:e|a|es)",
    es="mis?|sus?|tu|el|l[ao]s?",
    it="mi[ao]|su[ao]|tu[ao]|il|l[aeo]",
    nl="mijn|m'n|zijn|haar|uw|je|de|het",
    pt="meu|minha|seu|sua|[oa]s?",
)
AND = Words(en="and|but|so", de="und|aber", fr="et|mais", es="y|pero", it="e|ma", nl="en|maar", pt="e|mas")
# "Nº" is read as "No".
NUMBER = Words(
    en="numbers?|num|nbr|nr|no",
    de="nummer|nr",
    fr="numéro|num|n°|no",
    es=r"número|núm|nro|n\.?[o°]",
    it=r"numero|num|nr|n[.°]",
    nl="nummer|nr",
    pt=r"número|n\.?[o°]",
)
# Words that say nothing new between a label and its value.
FILLER = Words(
    en="are|it|it's|its|s|be|as|of|a|id|code|digits?|ending|ends|ended|in|with|last|four|4|on|file|reads|here|now|new"
    "|old|full|should|would|will|given|value|details|actually|also|numer|numbr|nmbr|nuber|numb",
    de="sind|von|vom|kunden|kundin|patienten|neue?|alte?|jetzt|hier|folgende?|wie|folgt|übrigens|ziffern",
    fr="de|du|client|cliente|titulaire|patient|nouveau|actuel|suivante?|bien|voici|chiffres",
    es="del|titular|paciente|nuev[oa]|actual|siguiente|este|esta|ahora|dígitos|correct[oa]",
    it="di|della|paziente|titolare|nuov[oa]|attuale|seguente|quest[oa]|cifre|n",
    nl="van|klant|nieuwe?|nu|volgende|als|volgt|cijfers",
    pt="do|da|dele|dela|utente|nov[oa]|atual|seguinte|agora",
)
UNITS = Words(
    en="dollars|usd|eur|euros|gbp|pounds|times|points|users|items|days|hours|minutes|ms|gb|mb",
    de="euro|chf|franken|mal|punkten?|tagen?|stunden|minuten|stück|kunden",
    fr="fois|jours|heures|clients",
    es="pesos|dólares|veces|puntos|días|horas|minutos|clientes",
    it="volte|punti|giorni|ore|minuti|clienti",
    nl="keer|punten|dagen|uur|stuks|klanten",
    pt="reais|vezes|pontos",
)
# Things whose numbers identify nobody.
REFERENCES = Words(
    en="order|ticket|case|invoice|inv|tracking|ref|reference|sku|serial|imei|isbn|error|build|version|part|model|rma"
    "|shipment|receipt|confirmation|booking|item|batch|port|timestamp|request|job|po|issue|incident|upc|ean|claim",
    de="bestell(?:ung)?|auftrag|rechnung|sendung|paket|artikel|vorgang|buchung|fehler|referenz|beleg|retouren?",
    fr="commande|facture|colis|suivi|dossier|réservation|erreur|article|devis|sinistre",
    es="pedido|factura|envío|seguimiento|reserva|referencia|incidencia|artículo|albarán|folio|orden|siniestro",
    it="ordine|fattura|spedizione|pratica|prenotazione|errore|articolo|riferimento|sinistro",
    nl="bestel(?:ling)?|factuur|zending|pakket|boeking|fout|referentie",
    pt="encomenda|fatura|rastreio|rastreamento|protocolo|erro|artigo|nota fiscal",
)
ENDING = Words(
    en="end(?:ing|s|ed)|last (?:four|4)",
    de="ende(?:t|nd) (?:auf|mit)|endung|endziffern?|letzten (?:vier|4)",
    fr="(?:termin|finiss)(?:ant|e) par|finit par|(?:quatre|4) derniers",
    es="(?:termin|acab)a(?:d[oa])? en|terminación|últimos (?:cuatro|4)",
    it="(?:termina|finisce)(?:nte)? (?:con|in|per)|finale|ultime (?:quattro|4)",
    nl="eindig(?:t|end) op|laatste (?:vier|4)",
    pt="termina(?:d[oa])? em|final|últimos (?:quatro|4)",
)
