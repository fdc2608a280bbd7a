import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_concepts.sources import Filters
from epicrisis_kgc.graph import Graph
from epicrisis_shared.errors import DataError
from epicrisis_training.kgc.dataset import TEST, TRAIN, VALID, read_dataset
from epicrisis_training.kgc.splitting import hold_out

CLEAN = [("007", "is_a", "7"), ("7.0", "is_a", "7e0"), ("NA", "binds", "null"), ("a, b", "binds", "None")]


def triples(dataset, split=TRAIN):
    graph = dataset.graph
    return [(graph.ids[h], graph.relations[r], graph.ids[t]) for h, r, t in dataset.facts(split)]


def write(folder, **files):
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(
    "text",
    [
        "007\tis_a\t7\n7.0\tis_a\t7e0\nNA\tbinds\tnull\na, b\tbinds\tNone\n",
        '\ufeff007,is_a,7\r\n\r\n7.0, is_a, 7e0\r\nNA,binds,null\r\n"a, b",binds,None\r\n,,\r\n007,is_a,7',
        "Our facts\n\nHead;Relation;Tail\nNA;binds;null\na, b;binds;None\n007;is_a;7\n7.0;is_a;7e0\n",
        '# Ours\n007,is_a,7\n7.0,is_a,7e0\n\ufeffNA,binds,null\n"a, b",binds,None\n',
        "from;type;to\n007;is_a;7\n7.0;is_a;7e0\n\ufeffFrom;Type;To\nNA;binds;null\na, b;binds;None\n",
        "object|source|subject|predicate\n7|x|007|is_a\n7e0||7.0|is_a\nnull|y|NA|binds\nNone|z|a, b|binds\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_triples(tmp_path, text):
    assert triples(read_dataset(write(tmp_path, g_txt=text) / "g.txt")) == CLEAN


MANY = [(f"e{n}", f"r{n % 2}", f"e{n + 1}") for n in range(60)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("head,relation,tail\n", "holds no triples"),
        ("drug,relation,target,source\na,r,b,PubMed\n", "no header with the columns"),
        ("\ndrug,disease,Relation\na,b,r\n", "line 2: this looks like a header"),
        ("a,r,b\n#a,r,c\n", "commented out"),
        ("a,treats,b\na,Treats,c\n", "differ only in case"),
        ("a r b\n", "no row with the columns"),
        ("a\tr\tb\nc\tr\n", "line 2: the `tail` is empty"),
        ("a\tr\tb\t0.9\n", "line 1: there are 4 cells"),
        ("drug,link,disease\n" + "".join(",".join(row) + "\n" for row in MANY), "looks like a header"),
        ("".join(f"{h},{t},{r}\n" for h, r, t in MANY), "second column seems to hold entities"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read_dataset(write(tmp_path, g_csv=text) / "g.csv")


def test_a_folder_keeps_its_splits_and_a_repeated_fact_counts_once(tmp_path):
    write(tmp_path, Train_TSV="a\tr\tb\n", dev_csv="b,r,c\na,r,b\n", valid_negatives_txt="c,r,a\nx,r,a\n")
    write(tmp_path, nodes_csv="Kind,ID,Label\ndrug,a,Aspirin\n,a,ASA\ndrug,z,Unused\n")
    (tmp_path / "test.txt.gz").write_bytes(gzip.compress(b"c\tr\td\n"))
    dataset = read_dataset(tmp_path)
    assert [triples(dataset, split) for split in (TRAIN, VALID, TEST)] == [
        [("a", "r", "b")],
        [("b", "r", "c")],
        [("c", "r", "d")],
    ]
    assert (dataset.graph.names[:2], dataset.graph.types[:2]) == ([["Aspirin", "ASA"], []], ["drug", ""])
    assert dataset.negatives.tolist() == [[2, 0, 0]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train_tsv": "a\tr\tb", "names_csv": "id,preferred_name\na,A"}, "needs a header"),
        ({"other_tsv": "a\tr\tb"}, "holds no train"),
        ({"train_tsv": "a\tr\tb", "train_csv": "a,r,b"}, "holds both"),
        ({"train_tsv": "a\tr\tb", "names_csv": "id,name\nx,X"}, "none of its ids"),
        ({"train_tsv": "a\tr\tb", "names_csv": "id,type\na,x\na,y"}, "line 3: this id has another type"),
    ],
)
def test_a_doubtful_folder_is_refused(tmp_path, files, cause):
    with pytest.raises(DataError, match=cause):
        read_dataset(write(tmp_path, **files))


def test_obo(tmp_path):
    text = """default-namespace: anatomy
[Term]
id: A:1
name: hand
synonym: "manus" EXACT []
is_a: A:2 ! limb part
is_a: A:3
relationship: part_of B:9 {source="x"} ! arm
[Term]
id: A:2
name: limb part
[Term]
id: A:3
name: old
is_obsolete: true
is_a: A:2
[Typedef]
id: part_of
is_a: overlaps
"""
    dataset = read_dataset(write(tmp_path, g_obo=text) / "g.obo")
    assert triples(dataset) == [("A:1", "is_a", "A:2"), ("A:1", "part_of", "B:9")]
    assert (dataset.graph.names[0], dataset.graph.types[0]) == (["hand", "manus"], "anatomy")


def test_mrrel_says_what_the_second_concept_is_to_the_first(tmp_path):
    def link(first, broad, second, exact="", source="MSH", suppress="N"):
        return f"{first}|A1|AUI|{broad}|{second}|A2|AUI|{exact}|R1||{source}|{source}|||{suppress}||\n"

    links = [
        link("C1", "RO", "C2", "may_treat"),
        link("C1", "CHD", "C3"),
        link("C1", "SIB", "C3"),
        link("C1", "SY", "C1"),
        link("C2", "RO", "C3", suppress="O"),
        link("C3", "RO", "C2", "may_prevent", "MED-RT"),
    ]
    names = [f"C{n}|ENG|P|L|PF|S|Y|A||||MSH|MH|D{n}|Name {n}|0|N||\n" for n in (1, 2, 3)]
    write(tmp_path, MRREL_RRF="".join(links))
    assert ("C2", "may_prevent", "C3") in triples(read_dataset(tmp_path / "MRREL.RRF"))
    dataset = read_dataset(write(tmp_path, MRCONSO_RRF="".join(names)), filters=Filters(sources=["msh"]))
    assert triples(dataset) == [("C2", "may_treat", "C1"), ("C3", "CHD", "C1")]
    assert dataset.graph.name(0) == "Name 1"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 1000), st.integers(20, 400), st.integers(1, 1500))
def test_no_pair_leaks_and_everything_held_out_can_be_learned(seed, entities, count):
    pairs = np.random.default_rng(seed).integers(entities, size=(count, 2)).astype(str).tolist()
    rows = [(a, "r", b) for a, b in pairs] + [(b, "inverse", a) for a, b in pairs]
    graph, _ = Graph.build([*rows, *((a, "duplicate", b) for a, b in pairs[::2])], {})
    splits = hold_out(graph.facts, 2, seed)
    seen = {}
    for (head, _, tail), split in zip(graph.facts.tolist(), splits, strict=True):
        assert seen.setdefault(frozenset((head, tail)), split) == split
    learned = graph.facts[splits == TRAIN]
    assert (len(np.unique(learned[:, ::2])), len(np.unique(learned[:, 1]))) == (len(graph.ids), 3)
    if count > 2 * entities >= 200:
        assert np.bincount(splits)[1:] / len(splits) == pytest.approx([0.05, 0.05], abs=0.015)
