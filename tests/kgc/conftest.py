"""A small invented clinic, trained once through the command line."""

import random

import pytest

from epicrisis import Pipeline


def clinic_triples():
    """Drugs of one class treat the same few diseases, so a missing triple can be told."""
    chance = random.Random(0)
    for drug in range(60):
        group = drug % 6
        yield f"drug{drug}", "in_class", f"class{group}"
        for disease in range(8 * group, 8 * group + 8):
            if (drug, disease) != (0, 0) and (disease < 8 or chance.random() < 0.8):
                yield f"drug{drug}", "treats", f"disease{disease}"
    yield "drug1", "treats", "disease47"  # A mistake.
    yield "drug0", "causes", "disease1"


NAMES = [
    ("drug0", "Álphazole", "drug"),
    ("drug0", "AZL", "drug"),
    ("drug2", "Twin", "drug"),
    ("drug3", "twin", "drug"),
    ("drug4", "Cold", "drug"),
    ("disease4", "Cold", "disease"),
    ("disease0", '=HYPERLINK("x")', "disease"),
    *((f"drug{n}", "", "drug") for n in range(60)),
    *((f"disease{n}", "", "disease") for n in range(48)),
    *((f"class{n}", "", "class") for n in range(6)),
]


@pytest.fixture(scope="session")
def clinic(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    (folder / "facts.tsv").write_text("".join("\t".join(row) + "\n" for row in clinic_triples()))
    rows = [("id", "name", "type"), *NAMES]
    (folder / "names.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    files = "--data", folder / "facts.tsv", "--names", folder / "names.tsv"
    done = cli("train", "kgc", *files, "--out", folder / "clinic")
    assert done.returncode == 0, done.stderr.decode()
    return folder / "clinic"


@pytest.fixture(scope="session")
def curator(clinic):
    with Pipeline(clinic) as running:
        yield running
