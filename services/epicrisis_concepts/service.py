"""Concept finding: a request in, a reply out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from epicrisis_concepts.browsing import suggest
from epicrisis_concepts.catalogue import DEFAULT_EMBEDDER, Catalogue
from epicrisis_concepts.coherence import settle
from epicrisis_concepts.detector import Detector
from epicrisis_concepts.linking import find_matches
from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.cache import CacheSettings
from epicrisis_shared.errors import ConfigurationError, NotFoundError, UnsupportedLanguageError
from epicrisis_shared.language import language_of
from epicrisis_shared.notes.context import Flags, find_flags, is_heading
from epicrisis_shared.notes.note import Note
from epicrisis_shared.schemas.concepts import (
    Concept,
    ConceptsReply,
    ConceptsRequest,
    LookupReply,
    LookupRequest,
    Mention,
    MentionsReply,
    MentionsRequest,
    SearchReply,
    SearchRequest,
    TermDetails,
)
from epicrisis_shared.tagging.tagger import Tagger
from epicrisis_shared.text import NormalizedText, normalize, utf16_offsets

DEFAULT_TAGGER = Path(__file__).parent / "bundle" / "tagger"
DEFAULT_SPANISH_TAGGER = DEFAULT_TAGGER.with_name("tagger-es")
_NO_FLAGS = dict.fromkeys(Flags._fields)


class ConceptFinder:
    """Safe to share between threads. `bundles` may hold taggers, an embedder and any terminologies."""

    def __init__(self, bundles: Sequence[Bundle] = (), settings: CacheSettings | None = None) -> None:
        settings = settings or CacheSettings()
        self._detector = Detector(_one(bundles, "concepts", DEFAULT_TAGGER), settings)
        # The first tagger for a language answers. Those that only find mentions have no part in linking.
        own = [bundle for bundle in bundles if bundle.manifest.task == "mentions"]
        self._taggers = [
            *(
                (bundle.manifest, Tagger(bundle, settings))
                for bundle in (*own, Bundle.open(DEFAULT_SPANISH_TAGGER))
            ),
            (self._detector.manifest, self._detector.tagger),
        ]
        self._embedder = _one(bundles, "embedder", DEFAULT_EMBEDDER)
        given = [bundle for bundle in bundles if bundle.manifest.task == "terminology"]
        self._catalogue = Catalogue(given, self._embedder, settings)
        self.device = self._detector.device

    def manifests(self) -> list[Manifest]:
        taggers = [manifest for manifest, _ in reversed(self._taggers)]
        return [*taggers, self._embedder.manifest, *self._catalogue.manifests()]

    def mentions(self, request: MentionsRequest) -> MentionsReply:
        plain = normalize(request.text)
        language = language_of(plain.text, request.language)
        for manifest, tagger in self._taggers:
            if language in manifest.languages:
                offset = utf16_offsets(request.text) if request.offsets == "utf16" else int
                mentions = [
                    Mention(start=offset(start), end=offset(end), type=span.type, score=round(span.score, 4))
                    for span in tagger.tag(plain.text)
                    for start, end in [plain.to_original(span.start, span.end)]
                ]
                return MentionsReply(mentions=mentions, language=language, model=manifest.name)
        served = sorted({language for manifest, _ in self._taggers for language in manifest.languages})
        raise UnsupportedLanguageError(
            f"No tagger covers the note's language. These are served: {', '.join(served)}."
        )

    def concepts(self, request: ConceptsRequest) -> ConceptsReply:
        plain = normalize(request.text)
        language = language_of(plain.text, request.language)
        return ConceptsReply(
            concepts=list(self._find(Note(plain.text, language), plain, request)),
            language=language,
            model="fast" if request.fast else self._detector.manifest.name,
        )

    def search(self, request: SearchRequest) -> SearchReply:
        query = normalize(request.q).text
        terminologies = self._catalogue.select(request.terminologies)
        found = [each for terminology in terminologies for each in suggest(query, terminology, request.top_k)]
        return SearchReply(concepts=sorted(found, key=lambda each: -each.score)[: request.top_k])

    def lookup(self, request: LookupRequest) -> LookupReply:
        found = [
            TermDetails(
                **terminology.describe(concept)._asdict(),
                terminology=terminology.name,
                synonyms=terminology.names(concept)[1:],
                parents=list(map(terminology.ids.restore_key, terminology.parents[concept])),
            )
            for terminology in self._catalogue.select(request.terminologies)
            if (concept := terminology.ids.get(request.id)) is not None
        ]
        if not found:
            raise NotFoundError("No concept has this id. /concepts/search finds ids by name.")
        return LookupReply(concepts=found)

    def _find(self, note: Note, plain: NormalizedText, request: ConceptsRequest) -> Iterator[Concept]:
        matches = find_matches(note, self._catalogue.select(request.terminologies), self._detector, request)
        options = settle(matches) if request.pagerank else [match.options[0] for _, match in matches]
        # A concept counts once at a place, though an expansion may name it twice.
        found = {
            (note.span(match.phrase.words), terminology.name, option.sense.id): option
            for (terminology, match), option in zip(matches, options, strict=True)
        }
        spans = sorted({span for span, _, _ in found})
        flags = dict(zip(spans, find_flags(note.text, spans, note.language) or (), strict=False))
        offset = utf16_offsets(request.text) if request.offsets == "utf16" else int
        for (span, terminology, _), (sense, score, method) in sorted(
            found.items(), key=lambda item: item[0][0]
        ):
            if is_heading(note.text, span, note.language) and not flags[span].negated:
                continue
            start, end = plain.to_original(*span)
            yield Concept(
                start=offset(start),
                end=offset(end),
                text=request.text[start:end],
                id=sense.id,
                name=sense.name,
                terminology=terminology,
                type=sense.type,
                codes=sense.codes,
                score=round(score, 4),
                method=method,
                **(flags[span]._asdict() if flags else _NO_FLAGS),
            )


def _one(bundles: Sequence[Bundle], task: str, default: Path) -> Bundle:
    given = [bundle for bundle in bundles if bundle.manifest.task == task]
    if len(given) > 1:
        raise ConfigurationError(
            f"The concepts service takes one bundle of the task {task}, and was given {len(given)}."
        )
    return given[0] if given else Bundle.open(default)
