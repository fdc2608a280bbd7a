import csv
import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from epicrisis import Client, Pipeline
from epicrisis.cli.sheets import write_sheet
from epicrisis_kgc import review
from epicrisis_kgc.catalogue import DEFAULT_BUNDLE, Catalogue
from epicrisis_kgc.links import both_ways
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.cache import CacheSettings
from epicrisis_shared.errors import BundleError, ConfigurationError, InvalidRequestError, NotFoundError
from epicrisis_training.kgc.calibrating import corrupt
from epicrisis_training.kgc.dataset import PACKAGED_HPO, TEST, read_dataset

MARFAN = "OMIM:154700"


def ids(reply):
    return [candidate.id for candidate in reply.candidates]


def test_the_missing_triple_comes_first_from_either_end(curator):
    tails = curator.complete(head="drug0", relation="treats")
    heads = curator.complete(tail="disease0", relation="treats")
    assert (ids(tails)[0], tails.predicted, ids(heads)[0], heads.predicted) == (
        "disease0",
        "tail",
        "drug0",
        "head",
    )
    assert len(tails.candidates) == 10
    assert [each.score for each in tails.candidates] == sorted(
        (e.score for e in tails.candidates), reverse=True
    )
    [similar, *_] = [each for each in tails.candidates[0].support if each.kind == "similar"]
    assert (similar.facts[0].relation, similar.facts[0].tail.id) == ("treats", "disease0")
    [rated] = curator.score_triples([("drug0", "treats", "disease0")]).triples
    assert (rated.as_tail, rated.as_head) == pytest.approx(
        (tails.candidates[0].score, heads.candidates[0].score), abs=1e-5
    )
    assert (rated.score > 0.5, rated.known) == (True, False)


def test_known_facts_of_every_split_are_left_out_or_flagged(curator, clinic):
    facts = [line.split("\t") for line in clinic.with_name("facts.tsv").read_text().splitlines()]
    diseases = {f"disease{n}" for n in range(48)}
    for drug in (f"drug{n}" for n in range(60)):
        known = {tail for head, relation, tail in facts if (head, relation) == (drug, "treats")}
        assert (
            set(ids(curator.complete(head=drug, relation="treats", top_k=999, support=0))) == diseases - known
        )
        everything = curator.complete(head=drug, relation="treats", top_k=999, support=0, include_known=True)
        assert {each.id for each in everything.candidates if each.known} == known


def test_another_relation_between_the_two_comes_first_as_support(curator):
    [rated] = curator.score_triples(
        [{"head": "drug0", "relation": "treats", "tail": "disease1"}], support=1
    ).triples
    assert [(each.kind, [fact.relation for fact in each.facts]) for each in rated.support] == [
        ("path", ["causes"])
    ]


def test_unlikely_and_ill_typed_triples_score_low(curator):
    triples = [
        ("drug0", "treats", "disease30"),
        ("drug0", "treats", "drug6"),
        ("class0", "treats", "disease1"),
    ]
    unlikely, *ill_typed = [each.score for each in curator.score_triples(triples).triples]
    assert (0 < unlikely < 0.3, ill_typed) == (True, [0, 0])
    assert curator.score_triples([]).triples == []


@pytest.mark.parametrize(
    ("name", "id"), [("alphazole", "drug0"), (" azl ", "drug0"), ("DRUG5", "drug5"), ("cold", "drug4")]
)
def test_names_synonyms_and_ids_in_any_case(curator, name, id):
    assert curator.complete(head=name, relation="In Class").entity.id == id


@pytest.mark.parametrize(
    ("fields", "kind", "cause"),
    [
        ({"head": "Alphazol"}, NotFoundError, r"head: No entity .* nearest are: drug0 \(Álphazole\)"),
        ({"head": "drug0", "relation": "treets"}, NotFoundError, "relation: .* nearest are: treats, "),
        ({"head": "twin"}, InvalidRequestError, r"2 entities .* drug2 \(Twin\); drug3 \(twin\)"),
        (
            {"tail": "drug0"},
            InvalidRequestError,
            "tail: .* from a head of the type drug to a tail of the type disease",
        ),
        ({}, InvalidRequestError, "either `head` or `tail`"),
        ({"head": "drug0", "tail": "disease0"}, InvalidRequestError, "either `head` or `tail`"),
        ({"head": "drug0", "graph": "other"}, InvalidRequestError, "served: clinic, hpo"),
        ({"head": "drug0", "top_k": 0}, InvalidRequestError, "top_k"),
    ],
)
def test_refusals_name_the_cause(curator, fields, kind, cause):
    with pytest.raises(kind, match=cause):
        curator.complete(**{"relation": "treats", **fields})


