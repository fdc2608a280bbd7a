"""HPO's phenotypes, diseases and genes, without the synonyms that mean something else in a note."""

from epicrisis_shared.terms import hpo
from epicrisis_shared.terms.entries import Source
from epicrisis_shared.terms.patterns import EVERYDAY_SYNONYMS

PACKAGE = hpo.PACKAGE


def read() -> Source:
    source = hpo.read()
    for term in source.entries:
        if term.type == "phenotype":
            term.names[1:] = [name for name in term.names[1:] if name.lower() not in EVERYDAY_SYNONYMS]
    return source
