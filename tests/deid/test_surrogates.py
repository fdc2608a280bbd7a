import re
from datetime import date, datetime, timedelta
from hashlib import sha256
from ipaddress import ip_address, ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_deid.surrogates import stand_ins
from epicrisis_deid.surrogates.lists import LANGUAGES, word_list
from epicrisis_deid.surrogates.people import INITIALS
from epicrisis_deid.terms import fold, key_of
from epicrisis_shared.schemas.deidentify import PHI_TYPES
from epicrisis_shared.spans import Span

TYPES = {name[0]: name for name in PHI_TYPES}
MARK = re.compile(r"\{(\w):([^}]*)\}")
PATIENTS = [f"patient {number}" for number in range(40)]


def run(marked, language="en", patient_id="p1", secret=b"secret"):
    """The stand-ins for a note in which `{N:Ann}` marks a NAME, `{D:3/14}` a DATE, and so on."""
    pieces = MARK.split(marked)
    text, spans = pieces[0], []
    for letter, value, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans.append(Span(len(text), len(text) + len(value), TYPES[letter]))
        text += value + after
    return stand_ins(
        text, spans, language=language, secret=secret, patient_id=patient_id, today=date(2026, 6, 1)
    )


def each(letter, *values):
    return "; ".join(f"{{{letter}:{value}}}" for value in values)


# Sites join years of notes by these. A change to any of them breaks their data sets.
PINNED = {
    "en": [
        ("N", "Ann M. Lee", "Gemma C. Tilcombe"),
        ("N", "O'BRIEN, Thomas", "BLACKSTEAD, Jordan"),
        ("A", "67", "68"),
        ("D", "March 14th, 2021", "November 2nd, 2018"),
        ("L", "St Luke's Hospital", "Thornport Hospital"),
        ("L", "12 Elm Street, Boston, MA 02115", "55 Halmouth Street, Whitwood, AR 26947"),
        ("L", "Canada", "Thailand"),
        ("C", "(617) 432-1987", "(856) 555-0105"),
        ("C", "ann.lee@gmail.com", "gemma.tilcombe@example.net"),
        ("C", "https://mercy.org/p/88213", "https://oakville.example.org/u/92100"),
        ("I", "A-4471902", "O-5892333"),
        ("P", "nurse", "painter"),
    ],
    "es": [
        ("N", "José de la Cruz Pérez", "Eugenio de la Buenanueva Dehesablanca"),
        ("A", "un año y cinco meses", "dos años y seis meses"),
        ("D", "3 de mayo de 2020", "22 de diciembre de 2017"),
        ("L", "Calle Cervantes, 14, 2ºA", "Calle Espiseca, 61, 8ºA"),
        ("L", "28013", "30781"),
        ("L", "Galicia", "Extremadura"),
        ("C", "616 902 337", "632 877 774"),
        ("I", "12345678Z", "27007316Y"),
        ("P", "pescadora", "conserje"),
    ],
    "ca": [
        ("N", "Joan Puig i Soler", "Eloi Dosfort i Ribabona"),
        ("D", "2 d'abril", "20 de novembre"),
        ("L", "Hospital de Mataró", "Hospital de Rocallonga"),
        ("L", "Marroc", "Àustria"),
        ("P", "forner", "lampista"),
    ],
    "de": [
        ("N", "Ursula Müller", "Susanne Carlshuber"),
        ("A", "zweiundsechzig", "dreiundsechzig"),
        ("D", "14.03.2021", "02.11.2018"),
        ("L", "Dorfstraße 16", "Rotenfeldstraße 52"),
        ("L", "Hessen", "Sachsen"),
        ("C", "0721 933081", "0302 312576"),
        ("P", "Köchin", "Bibliothekarin"),
    ],
}


@pytest.mark.parametrize("language", PINNED)
def test_stand_ins_are_pinned(language):
    note = " ".join(each(letter, original) for letter, original, _ in PINNED[language])
    assert run(note, language) == [expected for _, _, expected in PINNED[language]]


def test_the_lists_that_stand_ins_come_from_are_pinned():
    names = [
        "female",
        "male",
        "male_or_surname",
        "stems",
        "surname_endings",
        "town_endings",
        "states",
        "countries",
        "jobs",
    ]
    lists = [word_list(language, name) for language in LANGUAGES for name in names]
    lists += [word_list("given", name) for name in names[:3]]
    assert sha256(repr(lists).encode()).hexdigest()[:16] == "5095857a3b603b9d"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("kind", ["female", "male", "male_or_surname", "stems"])
def test_every_initial_has_names(language, kind):
    assert {fold(name)[0] for name in word_list(language, kind)} >= set(INITIALS)


