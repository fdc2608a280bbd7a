"""Text as a tagger sees it: tokens with their cues, cut into overlapping windows."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.tagging.lexicon import Lexicon
from epicrisis_shared.tagging.words import Ints, split_words

_TOKENIZER, _LEXICON = "tokenizer.json", "lexicon.npz"
# The tokenizer needs hundreds of bytes a character, so it gets long texts in parts, cut before a space.
_PART = re.compile(r".{1,20000}(?!\S)|.{1,20000}", re.DOTALL)


@dataclass(frozen=True)
class Encoded:
    """Labels go on units: words, or runs of words that the tokenizer does not tell apart."""

    ids: Ints
    cues: Ints
    """For each token, its word's shape, the gap before it, and its word's row of the lexicon."""
    heads: Ints
    """For each unit, the token that carries its label."""
    starts: Ints
    ends: Ints


class Window(NamedTuple):
    """Tokens that run together, and those among them that this window sees best."""

    tokens: slice
    kept: slice


class TextEncoder:
    def __init__(self, tokenizer: Tokenizer, lexicon: Lexicon, window: int, overlap: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "</s>" or "[SEP]" in a note is only text.
        self.tokenizer, self.lexicon, self.window, self.overlap = tokenizer, lexicon, window, overlap
        probe = tokenizer.encode("a")
        content = np.flatnonzero(np.array(probe.special_tokens_mask) == 0)
        self.prefix = np.array(probe.ids[: content[0]], np.int64)
        self.suffix = np.array(probe.ids[content[-1] + 1 :], np.int64)
        self.capacity = window - len(self.prefix) - len(self.suffix)

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        settings = bundle.manifest.settings
        tokenizer = Tokenizer.from_file(str(bundle.file(_TOKENIZER)))
        return cls(tokenizer, Lexicon.load(bundle.file(_LEXICON)), settings["window"], settings["overlap"])

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / _TOKENIZER), pretty=False)
        self.lexicon.save(folder / _LEXICON)

    def encode(self, text: str) -> Encoded:
        words = split_words(text)
        ids, offsets = self._tokenize(text)
        # A token's offset may lie on the space before its word. Space after the last word has no word.
        word = np.searchsorted(words.ends, offsets, side="right")
        ids, offsets, word = (array[word < len(words.ends)] for array in (ids, offsets, word))
        # Of the tokens at a word's start the last says most: those before it are bare space marks.
        opening = np.flatnonzero(offsets <= words.starts[word])
        heads = opening[np.diff(word[opening], append=len(words.ends)) > 0]
        gaps = np.zeros_like(ids)
        gaps[heads] = words.gaps[word[heads]]
        cues = np.column_stack([words.shapes[word], gaps, self.lexicon.look_up(words.hashes)[word]])
        last_words = np.append(word[heads], len(words.ends))[1:] - 1
        return Encoded(ids, cues, heads, words.starts[word[heads]], words.ends[last_words])

    def windows(self, length: int) -> list[Window]:
        """The fewest windows that cover `length` tokens, equally long. Their kept parts tile the whole."""
        if length == 0:
            return []
        count = max(1, math.ceil((length - self.overlap) / (self.capacity - self.overlap)))
        margin = self.overlap // 2
        cuts = [0, *(margin + (length - 2 * margin) * n // count for n in range(1, count)), length]
        return [
            Window(slice(max(0, first - margin), min(length, last + margin)), slice(first, last))
            for first, last in pairwise(cuts)
        ]

    def inputs(self, encoded: Encoded, tokens: slice) -> dict[str, Ints]:
        ids = np.concatenate([self.prefix, encoded.ids[tokens], self.suffix])
        cues = np.zeros((len(ids), encoded.cues.shape[1]), np.int64)
        cues[len(self.prefix) : len(ids) - len(self.suffix)] = encoded.cues[tokens]
        return {"input_ids": ids, "cues": cues}

    def _tokenize(self, text: str) -> tuple[Ints, Ints]:
        ids: list[int] = []
        offsets: list[int] = []
        for part in _PART.finditer(text):
            # Unlike `encode`, this releases the GIL.
            [encoding] = self.tokenizer.encode_batch([part[0]], add_special_tokens=False)
            ids += encoding.ids
            base = part.start()
            offsets += [base + start for start, _ in encoding.offsets]
        return np.array(ids, np.int64), np.array(offsets, np.int64)
