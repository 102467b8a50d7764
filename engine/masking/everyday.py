"""Names that are everyday words outside English: Frau Koch or der Koch, M. Petit or un petit retard."""

import re
import unicodedata

from engine.detection.language import LANGUAGES, frequency_anywhere, language_of
from engine.detection.lexicon import fold, is_first_name, surnames
from engine.masking.tokens import TITLE

# Frequencies do not tell "koch" from "müller" or "garcía", so the common names that are words too are listed.
# German nouns have a capital, so that only an article shows one, and the lack of a capital shows nothing.
_GERMAN_NOUNS = """
    adler arzt bach bauer baum berg bischof bock brand brandt bruder burger bäcker bär bürger engel esser essen fahrer
    faust feld fink fisch fischer fleck fleischer freitag freund fuchs förster fürst gast gärtner glück graf grill hahn
    halle hammer hase haus heim held helm herbst herzog hirsch hof holz horn händler jäger kaiser kaufmann keller kern
    koch kohl kopf kraft krebs kunst könig lehrer licht löwe mai maler mann maurer meister metzger montag müller mühle
    nagel pfeffer pfeifer prinz rabe rauch reiter richter ring ritter rose salz sand schatz scheibe schlosser schmied
    schmuck schneider schreiber schreiner schuh schuster schäfer schüler sommer sonntag specht stahl stamm stein stern
    steuer stock strauß sturm vogel wagen wald weber wein winter wirt wolf zahn zimmer zimmermann
"""
_WORDS = {
    "de": """
        anders braun ehrlich ernst frei frisch fröhlich früh grob gross groß grün gut hart hell jung klein klug knapp
        kurz kühn lang lange langer lieb neu reich rot sauer scharf schnell schwarz schön stark stolz weiss weiß
    """,
    "fr": """
        aimé ange barbe barre beau belle berger blanc blanche blond bois bon bonnet boucher boulanger bourgeois brun
        capucine carré carton champion chapelle charpentier chevalier château claire clément constance constant court
        cousin durant désiré fontaine fort fournier gentil grand grenier gros guide jardin jeune juste laine lettre
        lys léger madeleine maire maison marchand marguerite marin masse maxime meunier mignon moulin mouton neveu
        noir olivier page pages paquet parent perle petit pierre poirier pont porte potier prince prudence quartier
        renard riche rivière roche rocher rose rouge roux sauvage sens tours vallée vert victoire violette voisin
    """,
    "es": """
        abril alba alegre amada amador amando amor amparo angustias armando arroyo barrera barrio bello benigno blanca
        blanco bravo bueno caballero cabello cabeza calle calvo camino campo campos candela cano caridad caro carrera
        casa casado casas castillo cielo clara clemente concepción conde consuelo cordero correa cortes cortés costa
        cruz cuadrado cuesta curro delgado diez dolores domingo dulce emperatriz encarna esmeralda esperanza estela
        estrella flor flores franco fuente fuentes gema gloria gracia grande guerra guerrero hermoso iglesia iglesias
        inmaculada izquierdo julio lago leal leo león lino lobo luna luz manzano mar marcial marco marina martirio
        mayo mercado mesa milagros modesta modesto montes morales morena moreno nieto nieves palacios paloma pardo
        paredes pastor pastora paz perla peña piedad piedra pilar pinto plaza prado prieto primitiva primitivo
        prudencia puente ramos real redondo remedios rey reyes rico rocío rojas rojo romero rosa rubio rueda río ríos
        sala salas santos segura severo sierra silvestre sol soledad tecla toro torre torres valle vega victoria
        violeta ángel
    """,
    "it": """
        allegra amato angeli angelica angelo argento aurora barbieri bassi basso battaglia bella bianca bianchi bianco
        biondi bruno buono caputo carta castelli cavallo chiara chiesa colombo conte conti corso costa delfino elmo
        fabbri farina felice ferro fiamma fiore fiori fontana forte fortunata franco gallo gatti gatto gemma gentile
        gioia grande grassi grasso grazia greco guerra guido leone lilla longo luce luna margherita marina marino
        massimo mia monte monti moro neri nero ottone pace palazzo pasquale pellegrino pepe piazza piccolo porta prato
        primo re ricci riva romano rosa rossi rosso russo sala salvi salvo sante santi serena serra sole stella valle
        verde verdi villa viola vitale vittoria volpe
    """,
    "nl": """
        arts bakker bal beer ben berg best bij bloem boer bol boom bos broek brouwer bruin dam dan dijk door groen
        groot grote haan haas hoek hof hout jager jong jonge kamp klein kok koning koopman kort koster kroon kuiper
        laan lang lange leeuw lente lijn man meer mol molen post prins put ridder roos schipper slager smit snel stan
        steen ster storm timmerman veer veld vink vis visser vlinder vogel vos vries wal wever wil winter wit wolf
        zomer zwart
    """,
    "pt": """
        ali anjos aparecida barros branco caldeira campos carneiro carvalho clara coelho conceição cordeiro correia
        costa costela cruz câmara dias dores faria farias fontes franco glória graça guerra leal leite leão lima lobo
        luz machado margarida mata matos mota nascimento neto neves nogueira paz pena pinheiro pinho pinto pires porto
        prado ramos rei reis ribeiro rios rocha rosa sales santos serra tom torres vale valente violeta vitória
    """,
}
_NOUNS = frozenset(_GERMAN_NOUNS.split())
_GERMAN_ADJECTIVES = frozenset(_WORDS["de"].split())
_LOWER_CASE = frozenset(" ".join(_WORDS.values()).split())
# About once in 150,000 words.
_FREQUENT = 3.8


