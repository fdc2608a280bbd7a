"""The name tables of the disease and drug packages, which map each lower-case name to a record's key."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from epicrisis_concepts.sources.packaged import patterns
from epicrisis_shared.terms.building import distinct


def names_by_key(table: Mapping[str, Sequence[str]]) -> defaultdict[str, list[str]]:
    names = defaultdict(list)
    unwanted = patterns.EVERYDAY_WORDS | patterns.CUT_NAMES
    for name, keys in table.items():
        if name not in unwanted and not patterns.DEBRIS.search(name):
            for key in keys:
                names[key].append(name)
    return names


def cased(preferred: str, synonyms: Sequence[str]) -> list[str]:
    """The preferred name, then the others. Acronyms get their capitals back: `AIDS` is not `aids`."""
    names = distinct([preferred.lower(), *synonyms])
    if short := set(filter(patterns.ACRONYM_SHAPE.fullmatch, names)):
        acronyms = short & {"".join(patterns.INITIAL.findall(name)) for name in names}
        names = [name.upper() if name in acronyms else name for name in names]
    return distinct([preferred, *names[1:]])