def test_a_stand_in_depends_on_the_patient_and_the_secret_but_not_on_the_note():
    note = "{N:Taiwo Okafor} {I:4471902} {D:2021-03-14}"
    assert run("{N:Dr Ann Taiwo} {D:1/2/2020} {I:99} " + note)[3:] == run(note)
    assert run("Ms {N:Okafor}") == run(note)[0].split()[1:]
    assert run(note, patient_id="p2") != run(note) != run(note, secret=b"other")


def test_a_patient_id_needs_a_secret():
    with pytest.raises(ValueError, match="secret"):
        run("{N:Ann}", secret=None)


def test_without_a_patient_each_request_differs_and_agrees_with_itself():
    note = each("I", "4471902655", "447-190-2655") + each("N", "Zodwa Lee", "Zodwa")
    first, second = (run(note, patient_id=None, secret=None) for _ in range(2))
    assert first != second
    assert first[0] == first[1].replace("-", "")
    assert first[2].split()[0] == first[3]
    assert first[3] in word_list("en", "female")


def test_without_a_patient_stand_ins_avoid_each_other_and_the_notes_identifiers():
    names = word_list("en", "female")[:45]
    new = run(each("N", *names), patient_id=None)
    assert len({*new, *names}) == 90


def test_the_forms_of_a_name_agree():
    for patient in PATIENTS:
        forms = ["Ann Müller", "MUELLER, Ann", "muller", "A. Müller", "A.M.", "AM", "Müller's", "ANN"]
        new = run(each("N", *forms), patient_id=patient)
        first, last = new[0].split()
        assert new[1:] == [
            f"{last.upper()}, {first}",
            last.lower(),
            f"{first[0]}. {last}",
            f"{first[0]}.{last[0]}.",
            first[0] + last[0],
            f"{last}'s",
            first.upper(),
        ]


def test_a_short_surname_in_capitals_is_not_initials():
    [alone] = run("{N:Obi}")
    assert run("Mrs {N:OBI}") == run("{N:OBI} {N:Ann Obi}")[:1] == [alone.upper()]


@pytest.mark.parametrize(
    ("language", "name", "kind"),
    [("en", "Joan", "female"), ("ca", "Joan", "male"), ("es", "Carmen", "female"), ("de", "Uwe", "male")],
)
def test_a_given_name_keeps_its_gender(language, name, kind):
    assert run(each("N", name), language)[0] in word_list(language, kind)


@pytest.mark.parametrize(
    ("language", "letter", "original", "shape"),
    [
        ("en", "L", "3318 W 44th St, Apt 3C", r"\d{4} W \d\d(st|nd|rd|th) St, Apt \dC"),
        ("en", "L", "Church Lane", r"[A-Z][a-z]+ Lane"),
        ("en", "L", "PO Box 91177", r"PO Box \d{5}"),
        ("en", "L", "Mercy Medical Center", r"[A-Z][a-z]+ Medical Center"),
        ("en", "L", "UMMC", r"[A-Z]{4}"),
        ("en", "L", "N.Y.", r"[A-Z]\.[A-Z]\."),
        ("en", "L", "B21 9DP", r"[A-Z]\d\d \d[A-Z]{2}"),
        ("es", "L", "Hospital Universitario Virgen del Camino", r"Hospital Universitario [A-Z]\w+"),
        ("de", "L", "Kirchstr. 6a", r"[A-Z]\w+str\. \da"),
        ("en", "C", "+1 (617) 432-1987 ext 22", r"\+1 \([2-8]\d\d\) 555-01\d\d ext \d\d"),
        ("en", "C", "07812 345678", r"07700 900\d{3}"),
        ("de", "C", "+49 (0)30 12345678", r"\+49 \(0\)69 90009\d{3}"),
        ("en", "C", "j.smith77@example.com", r"[a-z]\.[a-z]+\d\d@example\.(com|org|net)"),
        ("en", "C", "www.mercy.org/r/8KQ2", r"www\.[a-z]+\.example\.(com|org|net)/[a-z]/\d[A-Z]{2}\d"),
        ("en", "I", "3C:22:FB:1A:9E:07", r"00:00:5[Ee]:00:53:[\dA-Fa-f]{2}"),
        ("en", "I", "123-45-6789", r"9\d\d-0\d-\d{4}"),
        ("en", "P", "engineer", r"[aeio][a-z ]+"),
    ],
)
def test_keeps_the_shape(language, letter, original, shape):
    assert re.fullmatch(shape, run(each(letter, original), language)[0])


def test_a_place_is_replaced_by_its_like_and_agrees_with_its_longer_forms():
    state, country, town, hospital = run(each("L", "Texas", "England", "Mercy", "Mercy Hospital"))
    assert state in word_list("en", "states")
    assert country in word_list("en", "countries")
    assert hospital == f"{town} Hospital"


