import json
import shutil
from itertools import product
from pathlib import Path

import pytest
from typer.testing import CliRunner

from epicrisis import Pipeline, errors
from epicrisis_shared.search import vectors
from epicrisis_training.cli import app

PROCEDURES = """id,name,type,parent
P1,Laparoscopic cholecystectomy,procedure,P0
P1,Keyhole gallbladder removal,procedure,P0
P0,Operation,procedure,
P2,Total knee replacement,procedure,P0
P3,CABG,procedure,P0
007,Liver,anatomy,
NA,Gallbladder,anatomy,
"""
# One name for two things, each with a relative that only one note mentions.
AMBIGUOUS = """id,name,parent
A,Airway,
A1,Common cold,A
A1,Cold,A
A2,Sinusitis,A
E,Exposure,
E1,Cold injury,E
E1,Cold,E
E2,Frostbite,E
"""


def index(folder, rows, *options, name="site"):
    (folder / "terms.csv").write_text(rows)
    arguments = ["index", folder / "terms.csv", "--name", name, "--out", folder / "bundle", *options]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return folder / "bundle"


def found(pipeline, text, **options):
    return [
        (each.text, each.id) for each in pipeline.concepts(text, terminologies=["site"], **options).concepts
    ]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Pipeline([index(tmp_path_factory.mktemp("site"), PROCEDURES)]) as pipeline:
        yield pipeline


@pytest.mark.parametrize("fast", [False, True])
def test_things_that_the_tagger_never_learned(site, fast):
    text = "After a CABG and a total knee replacement, her liver and gallbladder look normal."
    expected = [("CABG", "P3"), ("total knee replacement", "P2"), ("liver", "007"), ("gallbladder", "NA")]
    assert found(site, text, fast=fast) == expected


def test_keyphrases_find_other_wordings_of_them(site):
    text = "She underwent laparoscopic cholecystectmy in the spring."
    assert found(site, text) == [("laparoscopic cholecystectmy", "P1")]
    assert found(site, text, fast=True) == []
    assert found(site, text, fast=True, candidates="keyphrases") == found(site, text)


def test_it_is_served_beside_the_defaults(site):
    assert {"site", "mesh"} <= {model.name for model in site.models()}
    assert (
        site.search_concepts("keyh", terminologies=["site"]).concepts[0].matched
        == "Keyhole gallbladder removal"
    )
    assert site.lookup_concept("P1", terminologies=["site"]).concepts[0].parents == ["P0"]


def test_spanish_names_and_flags(tmp_path):
    pipeline = Pipeline(
        [index(tmp_path, "id;name\n1;Neumonía\n2;Hipertensión arterial\n3;Infección urinaria\n")]
    )
    text = "Sin signos de neumonia. Su madre tiene HTA. Presenta infecciones urinarias."
    concepts = pipeline.concepts(text, terminologies=["site"]).concepts
    assert [(each.id, each.negated, each.family) for each in concepts] == [
        ("1", True, False),
        ("2", False, True),
        ("3", False, False),
    ]


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(
    ("rows", "text", "ids"),
    [
        ("1,Mini stroke\n1,TIA\n2,Bypass surgery\n2,CABG", "History of TIA and CABG.", ["1", "2"]),
        ("1,HER2+ breast cancer\n2,HER2- breast cancer", "Has HER2- breast cancer.", ["2"]),
        ('1,"Asthma, brittle"\n2,Cough headache', "Has asthma, brittle. Cough, headache.", ["1"]),
        ("1,ASTHMA\n2,Gout\n3,AIDS", "Has asthma, gout and hearing aids.", ["1", "2"]),
        ("1,CONE-ROD DYSTROPHY\n1,CORD", "Has CORD. The cord is clamped.", ["1"]),
    ],
)
def test_a_sites_names_count_as_written(tmp_path, rows, text, ids, fast):
    pipeline = Pipeline([index(tmp_path, f"id,name\n{rows}")])
    assert [each[1] for each in found(pipeline, text, fast=fast)] == ids


def test_pagerank_settles_a_name_by_its_company(tmp_path):
    pipeline = Pipeline([index(tmp_path, AMBIGUOUS)])
    for company, id in (("sinusitis", "A1"), ("frostbite", "E1")):
        assert found(pipeline, f"Cold, then {company}.", fast=True, pagerank=True)[0] == ("Cold", id)


def test_mentions_add_synonyms_and_decide_between_senses(tmp_path):
    corpus = "1|t|The sniffles and cold\n1\t4\t12\tsniffles\tDisease\tA1\n1\t17\t21\tcold\tDisease\tE1\n"
    (tmp_path / "corpus.pubtator").write_text(corpus)
    pipeline = Pipeline([index(tmp_path, AMBIGUOUS, "--mentions", tmp_path / "corpus.pubtator")])
    assert found(pipeline, "Sniffles.", fast=True) == [("Sniffles", "A1")]
    assert found(pipeline, "Cold.", fast=True) == [("Cold", "E1")]


def test_a_large_terminology_is_searched_approximately(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "_MOST_FOR_EXACT", 100)
    parts = (
        ["open", "closed", "partial", "robotic"],
        ["repair", "biopsy", "excision", "drainage", "fixation"],
        ["liver", "kidney", "spleen", "femur", "tibia", "colon", "thyroid", "tongue"],
    )
    rows = "".join(f"{how}-{what}-{where},{how} {what} of {where}\n" for how, what, where in product(*parts))
    pipeline = Pipeline([index(tmp_path, f"id,name\n{rows}")])
    assert found(pipeline, "We did a robotic kidney biopsy.") == [
        ("robotic kidney biopsy", "robotic-biopsy-kidney")
    ]


def test_a_malformed_file_names_its_line_and_leaves_the_earlier_bundle(tmp_path):
    bundle = index(tmp_path, PROCEDURES)
    before = (bundle / "manifest.json").read_text()
    with pytest.raises(errors.DataError, match="line 9"):
        index(tmp_path, PROCEDURES + ",No id,,\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "terms.csv"]
    assert (bundle / "manifest.json").read_text() == before


def test_two_terminologies_cannot_share_a_name(tmp_path):
    bundle = index(tmp_path, PROCEDURES)
    with pytest.raises(errors.ConfigurationError, match="same name"):
        Pipeline([bundle, bundle])


def test_a_damaged_cache_is_built_again(cache_dir, pipeline, tmp_path):
    expected = pipeline.concepts("Gout.", terminologies=["mesh"])
    cached = max(Path(cache_dir).glob("mesh-*"), key=lambda path: path.stat().st_mtime)
    shutil.copytree(cached, tmp_path / cached.name)
    (tmp_path / cached.name / "terms.npy").write_bytes(b"")
    assert Pipeline(cache_dir=tmp_path).concepts("Gout.", terminologies=["mesh"]) == expected


def test_an_index_of_format_1_opens_whole(tmp_path):
    """The archive is PROCEDURES, indexed with a tiny embedder. It must never be made again."""
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"), tmp_path)
    folder = tmp_path / "site"
    assert json.loads((folder / "manifest.json").read_text())["format_version"] == 1
    pipeline = Pipeline([folder])
    text = "Keyhole gallbladder removals; total knee replacment; CABG."
    assert [id for _, id in found(pipeline, text)] == ["P1", "P2", "P3"]
    [term] = pipeline.lookup_concept("P1", terminologies=["site"]).concepts
    assert (term.synonyms, term.parents, term.type) == (["Keyhole gallbladder removal"], ["P0"], "procedure")
