"""The numbers from 2 to 99 as words. One is left out, since most of the languages use it as an article."""

from engine.detection.rules.words import Words

_EN = "two|three|four|five|six|seven|eight|nine"
_DE = "zwei|drei|vier|fünf|sechs|sieben|acht|neun"
_FR = "deux|trois|quatre|cinq|six|sept|huit|neuf"
_FR_TEENS = "dix(?:[ -](?:sept|huit|neuf))?|onze|douze|treize|quatorze|quinze|seize"
_ES = "dos|tres|cuatro|cinco|seis|siete|ocho|nueve"
_IT = "due|tre|quattro|cinque|sei|sette|otto|nove"
_NL = "twee|drie|vier|vijf|zes|zeven|acht|negen"
_PT = "dois|duas|três|quatro|cinco|seis|sete|oito|nove"

SPELT = Words(
    en=f"(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:one|{_EN}))?"
    f"|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve|{_EN}",
    de=f"(?:(?:ein|{_DE})und)?(?:(?:zwan|vier|fünf|sech|sieb|acht|neun)zig|dreißig)"
    f"|(?:drei|vier|fünf|sech|sieb|acht|neun)?zehn|elf|zwölf|{_DE}",
    fr="(?:quatre[ -]vingts?|vingt|trente|(?:quar|cinqu|soix|sept|huit|non)ante)"
    f"(?:[ -](?:et[ -])?(?:{_FR_TEENS}|un|{_FR}))?|{_FR_TEENS}|{_FR}",
    es=f"(?:trei|cuare|cincue|sese|sete|oche|nove)nta(?: y (?:uno?|{_ES}))?|(?:veinti|dieci)(?:uno?|{_ES})"
    f"|veinte|diez|once|doce|trece|catorce|quince|{_ES}",
    it=f"(?:ven|tren|quaran|cinquan|sessan|settan|ottan|novan)t(?:[ia]?(?:uno?|{_IT})|[ia])"
    f"|(?:un|do|tre|quattor|quin|se)dici|dici(?:assette|otto|annove)|dieci|{_IT}",
    nl=f"(?:(?:een|{_NL})en)?(?:twin|der|veer|vijf|zes|zeven|tach|negen)tig"
    f"|(?:der|veer|vijf|zes|zeven|acht|negen)?tien|elf|twaalf|{_NL}",
    pt=f"(?:vinte|(?:tri|quare|cinque|sesse|sete|oite|nove)nta)(?: e (?:um|{_PT}))?"
    f"|dez(?:[ae]s?se(?:is|te)|oito|[ae]nove)?|onze|doze|treze|(?:c|qu)atorze|quinze|{_PT}",
)
