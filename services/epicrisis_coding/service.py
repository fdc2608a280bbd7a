"""Coding: a request in, a reply out."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock

from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.icd.names import Names
from epicrisis_coding.icd.system import Icd10Cm
from epicrisis_coding.learned import CLASSIFIER_SUFFIX, EMBEDDER, LearnedSystem
from epicrisis_coding.settings import CodingSettings
from epicrisis_coding.site import SiteSystem
from epicrisis_coding.tumours.system import IcdO3
from epicrisis_coding.tumours.titles import read_morphology_titles
from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.errors import ConfigurationError, InvalidRequestError, UnsupportedLanguageError
from epicrisis_shared.language import language_of
from epicrisis_shared.schemas.codes import (
    BUILT_IN_LANGUAGES,
    DEFAULT_TOP_K,
    ICD_10_CM,
    ICD_O_3,
    Code,
    CodesReply,
    CodesRequest,
    Evidence,
)
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.spans import Span
from epicrisis_shared.text import NormalizedText, normalize, utf16_offsets

DEFAULT_BUNDLES = Path(__file__).parent / "bundle"


class Coder:
    """Safe to share between threads. `bundles` are coders that a site trained."""

    def __init__(
        self,
        bundles: Sequence[Bundle] = (),
        settings: CodingSettings | None = None,
        built_in: Path = DEFAULT_BUNDLES,
    ) -> None:
        self._settings = settings = settings or CodingSettings()
        classifiers = [Classifier(bundle, settings) for bundle in bundles]
        self._sites = {each.manifest.name: SiteSystem(each) for each in classifiers}
        if len(self._sites) < len(bundles) or not BUILT_IN_LANGUAGES.keys().isdisjoint(self._sites):
            raise ConfigurationError(
                f"Two code systems have the same name; {ICD_10_CM} and {ICD_O_3} are built in. "
                "Train one with another --name."
            )
        self.device = next((each.device for each in classifiers if each.device != "cpu"), "cpu")
        self._titles = read_morphology_titles(settings.icd_o_titles) if settings.icd_o_titles else {}
        self._embedder = Bundle.open(built_in / EMBEDDER)
        self._bundles = {
            name: (Bundle.open(built_in / name), Bundle.open(built_in / (name + CLASSIFIER_SUFFIX)))
            for name in BUILT_IN_LANGUAGES
        }
        self._loading, self._load = {name: Lock() for name in self._bundles}, cache(self._load_system)

    def manifests(self) -> list[Manifest]:
        # A built-in system's labels are only the codes that it was trained on.
        built_in = [memory.manifest.model_copy(update={"labels": []}) for memory, _ in self._bundles.values()]
        return [*built_in, *(each.manifest for each in self._sites.values())]

    def codes(self, request: CodesRequest) -> CodesReply:
        plain = normalize(request.text)
        language = self._language(request, plain.text)
        offset = utf16_offsets(request.text) if request.offsets == "utf16" else int
        system: LearnedSystem | SiteSystem
        if site := self._sites.get(request.system):
            system, verdicts = (
                site,
                site.code(plain.text, language, request.setting, request.top_k or DEFAULT_TOP_K),
            )
        else:
            with self._loading[request.system]:
                system = self._load(request.system)
            verdicts = system.code(plain.text, language, _mentions(request, plain, offset), request.setting)
        verdicts.sort(key=lambda each: (-each.score, not each.assigned, each.code))
        count = request.top_k or DEFAULT_TOP_K
        codes = [
            Code(
                code=each.code,
                title=system.title(each.code),
                score=round(each.score, 4),
                assigned=each.assigned,
                reason=each.reason,
                see=each.see,
                billable=system.is_billable(each.code),
                evidence=[
                    Evidence(start=offset(start), end=offset(end))
                    for start, end in sorted({plain.to_original(*span) for span in each.evidence})
                ],
            )
            for place, each in enumerate(verdicts)
            if place < count or (each.assigned and request.top_k is None)
        ]
        return CodesReply(
            codes=codes,
            system=request.system,
            release=system.release,
            language=language,
            model=system.manifest.name,
        )

    def _language(self, request: CodesRequest, text: str) -> str:
        served = BUILT_IN_LANGUAGES | {
            name: tuple(each.manifest.languages) for name, each in self._sites.items()
        }
        listing = "; ".join(f"{name} ({', '.join(languages)})" for name, languages in served.items())
        if request.system not in served:
            raise InvalidRequestError(f"system: It is not served. These are: {listing}.")
        language = language_of(text, request.language, served[request.system])
        if language not in served[request.system]:
            hint = "" if request.language else " The language was guessed; if wrongly, send `language`."
            raise UnsupportedLanguageError(
                f"The system does not cover the note's language. These are served: {listing}.{hint}"
            )
        return language

    def _load_system(self, name: str) -> LearnedSystem:
        memory, classifier = self._bundles[name]
        parts = (
            memory,
            Classifier(classifier, self._settings),
            (embedder := Embedder(self._embedder, self._settings)),
        )
        return (
            IcdO3(*parts, self._titles)
            if name == ICD_O_3
            else Icd10Cm(*parts, Names(embedder, self._settings.cache_dir))
        )


def _mentions(request: CodesRequest, plain: NormalizedText, offset: Callable[[int], int]) -> list[Span]:
    """With offsets in the normalised text."""
    if request.mentions is None:
        raise InvalidRequestError(
            "mentions: The coding service runs alone here. "
            "Send those of /concepts/mentions, or call the gateway."
        )
    places = range(len(request.text) + 1)
    spans = []
    for number, mention in enumerate(request.mentions):
        start, end = (bisect_left(places, edge, key=offset) for edge in (mention.start, mention.end))
        if not start < end <= len(request.text):
            raise InvalidRequestError(f"mentions.{number}: It must end after its start, and within the text.")
        spans.append(Span(*plain.from_original(start, end), mention.type, mention.score))
    return spans
