from itertools import pairwise, product
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.notes.abbreviations import Abbreviation, find_abbreviations
from epicrisis_shared.notes.abbreviations.definitions import LONGEST_LONG_FORM
from epicrisis_shared.notes.abbreviations.lists import LANGUAGES, read_list
from epicrisis_shared.text import normalize


def expansions(text, language="en"):
    return [(text[found.start : found.end], found.expansion) for found in find_abbreviations(text, language)]


def meaning(form, text, language="en"):
    return dict(expansions(text, language))[form]


def defined(text, language="en"):
    return {
        text[found.start : found.end]: text[slice(*found.definition)]
        for found in find_abbreviations(text, language)
        if found.definition
    }


@pytest.mark.parametrize(
    ("text", "form", "long_form"),
    [
        ("She has Wilson disease (WD).", "WD", "Wilson disease"),
        ("She has Wilson disease [WD].", "WD", "Wilson disease"),
        ("She has Wilson disease ( WD ).", "WD", "Wilson disease"),
        ("She has Wilson\ndisease (WD).", "WD", "Wilson\ndisease"),
        ("She has WD (Wilson disease).", "WD", "Wilson disease"),
        ("She has Wilson disease (WD; since 2010).", "WD", "Wilson disease"),
        ("She has Wilson disease (WD, treated).", "WD", "Wilson disease"),
        ("A boy with myotonic dystrophy (DM)", "DM", "myotonic dystrophy"),
        ("A boy with congenital adrenal hypoplasia (AHC)", "AHC", "congenital adrenal hypoplasia"),
        ("Known ataxia-telangiectasia (A-T)", "A-T", "ataxia-telangiectasia"),
        ("Known spinocerebellar ataxia type 3 (SCA3)", "SCA3", "spinocerebellar ataxia type 3"),
        ("Known diabetes mellitus type II (T2DM)", "T2DM", "diabetes mellitus type II"),
        ("Known von Willebrand disease (vWD)", "vWD", "von Willebrand disease"),
        ("Given 5-fluorouracil (5-FU)", "5-FU", "5-fluorouracil"),
        ("Given doxorubicin (Dox)", "Dox", "doxorubicin"),
        ("Reports shortness of breath (SOB)", "SOB", "shortness of breath"),
        ("An atypical absence attack (AAA)", "AAA", "atypical absence attack"),
        ("A disorder, X-linked adrenoleukodystrophy (X-ALD)", "X-ALD", "X-linked adrenoleukodystrophy"),
        ("has chest pain (cp)", "cp", "chest pain"),
    ],
)
def test_a_note_defines_a_short_form(text, form, long_form):
    assert defined(text) == {form: long_form}


@pytest.mark.parametrize(
    ("language", "text", "form", "long_form"),
    [
        ("es", "Toma ácido acetilsalicílico (AAS).", "AAS", "ácido acetilsalicílico"),
        ("de", "Bekannte koronare Herzkrankheit (KHK).", "KHK", "koronare Herzkrankheit"),
        ("ru", "Перенёс инфаркт миокарда (ИМ).", "ИМ", "инфаркт миокарда"),
    ],
)
def test_definitions_are_found_in_any_language(language, text, form, long_form):
    assert defined(text, language) == {form: long_form}


@pytest.mark.parametrize(
    "text",
    [
        "Patients with nephritis (n = 12)",
        "The pressure fell (P < 0.05)",
        "Pain in the lower extremity and foot (left)",
        "aspirin (81 mg)",
        "Lasix (furosemide)",
        "Furosemide (Lasix)",
        "DM (diet managed)",
        "PE (provoked)",
        "CAD (s/p CABG and DES)",
        "Seen by cardiology (CAD)",
        "Family: maternal sister (MS)",
        "Worse at dawn. Disease (WD)",
        "An infiltrating invasive tumour (II)",
    ],
)
def test_other_brackets_define_nothing(text):
    assert defined(text) == {}


