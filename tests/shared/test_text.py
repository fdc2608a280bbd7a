import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.text import normalize, utf16_offsets

AWKWARD = [
    *"aZ7 \n\r&;#\\é\u0301\u200b\u00adﬁ４—🙂",
    *["&amp;", "&#233;", "&amp;lt;", "\\.br\\", "\\T\\", "\\H\\", "\\XC3A9\\"],
]
awkward_texts = st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join)
quick = settings(derandomize=True, max_examples=200, deadline=None)


@pytest.mark.parametrize(
    ("sent", "seen"),
    [
        ("Plain note.\n\tBP 120/80, café", "Plain note.\n\tBP 120/80, café"),
        ("\ufeffAn\u200bna Lin\u00addqvist", "Anna Lindqvist"),
        ("a\r\nb\rc\u2028d", "a\nb\nc\nd"),
        ("Rene\u0301e M\u0336o\u0336", "Renée Mo"),
        ("６１７–５５５‑٠١٤٢", "617-555-0142"),
        ("O’Hara\u00a0“Bo” ﬂu", 'O\'Hara "Bo" flu'),
        ("1½ tabs, 10³, nº 3", "1½ tabs, 10³, nº 3"),
        ("O&#39;Hara &#x4D;u&ntilde;oz&nbsp;&amp;amp;eacute;", "O'Hara Muñoz é"),
        ("A&E; R&notes; D & C", "A&E; R&notes; D & C"),
        ("Ann\\.br\\\\H\\Lee\\N\\ \\T\\ \\F\\\\S\\\\R\\\\E\\", "Ann\nLee & |^~\\"),
        ("M\\XFC\\ller", "Müller"),
        ("M\\XC3BC\\ller, M\\XC3\\\\XBC\\ller\\X0D\\\\X0A\\", "Müller, Müller\n"),
        ("Ren\\T\\eacute;e", "Renée"),
        ("C:\\Temp\\notes", "C:\\Temp\\notes"),
        ("\ud800", "\ufffd"),
    ],
)
def test_what_detectors_see(sent, seen):
    assert normalize(sent).text == seen


def test_a_range_maps_to_all_that_spelt_it_and_no_invisible_neighbour():
    sent = "ﬁt \\H\\Ren&eacute;\\N\\\r\nok"
    note = normalize(sent)
    assert note.text == "fit René\nok"
    assert sent[slice(*note.to_original(4, 8))] == "Ren&eacute;"
    assert note.from_original(6, 17) == (4, 8)


def test_a_range_that_cuts_a_ligature_takes_all_of_it():
    assert normalize("aﬁb").to_original(2, 4) == (1, 3)


def test_a_dropped_character_maps_to_an_empty_range():
    assert normalize("a\u200bb").from_original(1, 2) == (1, 1)


@quick
@given(awkward_texts, st.data())
def test_a_round_trip_never_shrinks_a_range(sent, data):
    note = normalize(sent + "x")
    start = data.draw(st.integers(0, len(note.text) - 1))
    end = data.draw(st.integers(start + 1, len(note.text)))
    original = note.to_original(start, end)
    assert 0 <= original[0] < original[1] <= len(sent) + 1
    back = note.from_original(*original)
    assert back[0] <= start
    assert back[1] >= end


@quick
@given(awkward_texts, awkward_texts)
def test_a_word_is_found_again_whatever_surrounds_it(before, after):
    note = normalize(f"{before} WORD {after}")
    start = note.text.index("WORD")
    assert note.to_original(start, start + 4) == (len(before) + 1, len(before) + 5)


@quick
@given(awkward_texts)
def test_utf16_offsets_agree_with_the_codec(text):
    convert = utf16_offsets(text)
    for offset in range(len(text) + 1):
        assert convert(offset) == len(text[:offset].encode("utf-16-le")) // 2
