from dataclasses import replace

import numpy as np
import pytest

from epicrisis_deid.service import DEFAULT_BUNDLE
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.screen import SCREEN, Screen

PROSE = "There is no swelling, and the pain does not radiate. "
VISIT = "She came with wanjiru from Tiverton on 3 May. "


@pytest.fixture(scope="module")
def parts():
    bundle = Bundle.open(DEFAULT_BUNDLE)
    return Screen.load(bundle.file(SCREEN), **bundle.manifest.settings["screen"]), TextEncoder.load(bundle)


def test_plain_prose_is_passed_over_and_dense_text_is_read_whole(parts):
    screen, encoder = parts
    assert 0 < screen.select(encoder.encode(PROSE * 20 + VISIT)).mean() < 0.2
    assert screen.select(encoder.encode(VISIT * 5 + PROSE)).all()
    assert len(screen.select(encoder.encode(""))) == 0


def test_a_broken_screen_passes_nothing_over(parts):
    screen, encoder = parts
    broken = replace(screen, weights={**screen.weights, "out": screen.weights["out"] * np.nan})
    assert broken.select(encoder.encode(PROSE * 5)).all()


@pytest.mark.parametrize("before", [0, 1, 40, *range(125, 150, 3), 300])
def test_identifiers_are_found_anywhere_in_plain_prose(pipeline, before):
    hidden = "She came with [NAME] from [LOCATION] on [DATE]. "
    reply = pipeline.deidentify(PROSE * before + VISIT + PROSE * (300 - before))
    assert reply.text == PROSE * before + hidden + PROSE * (300 - before)
