"""A built-in system as a ranker that `epicrisis evaluate` can score."""

from epicrisis_coding.service import Coder
from epicrisis_concepts.service import ConceptFinder
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.language import language_of
from epicrisis_shared.schemas.codes import BUILT_IN_LANGUAGES, CodesRequest
from epicrisis_shared.schemas.concepts import MentionsRequest
from epicrisis_training.coder.evaluation import Ranker
from epicrisis_training.coder.scoring import DEPTH, Ranking


def system_ranker(system: str) -> Ranker:
    if system not in BUILT_IN_LANGUAGES:
        raise ConfigurationError(f"The built-in systems are {' and '.join(BUILT_IN_LANGUAGES)}.")
    finder, coder, served = ConceptFinder(), Coder(), BUILT_IN_LANGUAGES[system]

    def rank(text: str, language: str | None) -> Ranking:
        # A wrong guess must not end a whole evaluation.
        guess = language_of(text, language, served)
        language = guess if language or guess in served else served[-1]
        mentions = finder.mentions(MentionsRequest(text=text, language=language)).mentions
        request = CodesRequest(text=text, language=language, system=system, top_k=DEPTH, mentions=mentions)
        return [(each.code, each.score, each.assigned) for each in coder.codes(request).codes]

    return rank
