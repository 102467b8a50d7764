"""What a table's heading says of its column."""

import re

# In English, German, French, Spanish, Italian, Dutch and Portuguese, without accents.
_NO_ONE = (
    "plan|tier|tariff?|tarif[ae]|tariffa|tarief|piano|plano|forfait|formule|package|paket|pakket|paquete|pacchetto"
    "|pacote|subscription|abo|abonnement|abbonamento|suscripcion|assinatura|membership|edition"
    "|colou?r|farbe|couleur|colore|kleur|cor|shade|finish|pattern|theme|style|stil|estilo|stile|stijl|font"
    "|status|statut|estatus|stato|zustand|etat|situacao|stage|phase|fase|outcome|result|ergebnis|resultat|resultado"
    "|priority|prioritat|priorite|prioridad|priorita|prioriteit|prioridade|severity|urgency|rating|grade|rank"
    "|level|stufe|niveau|nivel|livello|type?|tipo|soort|class|klasse|classe|clase|segment|channel|kanal|canal"
    "|category|categories|kategorie|categorie|categoria|size|grosse|große|taille|talla|taglia|maat|tamanho"
    "|product|produkt|produit|producto|prodotto|produto|item|artikel|article|articulo|articolo|artigo|sku|variant|variante"
    "|model|modell|modele|modelo|modello|material|materiau|matiere|materiale|materiaal|fabric|flavou?r|scent"
    "|currency|wahrung|devise|moneda|valuta|moeda|unit|einheit|method|methode|metodo|feature|browser|platform|os"
    "|version|month|monat|mois|mes|mese|maand|weekday|season|frequency|role|department"
)
_WORDS = re.compile(r"[A-Z]?[a-zß]+|[A-Z]+(?![a-z])")
_PLAIN = re.compile(rf"(?:{_NO_ONE})s?|\w{{3,20}}(?:status|farbe|kleur|typ|kategorie|tarif)")
_TAIL = {"name", "names", "code", "label", "title", "naam"}
_HEAD = {"name", "nom", "nombre", "nome", "naam"}
_OF = r"of|for|de[lrs]?|d[aiou]|della|van|fur|pour|para|voor"
_REMARK = re.compile(r"[(\[]([^()\[\]]*)[)\]]?")
_MEASURE = re.compile(r"[$€£¥%]|\b(?:usd|eur|gbp|chf|brl|days|count|total|balance|amount)\b", re.IGNORECASE)
_QUANTITY = re.compile(
    r"(?:amount|(?:sub)?total|balance|sum|price|cost|fee|refund|qty|quantity|count|betrag|summe|preis|menge|anzahl"
    r"|montant|prix|quantite|importe?|precio|cantidad|importo|prezzo|quantita|bedrag|prijs|aantal|valor|preco)s?"
)
_JOINT = re.compile(rf" (?:{_OF}|on|or|[-&]) | ?[/:,] ?", re.IGNORECASE)
_OF_WHOM = re.compile(rf" (?:{_OF}) ", re.IGNORECASE)


def names_no_one(heading: str) -> bool:
    """Whether the heading is of something that is no person, place or firm: "Plan name", but not "Plan owner"."""
    parts = [[word.lower() for word in _WORDS.findall(part)] for part in _OF_WHOM.split(_REMARK.sub("", heading))]
    words = parts[1] if parts[1:] and _HEAD.issuperset(parts[0]) else parts[0]
    words = words[:-1] if words[1:] and words[-1] in _TAIL else words
    return bool(words) and "/" not in heading and bool(_PLAIN.fullmatch(words[-1]))


def is_quantity(heading: str) -> bool:
    """Whether the heading is of a sum or a count, such as "Unit price (EUR)"."""
    words = _WORDS.findall(_REMARK.sub("", heading))
    return bool(words and _QUANTITY.fullmatch(words[-1].lower()))


def labels_of(heading: str) -> list[str]:
    """The heading, and each part that may be a label by itself, as in "PIN (new)" and "SSN of the holder"."""
    if _MEASURE.search(heading) or names_no_one(heading):
        return [heading]
    bare = _REMARK.sub("", heading).strip()
    # In "Name of the account", the label is the first part.
    parts = _JOINT.split(_OF_WHOM.split(bare)[0])
    return list(dict.fromkeys(part for part in (heading, bare, *parts, *_REMARK.findall(heading)) if part))
