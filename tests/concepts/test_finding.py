import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis import errors

FLAGS = ("negated", "uncertain", "historical", "hypothetical", "family")
both_speeds = pytest.mark.parametrize("fast", [False, True], ids=["default", "fast"])


@pytest.fixture
def find(pipeline):
    def run(text, terminology="mesh", **options):
        concepts = pipeline.concepts(text, terminologies=[terminology], **options).concepts
        assert all(text[each.start : each.end] == each.text for each in concepts)
        return concepts

    return run


def names(concepts):
    return [each.name for each in concepts]


def flagged(concepts):
    return {each.text: [flag for flag in FLAGS if getattr(each, flag)] for each in concepts}


def test_each_default_terminology_answers_with_its_own_ids(pipeline):
    reply = pipeline.concepts("She takes metformin, and her hypertension is stable.")
    assert {(each.text, each.terminology, each.id, each.type) for each in reply.concepts} == {
        ("metformin", "drugs", "DB00331", "chemical"),
        ("hypertension", "mesh", "C14.907.489", "disease"),
        ("hypertension", "hpo", "HP:0000822", "phenotype"),
        ("hypertension", "icd-10-cm", "I10", "disease"),
    }
    assert {each.method for each in reply.concepts} == {"exact"}


@both_speeds
@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (
            "Ultrasound was negative for ascites/splenomegaly.",
            {"ascites": ["negated"], "splenomegaly": ["negated"]},
        ),
        ("ASSESSMENT AND PLAN: No more headaches on the new dose.", {"headaches": ["negated"]}),
        (
            "Fever: none\nVomiting:no\nDiarrhea: yes",
            {"Fever": ["negated"], "Vomiting": ["negated"], "Diarrhea": []},
        ),
        (
            "Denies cough or fever but reports nausea.",
            {"cough": ["negated"], "fever": ["negated"], "nausea": []},
        ),
        (
            "Appendicitis cannot be excluded. No change in his gout.",
            {"Appendicitis": ["uncertain"], "gout": []},
        ),
        ("His uncle has glaucoma. He himself has asthma.", {"glaucoma": ["family"], "asthma": []}),
        ("Return if you have chest pain.", {"chest pain": ["hypothetical"]}),
        ("History of pneumonia.", {"pneumonia": ["historical"]}),
    ],
)
def test_flags(find, text, flags, fast):
    assert flagged(find(text, fast=fast)) == flags


def test_flags_are_null_in_a_language_without_cues(pipeline):
    reply = pipeline.concepts("Der Patient hat kein Asthma und nimmt nichts ein.", terminologies=["mesh"])
    [asthma] = reply.concepts
    assert (reply.language, asthma.name) == ("de", "Asthma")
    assert [getattr(asthma, flag) for flag in FLAGS] == [None] * 5


@both_speeds
def test_a_name_is_found_across_a_wrapped_line(find, fast):
    found = find("Diagnoses:\r\ngout\r\ncongestive heart\r\nfailure\r\n", fast=fast)
    assert [each.text for each in found] == ["gout", "congestive heart\r\nfailure"]


@both_speeds
def test_a_name_does_not_run_across_a_list(find, fast):
    assert names(find("Abdominal pain, back spasm.", fast=fast))[0] == "Abdominal Pain"
    assert "Back Pain" not in names(find("Reports pain, back to work on Monday.", fast=fast))


@both_speeds
def test_common_abbreviations(find, fast):
    found = find("Known HTN, COPD and AF, today c/o SOB.", fast=fast)
    assert {each.text: each.name for each in found} == {
        "HTN": "Hypertension",
        "COPD": "Pulmonary Disease, Chronic Obstructive",
        "AF": "Atrial Fibrillation",
        "SOB": "Dyspnea",
    }


@both_speeds
def test_a_notes_own_definition_wins(find, fast):
    found = find("Echo shows mitral stenosis (MS). Her MS is severe.", fast=fast)
    assert [(each.text, each.name) for each in found] == [
        (text, "Mitral Valve Stenosis") for text in ("mitral stenosis", "MS", "MS")
    ]


@both_speeds
def test_the_case_of_an_acronym_counts(pipeline, fast):
    found = pipeline.concepts("She has ALL, uses walking aids, and all is well.", fast=fast).concepts
    assert {each.text for each in found} == {"ALL"}
    assert all("leukemia" in each.name.lower() for each in found)


