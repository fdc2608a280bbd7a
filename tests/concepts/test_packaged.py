import bz2
import pickle
import re
import sys
from functools import cache
from pathlib import Path

import pytest

from epicrisis_concepts.sources.packaged import PACKAGED, package_version
from epicrisis_shared.errors import ConfigurationError, DataError
from epicrisis_shared.terms.icd_phrases import plain_phrases
from epicrisis_shared.terms.packages import package_file, read_pickle


@pytest.fixture(scope="module")
def read():
    return cache(lambda name: PACKAGED[name]())


def named(source, name):
    return [entry for entry in source.entries if name.lower() in map(str.lower, entry.names)]


@pytest.mark.parametrize(
    ("name", "fewest", "types", "id_form"),
    [
        ("mesh", 5_000, {"disease", "phenotype"}, r"[CF]\d\d(\.\d{3})*"),
        ("drugs", 19_000, {"chemical"}, r"DB\d{5}|drug:\w+(-\w+)*"),
        ("hpo", 36_000, {"disease", "phenotype", "gene"}, r"(HP|OMIM|ORPHA|DECIPHER|NCBIGene):\d+"),
        ("icd-10-cm", 46_000, {"disease", "phenotype", "external cause", "factor"}, r"[A-Z]\w\w(\.\w{1,4})?"),
    ],
)
def test_each_is_a_sound_source(read, name, fewest, types, id_form):
    source = read(name)
    ids = {entry.id for entry in source.entries}
    assert len(ids) == len(source.entries) >= fewest
    assert {entry.type for entry in source.entries} == types
    for entry in source.entries:
        assert re.fullmatch(id_form, entry.id)
        assert len(set(entry.names)) == len(entry.names) > 0
        assert all(text and text == " ".join(text.split()) for text in entry.names)
        assert all(parent in ids and parent != entry.id for parent in entry.parents)
    assert source.languages == ["en"]
    assert source.release
    assert source.credits
    assert re.fullmatch(r"[\d.]+", package_version(name))
    assert not [module for module in sys.modules if re.match(r"pyhpo|simple_icd|\w+_named_entity", module)]


@pytest.mark.parametrize(
    ("terminology", "name", "id", "kind"),
    [
        ("mesh", "hypertension", "C14.907.489", "disease"),
        ("mesh", "pain", "C23.888.592.612", "phenotype"),
        ("mesh", "anxiety", "F01.470.132", "phenotype"),
        ("mesh", "diabetes mellitus", "C18.452.394.750", "disease"),
        ("drugs", "tylenol", "DB00316", "chemical"),
        ("drugs", "caffeine", "DB00201", "chemical"),
        ("drugs", "inderal", "DB00571", "chemical"),
        ("drugs", "lidoderm", "DB00281", "chemical"),
        ("drugs", "bactrim", "drug:trimethoprim-sulfamethoxazole", "chemical"),
        ("hpo", "high blood pressure", "HP:0000822", "phenotype"),
        ("hpo", "FBN1", "NCBIGene:2200", "gene"),
        ("hpo", "Developmental and epileptic encephalopathy 96", "OMIM:619340", "disease"),
        ("icd-10-cm", "essential hypertension", "I10", "disease"),
        ("icd-10-cm", "hypertension", "I10", "disease"),
        ("icd-10-cm", "pneumonia", "J18.9", "disease"),
        ("icd-10-cm", "polyneuropathy", "G62.9", "disease"),
        ("icd-10-cm", "abrasion", "T14.8", "disease"),
        ("icd-10-cm", "fever", "R50.9", "phenotype"),
        ("icd-10-cm", "unemployment", "Z56.0", "factor"),
    ],
)
def test_a_name_lands_on_its_entry_alone(read, terminology, name, id, kind):
    assert [(entry.id, entry.type) for entry in named(read(terminology), name)] == [(id, kind)]


@pytest.mark.parametrize(
    ("terminology", "name"),
    [
        ("mesh", "love"),
        ("drugs", "rice"),
        ("drugs", "website=dailymed"),
        ("hpo", "Phenotypic abnormality"),
        ("hpo", "Autosomal dominant inheritance"),
        ("hpo", "-"),
        ("icd-10-cm", "Conditions classifiable to C25"),
    ],
)
def test_what_is_not_a_concept_is_left_out(read, terminology, name):
    assert named(read(terminology), name) == []


def test_mesh_keeps_every_place_in_the_tree(read):
    [stroke] = named(read("mesh"), "stroke")
    assert (stroke.id, stroke.names[0], stroke.codes) == (
        "C10.228.140.300.775",
        "Stroke",
        ["C14.907.253.855"],
    )
    assert stroke.parents == [named(read("mesh"), "cerebrovascular disorders")[0].id]
    assert "AIDS" in named(read("mesh"), "aids")[0].names


def test_an_icd_title_stays_first(read):
    [entry] = named(read("icd-10-cm"), "pneumonia")
    assert (entry.names[0], entry.parents) == ("Pneumonia, unspecified organism", ["J18"])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Essential (primary) hypertension", ["Essential hypertension", "Essential primary hypertension"]),
        ("Rash (acute)(mild) NOS", [f"Rash{a}{b}" for a in ("", " acute", " mild") for b in (" NOS", "")]),
        ("Bruise of toe(s)", ["Bruise of toe", "Bruise of toes"]),
        ("Unspecified rash", ["Unspecified rash", "rash"]),
        ("Rash, unspecified, left", ["Rash, unspecified, left", "Rash, left"]),
        ("Rash, unspecified hip", ["Rash, unspecified hip"]),
        ("Raised heart rate [HR] at rest", ["Raised heart rate at rest", "Raised HR at rest"]),
        ("Cut of descending [left] colon", ["Cut of descending colon", "Cut of left colon"]),
        ("Rubella [German measles]", ["Rubella", "German measles"]),
        ("Cut of face [any part]", ["Cut of face"]),
    ],
)
def test_icd_conventions(written, expected):
    assert plain_phrases(written) == expected


def test_a_pickle_that_refers_to_code_is_refused(tmp_path):
    path = tmp_path / "names.pkl.bz2"
    path.write_bytes(bz2.compress(pickle.dumps({"name": Path("x")})))
    with pytest.raises(DataError, match="refers to code"):
        read_pickle(path)


def test_a_missing_package_is_named():
    with pytest.raises(ConfigurationError, match="no-such-package"):
        package_file("no-such-package", "*.xml")
