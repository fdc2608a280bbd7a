import json
import subprocess
import sys

import pytest

from epicrisis_shared.errors import DataError
from epicrisis_shared.spans import Span
from epicrisis_shared.terms.entries import Entry, Source
from epicrisis_training.corpora import read_corpus
from epicrisis_training.documents import Document
from epicrisis_training.synonyms import EntryFinder, MentionCounts, add_mentions, linked_mentions

TEXT = "Gout, renal and hepatic failure, gout."


def pubtator(folder, *mentions):
    lines = [f"7|t|{TEXT}", "7|a|None.", "7\tCID\tD1\tD2"]
    for quote, columns in mentions:
        start = TEXT.index(quote)
        lines.append(f"7\t{start}\t{start + len(quote)}\t{quote}\tDisease{columns}")
    path = folder / "corpus.pubtator"
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("", []),
        ("\t", []),
        ("\t-1", []),
        ("\t-", []),
        ("\t D1 ", [("renal and hepatic failure", ("D1",))]),
        ("\tD1|D1", [("renal and hepatic failure", ("D1",))]),
        ("\tD1\tkidney failure", [("renal and hepatic failure", ("D1",))]),
        *((f"\tD1{mark}OMIM:2", [("renal and hepatic failure", ("D1", "OMIM:2"))]) for mark in "|+,"),
        ("\tD1|-1", [("renal and hepatic failure", ("D1", "-1"))]),
        ("\tD1|D2\trenal failure", [("renal and hepatic failure", ("D1", "D2"))]),
        (
            "\tD1|D2\trenal failure|hepatic failure",
            [("hepatic failure", ("D2",)), ("renal failure", ("D1",))],
        ),
        ("\t-1|D2\trenal failure|hepatic failure", [("hepatic failure", ("D2",))]),
    ],
)
def test_pubtator_ids(tmp_path, columns, expected):
    path = pubtator(tmp_path, ("renal and hepatic failure", columns))
    assert list(linked_mentions(path)) == expected
    plain = Document(f"{TEXT} None.", (Span(6, 31, "Disease"),))
    assert read_corpus(path) == [plain]
    assert repr(read_corpus(path)[0]) == repr(plain)


def test_brat_normalisations(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.ann").write_text(
        "N1\tReference T2 MESH:D2\tKidney failure\nT1\tD 0 4\tGout\nT2\tD 6 11;24 31\trenal failure\n"
        "T3\tD 33 37\tgout\nN2\tReference T1 MESH:D1\nN3\tReference T1 OMIM:1\tx\nN4\tReference E1 X:1\tx\n"
    )
    assert list(linked_mentions(tmp_path)) == [
        ("Gout", ("MESH:D1", "OMIM:1")),
        ("renal failure", ("MESH:D2",)),
    ]


def test_jsonl_ids_follow_normalisation(tmp_path):
    entities = [{"start": 4, "end": 8, "type": "D", "id": id} for id in ("007", 7, ["a", "b"], None)]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "a\u00adb gout", "entities": entities}))
    assert [ids for _, ids in linked_mentions(tmp_path)] == [("007",), ("7",), ("a", "b")]
    document = read_corpus(tmp_path)[0].normalized()
    assert {document.text[link.start : link.end] for link in document.links} == {"gout"}


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("D1", "D1"),
        ("MESH:D1", "D1"),
        ("D2", "MESH:D2"),
        ("mesh:D2", "MESH:D2"),
        ("MESH:D3", "C3"),
        ("D3", "C3"),
        ("OMIM:5", "OMIM:5"),
        ("5", None),
        ("DOID:5", None),
        ("X:shared", None),
        ("D9", None),
    ],
)
def test_an_id_finds_one_entry_or_none(id, expected):
    codes = {
        "D1": [],
        "MESH:D2": ["X:shared"],
        "C3": ["MSH:D3", "D1", "X:shared"],
        "OMIM:5": [],
        "ORPHA:5": [],
    }
    found = EntryFinder([Entry(id, ["name"], codes=each) for id, each in codes.items()]).find(id)
    assert (found and found.id) == expected


def test_each_occurrence_is_added(tmp_path):
    source = Source([Entry("MESH:D1", ["Gout"])])
    mentions = [
        ("Gout", "\tD1"),
        ("renal", "\tD9"),
        ("renal and hepatic failure", "\tD1|D2"),
        ("gout", "\tD1"),
    ]
    assert add_mentions(source, [pubtator(tmp_path, *mentions)]) == MentionCounts(2, 1, 1)
    assert source.entries == [Entry("MESH:D1", ["Gout"], mentions=["Gout", "gout"])]


@pytest.mark.parametrize(
    ("columns", "message"), [("\tD9", "an id or a code"), ("", "no mention has a concept id")]
)
def test_a_corpus_that_adds_nothing_is_refused(tmp_path, columns, message):
    source = Source([Entry("D1", ["Gout"])])
    (tmp_path / "good").mkdir()
    paths = [pubtator(tmp_path / "good", ("Gout", "\tD1")), pubtator(tmp_path, ("Gout", columns))]
    with pytest.raises(DataError, match=message):
        add_mentions(source, paths)
    assert source.entries[0].mentions == []


def test_torch_is_not_needed():
    code = "import sys, epicrisis_training.synonyms; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
