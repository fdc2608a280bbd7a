"""The names of the codes: the tabular list's, and Epicrisis's own index. They are indexed into the cache."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from epicrisis_coding.icd.marks import stated
from epicrisis_coding.icd.specifying import Specifier, read_categories
from epicrisis_coding.icd.tabular import Tabular
from epicrisis_coding.phrases import PhraseTable, phrase_hash
from epicrisis_shared.bundle import Bundle, Manifest, write_bundle
from epicrisis_shared.cache import cached_bundle
from epicrisis_shared.notes.note import Note
from epicrisis_shared.search.arrays import Rows, save_texts
from epicrisis_shared.search.embedder import Embedder, fingerprint
from epicrisis_shared.search.index import NameIndex, save_index
from epicrisis_shared.search.keys import key_of, word_keys
from epicrisis_shared.terms import icd

INDEX = Path(__file__).with_name("index")
_CATEGORIES = "categories.json"
WITH = word_keys("with con")
_TABULAR, _HISTORIES, _PHRASES, _CODES = "tabular.json", "histories.json", "phrases.npz", "codes"
# Raise it when names are read or indexed differently, so that a cached index is built again.
_CACHE_VERSION = 1
# The words around a mention settle these, and such names would crowd out the others.
_VARIANT = re.compile(
    r"\b(?:right|left|bilateral|(?:first|second|third) trimester|self-harm|assault|undetermined)\b",
    re.IGNORECASE,
)
_SHORTHAND = re.compile(r"[A-Z].*[A-Z]|/")
_HISTORY = re.compile(
    r"(?:(?:personal |family )?history of|former|previous|prior|past"
    r"|(?:antecedentes?|historia)(?: personal(?:es)?| familiar(?:es)?)? de) ",
    re.IGNORECASE,
)

Histories = dict[str, dict[str, str]]
"""For `personal` and `family`: by a disease's code, the code for a history of it."""


class Name(NamedTuple):
    code: str
    text: str
    language: str
    is_official: bool


class Wording(NamedTuple):
    """Of the names that a code has with one hash."""

    is_official: int = False
    is_indexed: int = False
    is_acronym: int = True
    has_with: int = False


def read_names() -> Iterator[Name]:
    for entry in icd.read().entries:
        # Nobody writes "laceration without foreign body".
        plain = [stated(entry.names[0]).strip(", ")] if " without " in entry.names[0] else []
        yield from (Name(entry.id, text, "en", True) for text in (*entry.names, *plain))
    for path in sorted(INDEX.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            code, *lists = map(str.strip, line.split("|"))
            for language, terms in zip(("en", "es"), lists, strict=True):
                yield from (
                    Name(code, text, language, False) for text in map(str.strip, terms.split(";")) if text
                )


def is_searched(name: Name) -> bool:
    """Whether phrases that are only like it lead to it. The deeper external causes are nearly all alike."""
    is_odd_cause = "V" <= name.code < "Z" and "." in name.code
    return not (name.is_official and (is_odd_cause or _VARIANT.search(name.text)))


def split_histories(names: Sequence[Name]) -> tuple[Histories, list[Name]]:
    """Takes out names such as "history of stroke". A note's cues tell a history better than its words do."""
    named = {(key_of(name.text), name.language): name.code for name in names}
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    others = []
    for name in names:
        match = _HISTORY.match(name.text)
        if (
            match
            and name.code.startswith(("Z", "I25.2"))
            and (code := named.get((key_of(name.text[match.end() :]), name.language)))
        ):
            votes["family" if "famil" in match[0].lower() else "personal", code][name.code] += 1
        else:
            others.append(name)
    histories: Histories = {"personal": {}, "family": {}}
    for (kind, code), counts in votes.items():
        histories[kind][code] = counts.most_common(1)[0][0]
    return histories, others


class Names:
    def __init__(self, embedder: Embedder, cache: Path) -> None:
        sources = [*sorted(INDEX.glob("*.txt")), INDEX.with_name("marks.toml")]
        own = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
        edition = f"{version(icd.PACKAGE)}-{own}-{fingerprint(embedder.bundle)}-{_CACHE_VERSION}"
        bundle: Bundle = cached_bundle(cache, "icd-10-cm-coding", edition, lambda out: _write(embedder, out))
        self.tabular = Tabular.load(bundle.file(_TABULAR))
        self.histories: Histories = json.loads(bundle.file(_HISTORIES).read_bytes())
        self.specifier = Specifier(self.tabular, json.loads(bundle.file(_CATEGORIES).read_bytes()))
        self.phrases = PhraseTable.load(bundle.file(_PHRASES))
        """Its rows are `Wording`s."""
        self.index, self._codes = NameIndex(bundle), Rows(bundle, _CODES)

    def codes(self, row: int) -> list[str]:
        return self._codes.text(row).split()


def _write(embedder: Embedder, out: Path) -> Manifest:
    phrases: dict[tuple[int, str], Wording] = {}
    texts: dict[str, str] = {}
    codes: dict[str, dict[str, None]] = defaultdict(dict)
    histories, names = split_histories(list(read_names()))
    for name in names:
        key = key_of(name.text)
        spellings = [[f"{word} " for word in key.split()]]
        if not name.is_official and " " in name.text and _SHORTHAND.search(name.text):
            spellings.append(Note(name.text, name.language).keys)  # A note's abbreviations are expanded.
        is_acronym = " " not in name.text and not name.text[1:].islower()
        for keys in spellings:
            pair = phrase_hash(keys, name.language), name.code
            known = phrases.get(pair, Wording())
            phrases[pair] = Wording(
                known.is_official or name.is_official,
                known.is_indexed or not name.is_official,
                known.is_acronym and is_acronym,
                known.has_with or not WITH.isdisjoint(keys),
            )
        if key and is_searched(name) and not is_acronym:
            texts.setdefault(key, name.text)
            codes[key][name.code] = None
    manifest = Manifest(task="code-names", name="icd-10-cm", languages=["en", "es"], labels=[])
    with write_bundle(out, manifest) as draft:
        (draft.folder / _HISTORIES).write_text(json.dumps(histories), encoding="utf-8")
        (tabular := Tabular.read()).save(draft.folder / _TABULAR)
        (draft.folder / _CATEGORIES).write_text(json.dumps(read_categories(tabular)), encoding="utf-8")
        PhraseTable.build(phrases).save(draft.folder / _PHRASES)
        save_texts(
            draft.folder, _CODES, [" ".join(codes[key]) for key in save_index(draft.folder, texts, embedder)]
        )
    return manifest
