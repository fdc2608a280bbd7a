"""Reading coded notes and titles, and splitting the notes."""

import csv
import json

import pytest

from epicrisis_shared.errors import DataError
from epicrisis_training.coder.dataset import Dataset, hold_out
from epicrisis_training.coder.notes import CodedNote, read_notes
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.titles import CodeTable

NOTES = [
    CodedNote('Gout, "acute".\n\nRests.', ("007", "M10.9"), "a"),
    CodedNote("Asma", ("NA",), "b"),
    CodedNote("Well", (), "c"),
]
TEXTS = {f"text_files/{note.id}.txt": note.text for note in NOTES}
ROWS = "a\tm10.9\na\t007\nb\tNA\nc\t\n"
QUOTED = '"Gout, ""acute"".\n\nRests."'


@pytest.fixture
def write(tmp_path):
    def write_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / next(iter(files))

    return write_files


@pytest.mark.parametrize(
    "files",
    [
        {"n.jsonl": "\ufeff" + "\r\n".join(json.dumps(note._asdict()) for note in NOTES)},
        {"n.csv": f"id,text,codes\na,{QUOTED},m10.9;007\nb,Asma,NA\nc,Well,\n"},
        {
            "n.csv": f"\ufeffExport\r\nID;Note;Labels\r\na;{QUOTED};['M10.9', '007']\r\n"
            "b;Asma;NA\r\nc;Well;[]\r\n;;"
        },
        {"n.tsv": f"text\tcode\tid\n{QUOTED}\t007\ta\nAsma\tNA\tb\n{QUOTED}\tM10.9\ta\nWell\t\tc\n"},
        {"trainD.tsv": ROWS, **TEXTS},
        {"train-coding.tsv": f"file\tcode\n{ROWS}", **TEXTS},
        {"codes.csv": 'filename,codes\na.txt,"007, M10.9"\nb.txt,NA\nc.txt,\n', **TEXTS},
    ],
)
def test_every_format_gives_the_same_notes(write, files):
    assert read_notes(write(files)) == NOTES


def test_codiesp_gives_its_diagnoses_in_one_language_or_both(write):
    english = {f"text_files_en/{note.id}.txt": f"English {note.id}" for note in NOTES}
    folder = write(
        {"trainD.tsv": ROWS, "trainP.tsv": "a\tbw03\n", "trainX.tsv": "", **TEXTS, **english}
    ).parent
    assert read_notes(folder / "text_files") == NOTES
    assert set(read_notes(folder)) == {*NOTES, *(note._replace(text=f"English {note.id}") for note in NOTES)}


def test_texts_without_a_row_are_left_out_and_counted(write, capsys):
    assert read_notes(write({"codes.tsv": "b\tNA\n", **TEXTS})) == [NOTES[1]]
    assert "2 text files have no row" in capsys.readouterr().err


def test_case_can_be_kept(write):
    path = write({"n.jsonl": '{"text": "x", "codes": ["G30..", "g30..", 7], "language": "en-GB"}'})
    assert read_notes(path) == [CodedNote("x", ("7", "G30.."), None, "en")]
    assert read_notes(path, keep_case=True)[0].codes == ("7", "G30..", "g30..")


def test_a_cell_may_hold_a_very_long_note(write):
    limit, text = csv.field_size_limit(), "word\n" * 200_000 + "end"
    assert read_notes(write({"n.csv": f'text,codes\n"{text}",A\n'}))[0].text == text
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"n.jsonl": '{"text": "SECRET", "kodes": ["A"]}'}, "line 1: `codes` must be a list"),
        ({"n.jsonl": '{"text": "SECRET", "codes": [250.00]}'}, "`codes` must be a list of strings"),
        ({"n.jsonl": '{"text": "SECRET", "codes": []}'}, "no notes with codes"),
        ({"n.jsonl": '\n{"text": "SECRET'}, "line 2: each line must be one whole JSON object"),
        ({"n.jsonl": '{"text": " ", "codes": ["A"]}'}, "the `text` is empty"),
        ({"n.csv": "text,icd\nSECRET,A\n"}, "no header with the columns `text`, `codes`"),
        ({"n.csv": "text,codes\nSECRET, with a comma,A\n"}, "line 2: there are 3 cells"),
        ({"n.csv": "SECRET,A\n"}, "line 1: no .txt file has this row's id"),
        ({"n.csv": "text,codes\nSECRET é,A\n".encode("cp1252")}, "line 2: not UTF-8"),
        ({"n.csv": ""}, "empty"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(write, files, cause):
    with pytest.raises(DataError, match=cause) as raised:
        read_notes(write(files))
    assert "SECRET" not in str(raised.value)


def test_a_folder_needs_exactly_one_table(write):
    folder = write(TEXTS).parent
    with pytest.raises(DataError, match="table of codes"):
        read_notes(folder)
    write({"one.tsv": ROWS, "two.csv": ROWS})
    with pytest.raises(DataError, match=r"several tables \(one.tsv, two.csv\)"):
        read_notes(folder)


def test_titles_are_kept_for_the_codes_and_their_ancestors(write):
    path = write({"t.csv": "code,title,parent\nm10.9,Gout,m10\nM10,,M\nM,Bones,\nJ45,Asthma,J\nM,Again,\n"})
    table = Dataset.build(NOTES, (), CodeTable.read(path)).table
    assert table == CodeTable({"M10.9": "Gout", "M": "Bones"}, {"M10.9": "M10", "M10": "M"})


@pytest.mark.parametrize(
    ("rows", "cause"), [("A,a,B\nB,b,A\n", "line 3: the code would be its own"), ("M109,Gout,\n", "none of")]
)
def test_bad_titles_are_refused(write, rows, cause):
    notes = write({"n.csv": "text,codes\nGout,M10.9\nPodagra,M10.9\n"})
    with pytest.raises(DataError, match=cause):
        Dataset.read(Recipe(), [notes], [], write({"t.csv": f"code,title,parent\n{rows}"}))


def test_a_note_and_its_translation_land_on_the_same_side():
    notes = [
        CodedNote(f"{language} {n}", ["A"], str(n), language) for language in ("es", "en") for n in range(40)
    ]
    dataset = Dataset.build(notes, hold_out(notes, 0.25, seed=0))
    assert (len(dataset.train), len(dataset.dev)) == (60, 20)
    assert {note.id for note in dataset.train}.isdisjoint(note.id for note in dataset.dev)
    assert dataset.languages() == ["en", "es"]


def test_dev_notes_are_not_learned_but_a_reused_id_is():
    dev = [CodedNote("Gota", ["A"], "1"), CodedNote("A copy", ["B"], "2")]
    train = [
        CodedNote("Gout", ["A"], "1"),
        CodedNote("A\u00a0copy", ["B"]),
        CodedNote("Other", ["A", "C"], "2"),
    ]
    assert Dataset.build(train, dev).train == train[2:]
    with pytest.raises(DataError, match="No notes with codes are left"):
        Dataset.build(dev, dev)
