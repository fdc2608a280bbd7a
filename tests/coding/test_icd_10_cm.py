"""The default system, through the whole route. None of these notes is among those it was trained on."""

import random
from functools import cache
from itertools import permutations

import pytest

from epicrisis_coding.icd.names import read_names
from epicrisis_coding.icd.tabular import Codes, Tabular, references
from epicrisis_shared.terms import icd
from epicrisis_shared.terms.packages import package_file


@pytest.fixture(scope="module")
def tabular():
    return Tabular.read()


@pytest.fixture
def assigned(pipeline):
    return lambda text, **options: {
        each.code for each in pipeline.codes(text, **options).codes if each.assigned
    }


@pytest.fixture
def ranked(pipeline):
    return lambda text, **options: {each.code: each for each in pipeline.codes(text, **options).codes}


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Type 2 diabetes without complications, and hyperlipidemia.", "E11.9 E78.5"),
        ("Chronic atrial fibrillation, rate controlled.", "I48.20"),
        ("Cough for a week.", "R05.9"),
        ("CKD stage IV.", "N18.4"),
        ("CKD, seen 3 months ago.", "N18.9"),
        ("Osteoarthritis of the left knee.", "M17.12"),
        ("Pain in the right shoulder. Left carpal tunnel syndrome.", "M25.511 G56.02"),
        ("Asthma, moderate persistent, with acute exacerbation.", "J45.41"),
        ("Acute hypoxic respiratory failure.", "J96.01"),
        ("Left ankle sprain.", "S93.402A"),
        ("Left ankle sprain, subsequent encounter.", "S93.402D"),
        ("Fabry disease.", "E75.21"),
        ("Hypertension. Chronic diastolic heart failure.", "I11.0 I50.32"),
        ("Hypertension. ESRD.", "I12.0 N18.6"),
        ("Hypertension, CKD stage 3a and acute systolic heart failure.", "I13.0 N18.31 I50.21"),
        ("Hypertension. No heart failure.", "I10"),
        ("Type 2 diabetes. CKD stage 2.", "E11.22 N18.2"),
        ("Type 1 diabetes. Diabetic polyneuropathy.", "E10.42"),
        ("Coronary artery disease. Unstable angina.", "I25.110"),
        ("History of pulmonary embolism. History of hypothyroidism.", "Z86.711 E03.9"),
        ("History of prostate cancer.", "Z85.46"),
        ("Father had colon cancer. The patient has no complaints.", "Z80.0"),
        ("Family history of diabetes.", "Z83.3"),
        ("No family history of breast cancer.", ""),
        ("Work-up was negative for pneumonia. Essential hypertension is stable.", "I10"),
        ("Gout. Return if chest pain.", "M10.9"),
        ("Hipertensión arterial y enfermedad renal crónica estadio 4.", "I12.9 N18.4"),
        ("Gonartrosis derecha. No presenta fiebre.", "M17.11"),
        ("Su madre tuvo cáncer de mama.", "Z80.3"),
        ("Osteoarthritis of the left knee and right hip.", "M17.12 M16.11"),
        ("Bilateral ankle sprains.", "S93.401A S93.402A"),
        ("Left ankle sprain, follow up in 2 weeks.", "S93.402A"),
        ("Laceration of right forearm.", "S51.811A"),
        ("Asthma, possible exacerbation.", "J45.909"),
        ("COPD, pneumonia ruled out.", "J44.9"),
        ("Lung cancer with liver and bone metastases.", "C34.90 C78.7 C79.51"),
        ("Type 2 diabetes with diabetic CKD stage 4.", "E11.22 N18.4"),
        ("Alcohol dependence. Alcohol abuse.", "F10.20"),
        ("Husband has diabetes.", ""),
        ("Screening for colon cancer.", "Z12.11"),
        ("Preeclampsia, 34w2d.", "O14.93 Z3A.34"),
        ("Asthma. CT shows a solitary pulmonary nodule.", "J45.909 R91.1"),
        ("", ""),
    ],
)
def test_codes_are_assigned_as_a_coder_would(assigned, text, codes):
    assert assigned(text) == set(codes.split())