@both_speeds
def test_the_case_of_a_name_does_not(find, fast):
    found = find("ATRIAL FIBRILLATION. Atrial Fibrillation. atrial fibrillation.", fast=fast)
    assert names(found) == ["Atrial Fibrillation"] * 3


@both_speeds
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She had breast and ovarian cancer.", {"Breast Neoplasms", "Ovarian Neoplasms"}),
        ("He has chest, back, and abdominal pain.", {"Chest Pain", "Back Pain", "Abdominal Pain"}),
        ("Born with a cleft lip and palate.", {"Cleft Lip", "Cleft Palate"}),
        ("He has a fever and chest pain.", {"Fever", "Chest Pain"}),
    ],
)
def test_a_coordination_gives_each_concept(find, text, expected, fast):
    assert set(names(find(text, fast=fast))) == expected


@pytest.mark.parametrize(
    ("text", "terminology", "name", "method"),
    [
        ("Started atorvastatn 20 mg daily.", "drugs", "Atorvastatin", "approximate"),
        ("He was admitted with diverticulitus.", "mesh", "Diverticulitis", "approximate"),
        ("MRI showed a thinned corpus callosum.", "hpo", "Thin corpus callosum", "dense"),
    ],
)
def test_other_spellings_and_wordings(find, text, terminology, name, method):
    assert [(each.name, each.method) for each in find(text, terminology)] == [(name, method)]
    assert find(text, terminology, threshold=1) == []


def test_a_bare_body_part_is_not_its_abnormality(find):
    assert find("Cerebrospinal fluid and testis.", "hpo", candidates="both") == []


def test_an_inexact_match_takes_in_no_cue(find):
    assert flagged(find("Denies palpitations.", "hpo", candidates="both")) == {"palpitations": ["negated"]}


def test_a_disease_is_not_the_drug_that_treats_it(find):
    assert find("He has diabetes.", "drugs") == []


@pytest.mark.parametrize("candidates", ["auto", "both"])
@pytest.mark.parametrize("drug", ["brelvatuzumab", "tornafenib", "zelprastatin", "quinvoxacin"])
def test_an_unknown_drug_stays_unlinked(pipeline, drug, candidates):
    assert pipeline.concepts(f"Started {drug} last week.", candidates=candidates).concepts == []


def test_a_gene_symbol_needs_genetics_around_it_or_a_digit(find):
    def genes(text):
        return [each.text for each in find(text, "hpo") if each.type == "gene"]

    assert genes("She carries a variant in APC, and her son one in CFTR.") == ["APC", "CFTR"]
    assert genes("BRCA1 is pending.") == ["BRCA1"]
    assert genes("TOLD TO REST. HR 80.") == []


def test_offsets_count_the_text_as_sent(pipeline):
    text = "🙂 Crohn&#39;s dis\u00adease"
    [points], [units] = (
        pipeline.concepts(text, terminologies=["mesh"], offsets=offsets).concepts
        for offsets in ("codepoints", "utf16")
    )
    assert (points.name, points.text) == ("Crohn Disease", text[2:])
    assert (units.start, units.end) == (3, len(text) + 1)


def test_a_result_is_the_same_in_a_batch_and_after_a_restart(pipeline):
    text = "Some heartburn, possibly an ulcer. He has a cold and low mood."
    alone = pipeline.concepts(text)
    assert alone.concepts
    assert pipeline.concepts_batch(["No fever or chills today. " * 400, text])[1] == alone
    command = [sys.executable, "-m", "epicrisis", "concepts"]
    assert subprocess.check_output(command, input=text, text=True).strip() == alone.model_dump_json()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *" \n,.()/-🙂\u200bß",
                "&amp;",
                " and ",
                " or ",
                "chest pain",
                "N/V",
                "HTN",
                "MS",
                "RA",
                "ﬂu",
                "no ",
            ]
        )
    ).map("".join),
    st.sampled_from([{"fast": True}, {"candidates": "both", "pagerank": True}]),
)
def test_any_text_gives_sorted_spans_that_slice_it(pipeline, text, options):
    found = pipeline.concepts(text, **options).concepts
    assert all(each.text and text[each.start : each.end] == each.text for each in found)
    assert [each.start for each in found] == sorted(each.start for each in found)


def test_an_unknown_terminology_is_refused_with_those_that_are_served(pipeline):
    with pytest.raises(errors.InvalidRequestError, match="mesh, drugs, hpo, icd-10-cm"):
        pipeline.concepts("Gout.", terminologies=["snomed"])


