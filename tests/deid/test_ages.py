import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_deid.ages import Spelling, age_in_years


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("67", 67),
        ("54F", 54),
        ("91 M", 91),
        ("92 y/o", 92),
        ("53 años", 53),
        ("8 meses de edad", 8 / 12),
        ("tres años y seis meses", 3.5),
        ("1,5 años", 1.5),
        ("2 1/2", 2.5),
        ("3-6 months", 0.5),
        ("85-92", 92),
        ("ninety-two", 92),
        ("Ninety Two years old", 92),
        ("a hundred and one", 101),
        ("noventa y un años", 91),
        ("huitanta-quatre", 84),
        ("cent dos", 102),
        ("zweiundneunzig", 92),
        ("Dreiundneunzigjährige", 93),
        ("90s", 90),
        ("late eighties", 80),
        ("90th", 90),
        ("nonagenarian", 90),
        ("centenaria", 100),
    ],
)
def test_reads_ages(text, years):
    assert age_in_years(text) == pytest.approx(years)


@pytest.mark.parametrize(
    "text", ["", "years", "elderly", "nine two", "10th decade", ">89", "89+", "9" * 5000]
)
def test_what_might_be_over_89_is_unreadable_and_never_a_small_number(text):
    assert age_in_years(text) is None


@pytest.mark.parametrize("language", ["en", "es", "ca", "de"])
def test_reads_every_age_in_words(language):
    spelling = Spelling(language, "spellout-numbering")
    assert [age_in_years(spelling.write(age)) for age in range(121)] == list(range(121))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.sampled_from("0129 .,-/½²٣ymñß")) | st.text())
def test_any_text_is_an_age_or_none(text):
    assert (age_in_years(text) or 0) >= 0
