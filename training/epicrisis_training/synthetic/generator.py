"""Puts fresh identifiers and look-alikes into carrier notes and real prose."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from epicrisis_shared.bundle import DataCredit
from epicrisis_training.corpora import read_corpus
from epicrisis_training.documents import OUTSIDE, Document, Piece
from epicrisis_training.synthetic.identifiers import PHI_TYPES, Identifiers
from epicrisis_training.synthetic.lists import FOLDER, REGIONS, census, local_lists, name_lists, own_list
from epicrisis_training.synthetic.prose import WORD, Prose, marked
from epicrisis_training.synthetic.styles import restyle

CREDITS = [
    DataCredit(
        name="Epicrisis's carrier notes and word lists, model-written and model-labelled",
        licence="Apache-2.0",
    ),
    DataCredit(name="Faker's names, addresses and occupations", licence="MIT"),
    DataCredit(name="Name lists of the 1990 US census", licence="Public domain"),
    DataCredit(name="GeoNames", licence="CC BY 4.0"),
]

_SENTENCE_END = re.compile(r"(?<=[a-zà-ü]{4}[.?!] )|(?<=\n)(?!\n)")
_LOOK_ALIKE_FRAMES = {
    "eponyms": "_. |h/o _. |No _. |_ discussed. |s/p _, |Assessment: _\n|_ per {last}. |{first} has _. ",
    "brands": "_, |Continue _. |on _ |_ 10 mg daily. |Allergies: _\n|_ given. |started _ {date}. ",
    "jargon": "_, |_. |_ neg. |h/o _, |s/p _ {date}. |_ pending\n|_: |per _ |_ with {last}. ",
}


@dataclass(frozen=True)
class ProseSource:
    language: str
    texts: Sequence[str]
    weight: float = 1.0


class Generator:
    """Without prose it needs nothing outside this package and its dependencies."""

    def __init__(self, prose: Sequence[ProseSource] = ()) -> None:
        self._random = Random()
        self._sources = prose
        self._prose = Prose([text for source in prose for text in source.texts])
        carriers = {code: read_corpus(FOLDER / "carriers" / code, "marked") for code in REGIONS}
        self._carriers = [replace(note, language=code) for code in carriers for note in carriers[code]]
        self._identifiers = {code: Identifiers(code, carriers[code], self._random) for code in carriers}
        self._sentences = {
            code: [part for note in carriers[code] for part in _sentences(note.pieces())] for code in carriers
        }
        self._ordinary = {code: self._count_ordinary(code, carriers[code]) for code in carriers}
        proper = {name.lower() for names in name_lists() for name in names}
        self._fillers = {
            code: [w for w in words if w not in proper] for code, words in self._ordinary.items()
        }

    def word_lists(self) -> list[list[str]]:
        """For a lexicon."""
        given, surnames, towns = name_lists()
        local = [local_lists(language) for language in REGIONS]
        large_towns = [town for lists in local for town in lists.towns[: len(lists.towns) // 12]]
        ordinary = sum(self._ordinary.values(), Counter())
        return [
            given,
            surnames,
            [*census("male.first"), *census("female.first")[:1500]],
            census("all.last")[:5000],
            [town for town in towns if " " not in town],
            [town for town in large_towns if " " not in town],
            [job.split()[-1 if code == "en" else 0] for code in REGIONS for job in own_list(code, "jobs")],
            [word for word, count in ordinary.items() if count >= 3],
            [word for word, count in ordinary.items() if count >= 20],
            [word for term in own_list("en", "eponyms") for word in WORD.findall(term) if word.istitle()],
            [term for term in own_list("en", "brands") + own_list("en", "jargon") if term.isalpha()],
        ]

    def notes(self, count: int, seed: str, prose_share: float = 0.35) -> list[Document]:
        self._random.seed(seed)
        notes = []
        for _ in range(count):
            from_prose = self._sources and self._random.random() < prose_share
            language, pieces = self._from_prose() if from_prose else self._from_carriers()
            note = Document.join(self._fill(pieces, language), language).relabelled(PHI_TYPES)
            notes.append(restyle(note, self._random))
        return notes

    def _count_ordinary(self, language: str, carriers: Sequence[Document]) -> Counter[str]:
        """In how many texts each word stands as no identifier. In prose, only lower case tells."""
        counts: Counter[str] = Counter()
        for note in carriers:
            outside = " ".join(text for text, kind in note.pieces() if kind == OUTSIDE)
            counts.update(sorted(set(WORD.findall(outside.lower()))))
        for source in self._sources:
            for text in source.texts if source.language == language else ():
                counts.update(sorted(word for word in set(WORD.findall(text)) if word.islower()))
        return counts

    def _from_carriers(self) -> tuple[str, list[Piece]]:
        note = self._random.choice(self._carriers)
        language = note.language or "en"
        draw = self._random.random()
        if draw < 0.5:
            sentences = [note.pieces()]
        else:
            count = self._random.randint(1, 2) if draw < 0.62 else self._random.randint(4, 10)
            sentences = [self._sentence(language) for _ in range(count)]
        return language, [self._vary(piece, language) for sentence in sentences for piece in sentence]

    def _from_prose(self) -> tuple[str, list[Piece]]:
        [source] = self._random.choices(self._sources, [source.weight for source in self._sources])
        sentences = _SENTENCE_END.split(self._random.choice(source.texts))
        first = self._random.randrange(max(1, len(sentences) - 4))
        pieces = []
        for sentence in sentences[first : first + self._random.randint(4, 10)]:
            pieces += self._prose.carrier(sentence, source.language, self._random)
            if self._random.random() < 0.15:
                pieces += [Piece("" if sentence[-1:].isspace() else " "), *self._sentence(source.language)]
        return source.language, pieces

    def _sentence(self, language: str) -> list[Piece]:
        draw = self._random.random()
        if language == "en" and draw < 0.12:
            name = self._random.choice(list(_LOOK_ALIKE_FRAMES))
            frame = self._random.choice(_LOOK_ALIKE_FRAMES[name].split("|"))
            return marked(frame.replace("_", self._random.choice(own_list("en", name))))
        if draw > 0.97:
            language = self._random.choice(list(REGIONS))
        sentence = self._random.choice(self._sentences[language])
        return sentence if sentence[-1].text[-1:].isspace() else [*sentence, Piece("\n")]

    def _vary(self, piece: Piece, language: str) -> Piece:
        """Swaps some words and digits, so that the model cannot take every new word for an identifier."""

        def swap(match: re.Match[str]) -> str:
            old, draw = match[0], self._random.random()
            if old.isdigit():
                return old[:-1] + str(self._random.randrange(10)) if len(old) > 1 and draw < 0.3 else old
            if draw > 0.2 or len(old) < 4 or (self._ordinary[language][old.lower()] > 12 and draw > 0.02):
                return old
            listed = draw < 0.07 and not old.islower() and language != "de"
            terms = own_list("en", "jargon" if old.isupper() else "brands")
            new = self._random.choice(terms if listed else self._fillers[language])
            return new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new

        return Piece(re.sub(r"\w+", swap, piece.text)) if piece.type == OUTSIDE else piece

    def _fill(self, pieces: Sequence[Piece], language: str) -> list[Piece]:
        identifiers, chosen = self._identifiers[language], {}
        filled = []
        for piece in pieces:
            if piece.type in PHI_TYPES:
                old = Piece(piece.text or identifiers.example(piece.type), piece.type)
                if old not in chosen:
                    chosen[old] = Piece(identifiers.like(*old), old.type)
                piece = chosen[old]
            filled.append(piece)
        return filled


def _sentences(pieces: Sequence[Piece]) -> list[list[Piece]]:
    sentences: list[list[Piece]] = [[]]
    for piece in pieces:
        first, *others = _SENTENCE_END.split(piece.text) if piece.type == OUTSIDE else [piece.text]
        sentences[-1].append(Piece(first, piece.type))
        sentences += [[Piece(text)] for text in others]
    kept = ([piece for piece in sentence if piece.text] for sentence in sentences)
    return [sentence for sentence in kept if sentence]
