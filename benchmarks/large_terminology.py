"""Indexes and serves a generated terminology, beside the dictionary it grew from. Prints Markdown.

Run it on an idle Linux machine with the Python that has Epicrisis; `taskset` narrows the cores.

The terminology is the dictionary plus narrower concepts. Each takes a few synonyms of its parent and puts one
more word into them all. Parents and words are drawn as often as the dictionary has them, so its word and
trigram frequencies carry over, and each real name gets many near misses. Some words are coined from two
others, since vocabulary grows with a terminology. No two names differ only in case or punctuation.
"""

import argparse
import csv
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import timing
from contenders import Indexed, index, serve
from timing import CLIENTS, Hands, Row, peak, print_table

from epicrisis_shared.bundle import Bundle

MOST_SYNONYMS = 5
MOST_LEVELS = 3
COINED_SHARE = 0.25
FEWEST_WORDS = 200
WORD = re.compile(r"\w+")

Dictionary = Mapping[str, Sequence[str]]
Name = tuple[str, str, str]  # id, name, parent


def parse_arguments() -> argparse.Namespace:
    parser = timing.new_parser(__doc__, characters=150_000)
    timing.add_concepts_options(parser)
    parser.add_argument("--names", type=timing.positive, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    return parser.parse_args()


def draw_word(words: Sequence[str], random: Random) -> str:
    word = random.choice(words)
    if random.random() < COINED_SHARE:
        other = random.choice(words)
        return word[: len(word) // 2 + 1] + other[len(other) // 2 :].lower()
    return word


def narrower_names(dictionary: Dictionary, random: Random) -> Iterator[Name]:
    """Without end, and with repeats."""
    roots = [id for id, names in dictionary.items() for _ in names]
    words = [word for names in dictionary.values() for name in names for word in WORD.findall(name)]
    if len(set(words)) < FEWEST_WORDS:
        sys.exit(f"The dictionary needs at least {FEWEST_WORDS} different words.")
    ids = (f"generated:{number}" for number in count())
    while True:
        parent = random.choice(roots)
        synonyms = min(len(dictionary[parent]), random.randint(1, MOST_SYNONYMS))
        names = [name.split() for name in random.sample(dictionary[parent], synonyms)]
        for id in islice(ids, random.randint(1, MOST_LEVELS)):
            word = draw_word(words, random)
            for name in names:
                name.insert(random.randint(0, len(name)), word)
                yield id, " ".join(name), parent
            parent = id


def generate(dictionary: Dictionary, random: Random) -> Iterator[Name]:
    own = ((id, name, "") for id, names in dictionary.items() for name in names)
    seen = set()
    for id, name, parent in chain(own, narrower_names(dictionary, random)):
        if (spelling := " ".join(WORD.findall(name.casefold()))) not in seen:
            seen.add(spelling)
            yield id, name, parent


def write_table(names: Iterator[Name], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as lines:
        csv.writer(lines).writerows(chain([("id", "name", "parent")], names))


def describe_index(title: str, names: int, indexed: Indexed) -> Row:
    folder = Path(indexed.setup.bundles[0])
    counts = Bundle.open(folder).manifest.scores
    on_disk = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    sizes = (f"{size:,.0f}" for size in (names, counts["names"], counts["concepts"]))
    return title, *sizes, f"{indexed.seconds:.1f} s", f"{indexed.peak_megabytes:.0f} MB", f"{on_disk:.0f} MB"


def compare(small: Indexed, large: Indexed, fast: bool, corpora: Mapping[str, Hands]) -> Iterator[Row]:
    mode = "`fast`" if fast else "Default"
    with serve(replace(small.setup, fast=fast)) as base, serve(replace(large.setup, fast=fast)) as grown:
        servers = {"small": base, "large": grown}
        timers = {size: partial(server.seconds, clients=CLIENTS) for size, server in servers.items()}
        for title, hands in corpora.items():
            rates = timing.throughput(timers, hands)
            ratio = f"{rates['large'] / rates['small']:.2f}x"
            yield f"{mode}, {title.lower()}, characters/s", str(rates["small"]), str(rates["large"]), ratio
        yield f"{mode}, start to ready", f"{base.start_seconds:.2f} s", f"{grown.start_seconds:.2f} s", ""
        yield f"{mode}, peak resident memory", peak(base), peak(grown), ""


def main() -> None:
    arguments = parse_arguments()
    corpora = timing.deal_corpora(arguments)
    dictionary = timing.read_dictionary(arguments.dictionary)
    if (own := sum(map(len, dictionary.values()))) > arguments.names:
        sys.exit(f"--names must be at least the dictionary's {own:,}.")
    print(timing.describe_machine())
    for title, hands in corpora.items():
        print(f"{title}: {timing.describe_rounds(hands)}")

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        small = index(arguments.dictionary, folder / "dictionary")
        table = folder / "generated.csv"
        write_table(islice(generate(dictionary, Random(arguments.seed)), arguments.names), table)
        large = index(table, folder / "generated")
        print_table(
            [
                ("`epicrisis index`", "Names", "Search keys", "Concepts", "Time", "Peak memory", "On disk"),
                describe_index("Dictionary", own, small),
                describe_index("Generated", arguments.names, large),
            ]
        )
        serving = [row for fast in (False, True) for row in compare(small, large, fast, corpora)]
    print_table([(f"HTTP, {CLIENTS} clients", "Dictionary", "Generated", "Ratio"), *serving])


if __name__ == "__main__":
    main()
