import base64

import pytest

from epicrisis_deid.formats import check_plain_text
from epicrisis_deid.language import Languages
from epicrisis_shared.errors import UnsupportedFormatError, UnsupportedLanguageError

LANGUAGES = Languages(["en", "es", "ca", "de"])
ENGLISH = "She was seen in the clinic with a cough that has lasted for two weeks, and is better now. "
FRENCH = (
    "La patiente a été hospitalisée pour une douleur thoracique qui dure depuis trois jours. "
    "Elle vit seule avec son chat et ne prend aucun traitement. Nous avons fait une radiographie. "
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("MSH|^~\\&|LAB|WARD|||202101011200||ORU^R01|1|P|2.5\nOBX|1|TX|||Fine", "HL7"),
        ("Forwarded:\nPID|1||4471^^^H||LEE^ANN", "HL7"),
        ("Received: MSH|^~\\&|LAB|WARD", "HL7"),
        (f'<data value="{base64.b64encode(ENGLISH.encode() * 3).decode()}"/>', "base64"),
        ("{\\rtf1\\ansi Ann Lee\\par}", "RTF"),
        (base64.b64encode(b"Ann Lee has a cough.").decode(), "base64"),
        (base64.encodebytes(ENGLISH.encode()).decode(), "base64"),
        ("Attached: " + base64.encodebytes(ENGLISH.encode() * 3).decode() + "Regards", "base64"),
    ],
)
def test_other_formats_are_refused_by_name(text, name):
    with pytest.raises(UnsupportedFormatError, match=name):
        check_plain_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "Hypercholesterolaemia",
        "Pneumonoultramicroscopicsilicovolcanoconiosis",
        "HTN/DM2/CKD3/COPD/OSA/GERD/CHF",
        "MSH level normal. PID | treated | 2019",
        "Sequence " + "ACGT" * 100,
        "-" * 300,
    ],
)
def test_plain_text_is_not(text):
    check_plain_text(text)


@pytest.mark.parametrize("given", ["en-GB", "EN", "de_AT"])
def test_a_language_may_have_a_region_or_capitals(given):
    LANGUAGES.check(ENGLISH, given)
    with pytest.raises(UnsupportedLanguageError):
        Languages(["es"]).check(ENGLISH, given)


def test_an_unsupported_language_is_refused_without_quoting_it():
    with pytest.raises(UnsupportedLanguageError) as refusal:
        LANGUAGES.check(ENGLISH, "Ann Lee")
    assert str(refusal.value) == "This `language` is not supported. The model covers en, es, ca, de."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (FRENCH, "fr"),
        (FRENCH.upper(), "fr"),
        (ENGLISH * 40 + FRENCH * 3 + ENGLISH * 40, "fr"),
        ("Il paziente è stato ricoverato per dolore toracico e febbre.", "it"),
        ("Пациентка поступила с жалобами на кашель.", "ru"),
    ],
)
def test_an_uncovered_note_is_refused(text, code):
    with pytest.raises(UnsupportedLanguageError, match=rf"\({code}\)"):
        LANGUAGES.check(text, None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "72M c/o SOB x2d. Hx CHF, DM2. NKDA. Lasix 40 po bid",
        "Na 139 | K 4.1 | Cl 102 | β-hCG <5 | TNF-α 3 μg/L",
        "amlodipino, metformina, atorvastatina, omeprazol",
        "Jean-Luc Thibodeaux, Małgorzata Wiśniewska, Nguyễn Thị Hoa",
        "Pacient amb dolor toràcic des d'ahir. Refiere que no tiene fiebre.",
        ENGLISH * 3 + 'She said "je ne veux pas être ici". ' + ENGLISH * 3,
    ],
)
def test_terse_and_mixed_notes_are_not(text):
    LANGUAGES.check(text, None)


def test_a_bundle_that_covers_french_takes_it():
    Languages(["fr"]).check(FRENCH, None)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (ENGLISH, "en"),
        ("Ingresa por un dolor que tiene desde hace dos días.", "es"),
        ("Ingressa amb un dolor que té des de fa dos dies, però sense febre.", "ca"),
        ("Sie wurde mit Husten und Fieber aufgenommen.", "de"),
        ("120/80", "en"),
    ],
)
def test_the_language_of_stand_ins_is_the_notes(text, code):
    assert LANGUAGES.guess(text) == code
