from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.spans import Span
from epicrisis_training.documents import UNKNOWN, Document, Piece
from epicrisis_training.metrics import format_table, score_spans

NOTE = Document(
    "Ann Lee saw Bo on 3/14 at home", (Span(0, 7, "NAME"), Span(12, 14, "NAME"), Span(18, 22, "DATE"))
)


def score(document, *found):
    return score_spans([document], lambda text: [Span(*span, score=0.7) for span in found])


def test_strict_scores_overall_and_by_type():
    scores = score(NOTE, (0, 3, "NAME"), (12, 14, "NAME"), (18, 22, "ID"), (26, 28, "NAME"))
    assert scores.model_dump() == {
        "precision": 0.25,
        "recall": 0.3333,
        "f1": 0.2857,
        "hidden": 0.6667,
        "kept": 0.75,
        "support": 3,
        "types": {
            "DATE": {"precision": 0, "recall": 0, "f1": 0, "hidden": 1, "support": 1},
            "ID": {"precision": 0, "recall": 0, "f1": 0, "hidden": 1, "support": 0},
            "NAME": {"precision": 0.3333, "recall": 0.5, "f1": 0.4, "hidden": 0.5, "support": 2},
        },
    }


def test_hidden_needs_only_letters_and_digits_covered():
    scores = score(NOTE, (0, 3, "NAME"), (4, 7, "NAME"), (12, 14, "ID"), (18, 19, "DATE"), (20, 22, "DATE"))
    assert (scores.hidden, scores.kept, scores.f1) == (1, 1, 0)


def test_scores_are_micro_averages_over_documents():
    other = Document("Cy left", (Span(0, 2, "NAME"),))
    scores = score_spans(iter([NOTE, other]), lambda text: [Span(0, 2, "NAME")] if text == other.text else [])
    assert (scores.precision, scores.recall, scores.f1, scores.support) == (1, 0.25, 0.4, 4)


def test_unknown_spans_count_neither_way():
    note = Document("Ann of Ohio left", (Span(0, 3, "NAME"), Span(7, 11, UNKNOWN)))
    assert score(note, (0, 3, "NAME"), (7, 11, "LOCATION")) == score(note, (0, 3, "NAME"))
    assert score(note, (0, 3, "NAME")).f1 == 1


def test_an_unknown_span_excuses_nothing_else():
    note = Document("Ann of Ohio left", (Span(0, 3, "NAME"), Span(7, 11, UNKNOWN)))
    assert score(note, (0, 3, "NAME"), (2, 11, "LOCATION")).precision == 0.5
    spilled = score(note, (0, 3, "NAME"), (7, 16, "LOCATION"))
    assert (spilled.precision, spilled.kept) == (1, 0.5)


def test_nothing_to_score():
    scores = score(Document(""))
    assert (scores.f1, scores.hidden, scores.kept, scores.support, scores.types) == (0, 1, 1, 0, {})


def test_table():
    assert format_table(score(NOTE, (0, 7, "NAME"), (26, 30, "NAME"))).splitlines() == [
        "| type | precision |    recall |        f1 |    hidden |   support |",
        "| ---- | --------: | --------: | --------: | --------: | --------: |",
        "| DATE |    0.0000 |    0.0000 |    0.0000 |    0.0000 |         1 |",
        "| NAME |    0.5000 |    0.5000 |    0.5000 |    0.5000 |         2 |",
        "| all  |    0.5000 |    0.3333 |    0.4000 |    0.3333 |         3 |",
        "",
        "Other words kept: 0.7500",
    ]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.builds(Piece, st.text("ab1 .", min_size=1), st.sampled_from(["O", "NAME", UNKNOWN]))))
def test_the_labels_themselves_score_perfectly(pieces):
    note = Document.join([Piece("Ann", "NAME"), *pieces])
    scores = score_spans([note], lambda text: list(note.spans))
    assert (scores.f1, scores.hidden, scores.kept) == (1, 1, 1)