def test_fast_and_the_tagger_exclude_each_other(pipeline):
    with pytest.raises(errors.InvalidRequestError, match="without the tagger"):
        pipeline.concepts("Gout.", fast=True, candidates="both")


@pytest.mark.parametrize("query", ["atrial fib", "ATRIAL FIBRILLATION", "atrial fibrilation", "HP:0005110"])
def test_type_ahead(pipeline, query):
    found = pipeline.search_concepts(query, terminologies=["hpo"], top_k=3).concepts
    assert found[0].id == "HP:0005110"
    assert len(found) <= 3


def test_look_up(pipeline):
    [term] = pipeline.lookup_concept("HP:0001250").concepts
    assert (term.name, term.terminology, term.parents) == ("Seizure", "hpo", ["HP:0012638"])
    assert "Seizures" in term.synonyms
    with pytest.raises(errors.NotFoundError):
        pipeline.lookup_concept("HP:9999999")


@both_speeds
@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Not on vitamin D. Has osteoporosis.", {"osteoporosis": []}),
        ("no hepatitis c. gout is present.", {"hepatitis c": ["negated"], "gout": []}),
        ("No H. Pylori or gastritis.", {"gastritis": ["negated"]}),
        ("She has non-ischemic cardiomyopathy.", {"cardiomyopathy": []}),
        ("Does not take medication for hypertension.", {"hypertension": []}),
    ],
)
def test_a_denial_reaches_only_its_object(pipeline, text, flags, fast):
    found = pipeline.concepts(text, fast=fast).concepts
    for name, expected in flags.items():
        named = flagged(each for each in found if each.text.endswith(name))
        assert {tuple(each) for each in named.values()} == {tuple(expected)}


@both_speeds
@pytest.mark.parametrize("terminology", ["mesh", "hpo", "icd-10-cm"])
def test_each_line_of_a_list_is_a_mention(find, terminology, fast):
    found = find("Complaints:\ncough\nheadache\nnausea\nvomiting\ndiarrhea", terminology, fast=fast)
    assert [each.text for each in found] == ["cough", "headache", "nausea", "vomiting", "diarrhea"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Diabetes mellitus, type 1.", "E10"),
        ("Diabetes (type 1).", "E10"),
        ("Chronic kidney disease (stage 4).", "N18.4"),
        ("Pneumonia, unspecified organism", "J18"),
    ],
)
def test_a_detail_that_comes_last_counts(find, text, code):
    [concept] = find(text, "icd-10-cm")
    assert concept.id.startswith(code)


@pytest.mark.parametrize(
    ("text", "terminology", "wrong"),
    [
        ("Non-insulin dependent diabetes.", "mesh", "Type 1"),
        ("She has increased appetite.", "icd-10-cm", "Anorexia"),
        ("She has weight gain.", "icd-10-cm", "Failure"),
        ("Penicillin gave her hives.", "icd-10-cm", "HIV"),
        ("Cellulitis of right leg.", "icd-10-cm", "finger"),
    ],
)
def test_a_name_that_says_otherwise_is_no_match(find, text, terminology, wrong):
    assert [name for name in names(find(text, terminology)) if wrong in name] == []


def test_a_predicate_completes_a_name(find):
    assert names(find("His bone age is markedly advanced.", "hpo")) == ["Accelerated skeletal maturation"]
    assert find("His bone age is not advanced.", "hpo", fast=True) == []


def test_a_bare_possessive_is_the_disease(find):
    assert names(find("He has Parkinson's.")) == ["Parkinson Disease"]


def test_a_heading_is_no_finding(find):
    assert [
        each for each in find("ALLERGIES:\nNo known drug allergies.", fast=True) if not each.negated
    ] == []
    assert flagged(find("Allergies: none", fast=True)) == {"Allergies": ["negated"]}


def test_blank_lines_are_read_through(find):
    assert names(find("Fever" + " \n" * 200_000 + "cough", fast=True)) == ["Fever", "Cough"]


@pytest.mark.parametrize(
    ("query", "name"), [("anae", "Anemia"), ("HTN", "Hypertension"), ("diab", "Diabetes Mellitus")]
)
def test_type_ahead_knows_spellings_abbreviations_and_what_is_common(pipeline, query, name):
    assert name in names(pipeline.search_concepts(query, terminologies=["mesh"], top_k=3).concepts)