def _before(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})[\s*_:\"'.]+\Z", re.IGNORECASE)


_INTRODUCES = _before(
    rf"{TITLE}|m|hr|fr|sr|sig|sig\.ra|don|doña|dona|dott|mw|familie|famille|familia|famiglia|família|kd|kunde|kundin"
    r"|client|cliente|klant|name|nom|nombre|apellido|nome|cognome|naam|heißt|appelle|llama|chiama|heet|chama|hallo"
    r"|liebe|lieber|bonjour|cher|chère|hola|estimad[oa]|ciao|gentile|beste|olá|prezad[oa]|mit|für|an|bei|avec|pour|chez"
    r"|à|a|con|para|per|met|voor|aan|bel|heeft|com"
)
_ACTS = re.compile(
    r" (?:hat|ruft|möchte|sagt|schreibt|fragt|a|veut|dit|demande|appelle|ha|dice|quiere|pide|llam[aó]|vuole|chiede"
    r"|heeft|belt|belde|wil|vraagt|zegt|quer|disse|pediu|ligou)\b"
)
_GERMAN_ARTICLE = re.compile(
    r"\b(?:(?i:de[rnms]|die|das|(?:k?ein|[mds]ein|ihr|unser|dies|jed)(?:e[rnms]?)?|[bv]?[aeio]m|beim|zu[mr]|ins)"
    r"(?: [a-zäöüß]+e[rnms]?)?|als|(?i:letzte|nächste)[rnms]?) \Z"
)
_ANOTHER_NAME = re.compile(r"[ -][A-ZÄÖÜ]")
_ARTICLE = _before("le|la|les|un|une|du|des|ce|el|los|las|una|il|lo|uno|het|een|um|uma")
_OPENS_A_PHRASE = re.compile(
    r"(?:Petit (?:problème|souci|rappel|message|mot|détail|déjeuner)|Grand merci|Bon (?:courage|week|de)"
    r"|(?:Ben|Wil) (?:je|jij|ik)|Wil u|Dan (?:kan|kun|kunt|kunnen|moet|is het)|Bueno,|Kurz (?:gesagt|vor|nach))(?!\w)"
)


def is_listed_word(word: str) -> bool:
    return (word := _spelling(word)) in _NOUNS or word in _LOWER_CASE


def is_everyday_word(word: str) -> bool:
    """Whether one of the languages besides English has it as a word, and not only as a name."""
    if is_listed_word(word):
        return True
    is_frequent = frequency_anywhere(_spelling(word).casefold(), LANGUAGES[1:]) >= _FREQUENT
    return is_frequent and not (is_first_name(word) or fold(word) in surnames())


def means_everyday_word(entity_type: str, value: str, before: str, written: str, after: str) -> bool:
    """Whether a known name is clearly that word here. In doubt it is the name."""
    *article, word = _spelling(written).split()
    # A firm or a town may be frequent, and on no list of names.
    is_a_word = is_everyday_word if entity_type == "PERSON" else is_listed_word
    if article not in ([], ["de"]) or not is_a_word(word):
        return False
    if _OPENS_A_PHRASE.match(written + after):
        return True
    if _INTRODUCES.search(before) or before.endswith(("@", ".", "_", "/")):
        return False
    language = language_of([f"{before} {after}"])
    if language == "en":
        return False
    if language == "de" and word not in _GERMAN_ADJECTIVES:
        return entity_type != "ORGANIZATION" and bool(_GERMAN_ARTICLE.search(before)) and not _ANOTHER_NAME.match(after)
    # "de wit" shows nothing in a note that has no capitals at all.
    if not written.islower() or (article and (before + after).islower()):
        return False
    return bool(_ARTICLE.search(before)) or not (written == value or _ACTS.match(after))


def _spelling(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()
