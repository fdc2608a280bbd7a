"""Speed of `/codes`, mentions included, against multilingual BERT in PyTorch. Prints Markdown. Linux only.

Run it on an idle machine, with the `train` extra installed; `taskset` narrows the cores.
BERT only reads the notes: fp32, no head, and unpadded windows of 128 tokens that do not overlap.

The notes are dealt into a warm-up and the rounds, and each row has a process of its own, so that Epicrisis's
throughput is that of notes it has not seen. It is not told their language.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import timing
from concepts_speed import first_request
from contenders import Setup, Worker, serve
from timing import CLIENTS, CORES, Rates, Row, peak, print_table
from transformers import AutoModel, AutoTokenizer

BERT = "google-bert/bert-base-multilingual-cased"
ONE_LINE = "Hypertension with CKD stage 3a. No pneumonia. Her father had colon cancer."
CORPORA = {
    "CodiEsp, Spanish": ("codiesp/dev/text_files", "icd-10-cm"),
    "CodiEsp, English": ("codiesp/dev/text_files_en", "icd-10-cm"),
    "CANTEMIST": ("cantemist/dev-set2/cantemist-norm", "icd-o-3"),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpora", type=Path, required=True, help="holds codiesp and cantemist")
    parser.add_argument("--rounds", type=timing.positive, default=3, help="default: %(default)s")
    parser.add_argument("--characters", type=timing.positive, default=16_000, help="the most in a round")
    timing.add_long_option(parser)
    return parser.parse_args()


def read_folder(folder: Path) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.txt"))]


def compare(title: str, rates: Mapping[str, Rates]) -> Iterator[Row]:
    yield title, "Cores", "Characters/s (range)", "To BERT"
    for way, cores in (("one", 1), ("all", len(CORES))):
        yield "BERT", str(cores), str(rates[f"bert {way}"]), ""
        yield "In-process", str(cores), str(rates[way]), f"{rates[way] / rates[f'bert {way}']:.1f}x"
    yield (
        f"HTTP, {CLIENTS} clients",
        str(len(CORES)),
        str(rates["http"]),
        f"{rates['http'] / rates['bert all']:.1f}x",
    )


def main() -> None:
    arguments = parse_arguments()
    print(timing.describe_machine())
    with TemporaryDirectory() as cache, TemporaryDirectory() as bert:
        for kind in (AutoTokenizer, AutoModel):  # The workers may not use the network.
            kind.from_pretrained(BERT).save_pretrained(bert)
        setup = Setup("codes", cache=Path(cache))
        serving = [*first_request(setup, "empty"), *first_request(setup, "filled")]
        with ExitStack() as outer:
            peers = [outer.enter_context(Worker(sys.executable, "bert", [core], [bert])) for core in CORES]
            for title, (folder, system) in CORPORA.items():
                hands = timing.deal(
                    read_folder(arguments.corpora / folder), arguments.rounds, arguments.characters
                )
                with ExitStack() as stack:
                    timers = timing.start(stack, replace(setup, system=system)).timers()
                    rates = timing.throughput(timing.peer_timers(peers, "batch", "bert ") | timers, hands)
                print(f"\n{title}: {timing.describe_rounds(hands)}")
                print_table(compare(title, rates))

        notes = read_folder(arguments.corpora / CORPORA["CodiEsp, English"][0])
        with serve(setup) as server, Worker.of(setup, CORES) as worker:
            worker.seconds("single", notes[:1])
            server.seconds(notes[:1])
            print_table(timing.latency(worker, server, ONE_LINE, notes, arguments.long, arguments.rounds))
            serving.append(("Peak after the longest note", peak(server)))
    print_table([("`epicrisis serve`", "Measured"), *serving])


if __name__ == "__main__":
    main()
