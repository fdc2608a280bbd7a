"""De-identification: a request in, a reply out."""

from pathlib import Path

from epicrisis_deid.settings import DeidSettings
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.schemas.deidentify import DeidentifyReply, DeidentifyRequest, Entity
from epicrisis_shared.tagging.tagger import Tagger
from epicrisis_shared.text import normalize

DEFAULT_BUNDLE = Path(__file__).parent / "bundle"


class Deidentifier:
    def __init__(self, bundle: Bundle | None = None, settings: DeidSettings | None = None) -> None:
        self.bundle = bundle or Bundle.open(DEFAULT_BUNDLE)
        self._tagger = Tagger(self.bundle, settings or DeidSettings())
        self.device = self._tagger.device

    def deidentify(self, request: DeidentifyRequest) -> DeidentifyReply:
        note = normalize(request.text)
        pieces, entities, position = [], [], 0
        for span in self._tagger.tag(note.text):
            start, end = note.to_original(span.start, span.end)
            pieces += [request.text[position:start], f"[{span.type}]"]
            entities.append(Entity(start=start, end=end, type=span.type, score=span.score))
            position = end
        text = "".join(pieces) + request.text[position:]
        return DeidentifyReply(text=text, entities=entities, model=self.bundle.manifest.name)
