"""Each test builds LowFER's parameters from another model's, and compares the scores of all triples."""

import itertools

import pytest
import torch
from torch.nn import functional

from epicrisis_training.kgc.lowfer import ComplexLowFER, LowFER

ENTITIES, RELATIONS, D = 5, 3, 4


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def all_scores(model):
    """By subject, relation and object."""
    subjects, roles = torch.cartesian_prod(
        torch.arange(len(model.entities)), torch.arange(len(model.relations))
    ).T
    return model(subjects, roles).detach().view(len(model.entities), len(model.relations), -1)


def lowfer(entities, relations, u, v):
    dimensions = entities.shape[1]
    model = LowFER(len(entities), len(relations), dimensions, relations.shape[1], u.shape[1] // dimensions)
    model.load_state_dict({"entities": entities, "relations": relations, "U": u, "V": v})
    return all_scores(model)


def from_core(entities, relations, core):
    """Any core, by relation, subject and object dimension: block i picks out the subject's dimension i."""
    dimensions = entities.shape[1]
    return lowfer(
        entities, relations, torch.eye(dimensions).repeat_interleave(dimensions, dim=1), core.flatten(1)
    )


def test_it_is_the_papers_formula_with_the_columns_reordered():
    k, d_r = 3, 2
    e, r = torch.randn(ENTITIES, D), torch.randn(RELATIONS, d_r)
    u, v = torch.randn(D, k * D), torch.randn(d_r, k * D)
    sum_pooled = k * functional.avg_pool1d((e @ u)[:, None] * (r @ v), k)
    blocks = torch.arange(k * D).view(D, k).T.flatten()
    torch.testing.assert_close(lowfer(e, r, u[:, blocks], v[:, blocks]), sum_pooled @ e.T)


def test_distmult():
    e, r = torch.randn(ENTITIES, D), torch.randn(RELATIONS, D)
    torch.testing.assert_close(
        lowfer(e, r, torch.eye(D), torch.eye(D)), torch.einsum("sd,rd,od->sro", e, r, e)
    )


@pytest.mark.parametrize("is_held", [True, False])
def test_complex(is_held):
    model = ComplexLowFER(ENTITIES, RELATIONS, 2 * D)
    model.is_held = is_held
    e, r = (torch.complex(*table.detach().chunk(2, dim=1)) for table in (model.entities, model.relations))
    expected = torch.einsum("sd,rd,od->sro", e, r, e.conj()).real
    torch.testing.assert_close(lowfer(model.entities, model.relations, model.U, model.V), expected)
    torch.testing.assert_close(all_scores(model), expected)
    by_role = model.role_logits(model.entities[:2], model.entities[2:4])
    torch.testing.assert_close(by_role, expected[[0, 1], :, [2, 3]])


def test_simple():
    as_head, as_tail = torch.randn(2, ENTITIES, D)
    r, inverse = torch.randn(2, RELATIONS, D)
    expected = (
        torch.einsum("sd,rd,od->sro", as_head, r, as_tail)
        + torch.einsum("od,rd,sd->sro", as_head, inverse, as_tail)
    ) / 2
    swap = torch.eye(2 * D).roll(D, dims=1)
    scores = lowfer(torch.cat([as_head, as_tail], 1), torch.cat([inverse, r], 1), swap, torch.eye(2 * D) / 2)
    torch.testing.assert_close(scores, expected)


def test_rescal():
    e, matrices = torch.randn(ENTITIES, D), torch.randn(RELATIONS, D, D)
    scores = from_core(e, matrices.flatten(1), torch.eye(D * D).view(-1, D, D))
    torch.testing.assert_close(scores, torch.einsum("si,rij,oj->sro", e, matrices, e))


def test_tucker():
    e, r, core = torch.randn(ENTITIES, D), torch.randn(RELATIONS, 2), torch.randn(2, D, D)
    torch.testing.assert_close(from_core(e, r, core), torch.einsum("kij,si,rk,oj->sro", core, e, r, e))


def test_hyper_up_to_its_non_linearity():
    filters, length, d_r = 3, 2, 2
    e, r = torch.randn(ENTITIES, D), torch.randn(RELATIONS, d_r)
    hypernetwork, projection = torch.randn(d_r, filters * length), torch.randn(filters * (D - length + 1), D)

    def query(subjects, relation):
        kernels = (relation @ hypernetwork).view(filters, 1, length)
        return functional.conv1d(subjects[:, None], kernels).flatten(1) @ projection

    core = torch.stack([query(torch.eye(D), unit) for unit in torch.eye(d_r)])
    expected = torch.stack([query(e, relation) @ e.T for relation in r], dim=1)
    torch.testing.assert_close(from_core(e, r, core), expected, atol=1e-4, rtol=1e-4)


def test_every_graph_of_two_entities_and_two_relations_can_be_expressed():
    for truths in itertools.product([-1.0, 1.0], repeat=8):
        graph = torch.tensor(truths).view(2, 2, 2)
        assert torch.equal(from_core(torch.eye(2), torch.eye(2), graph.permute(1, 0, 2)), graph)


def test_a_rank_of_the_number_of_relations_expresses_any_graph_too():
    graph = torch.randn(ENTITIES, RELATIONS, ENTITIES).sign()
    picks = torch.eye(RELATIONS).repeat_interleave(ENTITIES, dim=1)
    assert torch.equal(lowfer(torch.eye(ENTITIES), torch.eye(RELATIONS), graph.flatten(1), picks), graph)
