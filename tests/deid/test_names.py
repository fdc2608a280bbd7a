import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_deid.edges import with_right_edges
from epicrisis_deid.names import find_known, find_repeats, find_titled
from epicrisis_deid.terms import SearchableText
from epicrisis_deid.union import Finding, Source, unite
from epicrisis_shared.spans import Span


def covered(text, spans):
    unions = unite(text, [Finding(span, Source.KNOWN) for span in spans])
    return [text[union.span.start : union.span.end] for union in unions]


@pytest.mark.parametrize(
    ("identifiers", "text", "expected"),
    [
        (["José Muñoz"], "JOSE MUNOZ; munoz, josé", ["JOSE MUNOZ", "munoz", "josé"]),
        (
            ["Müller", "Goebel", "Weiß"],
            "Mueller, Muller, Göbel, WEISS",
            ["Mueller", "Muller", "Göbel", "WEISS"],
        ),
        (["4471902"], "MRN4471902, 447-19-02, not 44719021", ["4471902", "447-19-02"]),
        (["AB-12 34"], "ab1234", ["ab1234"]),
        (["O'Brien", "DeLuca"], "OBrien's, De Luca", ["OBrien", "De Luca"]),
        (["Ann"], "Anna is planning; ann", ["ann"]),
        (["Asa"], "works as a cook", []),
        (["Dr. Will de Long"], "Will will rest de novo, a long time, Dr Long", ["Will", "Long"]),
        (["Will Long"], "told will", ["will"]),
        (["Wilson"], "Wilson disease", ["Wilson"]),
        (["Ravi Das", "Van Do"], "Gave Das 2 mg. Do called, and will do so", ["Das", "Do"]),
        (["Zorblat"], "ZorblatDOB, PatientZorblat", ["Zorblat", "Zorblat"]),
        (["Tom Zorblat (MRN 4471902)"], "Zorblat, MRN 4471902", ["Zorblat", "4471902"]),
        (["", " - "], "a - b", []),
    ],
)
def test_known_identifiers(identifiers, text, expected):
    assert covered(text, find_known(SearchableText(text), identifiers)) == expected


@pytest.mark.parametrize(
    ("name", "rest", "expected"),
    [
        ("Imre Szabo", "SZABO slept. Told imre. Szabo's wife", ["SZABO", "imre", "Szabo"]),
        ("Bell", "has Bell's palsy; Mr Bell's palsy is mild", ["Bell"]),
        ("Hickman", "a Hickman line, as Hickman asked", ["Hickman"]),
        (
            "Ben Zorblat",
            "Gave Ben 2 mg. Have Zorblat test it. Zorblat cell is off",
            ["Ben", "Zorblat", "Zorblat"],
        ),
        ("Crohn", "Morbus Crohn, enfermedad de Crohn", []),
        ("Hope Young", "Hope to wean. A young man. Hope is well. Ask Young", ["Hope", "Young"]),
        ("Ana de la Torre", "De la herida", []),
        ("Li Ng", "4 ng/mL by NG tube for Ng", ["Ng"]),
    ],
)
def test_repeats_of_a_name(name, rest, expected):
    text = f"{name}\n{rest}"
    repeats = find_repeats(SearchableText(text), [Span(0, len(name), "NAME")])
    assert covered(text, [span for span in repeats if span.start > len(name)]) == expected


def test_repeats_of_a_number():
    text = "77-1204; filed under 771204"
    assert covered(text, find_repeats(SearchableText(text), [Span(0, 7, "ID")])) == ["77-1204", "771204"]


def test_a_union_takes_the_type_of_its_longest_finding():
    findings = [
        Finding(Span(0, 3, "NAME", 0.9), Source.MODEL),
        Finding(Span(0, 9, "CONTACT"), Source.PATTERN),
        Finding(Span(10, 15, "LOCATION", 0.8), Source.MODEL),
        Finding(Span(10, 15, "ID"), Source.SHAPE),
        Finding(Span(16, 20, "LOCATION", 0.7), Source.MODEL),
    ]
    assert [union.span for union in unite("ann@b.org 28035 Lugo", findings)] == [
        Span(0, 9, "CONTACT", 1.0),
        Span(10, 15, "LOCATION", 1.0),
        Span(16, 20, "LOCATION", 0.7),
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9), st.sampled_from(["NAME", "ID"]))))
def test_a_union_is_disjoint_and_uncovers_nothing(ranges):
    text = "ab " * 10
    unions = unite(text, [Finding(Span(start, start + n, kind), Source.MODEL) for start, n, kind in ranges])
    hidden = [i for union in unions for i in range(union.span.start, union.span.end)]
    found = {i for start, n, _ in ranges for i in range(start, start + n)}
    assert hidden == sorted(set(hidden))
    assert found <= set(hidden)
    assert all(text[i] == " " for i in set(hidden) - found)


@pytest.mark.parametrize(
    ("text", "found", "whole"),
    [
        ("by jdoe2 on", "jdoe", "jdoe2"),
        ("ver rx_jdoe.", "jdoe", "rx_jdoe"),
        ("by jane_doe14", "jane", "jane_doe14"),
        ("Ann Lee, RN", "Ann Lee,", "Ann Lee"),
        ("Ann L. came", "Ann L.", "Ann L."),
        ("Doe58F", "Doe", "Doe"),
        ("doe58f", "doe", "doe"),
    ],
)
def test_a_span_takes_in_a_whole_login_and_no_closing_mark(text, found, whole):
    span = with_right_edges(text, Span(text.index(found), text.index(found) + len(found), "NAME"))
    assert text[span.start : span.end] == whole


def test_a_word_after_a_title_is_a_name():
    text = "Mx. Indigo saw Prof. Dr. Fuchs. Mild MR. Stable. Dr visit. Drs. Long and Oda agree"
    assert covered(text, find_titled(text)) == ["Indigo", "Fuchs", "Long", "Oda"]
