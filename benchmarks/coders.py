"""Trains each kind of coder on CodiEsp and compares them, then trains two on over 20,000 generated codes.

Times are CPU seconds of whole commands. A run that is started again keeps the rows that it finished.
"""

import argparse
import csv
import json
import resource
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import product
from pathlib import Path
from random import Random

from graph_runs import run
from timing import Row, describe_machine, print_table

from epicrisis_coding.classifiers import Classifier
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import RunnerSettings
from epicrisis_shared.terms import icd
from epicrisis_training.coder.evaluation import evaluate_coder, ranker_of
from epicrisis_training.coder.notes import read_notes

RECIPES = files("epicrisis_training") / "recipes"
TRANSFORMER, LSTM = (("--config", RECIPES / f"coder-{name}.toml") for name in ("transformer", "lstm"))
TOPICS, CODES_A_TOPIC, TOPICS_A_NOTE, CODES_OF_EACH, OTHER_WORDS = 750, 32, 2, 5, 8


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def train(out: Path, *options: object) -> tuple[Bundle, list[str]]:
    """The bundle, and the cells for its training time, peak memory and size."""
    record = out.with_suffix(".json")
    if not record.exists():
        started = cpu_seconds()
        _, peak = run("train", "coder", "--out", out, *options)
        record.write_text(json.dumps([cpu_seconds() - started, peak]))
    seconds, peak = json.loads(record.read_text())
    size = sum(file.stat().st_size for file in out.iterdir()) / 1e6
    return Bundle.open(out), [f"{seconds:.0f}", f"{peak:,.0f}", f"{size:.1f}"]


def measure(bundle: Bundle, data: Path) -> list[str]:
    """MAP, micro F1, macro F1, and characters a second on one thread."""
    notes, classifier = read_notes(data), Classifier(bundle, RunnerSettings(device="cpu", threads=1))
    started = time.process_time()
    scores = evaluate_coder(ranker_of(classifier), notes)
    rate = sum(len(note.text) for note in notes) / (time.process_time() - started)
    return [*(f"{each:.3f}" for each in (scores.map, scores.micro_f1, scores.macro_f1)), f"{rate:,.0f}"]


def write_table(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def compare(corpus: Path, work: Path) -> Iterator[Row]:
    entries = [(entry.id, entry.names[0], "".join(entry.parents)) for entry in icd.read().entries]
    titles = "--titles", write_table(work / "titles.csv", [("code", "title", "parent"), *entries])
    spanish, both = ("--data", corpus / "train/text_files"), ("--data", corpus / "train")
    members = "--member", work / "linear-all", "--member", work / "transformer"
    runs = {
        "linear-es": ("es", *spanish),
        "linear-both": ("es, en", *both),
        "linear-titles": ("es, titles", *spanish, *titles),
        "linear-all": ("es, en, titles", *both, *titles),
        "transformer": ("es, titles", *spanish, *titles, *TRANSFORMER),
        "x-transformer": ("es, titles", *spanish, *titles, *TRANSFORMER, "--model", "x-transformer"),
        "slstm": ("es", *spanish, *LSTM),
        "clstm": ("es, titles", *spanish, *titles, *LSTM),
        "ensemble": ("es, en, titles", *both, *titles, "--model", "ensemble", *members),
    }
    scores = "Dev MAP", "MAP", "Micro F1", "Macro F1", "Characters/s", "English MAP"
    yield "Kind", "Learned from", *scores, "Training, s", "Peak MB", "Bundle MB"
    for name, (sources, *options) in runs.items():
        bundle, costs = train(work / name, "--dev", corpus / "dev/text_files", *options)
        kind, dev = bundle.manifest.settings["model"], bundle.manifest.scores["dev"]["map"]
        test, english = (measure(bundle, corpus / "test" / each) for each in ("text_files", "text_files_en"))
        yield f"`{kind}`", sources, f"{dev:.3f}", *test, english[0], *costs


def rank_by_frequency(corpus: Path) -> str:
    counts = Counter(code for note in read_notes(corpus / "train/text_files") for code in note.codes)
    ranking = [(code, count, False) for code, count in counts.most_common()]
    scores = evaluate_coder(lambda text, language: ranking, read_notes(corpus / "test/text_files"))
    return f"Ranking codes by their frequency alone gives a MAP of {scores.map:.3f}."


def read_long_note(corpus: Path, work: Path) -> str:
    notes = read_notes(corpus / "train/text_files")
    text = "\n".join(note.text for note in notes)[:1_000_000]
    peaks = []
    for part in (text[:3000], text):
        data = write_table(work / "long.csv", [("text", "codes"), (part, notes[0].codes[0])])
        _, peak = run("evaluate", "--model", work / "ensemble", "--data", data)
        peaks.append(f"{peak:,.0f} MB on a note of {len(part):,} characters")
    return f"The ensemble peaks at {' and at '.join(peaks)}."


def generate(path: Path, count: int, seed: int) -> Path:
    """Each topic and each code has a made-up word. A note has a few codes of each of its topics."""
    syllables = ["".join(pair) for pair in product("bcdfglmnprst", "aeiou")]
    words = Random(0).sample(list(map("".join, product(syllables, repeat=3))), TOPICS * (CODES_A_TOPIC + 1))
    random, rows = Random(seed), [("text", "codes")]
    for _ in range(count):
        topics = random.sample(range(TOPICS), TOPICS_A_NOTE)
        codes = [
            t + TOPICS * (1 + n) for t in topics for n in random.sample(range(CODES_A_TOPIC), CODES_OF_EACH)
        ]
        text = [words[n] for n in topics + codes] + random.choices(syllables, k=OTHER_WORDS)
        rows.append((" ".join(random.sample(text, len(text))), " ".join(map(str, codes))))
    return write_table(path, rows)


def scale(work: Path) -> Iterator[Row]:
    sizes = enumerate((6000, 200, 200))
    data, dev, test = (generate(work / f"generated-{seed}.csv", count, seed) for seed, count in sizes)
    yield (
        "Kind",
        "Codes",
        "MAP",
        "Micro F1",
        "Macro F1",
        "Characters/s",
        "Training, s",
        "Peak MB",
        "Bundle MB",
    )
    for kind in ("linear", "x-transformer"):
        options = "--data", data, "--dev", dev, *TRANSFORMER, "--model", kind, "--epochs", 1
        bundle, costs = train(work / f"generated-{kind}", *options)
        yield f"`{kind}`", f"{len(bundle.manifest.labels):,}", *measure(bundle, test), *costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codiesp", type=Path, help="The folder with train, dev and test.")
    parser.add_argument("work", type=Path, help="A folder for the bundles.")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(describe_machine())
    print_table(compare(arguments.codiesp, arguments.work))
    print(
        "", rank_by_frequency(arguments.codiesp), read_long_note(arguments.codiesp, arguments.work), sep="\n"
    )
    print_table(scale(arguments.work))


if __name__ == "__main__":
    main()
