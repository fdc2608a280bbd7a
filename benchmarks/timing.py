"""The method that the speed benchmarks share: their options, rounds of unseen notes, and Markdown tables."""

import argparse
import csv
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from contenders import Server, Setup, Worker, command_seconds, serve, shared_seconds

from epicrisis_shared.errors import EpicrisisError
from epicrisis_shared.tables import read_table

CORES = sorted(os.sched_getaffinity(0))
CLIENTS = 8
MOST_NOTES_A_ROUND = 256  # The limit on a batch.
TIMED_ONCE_FROM = 500_000

Row = Sequence[str]
Timer = Callable[[Sequence[str]], float]
Hands = Sequence[Sequence[str]]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be positive")
    return int(text)


def new_parser(description: str | None, characters: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--notes", type=Path, nargs="+", required=True, metavar="CSV", help="with a column `note`")
    add("--rounds", type=positive, default=3, help="default: %(default)s")
    add("--characters", type=positive, default=characters, help="the most in a round; default: %(default)s")
    return parser


def add_long_option(parser: argparse.ArgumentParser) -> None:
    lengths = [100_000, 1_000_000]
    parser.add_argument("--long", type=positive, nargs="*", default=lengths, help=f"default: {lengths}")


def add_concepts_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--abstracts", type=Path, nargs="+", required=True, metavar="CSV", help="with a column `note`")
    add("--dictionary", type=Path, required=True, metavar="CSV", help="with the columns `id` and `name`")


def read_notes(paths: Sequence[Path]) -> list[str]:
    notes = []
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            rows = csv.DictReader(lines)
            if "note" not in (rows.fieldnames or ()):
                sys.exit(f"{path} has no column `note`.")
            notes += [row["note"] for row in rows if row["note"]]
    return list(dict.fromkeys(notes))


def read_dictionary(path: Path) -> dict[str, list[str]]:
    """The names of each id."""
    names: dict[str, list[str]] = {}
    try:
        for _, (id, name) in read_table(path, ["id", "name"]):
            names.setdefault(id, []).append(" ".join(name.split()))
    except EpicrisisError as error:
        sys.exit(str(error))
    return names


def deal(notes: Sequence[str], rounds: int, characters: int) -> Hands:
    """The notes of a warm-up, then of each round."""
    dealt = []
    for first in range(rounds + 1):
        hand = notes[first :: rounds + 1][:MOST_NOTES_A_ROUND]
        totals = accumulate(map(len, hand))
        dealt.append([note for note, total in zip(hand, totals, strict=True) if total <= characters])
    if not all(dealt):
        sys.exit("A round would have no notes. Give more notes, more --characters or fewer --rounds.")
    return dealt


def deal_corpora(arguments: argparse.Namespace) -> dict[str, Hands]:
    corpora = {"Abstracts": arguments.abstracts, "Clinical notes": arguments.notes}
    return {
        name: deal(read_notes(paths), arguments.rounds, arguments.characters)
        for name, paths in corpora.items()
    }


@dataclass(frozen=True)
class Rates:
    """Characters a second in each round."""

    rounds: Sequence[float]

    def __str__(self) -> str:
        return f"{median(self.rounds):,.0f} ({min(self.rounds):,.0f} to {max(self.rounds):,.0f})"

    def __truediv__(self, base: Rates) -> float:
        return median(a / b for a, b in zip(self.rounds, base.rounds, strict=True))


def throughput(timers: Mapping[str, Timer], hands: Hands) -> dict[str, Rates]:
    """The order turns with each round, so that drift in the machine favours nobody."""
    warm_up, *rounds = hands
    for timer in timers.values():
        timer(warm_up)
    rates: dict[str, list[float]] = {name: [] for name in timers}
    for number, notes in enumerate(rounds):
        print(f"Round {number + 1} of {len(rounds)}", file=sys.stderr)
        for name in reversed(list(timers)) if number % 2 else timers:
            rates[name].append(sum(map(len, notes)) / timers[name](notes))
    return {name: Rates(each) for name, each in rates.items()}


def peer_timers(peers: Sequence[Worker], method: str, prefix: str) -> dict[str, Timer]:
    """A peer uses all the cores by running a process on each."""
    return {
        f"{prefix}one": partial(peers[0].seconds, method),
        f"{prefix}all": partial(shared_seconds, peers, method),
    }


@dataclass(frozen=True)
class Running:
    """Epicrisis in three processes, so that none gains from what another has cached."""

    server: Server
    one_core: Worker
    all_cores: Worker

    def timers(self, prefix: str = "") -> dict[str, Timer]:
        return {
            f"{prefix}one": partial(self.one_core.seconds, "batch"),
            f"{prefix}all": partial(self.all_cores.seconds, "batch"),
            f"{prefix}http": partial(self.server.seconds, clients=CLIENTS),
        }


def start(stack: ExitStack, setup: Setup) -> Running:
    server = stack.enter_context(serve(setup))
    return Running(server, *(stack.enter_context(Worker.of(setup, cores)) for cores in (CORES[:1], CORES)))


def latency(
    worker: Worker, server: Server, one_line: str, notes: Sequence[str], long: Sequence[int], repeats: int
) -> Iterator[Row]:
    timers: dict[str, Timer] = {
        "Python": partial(worker.seconds, "single"),
        "HTTP": server.seconds,
        "CLI, with its start": partial(command_seconds, server.setup),
    }
    joined = "\n\n".join(notes)
    samples = {"One line": one_line, "A usual note": sorted(notes, key=len)[len(notes) // 2]}
    lengthy = [("Notes joined", (joined * (length // len(joined) + 1))[:length]) for length in long]
    yield "Latency", "Characters", *timers
    for name, note in [*samples.items(), *lengthy]:
        print(f"Latency of {len(note):,} characters", file=sys.stderr)
        runs = 1 if len(note) >= TIMED_ONCE_FROM else repeats
        times = [median(timer([note]) for _ in range(runs)) for timer in timers.values()]
        yield name + " (one run)" * (runs == 1), f"{len(note):,}", *(f"{1000 * t:,.1f} ms" for t in times)


def peak(server: Server) -> str:
    return f"{server.megabytes('VmHWM'):.0f} MB"


def describe_machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    return f"{len(CORES)} cores of {processor[0]}."


def describe_rounds(hands: Hands) -> str:
    timed = [note for hand in hands[1:] for note in hand]
    return (
        f"Medians of {len(hands) - 1} rounds, "
        f"over {len(timed)} notes and {sum(map(len, timed)):,} characters in all."
    )


def print_table(rows: Iterable[Row]) -> None:
    header, *body = rows
    lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *body)]
    print("", *lines, sep="\n", flush=True)
