"""Speed of de-identification against Presidio, on the same cores. Prints Markdown. Linux only.

Run it on an idle machine with the Python that has Epicrisis; `taskset` narrows the cores. Presidio lives in
its own environment, with presidio-analyzer, presidio-anonymizer and en_core_web_lg.

The notes are dealt into a warm-up and the rounds, so that Epicrisis's throughput is that of notes it has not
seen. Presidio is told their language; Epicrisis, with its default settings, is not.
"""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from statistics import median

import timing
from contenders import Setup, Worker, serve, shared_seconds
from timing import CLIENTS, CORES, Hands, Row, Running, peak, print_table

ONE_LINE = "Mrs Ada Whitlock, 67, was seen in Leeds on 14 March; write to ada@example.org."


def parse_arguments() -> argparse.Namespace:
    parser = timing.new_parser(__doc__, characters=120_000)
    timing.add_long_option(parser)
    parser.add_argument("--presidio-python", required=True, metavar="PATH")
    parser.add_argument("--model", metavar="DIR", help="a bundle in place of the default")
    return parser.parse_args()


def compare(peers: Sequence[Worker], ours: Running, hands: Hands) -> Iterator[Row]:
    shared_seconds(peers, "single", hands[0])
    for peer in peers:
        peer.seconds("single", [ONE_LINE])  # The list of domain suffixes loads at the first address.
    method = min(("single", "batch"), key=lambda method: shared_seconds(peers, method, hands[0]))
    presidio = "Presidio (batch engine)" if method == "batch" else "Presidio (a note at a time)"
    rates = timing.throughput(timing.peer_timers(peers, method, "peer ") | ours.timers(), hands)

    yield "Throughput", "Cores", "Characters/s (range)", "Ratio"
    for name, cores in (("one", "1"), ("all", str(len(CORES)))):
        theirs = rates[f"peer {name}"]
        yield presidio, cores, str(theirs), ""
        yield "Epicrisis, in-process", cores, str(rates[name]), f"{rates[name] / theirs:.2f}x Presidio"
    share = f"{rates['http'] / rates['all']:.0%} of in-process"
    yield f"Epicrisis, HTTP, {CLIENTS} clients", str(len(CORES)), str(rates["http"]), share


def start_up(setup: Setup, repeats: int) -> Iterator[Row]:
    seconds, memory = [], []
    for _ in range(repeats):
        with serve(setup) as server:
            seconds.append(server.start_seconds)
            memory.append(server.megabytes("VmRSS"))
    yield "`epicrisis serve`", "Measured"
    yield "Start to ready", f"{median(seconds):.2f} s"
    yield "Resident memory at ready", f"{median(memory):.0f} MB"


def main() -> None:
    arguments = parse_arguments()
    notes = timing.read_notes(arguments.notes)
    hands = timing.deal(notes, arguments.rounds, arguments.characters)
    setup = Setup("deidentify", [arguments.model] if arguments.model else [])
    print(timing.describe_machine(), timing.describe_rounds(hands))
    serving = list(start_up(setup, arguments.rounds))

    with ExitStack() as stack:
        ours = timing.start(stack, setup)
        peers = [stack.enter_context(Worker(arguments.presidio_python, "presidio", [core])) for core in CORES]
        print_table(compare(peers, ours, hands))
        serving.append((f"Peak with {CLIENTS} clients", peak(ours.server)))
        print_table(
            timing.latency(ours.all_cores, ours.server, ONE_LINE, notes, arguments.long, arguments.rounds)
        )
        serving.append(("Peak after the longest note", peak(ours.server)))
    print_table(serving)


if __name__ == "__main__":
    main()
