"""Scores, thresholds and submissions, and the commands that give them."""

import json

import pytest
from typer.testing import CliRunner

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import DataError
from epicrisis_training.cli import app
from epicrisis_training.coder.evaluation import evaluate_coder
from epicrisis_training.coder.notes import CodedNote
from epicrisis_training.coder.scoring import fit_threshold

NOTES = [CodedNote("one", ["A", "B", "Z"], "n1"), CodedNote("two", ["A"], "n2"), CodedNote("none", [], "n3")]
RANKINGS = {
    "one": [("A", 0.9, True), ("C", 0.8, True), ("B", 0.4, False)],
    "two": [("B", 0.3, False), ("A", 0.1, False)],
    "none": [("C", 0.2, True)],
}


def ranker(text, language):
    return RANKINGS[text]


def test_the_scores_are_those_worked_out_by_hand():
    assert evaluate_coder(ranker, NOTES).model_dump() == pytest.approx(
        {
            "notes": 3,
            "map": ((1 + 2 / 3) / 3 + 1 / 2) / 2,
            "micro_precision": 1 / 3,
            "micro_recall": 1 / 4,
            "micro_f1": 2 / 7,
            "macro_f1": (2 / 3) / 4,
        },
        abs=1e-4,
    )


def test_only_the_first_hundred_codes_count():
    ranking = [(str(n), 1.0, True) for n in range(101)]
    assert evaluate_coder(lambda *_: ranking, [CodedNote("", ["99", "100"])]).map == 0.005


def test_the_threshold_gives_the_best_f1_and_does_not_split_a_tie():
    assert fit_threshold(NOTES, list(RANKINGS.values())) == pytest.approx(0.05)
    tied = [("A", 0.9, True), *((code, 0.5, True) for code in "BCDEFG")]
    assert fit_threshold([CodedNote("", ["A", "B"])], [tied]) == pytest.approx(0.7)


def test_a_submission_lists_each_notes_codes_by_rank(tmp_path):
    evaluate_coder(ranker, NOTES, tmp_path / "run.tsv")
    assert (tmp_path / "run.tsv").read_bytes() == b"n1\tA\nn1\tC\nn1\tB\nn2\tB\nn2\tA\nn3\tC\n"


@pytest.mark.parametrize(("id", "cause"), [(None, "needs an `id`"), ("n1", "share an id")])
def test_a_submission_needs_distinct_ids(tmp_path, id, cause):
    with pytest.raises(DataError, match=cause):
        evaluate_coder(ranker, [NOTES[0], NOTES[1]._replace(id=id)], tmp_path / "run.tsv")


def test_the_commands_train_and_evaluate_a_coder(tmp_path):
    cases = [("gout", "m10"), ("asthma", "j45")] * 20
    data, out, run = tmp_path / "notes.csv", tmp_path / "site", tmp_path / "run.tsv"
    rows = (f"{n},The patient in bed {n} has {word},{code}\n" for n, (word, code) in enumerate(cases))
    data.write_text("id,text,codes\n" + "".join(rows))

    def invoke(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    assert (
        "34 notes to train on and 6 to tune on"
        in invoke("train", "coder", "--data", data, "--out", out).output
    )
    manifest = Bundle.open(out).manifest
    assert (manifest.name, manifest.labels, manifest.languages) == ("site", ["J45", "M10"], ["en"])
    scores = json.loads(
        invoke("evaluate", "--model", out, "--data", data, "--submission", run, "--json").stdout
    )
    assert (scores["map"], scores["micro_f1"]) == (1, 1)
    assert run.read_text().startswith("0\tM10\n0\tJ45\n1\tJ45\n")
