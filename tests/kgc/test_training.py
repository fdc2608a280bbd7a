import json
from pathlib import Path

import numpy as np
import pytest
import torch

from epicrisis import Pipeline
from epicrisis_kgc.graph import Graph
from epicrisis_kgc.links import Links, both_ways
from epicrisis_kgc.lowfer import Embeddings
from epicrisis_shared.bundle import Bundle, Manifest, write_bundle
from epicrisis_shared.errors import ConfigurationError
from epicrisis_training import kgc
from epicrisis_training.kgc import fitting
from epicrisis_training.kgc.dataset import read_dataset
from epicrisis_training.kgc.export import export_model
from epicrisis_training.kgc.lowfer import ComplexLowFER, LowFER, PublishedLowFER
from epicrisis_training.kgc.ranking import filtered_ranks, summarise
from epicrisis_training.kgc.recipe import Recipe, Sampled
from epicrisis_training.kgc.sampled import SampledMethod, _add_n3
from epicrisis_training.kgc.train import train_graph


@pytest.fixture(scope="module")
def dataset(clinic):
    return read_dataset(clinic.with_name("facts.tsv"))


def test_ranks_are_filtered_and_ties_take_their_mean():
    graph, _ = Graph.build([("a", "r", "b"), ("a", "r", "c"), ("d", "s", "e")], {})
    table = np.array([[0, 5, 9, 5, 7], [1, 1, 1, 1, 1]], np.float32)
    links = both_ways(graph.facts[:1])
    ranks = filtered_ranks(lambda _, roles: table[roles], links, Links(graph))
    # Behind e, level with d, and c is known. Then level with all four others.
    assert ranks.tolist() == [2.5, 3]
    figures = {
        "triples": 1,
        "mrr": 0.3667,
        "hits@1": 0,
        "hits@3": 1,
        "hits@10": 1,
        "head_mrr": 0.3333,
        "tail_mrr": 0.4,
    }
    assert summarise(ranks, links, graph.relations) == figures | {"relations": {"r": figures}}


def test_the_written_out_gradient_of_n3_is_autograds():
    vectors, weights = torch.randn(3, 8, requires_grad=True), torch.rand(3)
    (torch.complex(*vectors.chunk(2, dim=1)).abs().pow(3).sum(1) @ weights).backward()
    gradient = torch.zeros(3, 8)
    _add_n3(gradient, vectors.detach(), weights)
    torch.testing.assert_close(gradient, vectors.grad)


@pytest.mark.parametrize(
    "make",
    [
        lambda: LowFER(50, 4, 16, 6, 3),
        lambda: ComplexLowFER(50, 4, 16),
        lambda: PublishedLowFER(50, 4, 16, 6, 3, (0.1, 0.1, 0.1)),
    ],
)
def test_onnx_agrees_with_torch_and_queries_do_not_sway_each_other(make, tmp_path):
    torch.manual_seed(0)
    model, subjects, roles = make(), np.arange(50), np.arange(50) % 4
    model(torch.as_tensor(subjects), torch.as_tensor(roles))  # Moves batch norm's statistics.
    expected = model.eval()(torch.as_tensor(subjects), torch.as_tensor(roles)).detach().numpy()
    with write_bundle(tmp_path / "b", Manifest(task="kgc", name="b", languages=[], labels=[])) as draft:
        export_model(model, draft)
    served = Embeddings(Bundle.open(tmp_path / "b"))
    logits = served.all_logits(subjects, roles)
    assert np.abs(logits - expected).mean() < 0.03 * expected.std()
    np.testing.assert_allclose(served.all_logits(subjects[7:8], roles[7:8])[0], logits[7], atol=1e-5)
    exact = served.logits(np.stack([subjects, roles, subjects[::-1]], axis=1))
    np.testing.assert_allclose(exact, logits[subjects, subjects[::-1]], atol=0.05 * expected.std())


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {
            "sampled": {"batch_triples": 32, "negatives": 16, "local_batches": True, "release": 0.5},
            "epochs": 30,
        },
        {
            "published": {"relation_dimensions": 8, "rank": 4, "learning_rate": 0.03},
            "dimensions": 32,
            "epochs": 200,
        },
    ],
)
def test_each_recipe_learns(dataset, tmp_path, fields):
    scores = train_graph(Recipe(**fields), dataset, tmp_path / "out").scores
    assert scores["test"]["hits@10"] > 0.9  # By chance it is 0.1.
    assert scores["test"]["mrr"] > 0.5


