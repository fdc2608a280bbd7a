"""What the graph benchmarks share: a timed `epicrisis train kgc`, and a query's latency in each interface."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles

from contenders import ENVIRONMENT, EPICRISIS, HOST, Setup, serve
from timing import Row, peak

from epicrisis import Pipeline

Query = Mapping[str, str]
_COMMANDS_TIMED = 3


def run(*arguments: object) -> tuple[float, float]:
    """The command's seconds from start to exit, and its peak megabytes."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*EPICRISIS, *map(str, arguments)], stdout=subprocess.DEVNULL, env=ENVIRONMENT
    ) as process:
        # Polled, since the peak that `wait4` reports is never below this process's own.
        kilobytes = 0
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"`epicrisis {arguments[0]}` failed.")
    return time.perf_counter() - started, kilobytes * 1024 / 1e6


def milliseconds(ask: Callable[[Query], object], queries: Iterable[Query]) -> list[float]:
    """The first query only warms up."""
    times = []
    for query in queries:
        started = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - started))
    return times[1:]


def spread(times: Sequence[float]) -> Row:
    return f"{median(times):,.1f}", f"{quantiles(times, n=20, method='inclusive')[-1]:,.1f}"


def latencies(bundle: Path, queries: Sequence[Query]) -> Iterator[tuple[str, list[float]]]:
    """Each interface starts afresh, so that none gains from what another has cached."""
    for title, support in (("Python", 3), ("Python, without support", 0)):
        with Pipeline(bundle) as pipeline:
            ask = partial(pipeline.complete, support=support)
            yield title, milliseconds(lambda query, ask=ask: ask(**query), queries)

    with (
        serve(Setup("kgc", [str(bundle)])) as server,
        closing(HTTPConnection(HOST, server.port)) as connection,
    ):

        def post(query: Query) -> None:
            connection.request(
                "POST", "/kgc/complete", json.dumps(query), {"Content-Type": "application/json"}
            )
            if b"candidates" not in connection.getresponse().read():
                sys.exit("The server refused a query.")

        times = milliseconds(post, queries)
        yield f"HTTP; the gateway peaks at {peak(server)}", times

    def command(query: Query) -> None:
        run("complete", "--model", bundle, *(f"--{name}={value}" for name, value in query.items()))

    yield "CLI, with its start", milliseconds(command, queries[: _COMMANDS_TIMED + 1])
