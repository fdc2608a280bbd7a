"""Documents as batches of labelled windows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.runner import Inputs
from epicrisis_shared.tagging.encoding import Encoded, TextEncoder
from epicrisis_training.documents import UNKNOWN, Document
from epicrisis_training.ner.recipe import Usage

# torch builds a kernel for each new shape, so batches come in few lengths.
LENGTH_STEP = 8
# No lexicon is complete, so the model also sees words without their entries.
_LEXICON_DROPOUT = 0.08


class Example(NamedTuple):
    inputs: Inputs
    targets: Inputs
    """For each unit, its `heads` token and its `allowed` tags."""


def allowed_tags(
    document: Document, encoded: Encoded, types: Sequence[str], unlabelled: Sequence[str]
) -> NDArray[np.bool_]:
    allowed = np.zeros((len(encoded.heads), 2 * len(types) + 1), bool)
    allowed[:, 0] = True
    # Where spans overlap the longer wins, and a decided one wins over an undecided one.
    spans = (span for span in document.spans if span.type in (UNKNOWN, *types))
    for span in sorted(spans, key=lambda span: (span.type != UNKNOWN, span.end - span.start)):
        first, last = encoded.ends.searchsorted(span.start, "right"), encoded.starts.searchsorted(span.end)
        allowed[first:last] = span.type == UNKNOWN
        if span.type != UNKNOWN and first < last:
            begin = 2 * types.index(span.type) + 1
            allowed[first, begin] = allowed[first + 1 : last, begin + 1] = True
    for begin in (2 * n + 1 for n, kind in enumerate(types) if kind in unlabelled):
        allowed[:, begin : begin + 2] |= allowed[:, :1]
    return allowed


def make_examples(
    documents: Iterable[tuple[Document, Usage]],
    encoder: TextEncoder,
    heads: Sequence[Sequence[str]],
    random: np.random.Generator,
) -> Iterator[Example]:
    """`heads` has the types of each head."""
    for document, usage in documents:
        encoded = encoder.encode(document.text)
        by_head = [allowed_tags(document, encoded, types, usage.unlabelled) for types in heads]
        allowed, may_be_outside = np.hstack(by_head), np.all([each[:, 0] for each in by_head], axis=0)
        dropped = random.random(len(encoded.heads) + 1) < _LEXICON_DROPOUT
        encoded.cues[dropped[encoded.heads.searchsorted(np.arange(len(encoded.ids)), "right")], 2:] = 0
        for tokens, _ in encoder.windows(len(encoded.ids)):
            units = slice(*encoded.heads.searchsorted([tokens.start, tokens.stop]))
            if units.start < units.stop and (
                not may_be_outside[units].all() or random.random() < usage.keep_empty
            ):
                places = encoded.heads[units] - tokens.start + len(encoder.prefix)
                yield Example(encoder.inputs(encoded, tokens), {"heads": places, "allowed": allowed[units]})


def make_batches(
    examples: Iterable[Example], budget: int, random: np.random.Generator
) -> list[list[Example]]:
    """Shuffled batches of like length, so that little is padding."""
    by_length = defaultdict(list)
    for example in examples:
        by_length[math.ceil(len(example.inputs["input_ids"]) / LENGTH_STEP) * LENGTH_STEP].append(example)
    batches = []
    for length, group in by_length.items():
        order = random.permutation(len(group))
        size = max(1, budget // length)
        batches += [[group[n] for n in order[first : first + size]] for first in range(0, len(group), size)]
    return [batches[n] for n in random.permutation(len(batches))]
