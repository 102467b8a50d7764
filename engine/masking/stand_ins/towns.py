"""Towns: a little-known one in the same country, and in the same region if the model is told regions."""

from collections import defaultdict
from functools import cache

from engine.detection.lexicon import is_first_name
from engine.masking.shapes import cased
from engine.masking.stand_ins.geography import regions_beside, regions_named, the_one_meant, towns, towns_in
from engine.masking.stand_ins.source import StandInSource, is_common
from engine.masking.tokens import key_of

# A town of this size is the one meant, whatever other country the conversation names.
_FAMOUS = 500_000
# A larger one is a place that a model knows things about, and mentions unprompted.
_LITTLE_KNOWN = 150_000
# Where a town is first looked for, if the conversation names no country.
_SPOKEN_IN = {
    "de": ("DE", "AT", "CH"),
    "fr": ("FR", "BE", "CH", "CA"),
    "es": ("ES", "MX", "AR", "CO", "CL", "PE", "VE"),
    "it": ("IT",),
    "nl": ("NL", "BE"),
    "pt": ("PT", "BR"),
}


def town(source: StandInSource, name: str, after: str) -> str | None:
    """None if its country is in doubt, or has no town left."""
    known = source.vault.alias_of(name, "LOCATION")
    if known and key_of(known.stand_in) in towns():
        return cased(known.stand_in, name)
    homes = _homes(source, name, after)
    if len({country for country, _ in homes}) != 1:
        return None
    country, division = min(homes, key=str)
    if not source.keeps_regions or len(homes) > 1:
        division = ""
    if division is None:
        return None
    pools = _pools(country)
    # Where the region is not to be shown, a name that several regions have points to none of them.
    for pool in (pools.get(division, []),) if division else (pools.get("several", []), pools.get("", [])):
        for other in source.random.sample(pool, min(len(pool), 40)):
            if source.is_free(key_of(other), key_of(name)):
                return cased(other, name)
    return None


def _homes(source: StandInSource, name: str, after: str) -> set[tuple[str, str | None]]:
    """The countries, each with a division, that the town may be in."""
    namesakes = towns().get(key_of(name), [])
    if regions := regions_beside(name, after):
        return {
            (home.country, home.division)
            for region in regions
            for home in the_one_meant(towns_in(region, name)) or (region,)
        }
    spoken_in = _SPOKEN_IN.get(source.language, ())
    around = [town for town in namesakes if town.country in (source.countries or spoken_in)]
    is_famous = bool(namesakes) and namesakes[0].population >= _FAMOUS
    if not (source.countries or around) or (is_famous and not set(around) & set(the_one_meant(namesakes))):
        around = namesakes
    return {(town.country, town.division) for town in the_one_meant(around)}


@cache
def _pools(country: str) -> dict[str, list[str]]:
    """Names that no other country has: by division, under "several" if more than one has it, and all under ""."""
    pools = defaultdict(list)
    for key, namesakes in towns().items():
        largest = namesakes[0]
        if {town.country for town in namesakes} != {country} or largest.population > _LITTLE_KNOWN:
            continue
        if largest.name.isalpha() and len(key) > 4 and not (is_common(key) or is_first_name(key) or regions_named(key)):
            divisions = {town.division for town in namesakes}
            for pool in {"", "several" if len(divisions) > 1 else largest.division}:
                pools[pool].append(largest.name)
    return dict(pools)