def test_browsing(curator):
    assert [(e.id, e.matched) for e in curator.search_entities("az", top_k=1).entities] == [("drug0", "AZL")]
    assert curator.search_entities("disease4").entities[0].id == "disease4"
    described = [(r.name, r.head_types, r.tail_types) for r in curator.graph_relations().relations]
    assert described[1:] == [("in_class", ["drug"], ["class"]), ("treats", ["drug"], ["disease"])]


def test_several_graphs_over_http_reply_as_in_process(serve, curator, clinic, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    with serve("--service", "kgc", "--model", clinic, "--model", tmp_path / "stored") as server:
        client = Client(server.url)
        asked = {"head": "drug0", "relation": "treats", "graph": "clinic"}
        assert client.complete(**asked) == curator.complete(**asked)
        assert client.search_entities("cold", graph="clinic") == curator.search_entities("cold")
        assert [each.name for each in client.graph_relations(graph="hpo").relations] == [
            "associated_with",
            "has_phenotype",
            "is_a",
        ]
        # A bundle of format 1 gives the scores that it gave when it was written.
        stored = client.complete(**asked | {"graph": "stored"}, top_k=3)
        expected = json.loads((tmp_path / "scores.json").read_text())
        assert {each.id: each.score for each in stored.candidates} == pytest.approx(expected, abs=1e-4)

        marker = "Zqxmarker"
        refusals = [
            server.http.post("/kgc/complete", json=asked | {"graph": None}),
            *(server.http.post("/kgc/complete", json=asked | {field: marker}) for field in asked),
            server.http.post(
                "/kgc/score", json={"graph": "clinic", "triples": [["drug0", "treats", marker]]}
            ),
            server.http.post("/kgc/score", json={"graph": "clinic", "triples": [{marker: marker}]}),
            server.http.post("/kgc/score", json={"graph": "clinic", "triples": [[marker] * 3] * 10_001}),
        ]
        assert [each.status_code for each in refusals] == [422, 404, 404, 422, 404, 422, 422]
        assert refusals[4].json()["detail"].startswith("triples.0.tail: ")
        assert marker not in "".join(each.text for each in refusals) + server.log()


def test_two_graphs_of_one_name_are_refused(clinic):
    with pytest.raises(ConfigurationError, match="same name"):
        Pipeline([clinic, clinic])


def test_the_command_answers_a_query(cli, curator, clinic):
    done = cli("complete", "--model", clinic, "--tail", "disease0", "--relation", "treats", "--top-k", 2)
    assert (
        json.loads(done.stdout) == curator.complete(tail="disease0", relation="treats", top_k=2).model_dump()
    )


def test_the_review_sheet_finds_the_gap_and_the_mistake_and_holds_no_formula(cli, clinic, tmp_path):
    for name in ("sheet.csv", "sheet.xlsx"):
        done = cli(
            "complete", "--model", clinic, "--relation", "treats", "--top-k", 120, "--out", tmp_path / name
        )
        assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader((tmp_path / "sheet.csv").read_text(encoding="utf-8-sig").splitlines()))
    missing, doubtful = (
        {(r["head"], r["tail"]): r for r in rows if r["kind"] == k} for k in ("missing", "doubtful")
    )
    assert missing["drug0", "disease0"]["tail_name"] == '\'=HYPERLINK("x")'
    assert ("drug1", "disease47") in list(doubtful)[:3]
    assert all(int(head[4:]) % 6 == int(tail[7:]) // 8 for head, tail in list(missing)[:20])
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "sheet.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == '=HYPERLINK("x")'} == {"s"}
    again = cli("complete", "--model", clinic, "--out", tmp_path / "sheet.csv")
    assert (again.returncode, b"exists" in again.stderr) == (1, True)
    query = cli("complete", "--head", "Seizure", "--relation", "is_a", "--out", tmp_path / "sheet.csv")
    assert (query.returncode, b"must end in .json" in query.stderr) == (1, True)


def test_no_separator_starts_a_formula(tmp_path):
    write_sheet(tmp_path / "s.tsv", [[" +1", "x;=1", "a-b", -0.5]])
    assert (tmp_path / "s.tsv").read_text("utf-8-sig") == '"\' +1"\t"x;\'=1"\t"a-b"\t-0.5\n'


class TestTheDefaultGraph:
    @pytest.fixture(scope="class")
    @staticmethod
    def predictor():
        return Catalogue([], CacheSettings()).select(None)

    def test_it_has_the_ids_of_concepts(self, pipeline):
        [found] = pipeline.concepts("Ectopia lentis.", terminologies=["hpo"]).concepts
        reply = pipeline.complete(tail=found.id, relation="has_phenotype", include_known=True, top_k=100)
        assert (reply.model, reply.calibration, reply.entity.name) == ("hpo", "corrupted", found.name)
        assert {each.type for each in reply.candidates} == {"disease"}
        assert {each.id: each.known for each in reply.candidates}[MARFAN]
        [gene] = pipeline.complete(
            tail=MARFAN, relation="associated_with", include_known=True, top_k=1
        ).candidates
        assert pipeline.lookup_concept(gene.id).concepts[0].name == gene.name == "FBN1"

    def test_a_synonym_that_fits_wins_over_a_name_that_does_not(self, pipeline):
        assert (
            pipeline.complete(tail="Hirschsprung disease", relation="has_phenotype").entity.id == "HP:0002251"
        )

    def test_excluded_phenotypes_are_no_facts(self, pipeline):
        from epicrisis_shared.terms import hpo

        rows = [line.split("\t") for line in hpo.data_file(hpo.DISEASES).read_text("utf-8").splitlines()[5:]]
        rows = [row for row in rows if row[10] == "P"]
        never = {(row[0], row[3]) for row in rows if row[2] == "NOT" or row[7].startswith("0/")}
        never -= {(row[0], row[3]) for row in rows if row[2] != "NOT" and not row[7].startswith("0/")}
        rated = pipeline.score_triples(
            [(disease, "has_phenotype", term) for disease, term in sorted(never)[::5]]
        )
        assert len(rated.triples) > 200
        assert not any(each.known for each in rated.triples)

    def test_held_out_facts_rank_well_and_are_calibrated(self, predictor):
        true = both_ways(read_dataset(PACKAGED_HPO).facts(TEST))
        false = corrupt(true, predictor.ranges, seed=1)[: len(true)]
        links = np.concatenate([true, false[~predictor.links.has(false)]])
        scores, labels = (
            1 / (1 + np.exp(-predictor.rate(links)[0].clip(-50))),
            np.arange(len(links)) < len(true),
        )
        assert ((scores > 0.5) == labels).mean() > 0.85
        for low in np.arange(0, 1, 0.2):
            within = (low <= scores) & (scores < low + 0.2)
            assert labels[within].mean() == pytest.approx(scores[within].mean(), abs=0.07)

    def test_the_clustered_search_finds_most_of_what_the_exact_one_does(self, predictor, monkeypatch):
        exact = review.missing(predictor, [0], 50)
        monkeypatch.setattr(review, "_MOST_EXACT_PAIRS", 0)
        assert len(np.unique(np.concatenate([exact, review.missing(predictor, [0], 50)]), axis=0)) < 65

    def test_a_model_of_another_release_is_refused(self, tmp_path):
        bundle = Bundle.open(shutil.copytree(DEFAULT_BUNDLE, tmp_path / "old"))
        bundle.manifest.settings["packaged_graph"] = "0"
        with pytest.raises(BundleError, match="another release"):
            Catalogue([bundle], CacheSettings(cache_dir=tmp_path))
