"""Which candidates each terminology is asked about."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, starmap

from epicrisis_concepts.coordination import parts_of
from epicrisis_concepts.detector import Detection, Detector
from epicrisis_concepts.inversions import with_subtype
from epicrisis_concepts.keyphrases import find_keyphrases
from epicrisis_concepts.matching import Match, Matcher
from epicrisis_concepts.terminology import Terminology
from epicrisis_concepts.vocabulary import QUALIFIERS
from epicrisis_shared.notes.note import Note, Phrase
from epicrisis_shared.schemas.concepts import ConceptsRequest

# Keyphrases cost as much as the tagger, so a terminology's odd corners make do with exact matches.
_SHARE_FOR_KEYPHRASES = 0.25


def find_matches(
    note: Note, terminologies: Sequence[Terminology], detector: Detector, request: ConceptsRequest
) -> list[tuple[Terminology, Match]]:
    wanted = request.candidates
    is_auto = wanted == "auto" and not request.fast
    uses_tagger = wanted in ("tagger", "both") or (is_auto and note.language in detector.manifest.languages)
    detect = cache(lambda: detector.detect(note))
    keyphrases = cache(lambda: [Phrase(words, words) for words in find_keyphrases(note)])

    found = []
    for terminology in terminologies:
        labels = detector.labels_for(terminology) if uses_tagger else {}
        matcher = Matcher(
            note, terminology, {kind: detect().chances[label] for kind, label in labels.items()}
        )
        matcher.scan()
        for label in dict.fromkeys(labels.values()):
            matcher.link(_tagged(note, detect(), label), {kind for kind in labels if labels[kind] == label})
        unknown = terminology.types.keys() - labels.keys()
        if wanted in ("keyphrases", "both"):
            matcher.link(keyphrases(), set(terminology.types))
        elif is_auto and _share(terminology, unknown) > _SHARE_FOR_KEYPHRASES:
            matcher.link(keyphrases(), unknown)
        found += [(terminology, match) for match in matcher.choose(request.threshold)]
    return found


def _tagged(note: Note, detection: Detection, label: str) -> Iterator[Phrase]:
    for span in (span for span, kind in detection.spans if kind == label):
        cuts = [word + 1 for word in span[:-1] if note.ends_item(word)]
        for words in starmap(range, pairwise([span.start, *cuts, span.stop])):
            yield Phrase(words, words)
            yield from parts_of(note, words)
            yield from with_subtype(note, words)
            if words.start and note.keys[words.start - 1] in QUALIFIERS:
                yield Phrase(longer := range(words.start - 1, words.stop), longer)
            while len(words) > 1 and note.keys[words.start] in QUALIFIERS:
                yield Phrase(words := words[1:], words)


def _share(terminology: Terminology, kinds: set[str]) -> float:
    return sum(terminology.types[kind][0] for kind in kinds) / len(terminology.ids)