def test_ip_addresses_are_in_the_documentation_ranges():
    networks = ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32"]
    for new in run(each("C", "10.84.12.7", "192.0.2.9", "fe80::1c2a:4ff:fe12:9")):
        assert any(ip_address(new) in ip_network(network) for network in networks)


def test_no_word_of_an_original_survives():
    note = "{N:Ann Ford} {L:Wood Street} {P:bus mechanic} {I:20931}"
    for patient in PATIENTS:
        for new, words in zip(
            run(note, patient_id=patient), ["ann|ford", "wood", "bus|mechanic", "20931"], strict=True
        ):
            assert not re.search(words, new.lower())


def test_the_shift_keeps_intervals_across_formats_and_a_leap_day():
    note = each("D", "2024-02-27", "3/2", "Tuesday", "March 5, 2024", "2019-12-31", "2/27/2024 - 3/5/2024")
    for patient in PATIENTS:
        admitted, short, weekday, long, earlier, stay = run(note, patient_id=patient)
        start = datetime.fromisoformat(admitted)
        fourth, seventh = start + timedelta(4), start + timedelta(7)
        assert 365 < (datetime(2024, 2, 27) - start).days < 4 * 365
        assert short == f"{fourth.month}/{fourth.day}"
        assert weekday == f"{start:%A}"
        assert datetime.strptime(long, "%B %d, %Y") == seventh
        assert (start - datetime.fromisoformat(earlier)).days == 1519
        assert stay == " - ".join(f"{day.month}/{day.day}/{day.year}" for day in (start, seventh))


def test_partial_dates_always_change():
    originals = ["2015", "March", "Dec 2017", "Monday", "3/14", "Feb 29", "summer", "winter"]
    for patient in PATIENTS:
        for original, new in zip(originals, run(each("D", *originals), patient_id=patient), strict=True):
            assert new not in (None, original)


@pytest.mark.parametrize(
    ("language", "evidence", "layout"),
    [
        ("en", "", "%m/%d/%Y"),
        ("en-US", "{D:2020-01-25}", "%m/%d/%Y"),
        ("en-GB", "", "%d/%m/%Y"),
        ("es", "", "%d/%m/%Y"),
        ("en", "{D:25/12/2020}", "%d/%m/%Y"),
        ("en_GB", "{D:12/25/2020}", "%m/%d/%Y"),
    ],
)
def test_day_and_month_order_follows_the_note_and_then_its_language(language, evidence, layout):
    iso, ambiguous, *_ = run(f"{{D:2021-03-04}} {{D:{date(2021, 3, 4):{layout}}}} {evidence}", language)
    assert ambiguous == f"{date.fromisoformat(iso):{layout}}"


@pytest.mark.parametrize(
    "marked",
    [
        "{D:Christmas}",
        "{D:2/30/2021}",
        "{D:March 3-5, 2020}",
        "{D:1936-06-01}",
        "{D:1936}",
        "{D:3/4/31}",
        "DOB: {D:3/4/24}",
        "Anna Roth, *{D:3.4.24}",
        "{A:90}",
        "{A:ninety-two}",
        "{A:nonagenarian}",
        "{A:elderly}",
        "{C:five five five oh one}",
        "{N:" + "Ann " * 100 + "}",
    ],
)
def test_is_tagged(marked):
    assert run(marked) == [None]


@pytest.mark.parametrize(
    "marked", ["DOB {D:1936-06-02}", "DOB {D:3/4/24}, aged {A:2}", "**Seen:** {D:3/4/24}"]
)
def test_a_date_that_implies_no_age_over_89_is_shifted(marked):
    assert None not in run(marked)


def test_ages_move_a_little_and_never_across_18_or_90():
    note = each("A", "0", "1 mes", "17", "18", "fifty", "89", "80s", "eighties")
    assert [set(new) for new in zip(*(run(note, patient_id=p) for p in PATIENTS), strict=True)] == [
        {"2"},
        {"2 meses"},
        {"16"},
        {"19"},
        {"forty-eight", "forty-nine", "fifty-one", "fifty-two"},
        {"87", "88"},
        {"70s"},
        {"seventies"},
    ]


PIECES = [*"0129 ./-:@'+,ºAaé李ßİ²", "May", "Ann", "St", "31", "2020", "de ", "th", "one", "twenties", "www."]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join) | st.text(min_size=1),
    st.sampled_from(PHI_TYPES),
    st.sampled_from([*LANGUAGES, "fr"]),
)
def test_any_span_gets_something_else_or_a_tag(text, type_, language):
    [new] = stand_ins(text, [Span(0, len(text), type_)], language=language, secret=b"k", patient_id=text)
    assert new is None or key_of(new) != key_of(text)
