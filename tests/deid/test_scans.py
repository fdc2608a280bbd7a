import pytest

from epicrisis_deid.scans import readings


def test_a_scanned_note_is_also_read_with_its_slips_undone():
    text = "Ha1ey of OAKW00D, born O5/l6/l97O"
    assert readings(text) == ["Haley of OAKWOOD, born 05/16/1970", text]


@pytest.mark.parametrize("text", ["HbA1c 7.1, HbA1c 6.9", "O2 2l, O2 4l", "T1N0M0, H1N1, BRCA1, 10-20l"])
def test_clinical_shorthand_is_no_scan(text):
    assert readings(text) == [text]


def test_identifiers_in_a_scanned_note_are_hidden(pipeline):
    reply = pipeline.deidentify("Seen on l2/O6/2O19. Fax 6l7-555-Ol42.")
    assert reply.text == "Seen on [DATE]. Fax [CONTACT]."
