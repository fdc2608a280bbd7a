import traceback

import pytest
from pydantic import ValidationError

from epicrisis_deid.service import Deidentifier
from epicrisis_deid.settings import DeidSettings
from epicrisis_shared.errors import InvalidRequestError, ProcessingError, UnsupportedFormatError
from epicrisis_shared.schemas.deidentify import DeidentifyRequest

NOTE = "Mrs. Helen Carter is a 67-year-old woman seen on 03/14/2021. Call 617-555-0142."


@pytest.fixture(scope="module")
def service():
    return Deidentifier(settings=DeidSettings(surrogate_secret=None))


def send(service, text, **options):
    return service.deidentify(DeidentifyRequest(text=text, **options))


def test_tags_by_default(service):
    reply = send(service, NOTE)
    assert reply.text == "Mrs. [NAME] is a [AGE]-year-old woman seen on [DATE]. Call [CONTACT]."
    assert [NOTE[e.start : e.end] for e in reply.entities] == [
        "Helen Carter",
        "67",
        "03/14/2021",
        "617-555-0142",
    ]
    assert reply.model == service.bundle.manifest.name


def test_entities_are_only_what_was_hidden(service):
    reply = send(service, NOTE, policy="safe_harbor", allow=["617 555 0142"])
    assert reply.text == "Mrs. [NAME] is a 67-year-old woman seen on [DATE]. Call 617-555-0142."
    assert [entity.type for entity in reply.entities] == ["NAME", "DATE"]


def test_a_mask_keeps_length_and_line_breaks(service):
    reply = send(service, "Seen with Ode\r\nVarga today.", mode="mask", known_identifiers=["Ode Varga"])
    assert reply.text == "Seen with ***\r\n***** today."


def test_escapes_hide_nothing_and_the_rest_comes_back_as_sent(service):
    text = "\ufeffNo ﬂu &amp; no fever.\\.br\\Email: ann&#64;example.org\r\nSSN: ０００\\X2D\\12-3456"
    assert send(service, text).text == "\ufeffNo ﬂu &amp; no fever.\\.br\\Email: [CONTACT]\r\nSSN: [ID]"


@pytest.mark.parametrize(("offsets", "start"), [("codepoints", 8), ("utf16", 9)])
def test_offsets(service, offsets, start):
    [entity] = send(service, "🙂 email ann@example.org", offsets=offsets).entities
    assert (entity.start, entity.end) == (start, start + 15)


@pytest.mark.parametrize("text", ["", " \r\n", "\u200b"])
def test_a_blank_note_comes_back(service, text):
    reply = send(service, text)
    assert (reply.text, reply.entities) == (text, [])


def test_a_long_note_is_read_to_its_end(service):
    reply = send(service, "The wound is clean and dry. " * 300 + NOTE)
    assert reply.text.endswith("Mrs. [NAME] is a [AGE]-year-old woman seen on [DATE]. Call [CONTACT].")


def test_a_patients_stand_ins_are_stable_and_need_a_secret(service):
    with pytest.raises(InvalidRequestError, match="EPICRISIS_SURROGATE_SECRET"):
        send(service, NOTE, mode="surrogate", patient_id="p1")
    keyed = Deidentifier(service.bundle, DeidSettings(surrogate_secret="a secret for tests"))
    first, second = (send(keyed, NOTE, mode="surrogate", patient_id="p1").text for _ in range(2))
    assert first == second
    assert not any(original in first for original in ["Helen", "Carter", "03/14/2021", "555-0142", "["])


def test_a_region_in_the_language_decides_between_day_and_month(service):
    keyed = Deidentifier(service.bundle, DeidSettings(surrogate_secret="a secret for tests"))
    reply = send(
        keyed, "Seen 2021-03-04 and 04/03/2021.", mode="surrogate", patient_id="p1", language="en-GB"
    )
    year, month, day = reply.text.split()[1].split("-")
    assert reply.text.endswith(f" {day}/{month}/{year}.")


def test_an_escaped_format_is_refused_too(service):
    with pytest.raises(UnsupportedFormatError, match="HL7"):
        send(service, "\ufeffMSH|^~\\&amp;|LAB|WARD\rOBX|1|TX|||Fine")


@pytest.mark.parametrize("detector", ["_tagger.tag", "_structured.find"])
def test_a_failing_detector_fails_the_document_without_quoting_it(service, monkeypatch, detector):
    def fail(text):
        raise ValueError(text)

    part, method = detector.split(".")
    monkeypatch.setattr(getattr(service, part), method, fail)
    with pytest.raises(ProcessingError) as failure:
        send(service, NOTE)
    assert failure.value.__context__ is None
    assert "Carter" not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("field", ["known_identifiers", "allow"])
@pytest.mark.parametrize("terms", [["Carter"] * 1001, ["Carter" * 34]])
def test_term_lists_are_limited(field, terms):
    with pytest.raises(ValidationError, match="at most") as refusal:
        DeidentifyRequest(text="", **{field: terms})
    assert "Carter" not in str(refusal.value)


def test_an_identifier_does_not_sway_the_language_of_stand_ins(service):
    keyed = Deidentifier(service.bundle, DeidSettings(surrogate_secret="a secret for tests"))
    notes = (f"03/04/2021, {town}" for town in ("Boston", "Los Angeles"))
    options = {"mode": "surrogate", "patient_id": "p1", "known_identifiers": ["Los Angeles"]}
    assert len({send(keyed, note, **options).text[:10] for note in notes}) == 1
