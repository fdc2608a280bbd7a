"""Writes a terminology as a bundle. It holds a copy of its embedder, so it outlives any default one."""

import json
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from marisa_trie import Trie

from epicrisis_concepts.terminology import IDS, TYPES
from epicrisis_shared.bundle import Manifest, write_bundle
from epicrisis_shared.errors import DataError
from epicrisis_shared.notes.abbreviations.lists import read_list
from epicrisis_shared.search import embedder as embedding
from epicrisis_shared.search.arrays import save_lists, save_texts
from epicrisis_shared.search.index import save_index
from epicrisis_shared.search.keys import key_of
from epicrisis_shared.terms.entries import Entry, Source

_LONGEST_ACRONYM, _LONGEST_AMONG_CAPITALS = 6, 3
_SAMPLES_A_TYPE = 40
_DEEPEST_HIERARCHY = 20
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def write_terminology(source: Source, name: str, embedder: embedding.Embedder, out: Path) -> Manifest:
    ids = Trie(entry.id for entry in source.entries)
    entries = sorted(source.entries, key=lambda entry: ids[entry.id])
    names, senses = _senses(entries)
    if not names:
        raise DataError("No name in the terminology holds a letter or a digit.")
    own = embedder.bundle.manifest
    manifest = Manifest(
        task="terminology",
        name=name,
        languages=source.languages,
        labels=sorted({entry.type for entry in entries} - {""}),
        settings=own.settings,
        recipe={"embedder": own.name, "release": source.release},
        training_data=source.credits,
        scores={"concepts": len(entries), "names": len(names)},
    )
    with write_bundle(out, manifest) as draft:
        folder = draft.folder
        for file in embedding.FILES:
            shutil.copyfile(embedder.bundle.file(file), folder / file)
        ids.save(str(folder / IDS))
        save_texts(folder, "senses", [_to_json(senses[key]) for key in save_index(folder, names, embedder)])
        save_texts(folder, "terms", [_to_json([e.id, e.names[0], e.type, e.codes]) for e in entries])
        save_texts(folder, "names", [_to_json(entry.names) for entry in entries])
        parents = [[ids[id] for id in entry.parents if id in ids] for entry in entries]
        save_lists(folder, "parents", parents)
        np.save(folder / "information.npy", _information(parents))
        (folder / TYPES).write_text(_to_json(_sample_types(entries)), encoding="utf-8")
    return manifest


def _senses(entries: Sequence[Entry]) -> tuple[dict[str, str], dict[str, list[tuple[int, str]]]]:
    """For each key, a name, and its concepts with the spelling that each demands, the likeliest first."""
    names: dict[str, str] = {}
    ranked = defaultdict(list)
    for concept, entry in enumerate(entries):
        keys = {name: key_of(name) for name in (*entry.names, *entry.mentions)}
        mentioned = Counter(keys[name] for name in entry.mentions)
        for name, key in keys.items():
            if key:
                names.setdefault(key, name)
                spelling = name if entry.type == "gene" or _is_acronym(name, entry.names) else ""
                ranked[key].append(
                    (-mentioned[key], key != keys[entry.names[0]], -len(keys), entry.id, concept, spelling)
                )
    return names, {key: list(dict.fromkeys(row[4:] for row in sorted(rows))) for key, rows in ranked.items()}


def _is_acronym(name: str, synonyms: Sequence[str]) -> bool:
    if len(name) > _LONGEST_ACRONYM or name[:1] + name[1:].lower() == name:
        return len(name) <= 2 and not name.islower()
    if len(name) <= _LONGEST_AMONG_CAPITALS or not all(map(str.isupper, synonyms)):
        return True
    # Where all is in capitals, ASTHMA is a word, but not CORD beside CONE-ROD DYSTROPHY.
    spelt_out = re.compile("".join(f"(?>.*?{re.escape(letter)})" for letter in name))
    return name in read_list("en")["also_words"] or any(
        name not in other and name[0] == other[0] and spelt_out.match(other) for other in synonyms
    )


def _information(parents: Sequence[Sequence[int]]) -> np.ndarray:
    """Information content: near 0 for a root, and 1 for a concept with nothing below it."""
    counts = np.array(list(map(len, parents)))
    children = np.repeat(np.arange(len(parents)), counts)
    above = np.array([parent for row in parents for parent in row], np.int64)
    below: np.ndarray = np.ones(len(parents))
    for _ in range(_DEEPEST_HIERARCHY):
        below = 1 + np.bincount(above, below[children] / counts[children], len(parents))
    return np.asarray(1 - np.log(below) / np.log(len(parents) + 1), np.float32).clip(0.01)


def _sample_types(entries: Sequence[Entry]) -> dict[str, tuple[int, list[str]]]:
    """Each type's size and a few names, on which a tagger shows whether it knows such things."""
    names = defaultdict(list)
    for entry in entries:
        names[entry.type].append(entry.names[0])
    return {
        kind: (len(each), Random(0).sample(each, min(len(each), _SAMPLES_A_TYPE)))
        for kind, each in names.items()
    }
