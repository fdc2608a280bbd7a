import json
import subprocess
import sys
import traceback
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.errors import DataError
from epicrisis_shared.spans import Span
from epicrisis_training.corpora import read_corpus
from epicrisis_training.documents import Document, Piece

SECRET = "Zyxwell"
quick = settings(derandomize=True, max_examples=40, deadline=None)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def shown(documents):
    return [(d.text, [(d.text[s.start : s.end], s.type) for s in d.spans]) for d in documents]


def xml(text, tags):
    return f"<?xml version='1.0'?>\n<note><TEXT><![CDATA[{text}]]></TEXT>\n<TAGS>\n{tags}\n</TAGS></note>"


def jsonl(text="Ann", **entity):
    return json.dumps({"text": text, "entities": [{"start": 0, "end": 3, "type": "NAME", **entity}]})


def test_brat_keeps_text_labels_only(tmp_path):
    labels = (
        "T2\tDATE 10 14\t3/14\nT1\tNAME 2 5\tAnn\nT3\tNAME 2 5\tAnn\n\nR1\tOn Arg1:T1 Arg2:T2\n"
        "#1\tAnnotatorNotes T1\tsure\nA1\tNegated T1\nN1\tReference T1 X:1\tAnn\n*\tEquiv T1 T3\n"
    )
    write(tmp_path, {"a.txt": "😀 Ann, on 3/14", "a.ann": labels})
    expected = [Document("😀 Ann, on 3/14", (Span(2, 5, "NAME"), Span(10, 14, "DATE")))]
    assert (
        read_corpus(tmp_path)
        == read_corpus(tmp_path / "a.txt")
        == read_corpus(tmp_path / "a.ann")
        == expected
    )


def test_brat_fragments_are_joined_only_across_white_space(tmp_path):
    text = "Ann\nLee has left and right pain"
    labels = "T1\tNAME 0 3;4 7\tAnn Lee\nT2\tSIGN 12 16;27 31\tleft pain\n"
    assert shown(read_corpus(write(tmp_path, {"a.txt": text, "a.ann": labels}))) == [
        (text, [("Ann\nLee", "NAME"), ("left", "SIGN"), ("pain", "SIGN")])
    ]


@pytest.mark.parametrize("stored", ["\ufeffHi\r\nto\r\nAnn", "\ufeffHi\nto\nAnn"])
@pytest.mark.parametrize(
    "counted", ["\ufeffHi\r\nto\r\nAnn", "Hi\r\nto\r\nAnn", "\ufeffHi\nto\nAnn", "Hi\nto\nAnn"]
)
def test_bom_and_crlf_count_as_the_offsets_count_them(tmp_path, stored, counted):
    start = counted.index("Ann")
    write(tmp_path, {"a.txt": stored, "a.ann": f"\ufeffT1\tNAME {start} {start + 3}\tAnn\r\n"})
    assert read_corpus(tmp_path) == [Document(counted, (Span(start, start + 3, "NAME"),))]


@pytest.mark.parametrize(("counted", "start"), [("Hi\r\nA & B", 4), ("Hi\nA & B", 3)])
def test_i2b2(tmp_path, counted, start):
    tag = f'<LOCATION id="P0" start="{start}" end="{start + 5}" text="A &amp; B" TYPE="HOSPITAL"/>'
    write(tmp_path, {"a.xml": xml("Hi\r\nA & B", tag), "b.xml": xml("None", "")})
    assert shown(read_corpus(tmp_path)) == [(counted, [("A & B", "HOSPITAL")]), ("None", [])]


@pytest.mark.parametrize(
    "tags",
    [
        "I-PER I-PER B-PER O I-LOC I-my-org",
        "B-PER I-PER B-PER O B-LOC B-my-org",
        "B-PER E-PER S-PER O S-LOC S-my-org",
        "B-PER L-PER U-PER O U-LOC U-my-org",
    ],
)
@pytest.mark.parametrize(
    "row", ["{1}\t{2}", "{1}  {2} ", "{1} NNP I-NP {2}", "{0}\t{1}\t{2}", "{0}\t{1}\t{2}\tO\t-"]
)
def test_conll_schemes_and_layouts(tmp_path, tags, row):
    text = "Ann Lee Bo # Rome #1"
    lines = [row.format(n, *pair) for n, pair in enumerate(zip(text.split(), tags.split(), strict=True))]
    assert shown(read_corpus(write(tmp_path, {"train.txt": "\n".join(lines)}))) == [
        (text, [("Ann Lee", "PER"), ("Bo", "PER"), ("Rome", "LOC"), ("#1", "my-org")])
    ]


