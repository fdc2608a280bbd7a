from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

from epicrisis import Pipeline, errors
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import RunnerSettings
from epicrisis_shared.search.embedder import Embedder
from epicrisis_training.cli import app
from epicrisis_training.embedder.models import load_model, make_static
from epicrisis_training.embedder.recipe import Static

SITES = {"kidney": "renal", "liver": "hepatic", "heart": "cardiac", "lung": "pulmonary", "skin": "dermal"}
HARMS = {"failure": "insufficiency", "cancer": "malignancy", "bleeding": "hemorrhage", "wound": "trauma"}
UNSEEN = "kidney-cancer"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    rows = ["id,name"]
    for site, harm in product(SITES, HARMS):
        rows.append(f"{site}-{harm},{site} {harm}")
        if f"{site}-{harm}" != UNSEEN:
            rows.append(f"{site}-{harm},{SITES[site]} {HARMS[harm]}")
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    path.write_text("\n".join(rows))
    return path


@pytest.fixture(scope="module")
def encoder(make_encoder):
    return make_encoder("bert", "wordpiece")


def test_a_static_embedder_learns_synonyms_that_carry_over_to_an_unseen_name(terms, encoder, tmp_path):
    (tmp_path / "recipe.toml").write_text("learning_rate = 0.02\nscale = 8\n[static]\ndimensions = 32")
    run(
        "train",
        "embedder",
        "--data",
        terms,
        "--config",
        tmp_path / "recipe.toml",
        "--encoder",
        encoder,
        "--epochs",
        60,
        "--out",
        tmp_path / "model",
    )
    run("index", terms, "--embedder", tmp_path / "model", "--out", tmp_path / "site")
    [concept] = (
        Pipeline([tmp_path / "site"])
        .concepts("renal malignancy", terminologies=["site"], fast=True, candidates="keyphrases")
        .concepts
    )
    assert (concept.id, concept.method) == (UNSEEN, "dense")


def test_the_same_names_give_the_same_pieces(encoder):
    names, teacher = [f"{site} {harm}" for site, harm in product(SITES.values(), HARMS)], load_model(encoder)
    first, second = (
        make_static(teacher, names, Static(vocabulary=70)).tokenizer.get_vocab() for _ in range(2)
    )
    assert first == second


def test_a_transformer_is_exported_as_it_embeds(encoder, tmp_path):
    run("export", encoder, "--task", "embedder", "--language", "en", "--out", tmp_path / "model")
    phrases = ["Ann came from Bonn", "pain"]
    served = Embedder(Bundle.open(tmp_path / "model"), RunnerSettings()).embed(phrases)
    np.testing.assert_allclose(
        served, load_model(encoder).encode(phrases, normalize_embeddings=True), atol=0.01
    )


def test_a_terminology_without_synonyms_is_refused(tmp_path):
    (tmp_path / "terms.csv").write_text("id,name\n1,fever\n2,cough")
    with pytest.raises(errors.DataError, match="too few synonyms"):
        run("train", "embedder", "--data", tmp_path / "terms.csv", "--out", tmp_path / "model")
