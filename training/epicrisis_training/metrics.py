"""How well predicted spans match labelled ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from pydantic import BaseModel

from epicrisis_shared.spans import Span
from epicrisis_training.documents import UNKNOWN, Document

PLACES = 4


class TypeScores(BaseModel):
    """Precision, recall and F1 are strict: start, end and type must all match."""

    precision: float
    recall: float
    f1: float
    hidden: float
    """The share of labelled spans with every letter and digit inside a prediction, of any type."""
    support: int
    """The number of labelled spans."""


class Scores(TypeScores):
    """Micro averages over all types."""

    kept: float
    """The share of unlabelled words that no prediction touches."""
    types: dict[str, TypeScores]


def score_spans(documents: Iterable[Document], tag: Callable[[str], list[Span]]) -> Scores:
    """A prediction that overlaps only `UNKNOWN` spans is neither right nor wrong."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    words = touched = 0
    for document in documents:
        text = document.text
        gold = {span[:3] for span in document.spans if span.type != UNKNOWN}
        found = {span[:3] for span in tag(text) if span.type not in document.unlabelled}
        real, covered = _mask(text, gold), _mask(text, found)
        labelled = _mask(text, (span[:3] for span in document.spans))
        for start, end, kind in found:
            if any(real[start:end]) or not any(labelled[start:end]):
                counts[kind].update(found=1, right=int((start, end, kind) in gold))
        for start, end, kind in gold:
            leaked = any(text[at].isalnum() and not covered[at] for at in range(start, end))
            counts[kind].update(gold=1, leaked=int(leaked))
        for word in re.finditer(r"\w+", text):
            if not any(labelled[word.start() : word.end()]):
                words += 1
                touched += any(covered[word.start() : word.end()])
    return Scores(
        **dict(_rates(sum(counts.values(), Counter()))),
        kept=round(1 - touched / max(words, 1), PLACES),
        types={kind: _rates(counts[kind]) for kind in sorted(counts)},
    )


def format_table(scores: Scores) -> str:
    """A Markdown table, aligned so that it also reads well in a terminal."""
    width = max(map(len, ["type", *scores.types]))

    def row(name: str, cells: Iterable[object]) -> str:
        return f"| {name:<{width}} | " + " | ".join(f"{cell:>9}" for cell in cells) + " |"

    columns = ["precision", "recall", "f1", "hidden", "support"]
    lines = [row("type", columns), row("-" * width, ["--------:"] * len(columns))]
    for name, part in [*scores.types.items(), ("all", scores)]:
        rates = (part.precision, part.recall, part.f1, part.hidden)
        lines.append(row(name, [*(f"{rate:.{PLACES}f}" for rate in rates), part.support]))
    return "\n".join([*lines, "", f"Other words kept: {scores.kept:.{PLACES}f}"])


def _mask(text: str, spans: Iterable[tuple[int, int, str]]) -> bytearray:
    mask = bytearray(len(text))
    for start, end, _ in spans:
        mask[start:end] = b"\1" * (end - start)
    return mask


def _rates(counts: Counter[str]) -> TypeScores:
    right, found, gold = counts["right"], counts["found"], counts["gold"]
    return TypeScores(
        precision=round(right / max(found, 1), PLACES),
        recall=round(right / max(gold, 1), PLACES),
        f1=round(2 * right / max(found + gold, 1), PLACES),
        hidden=round(1 - counts["leaked"] / max(gold, 1), PLACES),
        support=gold,
    )