def test_conll_sentences_are_documents_unless_documents_are_marked(tmp_path):
    plain = "# O\nAnn I-PER\n\t\nBo I-PER\n\n\n"
    write(tmp_path, {"a.txt": plain, "b.txt": f"-DOCSTART- O\n\n{plain}-DOCSTART- O\nNo O"})
    assert shown(read_corpus(tmp_path)) == [
        ("# Ann", [("Ann", "PER")]),
        ("Bo", [("Bo", "PER")]),
        ("# Ann\nBo", [("Ann", "PER"), ("Bo", "PER")]),
        ("No", []),
    ]


def test_conll_comments_give_documents_and_spacing(tmp_path):
    content = (
        "# newdoc id = 1\n# text = Ann's B-12\n1\tAnn\tB-PER\t-\tx\n2\t's\tO\t-\t-\n3\tB-12\tO\t-\t-\n\n"
        "# text = im Ulm\n1\tin\tO\t-\t-\n2\tdem\tO\t-\t-\n3\tUlm\tB-LOC\t-\tx\n\n"
        "# newdoc\n1\tNew York\tB-LOC\t-\tx\n"
    )
    assert shown(read_corpus(write(tmp_path, {"a.iob2": content}))) == [
        ("Ann's B-12\nin dem Ulm", [("Ann", "PER"), ("Ulm", "LOC")]),
        ("New York", [("New York", "LOC")]),
    ]


def test_pubtator(tmp_path):
    content = (
        '\n7|t|Lithium|a.\n7|a|Fits "plus".\n'
        "7\t0\t7\tLithium\tChemical\tD1\n7\t11\t22\tFits  plus \tDisease\n"
        "7\tCID\tD1\tD2\n7\tAssociation\t6528\t12\tNo\n\n8|t|Title only\n"
    )
    assert shown(read_corpus(write(tmp_path, {"a.txt": content}))) == [
        ('Lithium|a. Fits "plus".', [("Lithium", "Chemical"), ('Fits "plus"', "Disease")]),
        ("Title only", []),
    ]


def test_jsonl(tmp_path):
    content = f'\ufeff{jsonl()}\r\n\r\n{{"id": 2, "text": "a\u2028b", "language": "ca", "entities": []}}'
    assert read_corpus(write(tmp_path, {"notes": content})) == [
        Document("Ann", (Span(0, 3, "NAME"),)),
        Document("a\u2028b", (), "ca"),
    ]


@pytest.mark.parametrize(("start", "end"), [(0, 2), (1, 4), (0, 4)])
def test_jsonl_offsets_that_are_often_ragged_need_quotes(tmp_path, start, end):
    good, shifted = jsonl("Ann left"), jsonl("Ann left", start=start, end=end)
    with pytest.raises(DataError, match="line 2: the offsets look shifted: from here on, 3 of 4 spans"):
        read_corpus(write(tmp_path, {"a.jsonl": "\n".join([good] + [shifted] * 3)}))
    assert len(read_corpus(write(tmp_path, {"a.jsonl": "\n".join([good] * 13 + [shifted] * 3)}))) == 16
    quoted = shifted.replace('"type"', f'"text": "{"Ann left"[start:end]}", "type"')
    assert len(read_corpus(write(tmp_path, {"a.jsonl": "\n".join([quoted] * 3)}))) == 3


def test_marked(tmp_path):
    content = "\ufeff{first:Ann}{age:58}\r\n=====\r\nsee {url:http://a.example}\r\n==== \r\n\r\nNone\n====\n"
    assert shown(read_corpus(write(tmp_path, {"a.txt": content}))) == [
        (
            "Ann58\n=====\nsee http://a.example",
            [("Ann", "first"), ("58", "age"), ("http://a.example", "url")],
        ),
        ("None", []),
    ]


def test_a_stated_format_wins(tmp_path):
    assert read_corpus(write(tmp_path, {"a.xml": "No marks"}), "marked") == [Document("No marks")]
    with pytest.raises(DataError, match="The formats are: brat, cantemist, codiesp, conll"):
        read_corpus(tmp_path, "csv")


