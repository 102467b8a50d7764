"""Whether a known special category is meant where its word recurs: her visa, or her Visa card."""

import re

# Keys, so without accents. Any other word or phrase, such as "Muslim" or "in prison", counts wherever it stands.
_HAVE_OTHER_SENSES = re.compile(
    r"(?:(?:the|a|an|on|in|der|die|das|la|le|el|il|de|o) )*(?:\w\w?|"
    r"left|right|cent(?:re|er)|green|greens|red|blue|labou?r|liberal|conservative|independent|progressive|reform|party"
    r"|moderate|radical|leave|remain|vote[ds]?|straight|out|pan|ace|trans|poly|partner|faith|practi[cs]ing|orthodox"
    r"|convert(?:ed)?|fast(?:ing)?|mass|service|temple|friends?|witness|union|unite|member(?:ship)?|rep|steward|strike"
    r"|local|record|charge[ds]?|sentence|conviction|caution|fined?|time|inside|case|court|battery|fraud|theft|probation"
    r"|bail|suspended|visa|permit|status|resident|residence|citizen|settled|sponsor(?:ed|ship)?|illegal|papers|alien"
    r"|links?|linke|rechts?|rechte|grune?n?|gauche|droite|verte?s?|izquierda|derecha|verdes?|sinistra|destra|verdi|lega"
    r"|groen|esquerda|direita|chega|vox|uniao|unione|bond|titre|papiers|papeles|permiso|permesso|visto|casier|fe|foi)"
)
_SOMEONE_IS = re.compile(
    r"(?:\b(?:s?he|they|i|we|you|who|customer|client|applicant|candidate|patient)(?:['’](?:s|re|m)| is| are| am| was)"
    r"|\b(?:being|identif(?:y|ies) as|vot(?:e[ds]?|ing)|leans?|supports?|joined|member of|came out as"
    r"|(?:er|sie) ist|ich bin|w[äa]hlt?e?|(?:il|elle) est|je suis|(?:él|ella) es|soy|vota|(?:lui|lei) è|sono"
    r"|(?:hij|zij|ze) is|ik ben|stemt?|(?:ele|ela) é|sou))"
    r"(?: (?:an?|the|in the|on an?|not|also|still|de|à))*[ *_\"]+\Z",
    re.IGNORECASE,
)
_SOMEONE_HAS = re.compile(
    r"(?:\b(?:his|her|their|my|your|(?:has|have|had|holds?|needs?|without) (?:an?|no)|(?:sein|ihr|mein)e?[mnrs]?"
    r"|son|sa|ses|mon|ma|sus?|mis?|su[oa]|mi[oa]|zijn|haar|mijn|seu|meu|minha)|\w['’]s)[ *_]+\Z",
    re.IGNORECASE,
)
_CLAUSE_ENDS = re.compile(
    r"[*_\"]*(?:\s*\Z|[,.;:)!?\n]| (?:and|but|so|too|since|because|in|und|aber|et|mais|y|pero|e|ma|mas|en|maar)\b)",
    re.IGNORECASE,
)
_OF_A_CARD = re.compile(
    r"[ -](?:card|debit|credit|ending|ends in|payment|statement|gift|karte|kaart|electron|or mastercard|\W*\d{4})",
    re.IGNORECASE,
)
_POSSESSED = {"UNION", "CRIMINAL_RECORD", "IMMIGRATION_STATUS", "RELIGION"}


def means_special_category(entity_type: str, key: str, before: str, after: str) -> bool:
    if not _HAVE_OTHER_SENSES.fullmatch(key):
        return True
    if _OF_A_CARD.match(after):
        return False
    if entity_type in _POSSESSED and _SOMEONE_HAS.search(before):
        return True
    return bool(_SOMEONE_IS.search(before) and _CLAUSE_ENDS.match(after))
