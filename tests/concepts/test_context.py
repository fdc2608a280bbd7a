"""Mentions are written `{flags:text}`: n negated, u uncertain, h historical, c hypothetical, f family."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.notes.context import Flags, find_flags
from epicrisis_shared.notes.context.tokens import fold
from epicrisis_training.corpora import marked

LABELLED = Path(__file__).parents[2] / "benchmarks" / "context"
DEVELOPMENT = [
    pytest.param(note.normalized(), language, id=f"{language}-{note.text[:40]}")
    for language in ("en", "es")
    for note in marked.read(LABELLED / f"development.{language}.txt")
]
PIECES = [
    *[
        "no",
        "not",
        "denies",
        "or",
        "and",
        "but",
        "mother",
        "had",
        "if",
        "history of",
        "ruled out",
        "vs",
        "yes",
    ],
    *["sin", "ni", "sí", "madre", "PMH:", "Family history", "cough", "in 2015", "today", "İ", "😀", "n't"],
    *["\n", "\n\n", "- ", ":", ",", ".", "?", "/", "(-)", "[ ]", "[x]", "(", ")", "+", " ", " ", " "],
]
NOTES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).flatmap(
    lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)])
)


def letters(flags):
    return "".join(letter for letter, is_set in zip("nuhcf", flags, strict=True) if is_set) or "_"


def flags_of(text, *names, language="en"):
    mentions = [(text.index(name), text.index(name) + len(name)) for name in names]
    assert mentions == sorted(mentions)
    return [letters(flags) for flags in find_flags(text, mentions, language)]


@pytest.mark.parametrize(("note", "language"), DEVELOPMENT)
def test_the_development_notes(note, language):
    found = find_flags(note.text, [(span.start, span.end) for span in note.spans], language)
    assert [letters(flags) for flags in found] == [span.type for span in note.spans]


def test_a_denial_covers_both_sides_of_a_slash():
    assert flags_of("Ultrasound was negative for ascites/hydronephrosis.", "ascites", "hydro") == ["n", "n"]


def test_a_heading_does_not_hide_a_denial():
    assert flags_of("ASSESSMENT AND PLAN: No more falls since the move.", "falls") == ["n"]


def test_each_form_field_has_its_own_answer():
    assert flags_of("Rash: none\nVertigo:no\nItch: yes", "Rash", "Vertigo", "Itch") == ["n", "n", "_"]


def test_but_ends_a_denied_list():
    text = "Denies fever, cough or itch but reports fatigue."
    assert flags_of(text, "fever", "cough", "itch", "fatigue") == ["n", "n", "n", "_"]


def test_words_that_only_look_like_denials():
    text = "Appendicitis cannot be excluded. No change in his tremor."
    assert flags_of(text, "Appendicitis", "tremor") == ["u", "_"]


def test_a_relative_and_the_patient_are_kept_apart():
    assert flags_of("His uncle had gout. He himself has asthma.", "gout", "asthma") == ["f", "_"]


def test_flags_have_names():
    assert find_flags("No cough", [(3, 8)], "en") == [
        Flags(negated=True, uncertain=False, historical=False, hypothetical=False, family=False)
    ]


def test_other_languages_get_no_flags_rather_than_false_ones():
    assert find_flags("Kein Fieber.", [(5, 11)], "de") is None
    assert find_flags("Kein Fieber.", [], "de") is None
    assert find_flags("No fever.", [], "en") == []


def test_overlapping_mentions_share_their_context():
    text = "No breast and ovarian cancer, but asthma"
    assert flags_of(text, "breast and ovarian cancer", "ovarian cancer", "asthma") == ["n", "n", "_"]


def test_a_cue_inside_a_name_reaches_only_what_is_nested_after_it():
    text = "Has migraine without aura and gout"
    assert flags_of(text, "migraine", "migraine without aura", "aura", "gout") == ["_", "_", "n", "_"]


def test_a_name_that_starts_with_family_history_still_leads_its_list():
    text = "Family history of gout and asthma"
    assert flags_of(text, "Family history of gout", "gout", "asthma") == ["_", "f", "f"]


def test_a_cue_works_even_if_a_terminology_lists_it():
    assert flags_of("Denies cough", "Denies", "cough")[1] == "n"
    assert flags_of("Family history:\ngout", "Family history", "gout")[1] == "f"


def test_a_line_end_or_full_stop_inside_a_mention_ends_nothing():
    assert flags_of("No kidney\nDisease or gout", "kidney\nDisease", "gout") == ["n", "n"]
    assert flags_of("No Staph. aureus or yeast", "Staph. aureus", "yeast") == ["n", "n"]


def test_a_list_may_be_of_any_length():
    text = "Denies " + "cough, " * 5000
    found = find_flags(text, [(start, start + 5) for start in range(7, len(text), 7)], "en")
    assert {letters(flags) for flags in found} == {"n"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text() | NOTES)
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(NOTES, st.data(), st.sampled_from(["en", "es"]))
def test_any_mentions_get_flags_that_a_later_section_does_not_change(text, data, language):
    ranges = st.tuples(st.integers(0, len(text) - 1), st.integers(1, 12))
    mentions = sorted(
        {(at, min(at + size, len(text))) for at, size in data.draw(st.lists(ranges, max_size=6))}
    )
    found = find_flags(text + ".\n\n", mentions, language)
    assert len(found) == len(mentions)
    assert find_flags(text + ".\n\nPlan: ruled out. Descartado.", mentions, language) == found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gout is unlikely.", "u"),
        ("Gout is not suspected.", "n"),
        ("Gout serology sent.", "u"),
        ("Negative for lupus and for Gout.", "n"),
    ],
)
def test_a_verdict_counts_up_to_the_texts_last_full_stop(text, expected):
    assert flags_of(text, "Gout") == [expected]


@pytest.mark.parametrize("relative", ["Gran", "Her nana", "Granddad", "His auntie"])
def test_a_relative_may_be_named_informally(relative):
    assert flags_of(f"{relative} had gout.", "gout") == ["f"]