def test_a_definition_beats_the_list_at_every_occurrence():
    text = "MS noted. Mitral stenosis (MS) on echo. Ms Lee has MS flares."
    found = find_abbreviations(text, "en")
    assert found == [Abbreviation(start, start + 2, "Mitral stenosis", (10, 25)) for start in (0, 27, 51)]


def test_a_loose_definition_beats_the_list_once_the_note_uses_it():
    assert meaning("PTX", "Given picrotoxin (PTX), the mice seized. Then PTX was stopped.") == "picrotoxin"


def test_a_form_defined_twice_follows_the_latest_definition():
    text = "Cerebral palsy (CP). CP is stable. New chest pain (CP). CP at rest."
    assert [expansion for _, expansion in expansions(text)] == ["Cerebral palsy"] * 2 + ["chest pain"] * 2


def test_singular_and_plural_share_a_definition():
    assert set(defined("Two febrile seizures (FSs). One FS was long.")) == {"FSs", "FS"}
    assert set(defined("A febrile seizure (FS). Two more FSs.")) == {"FSs", "FS"}


def test_abbreviations_inside_a_long_form_are_expanded():
    assert (
        meaning("CDM", "Myotonic dystrophy (DM), here congenital DM (CDM).")
        == "congenital Myotonic dystrophy"
    )
    assert meaning("rHTN", "She has resistant HTN (rHTN).") == "resistant hypertension"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hx of HTN, CKD and AF", ["hypertension", "chronic kidney disease", "atrial fibrillation"]),
        (
            "htn, Copd, t2dm",
            ["hypertension", "chronic obstructive pulmonary disease", "type 2 diabetes mellitus"],
        ),
        ("Now SOB with N/V", ["dyspnea", "nausea and vomiting"]),
        ("Recurrent UTIs", ["urinary tract infection"]),
        ("L knee OA", ["left", "osteoarthritis"]),
        ("LLL pneumonia, GI bleed", ["left lower lobe", "gastrointestinal"]),
        ("On HCTZ", ["hydrochlorothiazide"]),
        ("COVID-19", ["COVID-19"]),
        ("Takes L-dopa", []),
        ("She has all her hearing aids, as Ms Lee told us.", []),
        ("xHTN HTNx HTN2", []),
    ],
)
def test_common_abbreviations_need_no_definition(text, expected):
    assert [expansion for _, expansion in expansions(text)] == expected


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("ALL", "A child with ALL and fever", "acute lymphoblastic leukemia"),
        ("ALL", "HISTORY OF ALL, IN REMISSION", "acute lymphoblastic leukemia"),
        ("ALL", "PMH: HTN, ALL, CKD", "acute lymphoblastic leukemia"),
        ("ALL", "WE REVIEWED ALL RESULTS", ""),
        ("ALL", "Take ALL of the tablets", ""),
        ("ALL", "ALL: penicillin", ""),
        ("AIDS", "Advanced AIDS", "acquired immunodeficiency syndrome"),
        ("AIDS", "WEARS HEARING AIDS", ""),
        ("AS", "SEVERE AS, AWAITING SURGERY", "aortic stenosis"),
        ("AS", "THE VALVE IS AS BEFORE", ""),
        ("AS", "Back stiffness from AS, HLA-B27 positive", "ankylosing spondylitis"),
        ("MS", "She has MS. HTN too.", "multiple sclerosis"),
        ("MS", "Echo shows MS with a high gradient", "mitral stenosis"),
        ("MS", "Takes MS Contin", ""),
        ("MS", "MS. LEE IS A TEACHER", ""),
        ("MR", "Mild MR. Normal aorta.", "mitral regurgitation"),
        ("MG", "LISINOPRIL 10 MG DAILY", ""),
        ("RA", "98% on RA", ""),
        ("RA", "RA on methotrexate", "rheumatoid arthritis"),
        ("PE", "Feels well. PE: lungs clear", ""),
        ("PE", "2. PE: continue apixaban", "pulmonary embolism"),
        ("PE", "DVT and PE last year", "pulmonary embolism"),
        ("MI", "Father died of an MI", "myocardial infarction"),
        ("MI", "Lives in Traverse City, MI with her son", ""),
        ("CVA", "No CVA tenderness", "costovertebral angle"),
        ("CVA", "CVA in 2019", "stroke"),
        ("CA", "Breast CA", "cancer"),
        ("ED", "Went to the ED", ""),
        ("ED", "ED, on sildenafil", "erectile dysfunction"),
        ("PCP", "Follow up with her PCP", ""),
        ("PD", "PD catheter in place", "peritoneal dialysis"),
        ("PD", "Has PD.", ""),
        ("SOB", "Stopped due to SOB.", "dyspnea"),
        ("GAD-7", "GAD-7 score of 4", ""),
        ("Tia", "Her daughter Tia called", ""),
    ],
)
def test_the_context_settles_the_sense(form, text, expected):
    assert meaning(form, text) == expected


