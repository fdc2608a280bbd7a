"""The likeliest triples that a graph lacks, and the least likely that it has."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import faiss
import numpy as np

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.links import both_ways, forward
from epicrisis_kgc.predictor import Predictor
from epicrisis_shared.search.arrays import map_array

# So that a few well-connected entities cannot fill the sheet.
_MOST_FOR_AN_END = 3
# Past this many pairs of head and tail in a relation, tails are clustered and only some clusters searched.
_MOST_EXACT_PAIRS = 500_000_000
_CLUSTERS_SEARCHED = 8
_ANSWERS_AT_ONCE = 1 << 16
_FEWEST_VOTES = 0.001


def missing(predictor: Predictor, relations: Sequence[int], count: int) -> Ints:
    """Links, the likeliest first."""
    # All relations are rated together, so that each entity's peers are found once.
    links = np.concatenate([some for relation in relations for some in _proposals(predictor, 2 * relation)])
    links = links[np.argsort(-predictor.rate(links).sum(axis=0), kind="stable")]
    return np.array(list(islice(_varied(links), count)), np.int64).reshape(-1, 3)


def doubtful(predictor: Predictor, relations: Sequence[int], count: int) -> Ints:
    """Links, the least likely first."""
    rows = np.flatnonzero(np.isin(predictor.graph.facts[:, 1], relations))
    links = forward(facts := predictor.graph.facts[rows])
    # LowFER memorises wrong facts too, and peers seldom vote for them.
    votes = predictor.scorer.peers.votes_for(both_ways(facts))
    belief = predictor.rate(links, votes).mean(axis=0) + np.log(votes.reshape(2, -1).sum(0) + _FEWEST_VOTES)
    # Facts that were learned score higher than held-out ones, so each is ranked among its like.
    held_out = np.isin(rows, map_array(predictor.bundle, "held-out"))
    quantiles = np.zeros(len(rows))
    for group in (held_out, ~held_out):
        quantiles[group] = (belief[group].argsort().argsort() + 0.5) / (group.sum() or 1)
    return links[quantiles.argsort(kind="stable")[:count]]


def _varied(links: Ints) -> Iterator[Ints]:
    tails: Counter[tuple[int, int]] = Counter()
    for link in links:
        tails[link[1], link[2]] += 1
        if tails[link[1], link[2]] <= _MOST_FOR_AN_END:
            yield link


def _proposals(predictor: Predictor, role: int) -> Iterator[Ints]:
    """The best few new links of every entity that can have the role."""
    embeddings, known = predictor.scorer.embeddings, predictor.links
    subjects, answers = (np.flatnonzero(predictor.ranges.members(each)) for each in (role ^ 1, role))
    index = _index(embeddings.vectors(answers), len(subjects))
    # Known answers and the subject itself come first, so the search goes deep enough to pass them.
    depths = 2 ** np.ceil(np.log2(known.spans(subjects, role)[1] + _MOST_FOR_AN_END + 1)).astype(int)
    for depth in np.unique(depths).tolist():
        group = subjects[depths == depth]
        for some in np.array_split(group, min(len(group), math.ceil(len(group) * depth / _ANSWERS_AT_ONCE))):
            _, places = index.search(embeddings.queries(some, np.full(len(some), role)), depth)
            links = np.stack(np.broadcast_arrays(some[:, None], role, answers[places]), axis=2)
            new = (places >= 0) & ~known.has(links.reshape(-1, 3)).reshape(places.shape)
            new &= (links[..., 0] != links[..., 2]) | predictor.scorer.reflexive[role]
            yield links[new & (new.cumsum(axis=1) <= _MOST_FOR_AN_END)]


def _index(vectors: Floats, query_count: int) -> faiss.Index:
    count, dimensions = vectors.shape
    index: faiss.Index = faiss.IndexFlatIP(dimensions)
    if count * query_count > _MOST_EXACT_PAIRS:
        index = faiss.IndexIVFFlat(index, dimensions, 2 * math.isqrt(count), faiss.METRIC_INNER_PRODUCT)
        index.nprobe = _CLUSTERS_SEARCHED
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, 32
        index.train(vectors)
    index.add(vectors)
    return index
