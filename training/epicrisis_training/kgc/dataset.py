"""A graph with its splits, from a file, a folder of files or a package."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from epicrisis_concepts.sources import Filters
from epicrisis_concepts.sources.discovery import find_files
from epicrisis_kgc.graph import Graph, Ints
from epicrisis_kgc.hpo import read_hpo
from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.errors import DataError
from epicrisis_shared.files import fault
from epicrisis_shared.terms.entries import Entry
from epicrisis_training.kgc.readers import read_names, read_triples
from epicrisis_training.kgc.splitting import hold_out

PACKAGED_HPO = Path("package:hpo")
TRAIN, VALID, TEST = range(3)

_TABLE = r"(?:\.(?:txt|tsv|csv))?"
_SPLIT_FILES = {
    TRAIN: rf"train(?:ing)?{_TABLE}|MRREL\.RRF",
    VALID: rf"(?:valid(?:ation)?|val|dev){_TABLE}",
    TEST: rf"test{_TABLE}",
}
_NEGATIVES_FILE = rf"(?:valid(?:ation)?|val|dev)[_-]negatives{_TABLE}"
_NAMES_FILE = r"(?:names|entities|nodes)\.(?:txt|tsv|csv)"
_UNFILTERED = Filters()


@dataclass(frozen=True)
class Dataset:
    graph: Graph
    splits: Ints
    """For each fact."""
    negatives: Ints
    """Triples known to be false, for calibration. There may be none."""
    credits: list[DataCredit]

    def facts(self, split: int) -> Ints:
        return self.graph.facts[self.splits == split]

    def describe(self) -> str:
        train, valid, test = np.bincount(self.splits, minlength=3)
        return (
            f"{len(self.graph.ids):,} entities and {len(self.graph.relations):,} relations. "
            f"Triples: {train:,} to train on, {valid:,} for validation and {test:,} for the test."
        )


def read_dataset(
    path: Path, names: Path | None = None, filters: Filters = _UNFILTERED, seed: int = 0
) -> Dataset:
    if path == PACKAGED_HPO:
        graph, credits = read_hpo()
        return Dataset(graph, hold_out(graph.facts, 2, seed), graph.facts[:0], credits)
    files = {split: _find(path, pattern) for split, pattern in _SPLIT_FILES.items()}
    if not path.is_dir():
        files = {TRAIN: path}
    elif not files[TRAIN]:
        raise fault(path, None, "the folder holds no train.tsv, train.csv or train.txt; give a file instead")
    graph, splits = _read_splits(files, names or _find(path, _NAMES_FILE), filters)
    if not files.get(VALID):
        splits[splits == TRAIN] = hold_out(graph.facts[splits == TRAIN], 1 if files.get(TEST) else 2, seed)
    negatives = read_within(file, graph)[0] if (file := _find(path, _NEGATIVES_FILE)) else graph.facts[:0]
    return Dataset(graph, splits, negatives, [DataCredit(name=path.resolve().name, licence="not stated")])


def _find(folder: Path, pattern: str) -> Path | None:
    files = find_files(folder, pattern, nested=False)
    if len(files) > 1:
        raise fault(folder, None, f"it holds both {files[0].name} and {files[1].name}; keep one")
    return files[0] if files else None


def _read_splits(
    files: Mapping[int, Path | None], names: Path | None, filters: Filters
) -> tuple[Graph, Ints]:
    readings = {split: (file, read_triples(file, filters)) for split, file in files.items() if file}
    entries = {id: entry for _, reading in readings.values() for id, entry in reading.entries.items()}
    named = read_names(names) if names else {}
    for id, entry in named.items():
        known = entries.get(id, entry)
        entries[id] = Entry(id, entry.names or known.names, entry.type or known.type)
    counts = dict.fromkeys(readings, 0)

    def triples() -> Iterator[Sequence[str]]:
        for split, (file, reading) in readings.items():
            for triple in reading.triples:
                counts[split] += 1
                yield triple
            if not counts[split]:
                raise fault(file, None, "it holds no triples")

    graph, rows = Graph.build(triples(), entries)
    _refuse_slips(graph)
    if names and named.keys().isdisjoint(graph.ids):
        raise fault(names, None, "none of its ids is in the triples")
    # A fact in several files counts in the first, so that none is both learned and scored.
    splits = np.full(len(graph.facts), TEST)
    np.minimum.at(splits, rows, np.repeat(list(counts), list(counts.values())))
    return graph, splits


def _refuse_slips(graph: Graph) -> None:
    """Each would silently split one entity or relation in two."""
    ids = set(graph.ids)
    if remarked := [id for id in graph.ids if id[0] == "#" and id.lstrip("# ") in ids]:
        raise DataError(f"Rows that start with {remarked[0]!r} seem to be commented out. Delete them.")
    spellings: dict[str, str] = {}
    for name in graph.relations:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise DataError(f"The relations {other!r} and {name!r} differ only in case. Rename one.")


def read_within(path: Path, graph: Graph) -> tuple[Ints, int]:
    """A file's triples as the graph numbers them, and how many name something that it lacks."""
    entities, relations = ({key: n for n, key in enumerate(keys)} for keys in (graph.ids, graph.relations))
    rows = np.array(
        [
            (entities.get(head, -1), relations.get(relation, -1), entities.get(tail, -1))
            for head, relation, tail in read_triples(path, _UNFILTERED).triples
        ]
    ).reshape(-1, 3)
    within = (rows >= 0).all(axis=1)
    if not within.any():
        raise fault(path, None, "none of its triples has entities and a relation of the graph")
    return rows[within], int((~within).sum())
