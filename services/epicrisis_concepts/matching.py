"""Every way in which a note's phrases match one terminology, and the choice among those that overlap."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from epicrisis_concepts.coordination import conjuncts_beside
from epicrisis_concepts.inversions import across_commas, predicates, with_subtype
from epicrisis_concepts.similarity import rate
from epicrisis_concepts.terminology import Sense, Terminology
from epicrisis_concepts.vocabulary import ABOUT_GENES, GENERIC, SYMBOLS_THAT_ARE_WORDS
from epicrisis_shared.notes.boundaries import JOINTS
from epicrisis_shared.notes.note import Note, Phrase
from epicrisis_shared.schemas.concepts import Method
from epicrisis_shared.search.index import Neighbour
from epicrisis_shared.search.keys import key_of

# The share of its score that a match keeps where the tagger sees no mention at all.
_UNSUPPORTED_WORD, _UNSUPPORTED_WORDS, _UNSUPPORTED_LIKENESS = 0.3, 0.65, 0.4
_SOFTNESS = 0.5
_LENGTH_BONUS = 0.4
_MOST_OPTIONS = 4
_MOST_WORDS = 24
_PHRASES_AT_ONCE = 512
_GENE_REACH = 80
_SIGN = re.compile(r"[+-](?<=\w.)(?!\w)")
_ABOUT_GENES = re.compile(ABOUT_GENES)


class Option(NamedTuple):
    sense: Sense
    score: float
    method: Method


class Match(NamedTuple):
    phrase: Phrase
    options: list[Option]
    """The best first."""


class Matcher:
    """`support` has the tagger's probability for each word, for each type of concept that it knows."""

    def __init__(self, note: Note, terminology: Terminology, support: Mapping[str, Sequence[float]]) -> None:
        self._note, self._terminology, self._support = note, terminology, support
        self._keys = terminology.index.keys
        self._matches: dict[tuple[int, ...], Match] = {}
        self._named: set[int] = set()

    def scan(self) -> None:
        """Finds names wherever they stand, also as parts of a coordination."""
        note, found = self._note, []
        for first, keys in enumerate(map(self._keys.prefixes, note.tails)):
            for key in keys:
                words = range(first, first + key.count(" "))
                if note.may_mention(phrase := Phrase(words, words)) and self._match_exactly(phrase, key):
                    found.append(words)
        self._named = {words[-1] for words in found}
        for words in found:
            for phrase in filter(self._is_open, (*conjuncts_beside(note, words), *with_subtype(note, words))):
                self._match_exactly(phrase, note.key(phrase.words))
        for phrase in predicates(note):
            if (key := note.key(phrase.words)) in self._keys and self._is_open(phrase):
                self._match_exactly(phrase, key)
        self._scan_across_commas()
        self._scan_short_forms()

    def _scan_across_commas(self) -> None:
        """The name must have the comma too: "cough, headache" is no cough headache."""
        for words in across_commas(self._note):
            if (key := self._note.key(words)) in self._keys:
                senses = [
                    sense
                    for sense in self._terminology.senses(self._keys[key])
                    if any("," in name for name in self._terminology.spellings(sense.concept, key))
                ]
                self._add_exact(Phrase(tuple(filter(self._note.is_word, words)), words), senses)

    def _scan_short_forms(self) -> None:
        """For abbreviations whose expansion is no name. The default lists' short synonyms are too loose."""
        for words, abbreviation in self._note.abbreviations:
            short = self._note.text[abbreviation.start : abbreviation.end]
            if self._is_open(phrase := Phrase(words, words)) and (key := key_of(short)) in self._keys:
                takes_synonyms = not (self._terminology.is_default or abbreviation.definition)
                senses = self._terminology.senses(self._keys[key])
                self._add_exact(phrase, [sense for sense in senses if takes_synonyms or sense.name == short])

    def link(self, phrases: Iterable[Phrase], kinds: set[str]) -> None:
        """Matches candidates to concepts of these types, however they are worded."""
        note = self._note
        waiting: dict[str, list[Phrase]] = {}
        for phrase in filter(self._is_open, phrases):
            key = note.key(phrase.words)
            if (
                not GENERIC.issuperset(note.keys[word] for word in phrase.words)
                and key
                and not self._match_exactly(phrase, key)
                and not self._match_eponym(phrase, key)
            ):
                waiting.setdefault(key, []).append(phrase)
        remaining = iter(waiting)
        while keys := list(islice(remaining, _PHRASES_AT_ONCE)):
            vectors = self._terminology.embedder.embed([note.wording(waiting[key][0].words) for key in keys])
            everyday = self._terminology.everyday(note.language)
            found = self._terminology.index.neighbours(keys, vectors, everyday=everyday)
            for key, neighbours in zip(keys, found, strict=True):
                options = self._best_options(key, neighbours, kinds)
                for phrase in waiting[key]:
                    self._add(phrase, options, _UNSUPPORTED_LIKENESS)

    def choose(self, threshold: float) -> Iterator[Match]:
        """Longer and closer matches take their words first."""
        taken: set[int] = set()
        passing = [
            match
            for match in self._matches.values()
            if match.options[0].score >= threshold
            and not (self._is_padded(match) or self._joins_items(match))
        ]
        for match in sorted(passing, key=self._merit, reverse=True):
            if taken.isdisjoint(match.phrase.own):
                taken.update(match.phrase.own)
                yield Match(match.phrase, [option for option in match.options if option.score >= threshold])

    def _is_padded(self, match: Match) -> bool:
        """Whether fewer words name the concept better. The rest could hold a cue or another concept."""
        words, (sense, score, method) = tuple(match.phrase.words), match.options[0]
        if method == "exact":
            return False
        parts = (words[start:stop] for start, stop in combinations(range(len(words) + 1), 2))
        inner = (self._matches[part].options[0] for part in parts if part in self._matches)
        return any(each.sense.concept == sense.concept and each.score > score for each in inner)

    def _joins_items(self, match: Match) -> bool:
        """Whether it runs on from a line that ends in a name of its own."""
        return any(word in self._named and self._note.ends_item(word) for word in match.phrase.own[:-1])

    def _merit(self, match: Match) -> float:
        (words, own), (_, score, method) = match.phrase, match.options[0]
        # A list is only like a name, and its items are names.
        is_list = method != "exact" and any(self._note.keys[word] in JOINTS for word in own)
        return score + _LENGTH_BONUS * math.log(len(words)) * (not is_list)

    def _is_open(self, phrase: Phrase) -> bool:
        """An item that is a name by itself shares nothing: "asthma and chest pain"."""
        shares_needlessly = len(phrase.words) > len(phrase.own) and phrase.own[-1] in self._named
        return (
            not shares_needlessly
            and len(phrase.words) <= _MOST_WORDS
            and self._note.may_mention(phrase)
            and tuple(phrase.words) not in self._matches
        )

    def _match_exactly(self, phrase: Phrase, key: str) -> bool:
        if (row := self._keys.get(key)) is None or key in GENERIC:
            return False
        senses = self._terminology.senses(row)
        start, end = self._note.span(phrase.words)
        # Keys hold no signs, and HER2- is not HER2+.
        if signs := _SIGN.findall(self._note.text[start : end + 2]):
            senses = [
                sense
                for sense in senses
                if any(
                    _SIGN.findall(n) in ([], signs)
                    for n in self._terminology.spellings(sense.concept, key) or [""]
                )
            ]
        return self._add_exact(phrase, senses)

    def _match_eponym(self, phrase: Phrase, key: str) -> bool:
        """A bare possessive stands for the disease: Parkinson's is not parkinsonism."""
        is_possessive = self._note.forms[phrase.words[-1]].lower().endswith("'s")
        return is_possessive and self._match_exactly(phrase, key + key_of("disease"))

    def _add_exact(self, phrase: Phrase, senses: Sequence[Sense]) -> bool:
        start = self._note.starts[phrase.words[0]]
        options = [
            Option(sense, 1.0, "exact")
            for sense in senses
            if not sense.spelling or self._is_spelt(sense, start)
        ]
        return self._add(phrase, options, _UNSUPPORTED_WORD if len(phrase.words) == 1 else _UNSUPPORTED_WORDS)

    def _add(self, phrase: Phrase, options: list[Option], floor: float) -> bool:
        if self._support:
            options = [
                Option(sense, score * self._belief(phrase.words, sense.type, floor), method)
                for sense, score, method in options
            ]
        if options:
            self._matches[tuple(phrase.words)] = Match(phrase, _distinct(options))
        return bool(options)

    def _is_spelt(self, sense: Sense, start: int) -> bool:
        text = self._note.text
        if not text.startswith(sense.spelling, start) or sense.spelling in SYMBOLS_THAT_ARE_WORDS:
            return False
        # Most short gene symbols are also clinical abbreviations.
        is_telling = sense.type != "gene" or (len(sense.spelling) > 3 and not sense.spelling.isalpha())
        return is_telling or bool(_ABOUT_GENES.search(text, max(start - _GENE_REACH, 0), start + _GENE_REACH))

    def _belief(self, words: Sequence[int], kind: str, floor: float) -> float:
        chances = self._support.get(kind)
        if chances is None:
            return 1.0
        return floor + (1 - floor) * math.pow(sum([chances[word] for word in words]) / len(words), _SOFTNESS)

    def _best_options(self, key: str, neighbours: list[Neighbour], kinds: set[str]) -> list[Option]:
        neighbours.sort(key=lambda each: -each.meaning - each.spelling / 2)
        return _distinct(
            [
                Option(sense, *rate(key, neighbour, sense.type))
                for neighbour in neighbours[:6]
                for sense in self._terminology.senses(neighbour.row)[:_MOST_OPTIONS]
                if sense.type in kinds and not sense.spelling
            ]
        )


def _distinct(options: list[Option]) -> list[Option]:
    if len(options) < 2:
        return options
    best: dict[int, Option] = {}
    for option in sorted(options, key=lambda option: -option.score):
        best.setdefault(option.sense.concept, option)
    return list(best.values())[:_MOST_OPTIONS]
