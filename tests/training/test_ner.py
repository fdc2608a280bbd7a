import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from typer.testing import CliRunner

from epicrisis import Pipeline
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import BundleError, ConfigurationError
from epicrisis_shared.runner import RunnerSettings, open_graph, run_batch
from epicrisis_shared.spans import Span
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.lexicon import Lexicon
from epicrisis_shared.tagging.tagger import Tagger
from epicrisis_shared.tagging.words import split_words
from epicrisis_training import graphs
from epicrisis_training.cli import app
from epicrisis_training.documents import Document
from epicrisis_training.encoders import load_pretrained, to_tensors
from epicrisis_training.ner.clusters import cluster_words
from epicrisis_training.ner.data import TrainingData
from epicrisis_training.ner.examples import make_examples
from epicrisis_training.ner.heads import CrfHead
from epicrisis_training.ner.network import TaggerNetwork
from epicrisis_training.ner.recipe import Corpus, Recipe, Usage
from epicrisis_training.ner.train import Trainer, train_tagger

LABELS = {"PAT*": "NAME", "CITY": "LOCATION"}
NOTE = "Today Flo Ruiz came from Bonn with pain."


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def found(folder, text):
    spans = Tagger(Bundle.open(folder), RunnerSettings()).tag(text)
    return [(text[span.start : span.end], span.type) for span in spans]


@pytest.fixture(scope="module")
def recipe(corpus, make_encoder):
    encoder = make_encoder("roberta", "bpe")
    train = [Corpus(path=corpus, augment=0.3)]
    return Recipe(
        encoder=encoder, layers=1, epochs=3, batch_tokens=256, learning_rate=1e-3, labels=LABELS, train=train
    )


@pytest.fixture(scope="module")
def trained(corpus, make_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "recipe.toml").write_text(
        "layers = 1\nvocabulary = 60\nfeed_forward = 96\n"
        "screen = { context = 4 }\nbatch_tokens = 256\nlearning_rate = 1e-3"
    )
    run(
        *("train", "ner", "--data", corpus, "--data", corpus, "--dev", corpus, "--out", folder / "site"),
        *("--config", folder / "recipe.toml", "--encoder", make_encoder("bert", "wordpiece"), "--epochs", 2),
        *("--label", "PAT*=NAME", "--label", "CITY=LOCATION"),
    )
    return folder / "site"


def test_a_trained_bundle_serves(trained):
    reply = Pipeline(models=[trained]).deidentify(NOTE)
    assert (reply.text, reply.model) == ("Today [NAME] came from [LOCATION] with pain.", "site")
    manifest = Bundle.open(trained).manifest
    assert (manifest.languages, manifest.scores["notes.jsonl"]["f1"]) == (["en"], 1)
    assert not trained.with_name("site.checkpoint").exists()


def test_the_default_model_supplies_the_types_that_a_bundle_lacks(trained):
    reply = Pipeline(models=[trained]).deidentify("Flo Ruiz is a 54-year-old plumber.")
    assert "PROFESSION" in {entity.type for entity in reply.entities}
    assert not {"54", "plumber"} & set(re.findall(r"\w+", reply.text))


def test_evaluate_reports_each_type_through_the_bundles_label_map(trained, corpus):
    scores = json.loads(run("evaluate", "--model", trained, "--data", corpus, "--json"))
    assert {name: (row["f1"], row["support"]) for name, row in scores["types"].items()} == {
        "LOCATION": (1, 200),
        "NAME": (1, 200),
    }


def test_the_torch_network_can_be_rebuilt_from_a_bundle(trained):
    bundle = Bundle.open(trained)
    config = transformers.AutoConfig.from_pretrained(bundle.file("encoder.json"))
    pretrained = transformers.AutoModel.from_config(config, add_pooling_layer=False)
    network = TaggerNetwork(pretrained, 5, torch.zeros(1, 64), 0).eval()
    graphs.read_weights(bundle.file(graphs.WEIGHTS), network)
    encoder = TextEncoder.load(bundle)
    inputs = [encoder.inputs(encoder.encode(NOTE), slice(None))]
    served = torch.tensor(run_batch(open_graph(bundle, "cuda.onnx"), inputs)[0]).float()
    torch.testing.assert_close(network(**to_tensors(inputs, "cpu"))[0], served, atol=0.05, rtol=0)


