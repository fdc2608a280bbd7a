"""Each code that some words of a note may stand for, with what speaks for it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from epicrisis_coding.memory import Counts, Memory, precision
from epicrisis_coding.reading import Parts, Reading, Stretches
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.search.vectors import Vectors

Features = dict[str, float]
"""One that is absent is 0."""
_CLOSE, _ALIKE = math.log(2), 0.7


@dataclass(slots=True)
class Candidate:
    parts: Parts
    code: str
    features: Features = field(default_factory=dict)
    chance: float = 0
    words: int = 0
    """Not counting small ones."""
    is_name: bool = False
    """Its words are a title, an inclusion term or a term of the index."""
    is_alike: bool = False
    """Its words are much like a name or a training mention, and not only the classifier's evidence."""
    is_close: bool = False
    """Only a word or two lie between its parts."""


@dataclass(frozen=True)
class Queries:
    """The distinct wordings of the phrases that are matched inexactly."""

    keys: list[str]
    vectors: Vectors
    places: list[list[Parts]]


class Pool:
    """The candidates that start in one window of a note."""

    def __init__(self, reading: Reading, window: range) -> None:
        self.reading = reading
        self.mentions = [
            words
            for words in dict.fromkeys(reading.mention_at[window.start : window.stop])
            if words and words.start in window
        ]
        self._candidates: dict[tuple[Parts, str], Candidate] = {}

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self._candidates.values())

    def add(self, parts: Parts, code: str, features: Features) -> None:
        """Of two values of a feature, the higher counts."""
        if known := self._candidates.get((parts, code)):
            for name, value in features.items():
                known.features[name] = max(value, known.features.get(name, value))
        else:
            self._candidates[parts, code] = Candidate(parts, code, dict(features))

    def heads(self) -> list[range]:
        """The phrases that words further off may complete."""
        return list(
            dict.fromkeys(
                [*(each.parts[0] for each in self), *self.mentions, *(words[:1] for words in self.mentions)]
            )
        )

    def recall(self, stretches: Stretches, memory: Memory) -> None:
        """Adds the phrases that were labelled before, and tells how those already here have fared."""
        for place, code, row in memory.phrases.find(stretches.hashes):
            counts, parts = Counts._make(row), stretches.parts(place)
            if (parts, code) in self._candidates or (counts.labelled and self.reading.may_mention(parts)):
                seen, right = (
                    (counts.seen, counts.right)
                    if len(parts) == 1
                    else (counts.seen_apart, counts.right_apart)
                )
                self.add(
                    parts,
                    code,
                    {
                        "is_exact": 1,
                        "is_labelled": counts.labelled > 0,
                        "labelled": math.log1p(counts.labelled),
                        "right": math.log1p(right),
                        "wrong": math.log1p(seen - right),
                        "precision": precision(right, seen),
                        "precision_together": precision(counts.right, counts.seen),
                    },
                )

    def queries(self, phrases: Sequence[range], embedder: Embedder) -> Queries | None:
        note = self.reading.note
        places: dict[str, list[Parts]] = defaultdict(list)
        for words in dict.fromkeys(phrases):
            places[note.key(words)].append((words,))
        if not places:
            return None
        vectors = embedder.embed([note.wording(each[0][0]) for each in places.values()])
        return Queries(list(places), vectors, list(places.values()))

    def add_alike(self, queries: Queries, name: str, found: Sequence[dict[str, Features]]) -> None:
        """`found` has codes for each query. Each is also told how far its feature `name` trails the best."""
        for places, codes in zip(queries.places, found, strict=True):
            ranked = sorted(codes, key=lambda code: -codes[code][name])
            for rank, code in enumerate(ranked):
                closeness = 1 + codes[code][name] - codes[ranked[0]][name]
                features = codes[code] | {f"{name}_closeness": closeness**4, f"{name}_rank": 1 / (1 + rank)}
                for parts in places:
                    self.add(parts, code, features)

    def remember_alike(self, queries: Queries, memory: Memory) -> None:
        found: list[dict[str, Features]] = [{} for _ in queries.keys]
        for place, code, likeness, count in memory.near(queries.vectors):
            own = found[place].setdefault(
                code, {"example": likeness, "example_near": likeness**6, "examples": 0}
            )
            own["examples"] = math.log(math.exp(own["examples"]) + count * likeness**6)
        self.add_alike(queries, "example", found)

    def finish(self, describe: Callable[[str], Features]) -> list[Candidate]:
        """Adds what is known of each candidate's code, and of its words."""
        exact = [each for each in self if "is_exact" in each.features]
        longest: list[dict[int, int]] = [defaultdict(int), defaultdict(int)]  # Whole, and in two parts.
        most_labelled: dict[Parts, float] = {}
        for each in exact:
            most_labelled[each.parts] = max(
                each.features.get("labelled", 0), most_labelled.get(each.parts, 0)
            )
            lengths, length = longest[len(each.parts) - 1], self._weight(each.parts)
            for word in chain(*each.parts):
                lengths[word] = max(lengths[word], length)
        places = {
            parts: self._describe(parts, longest)
            | {"has_exact": parts in most_labelled, "most_labelled": most_labelled.get(parts, 0)}
            for parts in {each.parts for each in self}
        }
        codes = {code: describe(code) for code in {each.code for each in self}}
        for each in self:
            each.features |= places[each.parts] | codes[each.code]
            features = each.features
            each.words = self._weight(each.parts)
            each.is_name = bool(features.get("is_name") and not features.get("gap_has_mention"))
            each.is_alike = any(
                features.get(name, 0) >= _ALIKE for name in ("is_exact", "name", "example", "histology")
            )
            each.is_close = features.get("gap", 0) <= _CLOSE and not features.get("gap_has_break")
        return list(self)

    def _weight(self, parts: Parts) -> int:
        return sum(sum(self.reading.is_weighty[words.start : words.stop]) for words in parts)

    def _describe(self, parts: Parts, longest: list[dict[int, int]]) -> Features:
        reading, note = self.reading, self.reading.note
        words, weight = list(chain(*parts)), self._weight(parts)
        tagged = [mention for word in words if (mention := reading.mention_at[word])]
        features: Features = {
            f"in_{reading.language}": 1,
            "words": math.log1p(weight),
            "letters": math.log(sum(len(note.keys[word]) for word in words)),
            "commas": sum(note.forms[word] == "," for word in words),
            "is_abbreviated": not note.text.startswith(note.forms[words[-1]], note.starts[words[-1]]),
            "within_longer": all(longest[0][word] > weight for word in words),
            "beside_longer": any(longest[0][word] > weight for word in words),
            "within_longer_apart": any(longest[1][word] > weight for word in words),
        }
        if tagged:
            features |= {
                "is_tagged": 1,
                "tagged": len(tagged) / len(words),
                "tagger": reading.mentions[tagged[0]],
                "is_mention": parts == (tagged[0],),
                "share_of_mention": len(tagged) / sum(map(len, set(tagged))),
                "joins_mentions": len(set(tagged)) > 1,
            }
        if len(parts) > 1:
            first, last = sorted(parts, key=lambda words: words.start)
            between = range(first.stop, last.start)
            features |= {
                "is_apart": 1,
                "gap": math.log(len(between)),
                "gap_has_break": not all(map(note.is_word, between)),
                "gap_has_mention": any(reading.mention_at[word] not in (None, *tagged) for word in between),
            }
        return features
