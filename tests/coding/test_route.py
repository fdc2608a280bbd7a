import json

import pytest

from epicrisis import Pipeline, Problem
from epicrisis_shared.errors import ConfigurationError, DataError, InvalidRequestError
from epicrisis_training.coder.titles import CodeTable
from epicrisis_training.coder.train import train_linear

NOTE = "Hypertension with CKD stage 3a. No pneumonia. Her father had colon cancer."
REPORT = "Biopsia: carcinoma ductal infiltrante de mama. Metástasis óseas. Se descarta melanoma."
SERVED = "icd-10-cm (en, es); icd-o-3 (es)"


def site_coder(folder, name="triage"):
    notes = [
        (f"Seen on day {day} with {word}.", [code])
        for day in range(9)
        for word, code in [("wheeze", "007"), ("rash", "NA")]
    ]
    train_linear(notes, folder, name=name, languages=["en"], table=CodeTable({"007": "Chest"}, {}))
    return folder


def test_the_reply_names_its_release_and_titles(server):
    reply = server.http.post("/codes", json={"text": NOTE}).json()
    assert (reply["system"], reply["release"], reply["language"]) == ("icd-10-cm", "2026 (April)", "en")
    titles = {each["code"]: each["title"] for each in reply["codes"] if each["assigned"] and each["billable"]}
    assert titles.keys() == {"I12.9", "N18.31", "Z80.0"}
    assert titles["N18.31"] == "Chronic kidney disease, stage 3a"


@pytest.mark.parametrize(
    "fields",
    [
        {"system": "icd-9"},
        {"language": "de"},
        {"system": "icd-o-3"},
        {"text": "Der Patient hat seit drei Tagen Fieber."},
    ],
)
def test_an_unknown_system_or_language_is_told_what_is_served(server, fields):
    response = server.http.post("/codes", json={"text": NOTE} | fields)
    assert response.status_code == 422
    assert SERVED in response.json()["detail"]


def test_top_k_cuts_the_ranking_and_without_it_no_assigned_code_is_lost(pipeline):
    diseases = """gout psoriasis asthma epilepsy migraine rosacea glaucoma tinnitus insomnia hypothyroidism
    anemia obesity    sarcoidosis fibromyalgia osteoporosis scoliosis
    vitiligo acne hemorrhoids cirrhosis endometriosis schizophrenia lupus"""
    text = ". ".join(diseases.split())
    everything = pipeline.codes(text, top_k=1000).codes
    assert pipeline.codes(text, top_k=3).codes == everything[:3]
    assigned = [each for each in everything if each.assigned]
    assert len(assigned) > 20
    assert [each for each in pipeline.codes(text).codes if each.assigned] == assigned


def test_every_interface_and_separate_services_give_the_same_reply(pipeline, serve, cli):
    text = f"😀 {NOTE}"
    expected = pipeline.codes(text, offsets="utf16").model_dump()
    assert json.loads(cli("codes", "--offsets", "utf16", stdin=text.encode()).stdout) == expected
    with (
        serve("--service", "coding") as coding,
        serve("--service", "concepts") as concepts,
        Pipeline(coding_url=coding.url, concepts_url=concepts.url) as gateway,
    ):
        assert gateway.codes(text, offsets="utf16").model_dump() == expected
        first, refused, last = gateway.codes_batch(
            [text, {"text": text, "system": "x"}, REPORT], offsets="utf16"
        )
        assert (first.model_dump(), type(refused), last.language) == (expected, Problem, "es")
        assert "/concepts/mentions" in coding.http.post("/codes", json={"text": text}).json()["detail"]


def test_given_mentions_take_the_place_of_the_taggers(pipeline):
    text = "Known hypothyroidsm."
    mention = {"start": 6, "end": 19, "type": "disease"}
    assert pipeline.codes(text, mentions=[mention]).codes[0].code == "E03.9"
    assert not any(each.assigned for each in pipeline.codes(text, mentions=[]).codes)
    with pytest.raises(InvalidRequestError, match=r"mentions\.0: .* within the text"):
        pipeline.codes(text, mentions=[mention | {"end": 21}])


def test_spanish_mentions_of_two_types_may_overlap(pipeline):
    text = "Paciente diagnosticado de adenocarcinoma de próstata, con anemia."
    found = {(each.type, text[each.start : each.end]) for each in pipeline.mentions(text).mentions}
    assert found == {
        ("morphology", "adenocarcinoma"),
        ("disease", "adenocarcinoma de próstata"),
        ("disease", "anemia"),
    }


def test_each_morphology_is_normalised_and_a_denied_one_is_not_assigned(pipeline):
    codes = pipeline.codes(REPORT, system="icd-o-3").codes[:3]
    assert {
        each.code: (each.reason, each.title, [REPORT[e.start : e.end] for e in each.evidence])
        for each in codes
    } == {
        "8500/3": ("documented", None, ["carcinoma ductal infiltrante"]),
        "8000/6": ("documented", None, ["Metástasis"]),
        "8720/3": ("negated", None, ["melanoma"]),
    }


def test_a_grade_joins_the_code_and_m0_is_no_metastasis(pipeline):
    codes = pipeline.codes(
        "Carcinoma epidermoide pobremente diferenciado. Estadio T2 N0 M0.", system="icd-o-3"
    ).codes
    assert [each.code for each in codes if each.assigned] == ["8070/33"]


@pytest.mark.parametrize(
    "table",
    [
        "8500/3\tDuctal\tD\n",
        '\ufeffTitles\r\n\r\nCodigo;Descriptor completo\r\n8500/3;"Ductal"\r\n',
        "code,title\n8500/3,Ductal",
    ],
)
def test_morphology_titles_come_from_the_sites_file(tmp_path, table):
    (path := tmp_path / "titles.csv").write_text(table, encoding="utf-8")
    with Pipeline(icd_o_titles=path) as pipeline:
        [code] = pipeline.codes("Carcinoma ductal infiltrante grado 2.", system="icd-o-3", top_k=1).codes
    assert (code.code, code.title) == ("8500/32", "Ductal")


def test_a_file_without_morphology_codes_is_refused(tmp_path):
    (path := tmp_path / "titles.csv").write_text("C50,Breast\n")
    with pytest.raises(DataError, match="8140/3"):
        Pipeline(icd_o_titles=path).codes("")


def test_a_sites_coder_is_served_under_its_name(tmp_path):
    with Pipeline(site_coder(tmp_path / "coder")) as pipeline:
        reply = pipeline.codes("Now a wheeze. No rash.", system="triage")
        codes = {each.code: (each.title, each.reason, each.evidence[0].start) for each in reply.codes}
        assert codes == {"007": ("Chest", "documented", 6), "NA": (None, "negated", 17)}
        with pytest.raises(InvalidRequestError, match=r"triage \(en\)"):
            pipeline.codes("Sibilancias.", system="triage", language="es")


def test_a_sites_coder_cannot_take_a_built_in_name(tmp_path):
    with pytest.raises(ConfigurationError, match="--name"):
        Pipeline(site_coder(tmp_path / "coder", "icd-10-cm"))
