"""The names that stand-ins are drawn from, by language."""

import re
from functools import cache
from importlib import import_module

from engine.detection.language import frequency_anywhere
from engine.detection.lexicon import Gender, fold, gender_of
from engine.masking.stand_ins.source import is_common

_LOCALES = {
    "en": ("en_US", "en_GB"),
    "de": ("de_DE",),
    "fr": ("fr_FR", "fr_CA", "fr_CH"),
    "es": ("es_ES",),
    "it": ("it_IT",),
    "nl": ("nl_NL",),
    "pt": ("pt_PT", "pt_BR"),
}
# Faker has few of these, and most of them so common that a model writes them unprompted.
_MORE = {
    ("last_names", "pt"): """
        Abrantes Alcoforado Alvarenga Arruda Bandarra Barreiros Bettencourt Bicalho Bulhosa Calheiros Camargo
        Canavarro Carvalhal Cerqueira Dornelas Drumond Esteves Fagundes Falqueto Figueiral Fontoura Godinho Gouveia
        Guedes Lacerda Lameiras Linhares Lobato Loureiro Malheiro Mascarenhas Medeiros Meireles Moutinho Noronha
        Novais Ornelas Pacheco Paiva Peixoto Pimentel Queiroga Rebelo Rezende Sacadura Saldanha Sarmento Seabra
        Sequeira Serpa Siqueira Taborda Teles Trigueiro Valadares Vasconcelos Veloso Vilaverde Vilela Vilhena
    """,
    ("first_names_male", "fr"): """
        Adrien Alban Amaury Anatole Armand Aymeric Baptiste Bastien Blaise Corentin Cyprien Cyril Damien Edmond
        Edouard Emile Fabien Fabrice Fernand Firmin Florent Gaspard Gaston Gauthier Geoffroy Ghislain Gontran Gustave
        Hippolyte Lionel Lucien Ludovic Marius Maxence Norbert Quentin Romuald Sylvain Tanguy Thibaud Tristan Xavier
        Yannick Yvon
    """,
}


@cache
def listed(attribute: str, language: str) -> frozenset[str]:
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES[language])
    more = _MORE.get((attribute, language), "").split()
    return frozenset(name for provider in providers for name in getattr(provider, attribute)).union(more)


@cache
def _names(attribute: str, language: str) -> tuple[str, ...]:
    """Without accents, since they serve in e-mail addresses too."""
    names = listed(attribute, language)
    if attribute == "last_names":
        names -= {*_names("first_names_female", language), *_names("first_names_male", language)}
    return tuple(sorted(name for name in names if re.fullmatch("[A-Z][a-z]{3,}", name) and not is_common(name.lower())))


@cache
def last_names(language: str) -> tuple[str, ...]:
    # A shorter one could not be told inside a longer word of the reply.
    names = tuple(name for name in _names("last_names", language) if len(name) > 4)
    # Many are trades and things. Those of English are known by a dictionary, and the others only by their frequency.
    return names if language in ("en", "pt") else tuple(name for name in names if not frequency_anywhere(name.lower()))


@cache
def first_names(gender: str, language: str) -> tuple[str, ...]:
    names = _names(f"first_names_{gender}", language)
    if language == "de":
        # Germany's list has the names of all who live there. Those that Austria's has too are German.
        austrian = getattr(import_module("faker.providers.person.de_AT").Provider, f"first_names_{gender}")
        names = tuple(name for name in names if name in austrian)
    return tuple(name for name in names if gender_of(name.lower()) == gender == gender_in(language, name))


def gender_in(language: str, first_name: str) -> Gender | None:
    """Jean is a man in French, and Andrea in Italian."""
    return (_genders(language).get(fold(first_name)) if language != "en" else None) or gender_of(first_name)


@cache
def _genders(language: str) -> dict[str, Gender]:
    female, male = (set(map(fold, listed(f"first_names_{gender}", language))) for gender in ("female", "male"))
    genders: dict[str, Gender] = dict.fromkeys(female - male, "female")
    genders.update(dict.fromkeys(male - female, "male"))
    return genders
