"""A predictor's numbers, as replies give them."""

import numpy as np

from epicrisis_kgc.calibration import probability
from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.predictor import Predictor
from epicrisis_kgc.support import Link
from epicrisis_shared.schemas.kgc import RatedTriple, Support

_DIGITS = 6


def scores(log_odds: Floats) -> list[float]:
    return list(probability(log_odds).round(_DIGITS).tolist())


def entity_fields(predictor: Predictor, entity: int) -> dict[str, object]:
    graph = predictor.graph
    return {
        "id": graph.ids[entity],
        "name": graph.name(entity),
        "type": graph.types[entity],
        "facts": predictor.links.degrees.item(entity),
    }


def rated_triples(predictor: Predictor, links: Ints, support_count: int) -> list[RatedTriple]:
    as_tail, as_head = log_odds = predictor.rate_new(links)
    columns = (
        scores(log_odds.mean(axis=0)),
        scores(as_head),
        scores(as_tail),
        predictor.links.has(links).tolist(),
    )
    return [
        RatedTriple(
            **_fact(predictor, link),
            score=score,
            as_head=head_score,
            as_tail=tail_score,
            known=known,
            support=support(predictor, link[0], link[1], np.array(link[2:]), support_count)[0],
        )
        for link, score, head_score, tail_score, known in zip(links.tolist(), *columns, strict=True)
    ]


def support(predictor: Predictor, subject: int, role: int, answers: Ints, count: int) -> list[list[Support]]:
    if not count:
        return [[] for _ in answers]
    return [
        [
            Support(
                kind="path" if similarity is None else "similar",
                facts=[_fact(predictor, each) for each in links],
                similarity=similarity and round(similarity, 3),
            )
            for links, similarity in found
        ]
        for found in predictor.supporter.find(subject, role, answers, count)
    ]


def _fact(predictor: Predictor, link: Link) -> dict[str, object]:
    """Plain fields, which pydantic turns into models far faster than their constructors would."""
    subject, role, answer = link
    graph = predictor.graph
    head, tail = (answer, subject) if role % 2 else (subject, answer)
    return {
        "head": {"id": graph.ids[head], "name": graph.name(head)},
        "relation": graph.relations[role // 2],
        "tail": {"id": graph.ids[tail], "name": graph.name(tail)},
    }
