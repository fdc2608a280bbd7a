"""The documents of each epoch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import get_args

from epicrisis_shared.errors import ConfigurationError, DataError
from epicrisis_shared.schemas.deidentify import PhiType
from epicrisis_shared.search.keys import key_of
from epicrisis_shared.tagging.lexicon import Lexicon
from epicrisis_training.corpora import read_corpus
from epicrisis_training.documents import OUTSIDE, UNKNOWN, Document, Piece
from epicrisis_training.ner.clusters import cluster_words
from epicrisis_training.ner.recipe import Corpus, Recipe, Usage
from epicrisis_training.ner.terms import Terms
from epicrisis_training.synthetic.generator import CREDITS, Generator, ProseSource
from epicrisis_training.synthetic.lists import REGIONS
from epicrisis_training.synthetic.prose import read_texts
from epicrisis_training.synthetic.styles import restyle


class TrainingData:
    def __init__(self, recipe: Recipe, root: Path) -> None:
        self._recipe = recipe
        held_out = {_opening(note) for path in recipe.held_out for note in _read(Corpus(path=path), root)}
        self.corpora = [
            (corpus, [note for note in _read(corpus, root) if _opening(note) not in held_out])
            for corpus in recipe.train
        ]
        self.dev = {
            corpus.credit.name: [note.relabelled(recipe.labels) for note in _read(corpus, root)]
            for corpus in recipe.dev
        }
        prose = recipe.synthetic.prose if recipe.synthetic else []
        sources = [ProseSource(p.language, read_texts(p.locate(root), p.field), p.weight) for p in prose]
        self._generator = Generator(sources) if recipe.synthetic else None

        documents = [document for _, documents in self.corpora for document in documents]
        types = {span.type for note in documents for span in note.relabelled(recipe.labels).spans} - {UNKNOWN}
        self.types = sorted(types | set(get_args(PhiType) if self._generator else ()))
        if not self.types:
            raise DataError("The training data holds no labelled span.")
        check_types(recipe.task, self.types)
        stated = {document.language for document in documents if document.language}
        self.languages = recipe.languages or sorted(stated | set(REGIONS if self._generator else ()))
        if not self.languages:
            raise ConfigurationError("The training data does not state its language. Pass --language.")
        self.clusters = cluster_words(
            [(file.locate(root), file.words) for file in recipe.vectors], recipe.seed
        )
        self._terms = Terms(recipe.terminologies, recipe.labels, self.types)
        self.credits = [source.credit for source in (*recipe.train, *prose, *recipe.vectors)]
        self.credits += self._terms.credits + (CREDITS if self._generator else [])

    def lexicon(self) -> Lexicon:
        lists = self._generator.word_lists() if self._generator else self._terms.word_lists()
        return Lexicon.build(lists, self.clusters.columns)

    def epoch(self, number: int) -> Iterator[tuple[Document, Usage]]:
        """Each document, and how to use it. The same at every call."""
        seed = f"{self._recipe.seed}/{number}"
        random = Random(seed)
        for corpus, documents in self.corpora:
            if number + 1 < corpus.first_epoch:
                continue
            mentions = _mentions(documents)
            for document in documents * corpus.repeat:
                if random.random() < corpus.augment:
                    document = restyle(self._swap_mentions(document, mentions, random), random, strength=0.4)
                yield document.relabelled(self._recipe.labels), corpus
        if self._generator and (synthetic := self._recipe.synthetic):
            yield from (
                (note, Usage())
                for note in self._generator.notes(synthetic.notes, seed, synthetic.prose_share)
            )

    def _swap_mentions(
        self, document: Document, mentions: dict[tuple[str, bool], list[Piece]], random: Random
    ) -> Document:
        pieces = (
            self._terms.draw(piece.type, random) or random.choice(mentions[_shape(piece)])
            if piece.type != OUTSIDE and random.random() < 0.7
            else piece
            for piece in document.pieces()
        )
        return Document.join(pieces, document.language)


def check_types(task: str, types: Sequence[str]) -> None:
    if task == "deidentify" and (others := sorted(set(types) - set(get_args(PhiType)))):
        raise ConfigurationError(
            f"A de-identifier's types are {', '.join(get_args(PhiType))}, but the labels include "
            f"{', '.join(others)}. Map each to one of those or to O with --label FROM=TO, "
            "or set another --task."
        )


def _opening(document: Document) -> str:
    """Copies of one abstract differ in spacing and punctuation."""
    return key_of(document.text[:400]).replace(" ", "")[:80]


def _read(corpus: Corpus, root: Path) -> list[Document]:
    documents = read_corpus(corpus.locate(root), corpus.format)
    return [
        replace(
            note, language=note.language or corpus.language, unlabelled=(*corpus.unlabelled,)
        ).normalized()
        for note in documents
    ]


def _shape(piece: Piece) -> tuple[str, bool]:
    # One label can cover both towns and postcodes, which do not stand in for each other.
    return piece.type, piece.text[:1].isdigit()


def _mentions(documents: Sequence[Document]) -> dict[tuple[str, bool], list[Piece]]:
    mentions = defaultdict(list)
    for piece in dict.fromkeys(piece for document in documents for piece in document.pieces()):
        mentions[_shape(piece)].append(piece)
    return mentions
