import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.language import guess_language, primary_code


@pytest.mark.parametrize(
    ("tag", "code"), [("en-GB", "en"), (" ES_mx ", "es"), ("zh-Hant-TW", "zh"), ("", "")]
)
def test_a_tag_gives_its_primary_code(tag, code):
    assert primary_code(tag) == code


@pytest.mark.parametrize(
    "text",
    [
        "",
        "120/80",
        "Cough: none",
        "Hx of HTN",
        "metformin 500 mg\nlisinopril 10 mg\nLyrica 75 mg\nTruvada",
        "MI, LE DVT, ALS, DES, ET, UN",
        "NO FEVER. LA ENLARGEMENT.",
        "75 y.o., r/o MS",
        "de Quervain tenosynovitis",
        "von Willebrand disease",
        "Sjögren, Ménière",
        "café-au-lait macules",
        "TNF-α, β-blocker, 5 μg",
        'She says "me duele" and points to her chest, but she has no fever.',
    ],
)
def test_terse_english_is_english(text):
    assert guess_language(text) == "en"


@pytest.mark.parametrize(
    "text",
    [
        "Niega fiebre",
        "Sin disnea ni tos",
        "SIN TOS",
        "No fiebre.",
        "Fiebre: no",
        "Hipertensión arterial",
        "Madre con diabetes.",
        "Se descarta neumonia",
        "Sin edemas",
    ],
)
def test_short_spanish_is_spanish(text):
    assert guess_language(text) == "es"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Kein Fieber.", "de"),
        ("KEINE DYSPNOE", "de"),
        ("Pneumonie ausgeschlossen", "de"),
        ("Pas de fièvre.", "fr"),
        ("Sense febre ni tos.", "ca"),
        ("No té dolor però sí dispnea.", "ca"),
        ("Nega febbre e tosse.", "it"),
        ("Sem febre.", "pt"),
        ("Não apresenta dor.", "pt"),
        ("Geen koorts.", "nl"),
        ("Bez gorączki.", "pl"),
        ("Ateş yok.", "tr"),
        ("Лихорадки нет.", "ru"),
        ("Χωρίς πυρετό.", "el"),
        ("无发热", "zh"),
        ("発熱はない", "ja"),
        ("لا توجد حمى", "ar"),
        ("ცხელება არ არის", "und"),
    ],
)
def test_other_languages_are_told_apart(text, code):
    assert guess_language(text) == code


def test_a_long_note_is_judged_by_more_than_its_top():
    top = "General Hospital, Department of Medicine, 12 High Street. " * 4
    assert guess_language(top + "La paciente niega fiebre y refiere dolor desde ayer. " * 40) == "es"


def test_padding_does_not_hide_a_note():
    assert guess_language("Kein Fieber." + " " * 5000) == "de"


def test_the_choice_can_be_limited():
    assert guess_language("Sem febre, com dor de cabeça.", among=["en", "ca"]) == "ca"
    assert guess_language("120/80", among=["de", "en"]) == "de"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(max_size=500))
def test_any_text_gets_a_code(text):
    assert 2 <= len(guess_language(text)) <= 3
    assert guess_language(text, among=["es", "xx"]) in ("es", "xx")
