"""The default graph: HPO's phenotypes, and its diseases and genes, from the files of a pinned package."""

import re
from collections.abc import Iterator, Mapping

from epicrisis_kgc.graph import Graph
from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.tables import read_table
from epicrisis_shared.terms import hpo
from epicrisis_shared.terms.entries import Entry

# The term Excluded, none of some patients, or none per cent.
_NEVER = re.compile(r"HP:0040285|0+/\d+|0+(?:\.0+)?%")


def read_hpo() -> tuple[Graph, list[DataCredit]]:
    source = hpo.read()
    entries = {entry.id: entry for entry in source.entries}
    return Graph.build(_triples(entries), entries)[0], source.credits


def _triples(entries: Mapping[str, Entry]) -> Iterator[tuple[str, str, str]]:
    for entry in entries.values():
        yield from ((entry.id, "is_a", parent) for parent in entry.parents)
    annotations = read_table(
        hpo.data_file(hpo.DISEASES), ["database_id", "hpo_id"], ["qualifier", "frequency"]
    )
    for _, (disease, term, qualifier, frequency) in annotations:
        # Other terms, such as modes of inheritance, are no phenotypes.
        if term in entries and qualifier != "NOT" and not _NEVER.fullmatch(frequency):
            yield disease, "has_phenotype", term
    # A gene's own phenotypes are copied from its diseases, so they would give held-out facts away.
    for _, (number, disease) in read_table(hpo.data_file(hpo.GENES), ["ncbi_gene_id", "disease_id"]):
        if (gene := hpo.gene_id(number)) in entries and disease in entries:
            yield gene, "associated_with", disease
