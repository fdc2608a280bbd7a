"""The graph's indexes, against plain Python."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_kgc.graph import Graph
from epicrisis_kgc.links import Links, both_ways
from epicrisis_kgc.peers import Peers
from epicrisis_kgc.ranges import Ranges
from epicrisis_kgc.support import Supporter
from epicrisis_shared.terms.entries import Entry

ENTITY = st.sampled_from("abcdefgh")
GRAPHS = st.lists(st.tuples(ENTITY, st.sampled_from("rs"), ENTITY), min_size=1, max_size=30)
quickly = settings(derandomize=True, max_examples=30, deadline=None)


def every_link(graph):
    return np.indices((len(graph.ids), 2 * len(graph.relations), len(graph.ids))).reshape(3, -1).T


@quickly
@given(GRAPHS)
def test_links_and_votes(rows):
    graph, places = Graph.build(rows, {})
    assert [(graph.ids[h], graph.relations[r], graph.ids[t]) for h, r, t in graph.facts[places]] == rows
    true, links = set(map(tuple, both_ways(graph.facts).tolist())), Links(graph)
    assert set(map(tuple, every_link(graph)[links.has(every_link(graph))].tolist())) == true

    def vector(entity):
        own = [(role, answer) for subject, role, answer in true if subject == entity]
        return {f: math.log((len(graph.ids) + 1) / sum(link[1:] == f for link in true)) for f in own}

    def cosine(a, b):
        return sum(x * b.get(f, 0) for f, x in a.items()) / math.hypot(*a.values()) / math.hypot(*b.values())

    vectors, peers = list(map(vector, range(len(graph.ids)))), Peers(links)
    expected = [
        sum(cosine(vectors[s], vectors[p]) ** 2 for p in range(len(vectors)) if p != s and (p, r, a) in true)
        for s, r, a in every_link(graph).tolist()
    ]
    assert peers.votes_for(every_link(graph)) == pytest.approx(expected, abs=1e-5)
    assert peers.all_votes(0, 0) == pytest.approx(expected[: len(graph.ids)], abs=1e-5)


@quickly
@given(GRAPHS)
def test_support_is_true_joins_the_ends_and_is_never_the_link_itself(rows):
    graph, _ = Graph.build(rows, {})
    links = Links(graph)
    supporter = Supporter(links, Peers(links))
    for link in map(tuple, every_link(graph).tolist()):
        subject, role, answer = link
        for steps, similarity in next(supporter.find(subject, role, np.array([answer]), 3)):
            assert links.has(np.array(steps)).all()
            assert not {link, (answer, role ^ 1, subject)} & set(steps)
            if similarity is None:
                assert [subject, *(step[2] for step in steps)] == [*(step[0] for step in steps), answer]
            else:
                assert steps[0][1:] in ((role, answer), (role ^ 1, subject))


ROWS = [
    *((f"drug{n}", "treats", f"illness{n}") for n in range(10)),
    *((f"gene{n}", "causes", f"illness{n}") for n in range(5, 12)),
    *((f"{kind}{n}", "is_a", "thing") for kind in ("drug", "illness") for n in range(10)),
]


def members(graph, relation):
    return {
        graph.ids[n]
        for n in np.flatnonzero(Ranges(graph, Links(graph)).members(2 * graph.relations.index(relation)))
    }


def test_without_types_a_range_takes_in_entities_with_like_roles():
    assert members(Graph.build(ROWS, {})[0], "treats") == {f"illness{n}" for n in range(12)}


def test_one_mistaken_fact_does_not_open_a_range_to_its_type_but_a_rare_type_fits():
    rows = [(f"drug{n}", "treats", f"illness{n}") for n in range(999)]
    rows += [("drug0", "treats", "drug1"), *(("drug0", "treats", f"injury{n}") for n in range(10))]
    rows += [("illness999", "is_a", "illness0"), ("injury10", "is_a", "injury0")]
    entries = {id: Entry(id, [], id.rstrip("0123456789")) for row in rows for id in row[::2]}
    expected = {"drug1", *(id for id in entries if not id.startswith("drug"))}
    assert members(Graph.build(rows, entries)[0], "treats") == expected
