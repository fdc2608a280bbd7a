"""Speed of de-identification against Presidio, on the same cores. Prints Markdown. Linux only.

Run it on an idle machine with the Python that has Epicrisis; `taskset` narrows the cores. Presidio lives in
its own environment, with presidio-analyzer, presidio-anonymizer and en_core_web_lg.

The notes are dealt into a warm-up and the rounds, so that Epicrisis's throughput is that of notes it has not
seen. Presidio is told their language; Epicrisis, with its default settings, is not.
"""

import argparse
import csv
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from contenders import Server, Worker, command_seconds, serve, shared_seconds

CLIENTS = 8
MOST_NOTES_A_ROUND = 256  # The limit on a batch.
TIMED_ONCE_FROM = 500_000
ONE_LINE = "Mrs Ada Whitlock, 67, was seen in Leeds on 14 March; write to ada@example.org."

Row = Sequence[str]
Timer = Callable[[Sequence[str]], float]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--notes", type=Path, nargs="+", required=True, metavar="CSV", help="with a column `note`")
    add("--presidio-python", required=True, metavar="PATH")
    add("--model", metavar="DIR", help="a bundle in place of the default")
    add("--rounds", type=int, default=3, help="default: %(default)s")
    add("--characters", type=int, default=120_000, help="the most in a round; default: %(default)s")
    add("--long", type=int, nargs="*", default=[100_000, 1_000_000], help="lengths; default: %(default)s")
    arguments = parser.parse_args()
    if min(arguments.rounds, arguments.characters, *arguments.long) < 1:
        parser.error("--rounds, --characters and --long must be positive")
    return arguments


def read_notes(paths: Sequence[Path]) -> list[str]:
    notes = []
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            rows = csv.DictReader(lines)
            if "note" not in (rows.fieldnames or ()):
                sys.exit(f"{path} has no column `note`.")
            notes += [row["note"] for row in rows if row["note"]]
    return list(dict.fromkeys(notes))


def deal(notes: Sequence[str], hands: int, characters: int) -> list[list[str]]:
    dealt = []
    for first in range(hands):
        hand = notes[first::hands][:MOST_NOTES_A_ROUND]
        totals = accumulate(map(len, hand))
        dealt.append([note for note, total in zip(hand, totals, strict=True) if total <= characters])
    if not all(dealt):
        sys.exit("A round would have no notes. Give more notes, more --characters or fewer --rounds.")
    return dealt


def throughput(timers: dict[str, Timer], rounds: Sequence[Sequence[str]]) -> dict[str, list[float]]:
    """Characters a second in each round. The order turns, so that drift in the machine favours nobody."""
    rates: dict[str, list[float]] = {name: [] for name in timers}
    for number, notes in enumerate(rounds):
        print(f"Round {number + 1} of {len(rounds)}", file=sys.stderr)
        for name in reversed(timers) if number % 2 else timers:
            rates[name].append(sum(map(len, notes)) / timers[name](notes))
    return rates


def compare(
    peers: Sequence[Worker], one: Worker, every: Worker, server: Server, hands: Sequence[Sequence[str]]
) -> Iterator[Row]:
    warm_up, *rounds = hands
    shared_seconds(peers, "single", warm_up)
    for peer in peers:
        peer.seconds("single", [ONE_LINE])  # The list of domain suffixes loads at the first address.
    method = min(("single", "batch"), key=lambda method: shared_seconds(peers, method, warm_up))
    presidio = "Presidio (batch engine)" if method == "batch" else "Presidio (a note at a time)"
    ours: dict[str, Timer] = {
        "one": partial(one.seconds, "batch"),
        "all": partial(every.seconds, "batch"),
        "http": partial(server.seconds, clients=CLIENTS),
    }
    for timer in ours.values():
        timer(warm_up)
    theirs: dict[str, Timer] = {
        "peer one": partial(peers[0].seconds, method),
        "peer all": partial(shared_seconds, peers, method),
    }
    rates = throughput(theirs | ours, rounds)

    def rate(name: str) -> str:
        return f"{median(rates[name]):,.0f} ({min(rates[name]):,.0f} to {max(rates[name]):,.0f})"

    def ratio(name: str, base: str) -> float:
        return median(a / b for a, b in zip(rates[name], rates[base], strict=True))

    yield "Throughput", "Cores", "Characters/s (range)", "Ratio"
    for name, cores in (("one", "1"), ("all", str(len(peers)))):
        yield presidio, cores, rate(f"peer {name}"), ""
        yield "Epicrisis, in-process", cores, rate(name), f"{ratio(name, f'peer {name}'):.2f}x Presidio"
    share = f"{ratio('http', 'all'):.0%} of in-process"
    yield f"Epicrisis, HTTP, {CLIENTS} clients", str(len(peers)), rate("http"), share


