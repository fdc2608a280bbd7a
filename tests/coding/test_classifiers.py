"""One contract, which every kind of coder must keep."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.classifiers.classification import Classification, Clue
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import BundleError, ConfigurationError
from epicrisis_shared.runner import RunnerSettings
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.lstm import LstmCoder
from epicrisis_training.coder.notes import CodedNote
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.titles import CodeTable
from epicrisis_training.coder.train import train_coder, train_linear
from epicrisis_training.coder.transformer import TransformerCoder
from epicrisis_training.graphs import read_weights

CUES = {"007": "asthma", "NA": "gout", "B1": "anemia", "B2": "sepsis", "C1": "eczema", "C2": "stroke"}
FILLER = ["the", "patient", "was", "seen", "today", "with", "mild", "signs", "and", "rests", "well", "."]
TABLE = CodeTable({code: f"mild {cue}" for code, cue in CUES.items()}, {"B1": "B", "B2": "B"})
KINDS = ["linear", "transformer", "clstm", "slstm", "x-transformer", "ensemble"]
CPU = RunnerSettings(device="cpu", threads=1)


def make_notes(count, seed):
    random = Random(seed)
    for _ in range(count):
        codes = random.sample(sorted(CUES), random.choice([0, 1, 1, 2]))
        words = random.choices(FILLER, k=random.randint(4, 50))
        for code in codes:
            words.insert(random.randrange(len(words) + 1), CUES[code])
        yield CodedNote(" ".join(words), codes, language="en")


@pytest.fixture(scope="module")
def dataset():
    return Dataset.build(list(make_notes(200, 0)), list(make_notes(40, 1)), TABLE)


@pytest.fixture(scope="module")
def make_recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    pieces = {piece: n for n, piece in enumerate(["<pad>", "<s>", "</s>", "<unk>", *FILLER, *CUES.values()])}
    tokenizer = Tokenizer(models.WordPiece(pieces, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 1))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    keys = {
        "encoder": str(folder),
        "window": 32,
        "batch_tokens": 384,
        "head_learning_rate": 1e-2,
        "lstm": {"width": 16, "title_rows": 4},
        "clusters": {"size": 2, "beam": 2},
    }
    return lambda kind, **more: Recipe(model=kind, **keys | {"epochs": 10 if "lstm" in kind else 2} | more)


@pytest.fixture(scope="module")
def trained(make_recipe, dataset, tmp_path_factory):
    """The bundle of a kind, which is trained once."""
    root = tmp_path_factory.mktemp("coders")

    def get(kind):
        if not (root / kind).exists():
            more = {"members": ["linear", str(get("transformer").folder)]} if kind == "ensemble" else {}
            train_coder(make_recipe(kind, **more), dataset, root / kind)
        return Bundle.open(root / kind)

    return get


@pytest.fixture(scope="module", params=KINDS)
def bundle(request, trained):
    return trained(request.param)


@pytest.fixture(scope="module")
def classifier(bundle):
    return Classifier(bundle, CPU)


def test_it_learns_and_its_threshold_assigns_the_right_codes(classifier):
    labels, notes, right = np.array(classifier.manifest.labels), list(make_notes(50, 2)), 0
    for note in notes:
        scores = classifier.classify(note.text).scores
        assert scores.dtype == np.float32
        assert ((scores >= 0) & (scores <= 1)).all()
        right += set(labels[scores >= classifier.threshold]) == set(note.codes)
    assert right >= 0.85 * len(notes)
    assert classifier.manifest.scores["dev"]["map"] > 0.95


def test_the_bundle_describes_itself_and_holds_no_pickle(bundle, classifier):
    assert (bundle.manifest.task, bundle.manifest.languages) == ("coder", ["en"])
    assert bundle.manifest.labels == sorted(CUES)
    assert (classifier.titles, classifier.parents) == (TABLE.titles, TABLE.parents)
    suffixes = {file.suffix for file in bundle.folder.iterdir()}
    assert {".onnx"} <= suffixes <= {".onnx", ".json", ".npy", ".npz", ".safetensors"}
    assert not list(bundle.folder.parent.glob("*.checkpoint"))


@pytest.mark.parametrize("code", ["007", "C2"])
def test_evidence_is_found_at_the_end_of_a_long_note(classifier, code):
    text = " ".join([*Random(0).choices(FILLER, k=1200), CUES[code], "."])
    spans = classifier.classify(text).evidence(classifier.manifest.labels.index(code))
    assert 1 <= len(spans) <= 3
    assert CUES[code] in text[slice(*spans[0])]
    assert all(f" {text[start:end]} " in f" {text} " for start, end in spans)


@pytest.mark.parametrize("text", ["", " \n", "?"])
def test_a_note_without_words_gets_no_evidence(classifier, text):
    found = classifier.classify(text)
    assert np.isfinite(found.scores).all()
    assert [found.evidence(label) for label in range(len(found.scores))] == [[]] * len(CUES)


def test_threads_do_not_disturb_each_other(classifier):
    texts = [note.text for note in make_notes(20, 3)]
    with ThreadPoolExecutor(4) as pool:
        together = [found.scores for found in pool.map(classifier.classify, texts)]
    np.testing.assert_array_equal(together, [classifier.classify(text).scores for text in texts])


@pytest.mark.parametrize("kind", ["transformer", "clstm", "slstm"])
def test_served_windows_add_up_as_they_do_in_torch(kind, make_recipe, dataset, trained):
    bundle = trained(kind)
    coder = (TransformerCoder if kind == "transformer" else LstmCoder)(make_recipe(kind), dataset)
    coder.network.eval().prepare_export()
    read_weights(bundle.file("weights.safetensors"), coder.network)
    # More windows than are served at once.
    text = " ".join(note.text for note in make_notes(40, 4))
    expected = torch.from_numpy(coder.predict(coder.cut(text))).sigmoid()
    np.testing.assert_allclose(Classifier(bundle, CPU).classify(text).scores, expected, atol=0.02)
    assert set(bundle.manifest.scores["drift_from_torch"]) == {"int8", "fp16"}


def test_a_long_note_is_learned_in_parts_with_the_same_gradient(make_recipe, dataset):
    def gradient(batch_tokens):
        coder = TransformerCoder(make_recipe("transformer", batch_tokens=batch_tokens), dataset)
        coder.network.eval()
        coder.loss(list(range(8))).backward()
        return coder.network.queries.weight.grad

    torch.testing.assert_close(gradient(32), gradient(4096), atol=0.02, rtol=0.05)


def test_rare_codes_weigh_more(make_recipe):
    notes = [CodedNote("gout", ["COMMON"])] * 20 + [CodedNote("sepsis", ["RARE"])]
    balanced, plain = (
        LstmCoder(make_recipe("slstm", balance=beta), Dataset.build(notes)).positive_weights
        for beta in (0.9, 0)
    )
    assert balanced[1] > 5 * balanced[0]
    assert plain.tolist() == [1, 1]


def test_only_the_matched_clusters_are_ranked(trained):
    bundle = trained("x-transformer")
    clusters = np.load(bundle.file("clusters.npy"))
    scores = Classifier(bundle, CPU).classify("mild gout").scores
    assert len(set(clusters)) == 3
    assert len(set(clusters[scores > 0])) == 2
    assert clusters[bundle.manifest.labels.index("B1")] == clusters[bundle.manifest.labels.index("B2")]


def test_an_ensemble_leans_on_the_better_member(dataset, trained, tmp_path):
    # This one has learned each cue as another's code.
    wrong = dict(zip(CUES, [*CUES][1:] + [*CUES][:1], strict=True))
    train_linear(
        [(note.text, [wrong[code] for code in note.codes]) for note in dataset.train * 9], tmp_path / "bad"
    )
    members = [str(tmp_path / "bad"), str(trained("ensemble").folder)]
    manifest = train_coder(Recipe(model="ensemble", members=members), dataset, tmp_path / "both")
    assert manifest.settings["weight"] < 0.5
    assert manifest.scores["dev"]["map"] > 0.95


def test_an_ensemble_refuses_a_member_with_other_codes(dataset, tmp_path):
    train_linear([("gout", ["X"])], tmp_path / "other")
    with pytest.raises(ConfigurationError, match="other codes"):
        train_coder(
            Recipe(model="ensemble", members=["linear", str(tmp_path / "other")]), dataset, tmp_path / "e"
        )


def test_an_interrupted_run_resumes_to_the_same_weights(make_recipe, dataset, tmp_path, monkeypatch):
    recipe = make_recipe("slstm", epochs=2)
    whole, first, resumed = (LstmCoder(recipe, dataset) for _ in range(3))
    torch.manual_seed(0)
    whole.fit(tmp_path / "whole")
    monkeypatch.setattr(first, "_report", lambda epoch: 1 / 0)
    torch.manual_seed(0)
    with pytest.raises(ZeroDivisionError):
        first.fit(tmp_path / "parts")
    with pytest.raises(ConfigurationError, match="another recipe or other data"):
        LstmCoder(make_recipe("slstm"), dataset).fit(tmp_path / "parts")
    resumed.fit(tmp_path / "parts")
    torch.testing.assert_close(resumed.network.state_dict(), whole.network.state_dict())


def test_the_linear_bundle_holds_no_words_of_the_notes(dataset, tmp_path):
    manifest = train_linear([note[:2] for note in dataset.train], tmp_path / "linear")
    assert (manifest.settings["threshold"], manifest.scores) == (0.5, {})
    with np.load(tmp_path / "linear" / "linear.npz") as arrays:
        assert all(array.dtype.kind in "iuf" for array in arrays.values())
    assert not any(b"asthma" in file.read_bytes() for file in (tmp_path / "linear").iterdir())


def test_a_title_teaches_words_that_no_note_has(tmp_path):
    notes = [("podagra of the toe", ["M10"]), ("wheeze at night", ["J45"]), ("rests well", [])]
    train_linear(notes, tmp_path / "linear", table=CodeTable({"M10": "Gout", "J45": "Asthma"}))
    classifier = Classifier(Bundle.open(tmp_path / "linear"), CPU)
    assert [classifier.classify(text).best(1) for text in ("ASTHMA", "gout")] == [[0], [1]]


def test_clues_are_joined_and_weak_ones_dropped():
    clues = [Clue(5, 10, 15), Clue(4, 16, 20), Clue(3, 30, 35), Clue(0.1, 40, 45), Clue(-9, 0, 4)]
    assert Classification(np.ones(1, np.float32), lambda label: clues).evidence(0) == [(10, 20), (30, 35)]


def test_another_kind_of_bundle_is_refused(trained):
    bundle = trained("linear")
    for change in ({"task": "kgc"}, {"settings": {"model": "oracle"}}):
        with pytest.raises(BundleError, match="coder"):
            Classifier(Bundle(bundle.folder, bundle.manifest.model_copy(update=change)), CPU)
