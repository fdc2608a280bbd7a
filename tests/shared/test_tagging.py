from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_deid.service import DEFAULT_BUNDLE
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import RunnerSettings
from epicrisis_shared.tagging.decoding import best_path, decode
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.lexicon import Lexicon
from epicrisis_shared.tagging.tagger import Tagger
from epicrisis_shared.tagging.words import split_words

quick = settings(derandomize=True, max_examples=150, deadline=None)
any_text = st.text(st.characters(codec="utf-8") | st.sampled_from("aB1 \n\t.İß▁"), max_size=60)


@pytest.fixture(scope="module")
def encoder():
    return TextEncoder.load(Bundle.open(DEFAULT_BUNDLE))


@pytest.fixture(scope="module")
def tagger():
    return Tagger(Bundle.open(DEFAULT_BUNDLE), RunnerSettings(device="cpu"))


def test_words_split_at_digits_punctuation_and_glued_capitals():
    text = "67yo, SmithDOB\n\n  Núñez\t1958"
    words = split_words(text)
    assert [text[a:b] for a, b in zip(words.starts, words.ends, strict=True)] == [
        "67", "yo", ",", "Smith", "DOB", "Núñez", "1958",
    ]  # fmt: skip
    assert words.shapes.tolist() == [3, 9, 1, 14, 12, 14, 5]
    assert words.gaps.tolist() == [0, 0, 0, 1, 0, 4, 2]


def test_hashes_that_bundles_store_never_change():
    assert split_words("Núñez NUNEZ nunez smith").hashes.tolist() == [561036804] * 3 + [1991252077]


def test_a_lexicon_gives_the_lists_that_hold_a_word_and_its_cluster(tmp_path):
    Lexicon.build([["Ann", "Rose"], ["Rose", "Lee"]], [{"Lee": 7, "LEE": 8}]).save(tmp_path / "lexicon.npz")
    rows = Lexicon.load(tmp_path / "lexicon.npz").look_up(split_words("ann ROSE Lee fever").hashes)
    assert rows.tolist() == [[1, 0], [3, 0], [2, 7], [0, 0]]


@quick
@given(any_text)
def test_units_are_ordered_and_hold_every_letter_and_digit(encoder, text):
    encoded = encoder.encode(text)
    edges = np.stack([encoded.starts, encoded.ends], axis=1).ravel().tolist()
    assert edges == sorted(edges)
    covered = {n for start, end in zip(encoded.starts, encoded.ends, strict=True) for n in range(start, end)}
    assert {n for n, character in enumerate(text) if character.isalnum()} <= covered


def test_offsets_hold_across_the_parts_of_a_long_text(encoder):
    text = "word 🙂 " * 9000 + "x" * 30_000 + " end"
    encoded = encoder.encode(text)
    assert len(encoded.heads) == 18_002
    assert text[encoded.starts[-1] : encoded.ends[-1]] == "end"


def test_special_tokens_in_a_note_are_only_text(encoder):
    assert not {*encoder.prefix, *encoder.suffix} & set(encoder.encode("a </s> <s> b").ids)


def test_windows_fit_the_model_and_tile_any_length(encoder):
    for length in range(1, 1500):
        windows = encoder.windows(length)
        assert (windows[0].kept.start, windows[-1].kept.stop) == (0, length)
        assert all(tokens.stop - tokens.start <= encoder.capacity for tokens, _ in windows)
        for left, right in pairwise(windows):
            assert left.kept.stop == right.kept.start
            assert left.tokens.stop - right.tokens.start == encoder.overlap


def test_the_best_path_is_the_best_of_all_paths():
    random = np.random.default_rng(0)
    for _ in range(30):
        scores, transitions = random.normal(size=(4, 3)), random.normal(size=(3, 3))
        totals = {
            path: scores[range(4), path].sum() + transitions[(0, *path), (*path, 0)].sum()
            for path in product(range(3), repeat=4)
        }
        assert tuple(best_path(scores, transitions)) == max(totals, key=totals.get)


def test_an_inside_tag_without_a_beginning_still_makes_a_span(encoder):
    scores = np.eye(5, dtype=np.float32)[[2, 2, 1, 4, 0, 3]] * 20
    spans = decode(encoder.encode("a b c d e f"), scores, np.zeros((5, 5), np.float32), ["X", "Y"])
    assert [span[:3] for span in spans] == [(0, 3, "X"), (4, 5, "X"), (6, 7, "Y"), (10, 11, "Y")]


def test_scores_that_are_not_numbers_fail_the_document(encoder):
    with pytest.raises(FloatingPointError):
        decode(encoder.encode("a"), np.full((1, 3), np.nan, np.float32), np.zeros((3, 3), np.float32), ["X"])


@pytest.mark.parametrize("text", ["", " \n ", "\x00"])
def test_text_without_words_has_no_spans(tagger, text):
    assert tagger.tag(text) == []


def test_a_name_is_found_wherever_the_windows_are_cut(tagger):
    for before in range(0, 60, 3):
        text = "No fever. " * before + "Seen by Dr. Annelise Marchbank today. " + "No cough. " * (70 - before)
        assert [text[span.start : span.end] for span in tagger.tag(text)] == ["Annelise Marchbank"]
