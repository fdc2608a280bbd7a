"""Routes that need more than one service. Services never call each other, so the gateway joins them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from epicrisis.routes import MENTIONS
from epicrisis_shared.language import language_of
from epicrisis_shared.schemas.codes import BUILT_IN_LANGUAGES, CodesRequest
from epicrisis_shared.schemas.common import ModelInfo, Problem, Request
from epicrisis_shared.schemas.concepts import MentionsReply, MentionsRequest
from epicrisis_shared.service import Route, Transport, call_remaining
from epicrisis_shared.text import normalize


@dataclass(frozen=True)
class WithMentions:
    """The way to the coding service, which first has the concepts service find a note's mentions."""

    coding: Transport
    concepts: Transport

    def call[Reply: BaseModel](self, route: Route[Reply], request: Request) -> Reply:
        if question := _question(request):
            request = _with(request, self.concepts.call(MENTIONS, question))
        return self.coding.call(route, request)

    def call_batch[Reply: BaseModel](
        self, route: Route[Reply], requests: Sequence[Request]
    ) -> list[Reply | Problem]:
        questions = {place: question for place, each in enumerate(requests) if (question := _question(each))}
        found = self.concepts.call_batch(MENTIONS, list(questions.values())) if questions else []
        ready: list[Request | Problem] = list(requests)
        for place, answer in zip(questions, found, strict=True):
            ready[place] = answer if isinstance(answer, Problem) else _with(requests[place], answer)
        return call_remaining(self.coding, route, ready)

    def models(self) -> list[ModelInfo]:
        return self.coding.models()

    def close(self) -> None:
        self.coding.close()


def _question(request: Request) -> MentionsRequest | None:
    """None where no mentions are needed, or where the coding service will refuse the request."""
    if not isinstance(request, CodesRequest) or request.mentions is not None:
        return None
    if not (served := BUILT_IN_LANGUAGES.get(request.system)):
        return None
    language = language_of("" if request.language else normalize(request.text).text, request.language, served)
    return (
        MentionsRequest(text=request.text, language=language, offsets=request.offsets)
        if language in served
        else None
    )


def _with(request: Request, found: MentionsReply) -> Request:
    return request.model_copy(update={"mentions": found.mentions, "language": found.language})