def test_folders_are_read_in_order_without_what_lies_beside_the_notes(tmp_path):
    names = ["a/z", "a-b", "b/c/d", "license-1"]
    litter = ["README.md", "LICENSE", "a/annotation.conf", ".DS_Store", ".git/HEAD", "__MACOSX/a.txt"]
    write(tmp_path, dict.fromkeys(litter, b"\xff"))
    for name in reversed(names):
        write(tmp_path, {f"{name}.txt": name, f"{name}.ann": ""})
    assert [document.text for document in read_corpus(tmp_path)] == names


def brat(labels):
    return {"a.txt": SECRET, "a.ann": labels}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"README.md": "x"}, "holds no corpus files"),
        ({"a.txt": " \n"}, "a.txt: the file is empty"),
        ({"a.jsonl": jsonl(), "b.jsonl": "\n"}, "b.jsonl: the file holds no documents"),
        ({"a.txt": "", "a.ann": ""}, "holds no text"),
        ({"a.jsonl": jsonl(), **brat("")}, r"mixes formats: brat \(.*a.ann\) and jsonl"),
        ({"b.txt": f"{SECRET}\n====\nleft", **brat("")}, "b.txt: no labels found: it has no .ann file"),
        ({"a.ann": ""}, "a.ann: there is no .txt file"),
        ({"a.txt": f"{SECRET}\né".encode("cp1252"), "a.ann": ""}, "a.txt, line 2: not UTF-8"),
        (brat(f"T1\tX 0 7\t{SECRET}\nT2\tX 1 7\t{SECRET}"), "a.ann, line 2: the quoted text is not"),
        (brat(f"T1\tX 0 9\t{SECRET}"), "line 1: the span 0-9 ends past the text, which has 7"),
        (brat(f"T1 X 0 7 {SECRET}"), "line 1: expected `T1<tab>"),
        (brat(f"\n{SECRET}"), "line 2: expected `T1<tab>"),
        ({"a.conll": f"a O\n{SECRET}\n"}, "line 2: expected a token and its tag"),
        ({"a.conll": f"a O\nb {SECRET} O"}, "line 2: there are 3 columns, but line 1 has 2"),
        ({"a.txt": f"a I-NP O\nb I-NP O\nc I-NP {SECRET}"}, "line 3: column 3 is not a tag"),
        ({"a.conll": f"1 a O\n2 b O\n{SECRET} c O"}, "line 3: column 1 is not a token's number"),
        ({"a.conll": "a\tO\n\tO"}, "line 2: the token is empty"),
        ({"a.xml": f"<a>\n<{SECRET}></a>"}, "line 2: invalid XML: mismatched tag"),
        ({"a.xml": f"<a><TEXT>{SECRET}</TEXT></a>"}, "line 1: the root element must hold one <TEXT> and one"),
        ({"a.xml": f"<a><TEXT>\n<PHI>{SECRET}</PHI></TEXT><TAGS/></a>"}, "line 2: <TEXT> holds an element"),
        ({"a.xml": f"<!DOCTYPE a [<!ENTITY b '{SECRET}'>]><a>&b;</a>"}, "line 1: a DOCTYPE"),
        ({"a.xml": "<?xml version='1.0' encoding='nope'?><a/>"}, "line 1: the declared encoding"),
        ({"a.xml": xml(SECRET, '<NAME start="0" end="7"/>')}, "line 4: a tag needs the attribute TYPE"),
        ({"a.xml": xml(SECRET, '<N start="0" end="3" text="Ann" TYPE="X"/>')}, "line 4: the quoted text"),
        ({"a.pubtator": f"1|a|{SECRET}"}, "line 1: expected a title"),
        ({"a.txt": f"1|t|{SECRET}\n12\t0\t7\t{SECRET}\tX"}, "line 2: the line does not start with the id"),
        ({"a.txt": f"1|t|{SECRET}\n1\t0\t7\t{SECRET}"}, "line 2: expected a relation, or ID"),
        ({"a.txt": f"1|t|{SECRET}\n1\t0\t6\t{SECRET}\tX"}, "line 2: the quoted text"),
        ({"a.jsonl": f'{jsonl()}\n{{"text": "{SECRET}'}, "line 2: each line must be one whole JSON object"),
        ({"a.jsonl": f'{{"text": "a", "{SECRET}": []}}'}, "line 1: entities: Field required"),
        ({"a.jsonl": jsonl(start=SECRET)}, "line 1: entities.0.start: Input should be a valid integer"),
        ({"a.jsonl": jsonl(SECRET, start=-1)}, "line 1: the span -1-3 must start at 0 or later"),
        ({"a.jsonl": jsonl(SECRET, start=3)}, "line 1: the span 3-3 must start"),
        ({"a.jsonl": jsonl(SECRET, type=" ")}, "line 1: a span has no type"),
        ({"a.jsonl": jsonl().replace('"type"', f'"text": "{SECRET}", "type"')}, "line 1: the quoted text"),
        ({"a.txt": f"{{a:b}}\n{{name:{SECRET}\nLee}}"}, "line 2: a curly brace"),
        ({"a.txt": f"{{a:{{name:{SECRET}}}}}"}, "line 1: a curly brace"),
    ],
)
def test_errors_name_the_place_and_cause_and_quote_nothing(tmp_path, files, message):
    with pytest.raises(DataError, match=message) as caught:
        read_corpus(write(tmp_path, files))
    assert str(tmp_path) in str(caught.value)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_missing_files(tmp_path):
    with pytest.raises(DataError, match="gone: there is no such file or folder"):
        read_corpus(tmp_path / "gone")
    with pytest.raises(DataError, match="a note without entities needs an empty one"):
        read_corpus(write(tmp_path, {"a.txt": SECRET}), "brat")


