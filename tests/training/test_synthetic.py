import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.spans import Span
from epicrisis_training.documents import Document, Piece
from epicrisis_training.synthetic.generator import Generator, ProseSource
from epicrisis_training.synthetic.prose import Prose, read_texts
from epicrisis_training.synthetic.styles import restyle

PASSAGE = "Mr. Tobias Wren is a 57-year-old plumber from Denver, seen on March 3, 2019 with a Foley catheter."


@pytest.fixture(scope="module")
def generator():
    return Generator(
        [ProseSource("en", ["The patient reports quuxalgia since yesterday. She denies the fever."])]
    )


def test_notes_depend_only_on_their_seed(generator):
    assert generator.notes(40, "a") == generator.notes(40, "a") != generator.notes(40, "b")


def test_notes_cover_every_type_language_and_style(generator):
    notes = generator.notes(600, "a")
    types = {span.type for note in notes for span in note.spans} - {"?"}
    assert types == {"NAME", "DATE", "AGE", "LOCATION", "CONTACT", "ID", "PROFESSION"}
    assert {note.language for note in notes} == {"en", "es", "ca", "de"}
    assert any(note.text.isupper() for note in notes)
    assert any(note.text.islower() for note in notes)
    assert any(
        re.search("reports quuxalgia", note.text[span.end :][:18]) for note in notes for span in note.spans
    )
    assert not any("{" in note.text for note in notes)


def test_the_word_lists_tell_names_and_places_from_ordinary_words(generator):
    given, _, _, _, towns, _, jobs, ordinary, *_ = generator.word_lists()
    assert ("Jennifer" in given, "Sabadell" in towns, "plumber" in jobs, "fever" in ordinary) == (True,) * 4
    assert "jennifer" not in ordinary


def test_identifiers_in_real_prose_are_left_undecided():
    pieces = Prose([PASSAGE]).carrier(PASSAGE, "en", Random(0))
    assert [text for text, kind in pieces if kind == "?"] == [
        "Tobias Wren",
        "57",
        "plumber",
        "Denver",
        "March 3, 2019",
    ]


def test_prose_is_read_from_a_column(tmp_path):
    (tmp_path / "notes.csv").write_text('id,note\n1,"No fever,\nno cough."\n2,\n', encoding="utf-8-sig")
    assert read_texts(tmp_path / "notes.csv", "note") == ["No fever,\nno cough."]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers())
def test_a_style_never_moves_a_label_off_its_words(seed):
    pieces = [Piece("The patient is seen with her son, "), Piece("José Weiß", "NAME"), Piece(".\nHe is a ")]
    note = restyle(Document.join([*pieces, Piece("bus driver", "PROFESSION")]), Random(seed), strength=4)
    labelled = [" ".join(note.text[s.start : s.end].casefold().replace("é", "e").split()) for s in note.spans]
    assert labelled == ["jose weiss", "bus driver"]


def test_normalising_moves_spans_with_their_text():
    note = Document("\ufeffa\r\nO&#39;Neil b", (Span(4, 14, "NAME"),)).normalized()
    assert note.pieces() == [Piece("a\n"), Piece("O'Neil", "NAME"), Piece(" b")]