def test_an_uncertain_diagnosis_is_assigned_only_for_an_inpatient(ranked):
    text = "Probable acute pancreatitis."
    assert ranked(text)["K85.90"].reason == "uncertain"
    assert ranked(text, setting="inpatient")["K85.90"].assigned
    assert ranked("Possible COVID-19.", setting="inpatient")["U07.1"].reason == "uncertain"


@pytest.mark.parametrize(
    ("text", "code", "reason", "see"),
    [
        ("No pneumonia.", "J18.9", "negated", None),
        ("Call us if fever develops.", "R50.9", "hypothetical", None),
        ("Her sister has asthma.", "J45.909", "relative", "Z82.5"),
        ("History of stroke.", "I63.9", "past", "Z86.73"),
        ("Hypertension and heart failure.", "I10", "combined", "I11.0"),
        ("Pneumonia with cough.", "R05.9", "symptom", "J18.9"),
        ("Nausea.\nAcquired hypothyroidism.\nPain.\nLow back pain.", "R52", "excludes1", "M54.50"),
    ],
)
def test_a_code_that_is_not_assigned_stays_with_its_reason(ranked, text, code, reason, see):
    found = ranked(text)[code]
    assert (found.assigned, found.reason, found.see) == (False, reason, see)


def test_evidence_is_the_affirmed_words(ranked):
    text = "No asthma as a child. 🙂 Asthma since May, with hypertension and CHF."
    codes = ranked(text)
    assert [(each.start, text[each.start : each.end]) for each in codes["J45.909"].evidence] == [
        (24, "Asthma")
    ]
    assert [text[each.start : each.end] for each in codes["I11.0"].evidence] == ["hypertension", "CHF"]
    assert ranked(text, offsets="utf16")["J45.909"].evidence[0].start == 25


@pytest.mark.parametrize("seed", range(8))
def test_any_list_of_conditions_gives_billable_codes_that_may_stand_together(pipeline, tabular, seed):
    chance = random.Random(seed)
    letter = "EIJKMNRF"[seed]
    names = [name.text for name in _NAMES if name.code[0] == letter and name.language == "en"]
    text = "".join(
        name + chance.choice([". ", "\r\n", "; ", " &amp; ", ".\u200b 𝒳 "])
        for name in chance.sample(names, 60)
    )
    codes = pipeline.codes(text, language="en").codes
    chosen = [each.code for each in codes if each.assigned]
    assert len(chosen) > 10
    assert {code.replace(".", "") for code in chosen} <= _billable()
    for code, other in permutations(chosen, 2):
        assert not any(
            each.holds(other) and not each.holds(code) for each in tabular.references(code, "excludes1")
        )
    for span in (span for each in codes for span in each.evidence):
        assert text[span.start : span.end] == text[span.start : span.end].strip() != ""
    assert all(each.evidence for each in codes)
    assert [each.score for each in codes] == sorted((each.score for each in codes), reverse=True)


def test_a_long_note_is_read_to_its_end(ranked):
    text = "Seen again today and doing well. " * 1500 + "Left knee pain."
    [evidence] = ranked(text)["M25.562"].evidence
    assert text[evidence.start : evidence.end].lower().endswith("knee pain")


def test_the_tree_spells_out_exactly_the_published_billable_codes(tabular):
    leaves = (code for code in tabular.codes() if not tabular[code].children)
    spelt = {full.replace(".", "") for code in leaves for full in tabular.extensions(code) or [code]}
    assert spelt == _billable()


def test_every_indexed_term_has_a_code_of_the_release(tabular):
    assert [name for name in _NAMES if name.code not in tabular] == []


def test_a_reference_holds_the_codes_below_its_ends():
    assert references("diabetes (E08.- - E13.-), or (I50.2-)") == [
        Codes("E08", "E13"),
        Codes("I50.2", "I50.2"),
    ]
    assert [Codes("E08", "E13").holds(code) for code in ("E07.9", "E08.00", "E13.9", "E15")] == [
        False,
        True,
        True,
        False,
    ]


_NAMES = [name for name in read_names() if not name.is_official]


@cache
def _billable():
    listed = package_file(icd.PACKAGE, "data/code-list*.txt").read_text().split()
    parents = {code[:length] for code in listed if "-" not in code for length in range(len(code))}
    return {code for code in listed if code[0].isalpha() and "-" not in code} - parents
