"""Graph completion: a request in, a reply out."""

from collections.abc import Sequence

import numpy as np

from epicrisis_kgc import replies
from epicrisis_kgc.catalogue import Catalogue
from epicrisis_kgc.predictor import Predictor
from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.cache import CacheSettings
from epicrisis_shared.errors import InvalidRequestError
from epicrisis_shared.schemas import kgc


class GraphCompleter:
    """Safe to share between threads. Each of `bundles` is a graph with its model."""

    device = "cpu"  # A query is one pass over a table of bytes.

    def __init__(self, bundles: Sequence[Bundle] = (), settings: CacheSettings | None = None) -> None:
        self.catalogue = Catalogue(bundles, settings or CacheSettings())

    def manifests(self) -> list[Manifest]:
        return [bundle.manifest for bundle in self.catalogue.bundles.values()]

    def complete(self, request: kgc.CompleteRequest) -> kgc.CompleteReply:
        predictor = self.catalogue.select(request.graph)
        relation = predictor.names.relation(request.relation, "relation")
        field, text = ("head", request.head) if request.head else ("tail", request.tail or "")
        role = 2 * relation + (field == "tail")
        subject = _subject(predictor, text, role, field)
        _refuse_misfit(predictor, subject, role, field)
        answers, log_odds = predictor.best(subject, role, request.top_k, request.include_known)
        columns = (
            answers.tolist(),
            replies.scores(log_odds),
            predictor.links.holds(np.array(subject), role, answers).tolist(),
            replies.support(predictor, subject, role, answers, request.support),
        )
        return kgc.CompleteReply(
            entity=replies.entity_fields(predictor, subject),
            relation=predictor.graph.relations[relation],
            predicted="tail" if field == "head" else "head",
            candidates=[
                kgc.Candidate(
                    **replies.entity_fields(predictor, answer), score=score, known=known, support=support
                )
                for answer, score, known, support in zip(*columns, strict=True)
            ],
            calibration=predictor.calibration.negatives,
            model=predictor.bundle.manifest.name,
        )

    def score(self, request: kgc.ScoreRequest) -> kgc.ScoreReply:
        predictor = self.catalogue.select(request.graph)
        links = np.zeros((len(request.triples), 3), np.int64)
        for number, triple in enumerate(request.triples):
            role = 2 * predictor.names.relation(triple.relation, f"triples.{number}.relation")
            head = _subject(predictor, triple.head, role, f"triples.{number}.head")
            links[number] = head, role, _subject(predictor, triple.tail, role + 1, f"triples.{number}.tail")
        return kgc.ScoreReply(
            triples=replies.rated_triples(predictor, links, request.support),
            calibration=predictor.calibration.negatives,
            model=predictor.bundle.manifest.name,
        )

    def entities(self, request: kgc.EntitiesRequest) -> kgc.EntitiesReply:
        predictor = self.catalogue.select(request.graph)
        found = [
            kgc.EntityMatch(**replies.entity_fields(predictor, entity), matched=name)
            for entity, name in predictor.names.search(request.q, request.top_k)
        ]
        return kgc.EntitiesReply(entities=found, model=predictor.bundle.manifest.name)

    def relations(self, request: kgc.GraphRequest) -> kgc.GraphRelationsReply:
        predictor = self.catalogue.select(request.graph)
        graph, types = predictor.graph, predictor.ranges.types
        counts = np.bincount(graph.facts[:, 1]).tolist()
        found = [
            kgc.GraphRelation(
                name=name, facts=counts[n], head_types=types(2 * n + 1), tail_types=types(2 * n)
            )
            for n, name in enumerate(graph.relations)
        ]
        return kgc.GraphRelationsReply(relations=found, model=predictor.bundle.manifest.name)


def _subject(predictor: Predictor, text: str, role: int, field: str) -> int:
    return predictor.names.entity(
        text, field, lambda entity: not predictor.ranges.rules_out(entity, role ^ 1)
    )


def _refuse_misfit(predictor: Predictor, subject: int, role: int, field: str) -> None:
    if predictor.ranges.rules_out(subject, role ^ 1):
        heads, tails = (" or ".join(predictor.ranges.types(each)) or "any" for each in (role | 1, role & ~1))
        raise InvalidRequestError(
            f"{field}: This entity has the type {predictor.graph.types[subject]}, and the relation "
            f"goes from a head of the type {heads} to a tail of the type {tails}."
        )
