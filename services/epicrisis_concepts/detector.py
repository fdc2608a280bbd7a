"""What the tagger says about a note, and about which kinds of thing it can be believed."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from epicrisis_concepts.terminology import Terminology
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.notes.note import Note
from epicrisis_shared.runner import RunnerSettings
from epicrisis_shared.tagging.tagger import Tagger

_KNOWN_SHARE = 0.7
_LISTED_CHANCE = 0.5


@dataclass(frozen=True)
class Detection:
    spans: list[tuple[range, str]]
    chances: dict[str, list[float]]
    """For each label, the probability that each word is part of such a mention."""


class Detector:
    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        self.manifest = bundle.manifest
        self.tagger = Tagger(bundle, settings)
        self.device = self.tagger.device
        self.labels_for = cache(self._probe)

    def detect(self, note: Note) -> Detection:
        reading = self.tagger.read(note.text)
        if not len(reading.ends):
            return Detection([], {label: [0.0] * len(note.keys) for label in self.manifest.labels})
        by_unit = reading.chances()
        chances = by_unit.take(reading.ends.searchsorted(note.starts, "right"), axis=0, mode="clip")
        spans = [(note.words_in(span.start, span.end), span.type) for span in reading.spans]
        for words, abbreviation in note.abbreviations:
            # The tagger sees only the short form, and does not know what the note made it mean.
            if abbreviation.definition and (long := note.words_in(*abbreviation.definition)):
                meant = chances[long.start : long.stop]
                chances[words.start : words.stop] = meant if len(long) == len(words) else meant.mean(axis=0)
                if meant[-1].max() > 0.5:
                    spans.append((words, self.manifest.labels[meant[-1].argmax()]))
            elif abbreviation.expansion:
                # The glossary has already judged from case and context that this sense is meant.
                chances[words.start : words.stop] = chances[words.start : words.stop].clip(_LISTED_CHANCE)
        return Detection(
            [span for span in spans if span[0]],
            dict(zip(self.manifest.labels, np.transpose(chances).tolist(), strict=True)),
        )

    def _probe(self, terminology: Terminology) -> dict[str, str]:
        """The label for each type that the tagger was taught, or most of whose names it tags."""
        taught = self.manifest.recipe.get("labels", {})
        labels = {}
        for kind, (_, names) in terminology.types.items():
            if (label := taught.get(kind, kind)) in self.manifest.labels:
                labels[kind] = label
                continue
            found = Counter(label for name in names for label in self._labels_of(name))
            for label, count in found.most_common(1):
                if count >= _KNOWN_SHARE * len(names):
                    labels[kind] = label
        return labels

    def _labels_of(self, name: str) -> set[str]:
        """Most of the name must be tagged: "repair of hernia" holds a disease, and is not one."""
        spans = self.tagger.tag(f"We studied {name}.")
        return {span.type for span in spans if 2 * (span.end - span.start) > len(name)}
