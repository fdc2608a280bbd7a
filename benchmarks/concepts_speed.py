"""Speed of `/concepts` against QuickUMLS, on the same dictionary and cores. Prints Markdown. Linux only.

Run it on an idle machine with the Python that has Epicrisis; `taskset` narrows the cores. QuickUMLS 1.4 lives
in its own environment, with en_core_web_sm and NLTK's stop words. It keeps its defaults (Jaccard 0.7, a
window of 5, the best match), on a lower-cased LevelDB index that its own installer builds. "Trimmed" also
switches off spaCy's parser and entity tagger: QuickUMLS has no option for that, and hardly uses them.

The notes are dealt into a warm-up and the rounds, and each row has a process of its own, so that Epicrisis's
throughput is that of notes it has not seen. It is not told their language. Latency is that of the default
settings and terminologies, on a text that is sent repeatedly.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import timing
from contenders import Setup, Worker, index, serve
from timing import CLIENTS, CORES, Rates, Row, Timer, peak, print_table

ONE_LINE = "No chest pain; takes metformin for type 2 diabetes, and her mother had breast cancer."
PEERS = {"QuickUMLS": "shipped", "QuickUMLS, trimmed": "trimmed"}
MODES = {"Epicrisis": False, "Epicrisis `fast`": True}
DISEASE_OR_SYNDROME = "T047"  # A semantic type that QuickUMLS accepts by default.


def parse_arguments() -> argparse.Namespace:
    parser = timing.new_parser(__doc__, characters=40_000)
    timing.add_concepts_options(parser)
    timing.add_long_option(parser)
    parser.add_argument("--quickumls-python", required=True, metavar="PATH")
    return parser.parse_args()


def write_rrf(dictionary: Mapping[str, Sequence[str]], folder: Path) -> None:
    """Fills only the fields that QuickUMLS reads. Ids are numbered, since one could hold a `|`."""
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as atoms,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as types,
    ):
        for number, names in enumerate(dictionary.values()):
            types.write(f"C{number:07}|{DISEASE_OR_SYNDROME}|\n")
            for name in names:
                preferred = "Y" if name == names[0] else "N"
                atoms.write(f"C{number:07}|ENG|||||{preferred}||||||||{name.replace('|', ' ')}||||\n")


def start_contenders(
    stack: ExitStack, peers: Sequence[Worker], dictionary: Setup, defaults: Setup
) -> dict[str, Timer]:
    timers: dict[str, Timer] = {}
    for name, method in PEERS.items():
        timers |= timing.peer_timers(peers, method, f"{name} ")
    for name, fast in MODES.items():
        timers |= timing.start(stack, replace(dictionary, fast=fast)).timers(f"{name} ")
        worker = stack.enter_context(Worker.of(replace(defaults, fast=fast), CORES[:1]))
        timers[f"{name} defaults"] = partial(worker.seconds, "batch")
    return timers


def compare(title: str, rates: Mapping[str, Rates]) -> Iterator[Row]:
    def row(name: str, way: str, detail: str = "") -> Row:
        base, cores = ("one", 1) if way in ("one", "defaults") else ("all", len(CORES))
        own = rates[f"{name} {way}"]
        compared = name in MODES and way != "defaults"
        ratios = [f"{own / rates[f'{peer} {base}']:.2f}x" if compared else "" for peer in PEERS]
        return name + detail, str(cores), str(own), *ratios

    yield title, "Cores", "Characters/s (range)", *(f"To {peer}" for peer in PEERS)
    for way in ("one", "all"):
        yield from (row(name, way) for name in PEERS)
        yield from (row(name, way, ", in-process") for name in MODES)
    yield from (row(name, "http", f", HTTP, {CLIENTS} clients") for name in MODES)
    yield from (row(name, "defaults", ", the default terminologies") for name in MODES)


def first_request(defaults: Setup, cache: str) -> Iterator[Row]:
    with serve(defaults) as server:
        yield f"Start to ready, {cache} cache", f"{server.start_seconds:.2f} s"
        yield f"First request, {cache} cache", f"{server.seconds([ONE_LINE]):.2f} s"
        yield f"Peak after it, {cache} cache", peak(server)


def main() -> None:
    arguments = parse_arguments()
    corpora = timing.deal_corpora(arguments)
    names = timing.read_dictionary(arguments.dictionary)
    print(timing.describe_machine(), f"The dictionary has {sum(map(len, names.values())):,} names.")

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_rrf(names, folder)
        dictionary = index(arguments.dictionary, folder / "dictionary").setup
        defaults = Setup("concepts", cache=folder / "cache")
        serving = [*first_request(defaults, "empty"), *first_request(defaults, "filled")]

        with ExitStack() as stack:
            peers = [
                stack.enter_context(Worker(arguments.quickumls_python, "quickumls", [core], [temporary]))
                for core in CORES
            ]
            timers = start_contenders(stack, peers, dictionary, defaults)
            for title, hands in corpora.items():
                print(f"\n{title}: {timing.describe_rounds(hands)}")
                print_table(compare(title, timing.throughput(timers, hands)))

        notes = timing.read_notes(arguments.notes)
        with serve(defaults) as server, Worker.of(defaults, CORES) as worker:
            worker.seconds("single", notes[:1])
            server.seconds(notes[:1])
            print_table(timing.latency(worker, server, ONE_LINE, notes, arguments.long, arguments.rounds))
            serving.append(("Peak after the longest note", peak(server)))
    print_table([("`epicrisis serve`, the default terminologies", "Measured"), *serving])


if __name__ == "__main__":
    main()