WORDS = st.lists(st.text("aZé😀#&<'1", min_size=1, max_size=4), min_size=1, max_size=3).map(" ".join)
NOTES = st.lists(st.builds(Piece, WORDS, st.sampled_from(["O", "NAME", "DATE"])), min_size=1, max_size=5)


@quick
@given(NOTES)
def test_every_format_gives_the_same_document(tmp_path_factory, pieces):
    note = Document.join([each for piece in pieces for each in (Piece(" "), piece)][1:])
    spans = [(start, end, kind, note.text[start:end]) for start, end, kind, _ in note.spans]
    tags = "".join(f'<T start="{s}" end="{e}" TYPE="{k}" text={quoteattr(q)}/>' for s, e, k, q in spans)
    entities = [{"start": s, "end": e, "type": k} for s, e, k, _ in spans]
    files = {
        "brat": "".join(f"T{s}\t{k} {s} {e}\t{q}\n" for s, e, k, q in spans),
        "i2b2": f"<a><TEXT>{escape(note.text)}</TEXT><TAGS>{tags}</TAGS></a>",
        "pubtator": f"1|t|{note.text}\n" + "".join(f"1\t{s}\t{e}\t{q}\t{k}\n" for s, e, k, q in spans),
        "jsonl": json.dumps({"text": note.text, "entities": entities}),
        "marked": " ".join(text if kind == "O" else f"{{{kind}:{text}}}" for text, kind in pieces),
        "conll": "".join(
            f"{word} {kind if kind == 'O' else ('I-' if index else 'B-') + kind}\n"
            for text, kind in pieces
            for index, word in enumerate(text.split())
        ),
    }
    folder = write(tmp_path_factory.mktemp("corpus"), {"a.txt": note.text})
    for format, content in files.items():
        assert read_corpus(write(folder, {"a.ann": content}) / "a.ann", format) == [note]


SCRAPS = [
    "\n",
    "\t",
    " ",
    "0",
    "2",
    "-",
    "|t|",
    "T1",
    "O",
    "B-X",
    "# ",
    "{",
    "}",
    "a:",
    "<",
    "\x85",
    "-DOCSTART-",
]


@quick
@given(st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join))
def test_any_content_is_read_or_refused(tmp_path_factory, content):
    folder = write(tmp_path_factory.mktemp("corpus"), {"a.ann": content, "a.txt": "0 2", "b": content})
    for format in [None, "brat", "conll", "i2b2", "pubtator", "jsonl", "marked"]:
        try:
            documents = read_corpus(folder / ("a.ann" if format else "b"), format)
        except DataError:
            continue
        assert all(0 <= span.start < span.end <= len(d.text) for d in documents for span in d.spans)


def test_reading_and_scoring_need_no_torch():
    modules = "sys, epicrisis_training.corpora, epicrisis_training.metrics"
    subprocess.run([sys.executable, "-c", f"import {modules}; assert 'torch' not in sys.modules"], check=True)