def test_u_and_v_learn_only_once_released(dataset):
    method = SampledMethod(dataset.graph, dataset.facts(0), 8, Sampled(release=0.5), torch.device("cpu"))
    start = ComplexLowFER(1, 1, 8)
    for epoch, has_moved in enumerate([False, True]):
        fitting.train_epoch(method, epoch, 2)
        assert [not torch.equal(getattr(method.model, n), getattr(start, n)) for n in "UV"] == [has_moved] * 2


def test_training_stops_early_and_keeps_the_best_weights(dataset, tmp_path, monkeypatch):
    seen, figures = [], iter([0.1, 0.5, 0.4, 0.3])
    monkeypatch.setattr(fitting, "_FEWEST_TO_CHOOSE", 1)
    monkeypatch.setattr(
        fitting.Validator, "mrr", lambda _, m: seen.append(m.entities.clone()) or next(figures)
    )
    train_graph(Recipe(epochs=10, patience=2), dataset, tmp_path / "out")
    assert len(seen) == 4
    stored = Embeddings(Bundle.open(tmp_path / "out")).vectors(np.arange(len(seen[1])))
    np.testing.assert_allclose(stored, seen[1].detach(), atol=0.02)


def test_an_interrupted_run_resumes_to_the_same_model(dataset, tmp_path, monkeypatch):
    recipe, real = Recipe(epochs=6, checkpoint_seconds=0), fitting.train_epoch
    whole = train_graph(recipe, dataset, tmp_path / "whole")

    def interrupted(method, epoch, epochs):
        if epoch == 3:
            raise KeyboardInterrupt
        return real(method, epoch, epochs)

    monkeypatch.setattr(fitting, "train_epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train_graph(recipe, dataset, tmp_path / "out")
    with pytest.raises(ConfigurationError, match="another recipe"):
        train_graph(Recipe(epochs=7), dataset, tmp_path / "out")
    epochs = []
    monkeypatch.setattr(fitting, "train_epoch", lambda *given: epochs.append(given[1]) or real(*given))
    assert train_graph(recipe, dataset, tmp_path / "out").checksums == whole.checksums
    assert epochs == [3, 4, 5]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "whole"]


@pytest.mark.parametrize("published", [None, {"rank": 2}])
def test_a_tiny_graph_trains_and_says_that_it_is_not_calibrated(tmp_path, published):
    (tmp_path / "g.tsv").write_text("007\tis_a\t7\n7.0\tis_a\t7e0\n")
    train_graph(Recipe(published=published, epochs=5), read_dataset(tmp_path / "g.tsv"), tmp_path / "tiny")
    reply = Pipeline(tmp_path / "tiny").complete(head="007", relation="is_a")
    assert ([each.id for each in reply.candidates], reply.calibration) == (["7e0"], "none")


def test_an_entity_answers_itself_only_where_the_relation_has_loops(tmp_path):
    rows = [f"p{n}\tbinds\tp{n}\np{n}\tbinds\tp{n + 1}\np{n}\tprecedes\tp{n + 1}\n" for n in range(9)]
    (tmp_path / "g.tsv").write_text("".join(rows))
    train_graph(Recipe(), read_dataset(tmp_path / "g.tsv"), tmp_path / "loops")
    with Pipeline(tmp_path / "loops") as api:
        assert "p9" in [each.id for each in api.complete(head="p9", relation="binds").candidates]
        assert "p5" not in [each.id for each in api.complete(head="p5", relation="precedes").candidates]


def test_the_packaged_recipes_are_valid():
    recipes = {
        p.stem: Recipe.load(p, {}) for p in (Path(kgc.__file__).parents[1] / "recipes").glob("kgc-*.toml")
    }
    assert recipes["kgc-hpo"].leave_graph_out
    assert recipes["kgc-published-wn18rr"].published.rank == 30


def test_evaluate_leaves_out_what_was_learned(cli, clinic, tmp_path):
    extra = tmp_path / "extra.tsv"
    extra.write_text("nobody\ttreats\tdisease0\ndrug0\ttreats\tdisease0\n")
    done = cli(
        "evaluate", "--model", clinic, "--data", clinic.with_name("facts.tsv"), "--data", extra, "--json"
    )
    figures, scores = json.loads(done.stdout), Bundle.open(clinic).manifest.scores
    assert figures["triples"] == scores["valid"]["triples"] + scores["test"]["triples"] + 1
    assert figures["left_out"]["unknown"] == 1
    assert figures["left_out"]["learned"] > 300


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_training_uses_cuda(dataset, tmp_path):
    torch.cuda.reset_peak_memory_stats()
    assert train_graph(Recipe(), dataset, tmp_path / "out").scores["test"]["mrr"] > 0.5
    assert torch.cuda.max_memory_allocated()
