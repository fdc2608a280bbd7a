"""De-identification: a request in, a reply out."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from epicrisis_deid import policy, rewriting
from epicrisis_deid.edges import with_right_edges
from epicrisis_deid.formats import check_plain_text
from epicrisis_deid.language import Languages
from epicrisis_deid.names import find_known, find_repeats, find_titled
from epicrisis_deid.scans import readings
from epicrisis_deid.settings import DeidSettings
from epicrisis_deid.structured import StructuredFinder
from epicrisis_deid.surrogates import stand_ins
from epicrisis_deid.terms import SearchableText
from epicrisis_deid.union import Finding, Source, unite
from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.errors import BundleError, InvalidRequestError, ProcessingError
from epicrisis_shared.schemas.deidentify import PHI_TYPES, DeidentifyReply, DeidentifyRequest, Entity
from epicrisis_shared.spans import Span
from epicrisis_shared.tagging.tagger import Tagger
from epicrisis_shared.text import normalize, utf16_offsets

DEFAULT_BUNDLE = Path(__file__).parent / "bundle"


class Deidentifier:
    """Safe to share between threads."""

    def __init__(self, bundle: Bundle | None = None, settings: DeidSettings | None = None) -> None:
        self.bundle = bundle or Bundle.open(DEFAULT_BUNDLE)
        _check_bundle(self.bundle)
        settings = settings or DeidSettings()
        self._secret = settings.surrogate_secret
        self._languages = Languages(self.bundle.manifest.languages)
        self._structured = StructuredFinder()
        self._tagger = Tagger(self.bundle, settings)
        self.device = self._tagger.device
        # A general name tagger knows no dates or ages. Serving it must not let them through.
        self._missing_types = set(PHI_TYPES) - set(self.bundle.manifest.labels)
        self._backup = Tagger(Bundle.open(DEFAULT_BUNDLE), settings) if self._missing_types else None

    def manifests(self) -> list[Manifest]:
        return [self.bundle.manifest]

    def deidentify(self, request: DeidentifyRequest) -> DeidentifyReply:
        """Raises `InvalidRequestError` for a refusal and `ProcessingError` for any other failure."""
        try:
            return self._deidentify(request)
        except InvalidRequestError, KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # A panic in the tokenizer is not an Exception.
            kind = type(error).__name__
        # Raised out here so that it has no context: the first error's message may quote the note.
        raise ProcessingError(f"The document could not be de-identified ({kind}).")

    def _deidentify(self, request: DeidentifyRequest) -> DeidentifyReply:
        if request.mode == "surrogate" and request.patient_id is not None and not self._secret:
            raise InvalidRequestError(
                "Surrogates for a `patient_id` need a secret: set EPICRISIS_SURROGATE_SECRET on the server."
            )
        note = normalize(request.text)
        check_plain_text(note.text)
        self._languages.check(note.text, request.language)

        spans = self._spans_to_hide(note.text, request)
        located = rewriting.in_original(note, spans)
        if request.mode == "mask":
            replacements = [rewriting.mask(request.text, span) for span in located]
        elif request.mode == "surrogate":
            replacements = self._surrogates(note.text, spans, request)
        else:
            replacements = [rewriting.tag(span) for span in spans]
        return DeidentifyReply(
            text=rewriting.rewrite(request.text, located, replacements),
            entities=_entities(located, request),
            model=self.bundle.manifest.name,
        )

    def _spans_to_hide(self, text: str, request: DeidentifyRequest) -> list[Span]:
        note = SearchableText(text)
        findings = [finding for reading in readings(text) for finding in self._detect(reading)]
        findings += [Finding(span, Source.REPEAT) for span in find_repeats(note, [f.span for f in findings])]
        findings += [
            Finding(span, Source.KNOWN) for span in find_known(note, _plain(request.known_identifiers))
        ]
        unions = unite(text, findings)

        kept = policy.allowed(note, unions, _plain(request.allow)) if request.allow else set()
        if request.policy == "safe_harbor":
            kept |= policy.kept_by_safe_harbor(text, unions, date.today())
        return [union.span for union in unions if union.span not in kept]

    def _detect(self, text: str) -> list[Finding]:
        tagged = self._tagger.tag(text)
        if self._backup:
            tagged += [span for span in self._backup.tag(text) if span.type in self._missing_types]
        findings = [Finding(with_right_edges(text, span), Source.MODEL) for span in tagged]
        findings += self._structured.find(text)
        findings += [Finding(span, Source.SHAPE) for span in find_titled(text)]
        return findings

    def _surrogates(self, text: str, spans: Sequence[Span], request: DeidentifyRequest) -> list[str]:
        # "Los Angeles" must not make a note Spanish, and so change how its dates are read.
        blanked = rewriting.rewrite(text, spans, [" "] * len(spans))
        offered = stand_ins(
            text,
            spans,
            language=request.language or self._languages.guess(blanked),
            secret=self._secret.get_secret_value().encode() if self._secret else None,
            patient_id=request.patient_id,
        )
        return [stand_in or rewriting.tag(span) for span, stand_in in zip(spans, offered, strict=True)]


def _check_bundle(bundle: Bundle) -> None:
    manifest = bundle.manifest
    if manifest.task != "deidentify" or not set(manifest.labels) <= set(PHI_TYPES):
        raise BundleError(
            f"The bundle {bundle.folder} is not a de-identifier: its task must be `deidentify`, "
            f"and its labels among {', '.join(PHI_TYPES)}."
        )


def _plain(terms: Sequence[str]) -> list[str]:
    return [normalize(term).text for term in terms]


def _entities(spans: Sequence[Span], request: DeidentifyRequest) -> list[Entity]:
    offset = utf16_offsets(request.text) if request.offsets == "utf16" else int
    return [
        Entity(start=offset(span.start), end=offset(span.end), type=span.type, score=round(span.score, 4))
        for span in spans
        if span.start < span.end
    ]
