"""Teaches the embedder the names of the codes, in both languages."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from epicrisis_coding.icd.names import is_searched, read_names
from epicrisis_coding.tumours.titles import read_morphology_titles
from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.tables import read_table
from epicrisis_shared.terms import icd
from epicrisis_shared.terms.entries import Entry, Source
from epicrisis_training.embedder.train import train_embedder
from epicrisis_training.systems.recipe import Recipe

_OWN_INDEX = DataCredit(name="Epicrisis's index of clinical terms, model-written", licence="Apache-2.0")


def train_names(recipe: Recipe, root: Path, out: Path) -> None:
    """It sees no corpus's mentions, or the ranker would learn to trust it as far as it fits those."""
    names = list(filter(is_searched, read_names()))
    indexed = {name.code for name in names if not name.is_official}
    common = _group(((name.code, name.text) for name in names if name.code in indexed), _OWN_INDEX)
    sources = [
        _group(((name.code, name.text) for name in names if name.code not in indexed), icd.CREDIT),
        # A concept gives only a few pairs an epoch, and these have many names.
        common,
        Source(common.entries),
        Source(common.entries),
    ]
    for table in recipe.translations:
        rows = read_table(table.locate(root), ["source_text"], ["translation_text"])
        sources.append(_group(((row[0], text) for _, row in rows if row[1] for text in row), table.credit))
    for table in recipe.morphology_titles:
        titles = read_morphology_titles(table.locate(root)).items()
        sources.append(_group(((code[:4], title) for code, title in titles), table.credit))
    train_embedder(recipe.embedder, root, out, sources)


def _group(pairs: Iterable[tuple[str, str]], credit: DataCredit) -> Source:
    names = defaultdict(list)
    for id, name in pairs:
        names[id].append(name)
    return Source([Entry(id, each) for id, each in names.items()], credits=[credit])
