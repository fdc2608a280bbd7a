"""Pairs of names that mean the same."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from epicrisis_concepts.sources import read_terminology
from epicrisis_concepts.sources.packaged import PACKAGED
from epicrisis_shared.errors import ConfigurationError, DataError
from epicrisis_shared.search.keys import key_of
from epicrisis_shared.terms.entries import Entry, Source
from epicrisis_training.embedder.recipe import Recipe
from epicrisis_training.synonyms import linked_mentions

Pair = tuple[str, str]

_MOST_PAIRS_A_CONCEPT, _TURNS_OF_MENTIONS = 6, 24
# Abbreviations and systematic chemical names teach nothing about other phrases.
_NAME_LENGTHS = range(4, 81)


class _Concept(NamedTuple):
    names: list[str]
    mentions: list[str]


class Synonyms:
    def __init__(self, recipe: Recipe, root: Path, given: Sequence[Source] = ()) -> None:
        if not set(recipe.defaults) <= set(PACKAGED):
            raise ConfigurationError(f"The default terminologies are {', '.join(PACKAGED)}.")
        packaged = [*(PACKAGED[name]() for name in recipe.defaults), *given]
        files = [read_terminology(file.locate(root)) for file in recipe.terminologies]
        mentions = defaultdict(list)
        for corpus in recipe.mentions:
            for text, ids in linked_mentions(corpus.locate(root)):
                if len(ids) == 1:
                    mentions[ids[0].rpartition(":")[2]].append(text)
        strays = _attach(mentions.values(), (packaged + files)[0].entries if packaged + files else [])
        self._sources = [
            [
                _Concept(names, _usable(entry.mentions))
                for entry in entries
                if (names := _distinct(entry.names))
            ]
            for entries in (*(each.entries for each in packaged + files), strays)
        ]
        self._families = [_families(source) for source in packaged + files] if recipe.parents else []
        if not self.batches(2, ""):
            raise DataError("The data holds too few synonyms: it needs two concepts with two names each.")
        self.credits = [credit for source in packaged for credit in source.credits]
        self.credits += [source.credit for source in (*recipe.terminologies, *recipe.mentions)]

    def names(self) -> Iterator[str]:
        return (name for groups in self._sources for group in groups for name in group.names + group.mentions)

    def batches(self, size: int, seed: str) -> list[list[Pair]]:
        """The other pairs of a batch serve as negatives, so it holds one source, and each concept once."""
        random, batches = Random(seed), []
        turns = [
            [pair for pair in turn if pair]
            for groups in self._sources
            for turn in zip_longest(*(_pairs(group, random) for group in groups))
        ]
        turns += [
            [(random.choice(below), random.choice(own)) for own, below in each] for each in self._families
        ]
        for concepts in self._sources:
            if any(each.mentions for each in concepts):
                turns += [_mention_turn(concepts, size, random) for _ in range(_TURNS_OF_MENTIONS)]
        for pairs in turns:
            random.shuffle(pairs)
            count = -(-len(pairs) // size)
            batches += [pairs[first::count] for first in range(count) if len(pairs[first::count]) > 1]
        random.shuffle(batches)
        return batches


def _attach(groups: Iterable[list[str]], entries: list[Entry]) -> list[Entry]:
    """Gives each group of mentions to the entry that most of them name. The rest become entries."""
    by_key = {key_of(name): n for n, entry in enumerate(entries) for name in entry.names}
    strays = []
    for mentions in groups:
        if votes := Counter(by_key[key] for key in map(key_of, _distinct(mentions)) if key in by_key):
            entries[votes.most_common(1)[0][0]].mentions += mentions
        else:
            strays.append(Entry("", mentions))
    return strays


def _distinct(names: Iterable[str]) -> list[str]:
    """Without those that differ only in word order or plural."""
    return list({frozenset(key_of(name).split()): name for name in _usable(names)}.values())


def _usable(names: Iterable[str]) -> list[str]:
    return [name for name in names if len(name) in _NAME_LENGTHS and not (name.isupper() and len(name) < 7)]


def _families(source: Source) -> list[tuple[list[str], list[str]]]:
    """Each parent's names, and its children's."""
    below = defaultdict(list)
    for entry in source.entries:
        for parent in entry.parents:
            below[parent].append(entry.names[0])
    return [(entry.names, below[entry.id]) for entry in source.entries if entry.id in below]


def _pairs(concept: _Concept, random: Random) -> list[Pair]:
    return list(pairwise(random.sample(concept.names, min(len(concept.names), _MOST_PAIRS_A_CONCEPT + 1))))


def _mention_turn(concepts: list[_Concept], size: int, random: Random) -> list[Pair]:
    """A mention of each concept that has any, the commoner the likelier. Other concepts fill the batch."""
    pairs = [
        (random.choice(each.mentions), random.choice(each.names[:3])) for each in concepts if each.mentions
    ]
    others = [each.names for each in concepts if not each.mentions]
    filling = random.sample(others, min(len(others), max(size - len(pairs), 0)))
    return pairs + [(random.choice(names), random.choice(names[:3])) for names in filling]