def test_a_linear_head_on_another_architecture(recipe, tmp_path):
    train_tagger(recipe.model_copy(update={"head": "linear"}), Path(), tmp_path / "model")
    assert found(tmp_path / "model", NOTE) == [("Flo Ruiz", "NAME"), ("Bonn", "LOCATION")]


def test_with_a_head_for_each_type_spans_may_overlap(recipe, corpus, tmp_path):
    notes = [json.loads(line) for line in corpus.read_text().splitlines()]
    for note in notes:
        [name] = [span for span in note["entities"] if span["type"].startswith("PAT")]
        note["entities"] = [name, name | {"type": "GIVEN", "end": note["text"].index(" ", name["start"])}]
    (path := tmp_path / "nested.jsonl").write_text("\n".join(map(json.dumps, notes)))
    changes = {"task": "mentions", "head_per_type": True, "train": [Corpus(path=path, repeat=2)]}
    train_tagger(recipe.model_copy(update=changes), Path(), tmp_path / "nested")
    assert found(tmp_path / "nested", NOTE) == [("Flo", "GIVEN"), ("Flo Ruiz", "NAME")]


def test_graphs_that_disagree_with_torch_are_not_written(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "_EMBEDDING_LEVELS", 0.1)
    with pytest.raises(BundleError, match="disagrees with torch"):
        train_tagger(recipe, Path(), tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model.checkpoint"]


def test_resuming_gives_the_same_weights_as_an_unbroken_run(recipe, tmp_path):
    recipe = recipe.model_copy(update={"epochs": 2, "checkpoint_seconds": 0})
    data = TrainingData(recipe, Path())
    unbroken = Trainer(recipe, data)
    unbroken.fit(tmp_path / "unbroken")

    calls = iter(range(15))

    def interrupt(*_):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    broken = Trainer(recipe, data)
    broken.head.register_forward_hook(interrupt)
    with pytest.raises(KeyboardInterrupt):
        broken.fit(tmp_path / "broken")
    assert (tmp_path / "broken").stat().st_mode & 0o777 == 0o600
    resumed = Trainer(recipe, data)
    resumed.fit(tmp_path / "broken")
    torch.testing.assert_close(resumed.model.state_dict(), unbroken.model.state_dict(), atol=1e-5, rtol=0)

    with pytest.raises(ConfigurationError, match="another recipe"):
        Trainer(recipe.model_copy(update={"seed": 1}), data).fit(tmp_path / "broken")


def test_the_crf_sums_over_every_path_and_ignores_padding():
    torch.manual_seed(0)
    head, scores = CrfHead(types=1), torch.randn(1, 4, 3)
    head.transitions.data = torch.randn(3, 3)
    paths = [list(path) for path in product(range(3), repeat=3)]
    totals = [scores[0, range(3), path].sum() + head.transitions[path[:-1], path[1:]].sum() for path in paths]
    present = torch.tensor([[True, True, True, False]])
    torch.testing.assert_close(head.log_partition(scores, present)[0], torch.stack(totals).logsumexp(0))
    assert head(scores, torch.ones(1, 4, 3, dtype=torch.bool), present) == 0


def test_unmapped_labels_are_named_before_training_starts(recipe):
    with pytest.raises(ConfigurationError, match="include CITY, PATIENT"):
        TrainingData(recipe.model_copy(update={"labels": {}}), Path())


def test_a_misspelt_recipe_key_is_refused(tmp_path):
    (tmp_path / "recipe.toml").write_text("epoch = 3")
    with pytest.raises(ConfigurationError, match="epoch: Extra inputs"):
        Recipe.load(tmp_path / "recipe.toml", {})


def test_documents_of_a_held_out_corpus_are_not_trained_on(recipe, corpus, tmp_path):
    first, second, *_ = corpus.read_text().splitlines()
    (tmp_path / "test.jsonl").write_text(
        f'{first.upper().replace("TEXT", "text", 1).partition(", ")[0]}, "entities": []}}'
    )
    data = TrainingData(recipe.model_copy(update={"held_out": [tmp_path / "test.jsonl"]}), Path())
    texts = {note.text for note in data.corpora[0][1]}
    assert json.loads(first)["text"] not in texts
    assert json.loads(second)["text"] in texts


def test_a_type_that_a_corpus_leaves_unlabelled_may_be_tagged(trained):
    note = Document("Flo came from Bonn", (Span(0, 3, "NAME"),))
    lesson = note, Usage(unlabelled=["LOCATION"])
    encoder, random = TextEncoder.load(Bundle.open(trained)), np.random.default_rng(0)
    [example] = make_examples([lesson], encoder, [["LOCATION", "NAME"]], random)
    allowed = example.targets["allowed"].astype(int).tolist()
    assert (allowed[0], allowed[-1]) == ([0, 0, 0, 1, 0], [1, 1, 1, 0, 0])


def test_export_refuses_an_encoder_without_a_classifier(recipe, tmp_path):
    with pytest.raises(ConfigurationError, match="not a token classifier"):
        run("export", recipe.encoder, "--out", tmp_path / "model", "--language", "en")


def test_a_hub_classifier_becomes_a_bundle(tmp_path):
    try:
        load_pretrained("dslim/bert-base-NER", layers=1)
    except ConfigurationError:
        pytest.skip("dslim/bert-base-NER cannot be downloaded")
    labels = ("--label", "PER=NAME", "--label", "MISC=O", "--label", "*=LOCATION")
    run("export", "dslim/bert-base-NER", "--out", tmp_path / "bert", "--language", "en", *labels)
    text = "Wolfgang Hartnell, a German, lives in New York."
    assert found(tmp_path / "bert", text) == [("Wolfgang Hartnell", "NAME"), ("New York", "LOCATION")]


def test_words_with_like_vectors_share_a_cluster_and_case_is_told_apart(tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in product("abcdefghijklmn", repeat=3)]
    vectors = random.normal(size=(len(words) + 3, 80))
    vectors[-2] = vectors[-3]
    np.savez(tmp_path / "v.npz", words="\n".join([*words, "baker", "welder", "Baker"]), vectors=vectors)
    clusters = cluster_words([(tmp_path / "v.npz", 5000)], seed=0)
    baker, welder = Lexicon.build([], clusters.columns).look_up(split_words("BAKER welder").hashes)
    assert baker[1] == welder[1] != baker[2] > welder[2] == 0


def test_slimming_drops_the_neurons_that_others_can_stand_in_for(recipe):
    trainer = Trainer(recipe, TrainingData(recipe, Path()))
    network = trainer.network.eval()
    [layer] = network.encoder.encoder.layer
    for part in layer.intermediate.dense.parameters():
        part.data[64:] = part.data[:64]
    layer.output.dense.weight.data *= 20
    inputs = to_tensors([trainer.encoder.inputs(trainer.encoder.encode(NOTE), slice(None))], "cpu")
    before = network(**inputs)
    trainer.slim(96)
    assert layer.output.dense.weight.shape == (128, 96)
    torch.testing.assert_close(network(**inputs), before, atol=0.05, rtol=0)


def test_a_corpus_can_join_late(recipe, corpus):
    late = recipe.model_copy(update={"train": [Corpus(path=corpus), Corpus(path=corpus, first_epoch=2)]})
    data = TrainingData(late, Path())
    assert [len(list(data.epoch(number))) for number in range(3)] == [200, 400, 400]