def latency(
    timers: dict[str, Timer], notes: Sequence[str], long: Sequence[int], repeats: int
) -> Iterator[Row]:
    joined = "\n\n".join(notes)
    samples = {"One line": ONE_LINE, "A usual note": sorted(notes, key=len)[len(notes) // 2]}
    lengthy = [("Notes joined", (joined * (length // len(joined) + 1))[:length]) for length in long]
    yield "Latency", "Characters", *timers
    for name, note in [*samples.items(), *lengthy]:
        print(f"Latency of {len(note):,} characters", file=sys.stderr)
        runs = 1 if len(note) >= TIMED_ONCE_FROM else repeats
        times = [median(timer([note]) for _ in range(runs)) for timer in timers.values()]
        yield name + " (one run)" * (runs == 1), f"{len(note):,}", *(f"{1000 * t:,.1f} ms" for t in times)


def start_up(options: Sequence[str], repeats: int) -> Iterator[Row]:
    seconds, memory = [], []
    for _ in range(repeats):
        with serve(options) as server:
            seconds.append(server.start_seconds)
            memory.append(server.megabytes("VmRSS"))
    yield "`epicrisis serve`", "Measured"
    yield "Start to ready", f"{median(seconds):.2f} s"
    yield "Resident memory at ready", f"{median(memory):.0f} MB"


def print_table(rows: Sequence[Row]) -> None:
    header, *body = rows
    lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *body)]
    print("", *lines, sep="\n", flush=True)


def main() -> None:
    arguments = parse_arguments()
    notes = read_notes(arguments.notes)
    hands = deal(notes, arguments.rounds + 1, arguments.characters)
    cores = sorted(os.sched_getaffinity(0))
    bundles = [arguments.model] if arguments.model else []
    options = ["--model", *bundles] if bundles else []
    timed = [note for hand in hands[1:] for note in hand]
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    print(
        f"{len(cores)} cores of {processor[0]}. Medians of {arguments.rounds} rounds, "
        f"over {len(timed)} notes and {sum(map(len, timed)):,} characters in all."
    )
    serving = list(start_up(options, arguments.rounds))

    with ExitStack() as stack:
        server = stack.enter_context(serve(options))
        one, every = (
            stack.enter_context(closing(Worker(sys.executable, "epicrisis", pinned, bundles)))
            for pinned in (cores[:1], cores)
        )
        peers = [
            stack.enter_context(closing(Worker(arguments.presidio_python, "presidio", [core])))
            for core in cores
        ]
        print_table(list(compare(peers, one, every, server, hands)))
        serving.append((f"Peak with {CLIENTS} clients", f"{server.megabytes('VmHWM'):.0f} MB"))
        timers: dict[str, Timer] = {
            "Python": partial(every.seconds, "single"),
            "HTTP": server.seconds,
            "CLI, with its start": lambda notes: command_seconds(notes[0], options),
        }
        print_table(list(latency(timers, notes, arguments.long, arguments.rounds)))
        serving.append(("Peak after the longest note", f"{server.megabytes('VmHWM'):.0f} MB"))
    print_table(serving)


if __name__ == "__main__":
    main()