def test_a_sense_spelt_out_far_away_settles_it():
    text = "Parkinson's disease since 2015." + " She walks daily." * 20 + " PD is stable."
    assert meaning("PD", text) == "Parkinson disease"


def test_each_language_has_its_own_list():
    assert expansions("HTA, epoc y FA", "es") == [
        ("HTA", "hipertensión arterial"),
        ("epoc", "enfermedad pulmonar obstructiva crónica"),
        ("FA", "fibrilación auricular"),
    ]
    assert meaning("FA", "Elevación de GGT y FA.", "es") == "fosfatasa alcalina"
    assert expansions("No les dijo nada de su ira.", "es") == []
    assert expansions("HTA", "en") == expansions("HTN", "de") == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_listed_form_is_found_whole_and_listed_once(language):
    lists = read_list(language)
    any_case = [form.lower() for form in lists["any_case"]]
    cased = [*lists["as_written"], *lists["also_words"]]
    assert len({*any_case, *cased}) == len(any_case) + len(cased)
    assert set(any_case).isdisjoint(form.lower() for form in cased)
    assert set(cased).isdisjoint(lists["no_concept"].split())
    for form in any_case + cased:
        assert len(form) == 1 or [found for found, _ in expansions(form, language)] == [form]


def test_many_definitions_are_all_kept():
    names = list(product(ascii_lowercase, repeat=2))
    text = ". ".join(f"zeta {a}ota {b}ota (Z-{a.upper()}{b.upper()})" for a, b in names)
    assert len(defined(text, "de")) == len(names)


def test_definitions_that_build_on_each_other_stay_short():
    text = "Quiet zone (QZ1). " + " ".join(f"QZ{n} QZ{n} {n + 1} (QZ{n + 1})." for n in range(1, 60))
    assert max(len(expansion) for _, expansion in expansions(text)) <= LONGEST_LONG_FORM


PARTS = ["(", ")", "[", "]", " ", " ", "-", "/", "; ", "\n", "s", "2", "İ", "MS", "DM", "N/V", "L", "ALL"]
NOTES = st.lists(st.sampled_from([*PARTS, "mitral stenosis", " (MS)"]) | st.text(max_size=3), max_size=30)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(NOTES.map("".join), st.sampled_from(["en", "es", "de"]))
def test_occurrences_are_sorted_disjoint_whole_words(raw, language):
    text = normalize(raw).text
    found = find_abbreviations(text, language)
    assert all(first.end <= second.start for first, second in pairwise(found))
    for start, end, expansion, definition in found:
        assert 0 <= start < end <= len(text)
        assert not text[start - 1 : start].isalnum()
        assert not text[end : end + 1].isalnum()
        if definition:
            assert expansion
            assert 0 <= definition[0] < definition[1] <= len(text)
