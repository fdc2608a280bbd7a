"""The built-in systems, trained on a few invented notes with the default embedder."""

import json
import shutil

from epicrisis_coding.service import DEFAULT_BUNDLES, Coder
from epicrisis_shared.schemas.codes import CodesRequest

RECIPE = """
folds = 2
embedder = {}
[icd_10_cm]
name = "diagnoses"
mentions = [{ path = "X.tsv", format = "codiesp" }]
[icd_o_3]
name = "tumours"
mentions = [{ path = "reports", format = "cantemist" }]
"""
# No index knows the first of each.
DIAGNOSES = {"zorbitis": "j45.909", "fiebre": "r50.9", "anemia": "d64.9", "gota": "m10.9", "tos": "r05"}
TUMOURS = {"zorboma": "8140/3", "melanoma": "8720/3", "metástasis": "8000/6"}


def write_corpora(root):
    (root / "text_files").mkdir()
    (root / "reports").mkdir()
    rows = []
    for number in range(300):
        words = [word for bit, word in enumerate(DIAGNOSES) if (number % 31 + 1) >> bit & 1]
        text = f"Caso {number}. Presenta {', '.join(words)}."
        (root / "text_files" / f"{number}.txt").write_text(text, encoding="utf-8")
        rows += [
            f"{number}\tDIAGNOSTICO\t{DIAGNOSES[w]}\t{w}\t{text.index(w)} {text.index(w) + len(w)}\n"
            for w in words
        ]
        tumour, code = list(TUMOURS.items())[number % 3]
        (root / "reports" / f"{number}.txt").write_text(f"Con {tumour}, caso {number}.", encoding="utf-8")
        labels = f"T1\tMORFOLOGIA 4 {4 + len(tumour)}\t{tumour}\n#1\tAnnotatorNotes T1\t{code}\n"
        (root / "reports" / f"{number}.ann").write_text(labels, encoding="utf-8")
    (root / "X.tsv").write_text("".join(rows), encoding="utf-8")


def test_trained_systems_remember_phrases_without_storing_them(cli, tmp_path):
    write_corpora(tmp_path)
    (tmp_path / "recipe.toml").write_text(RECIPE)
    out = shutil.copytree(DEFAULT_BUNDLES / "embedder", tmp_path / "out" / "embedder").parent
    run = cli("train", "systems", "--config", tmp_path / "recipe.toml", "--data", tmp_path, "--out", out)
    assert run.returncode == 0, run.stderr

    def best(text, system):
        request = CodesRequest(text=text, language="es", system=system, mentions=[])
        return Coder(built_in=out).codes(request).codes[0].code

    assert best("Presenta zorbitis.", "icd-10-cm") == "J45.909"
    assert best("Con zorboma.", "icd-o-3") == "8140/3"
    assert not any(b"zorb" in path.read_bytes() for path in out.glob("icd*/*"))


def test_a_built_in_system_is_evaluated_and_writes_a_submission(cli, tmp_path):
    notes = [
        {"id": "a", "text": "Gout.", "codes": ["m10.9"]},
        {"id": "b", "text": "Asthma.", "codes": ["X00"]},
    ]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
    run = cli(
        "evaluate",
        "--system",
        "icd-10-cm",
        "--data",
        tmp_path / "notes.jsonl",
        "--json",
        "--submission",
        tmp_path / "run.tsv",
    )
    assert json.loads(run.stdout).items() >= {"map": 0.5, "micro_f1": 0.5}.items()
    assert (tmp_path / "run.tsv").read_text().startswith("a\tM10.9\n")
