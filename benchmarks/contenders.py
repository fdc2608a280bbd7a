"""The processes that are timed. Each `seconds` is how long some notes took; a failed note stops the run."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 60
EPICRISIS = [sys.executable, "-m", "epicrisis"]
# Default settings, on the CPU as the peer is.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.upper().startswith("EPICRISIS_")},
    "EPICRISIS_DEVICE": "cpu",
}


@dataclass(frozen=True)
class Setup:
    """What Epicrisis is asked to do, however it is reached."""

    task: str
    """The name of the route, of the method and of the command."""
    bundles: Sequence[str] = ()
    terminologies: Sequence[str] = ()
    fast: bool = False
    cache: Path | None = None
    system: str | None = None

    @property
    def options(self) -> dict[str, object]:
        options = {"terminologies": self.terminologies, "fast": self.fast, "system": self.system}
        return {name: value for name, value in options.items() if value}

    @property
    def option_flags(self) -> list[str]:
        flags = [f"--terminology={name}" for name in self.terminologies] + ["--fast"] * self.fast
        return [*flags, f"--system={self.system}"] if self.system else flags

    @property
    def model_flags(self) -> list[str]:
        return [f"--model={bundle}" for bundle in self.bundles]

    @property
    def environment(self) -> dict[str, str]:
        return ENVIRONMENT | ({"EPICRISIS_CACHE_DIR": str(self.cache)} if self.cache else {})


class Worker:
    """A running speed_worker.py."""

    def __init__(
        self,
        python: str,
        name: str,
        cores: Sequence[int],
        arguments: Sequence[str] = (),
        environment: Mapping[str, str] = ENVIRONMENT,
    ) -> None:
        script = str(Path(__file__).with_name("speed_worker.py"))
        self._name = name
        self._process = subprocess.Popen(
            [python, script, name, ",".join(map(str, cores)), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            bufsize=0,
        )

    @classmethod
    def of(cls, setup: Setup, cores: Sequence[int]) -> Self:
        arguments = [setup.task, json.dumps(setup.options), *setup.bundles]
        return cls(sys.executable, "epicrisis", cores, arguments, setup.environment)

    def seconds(self, method: str, notes: Sequence[str]) -> float:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps([method, notes]).encode() + b"\n")
        if not (reply := self._process.stdout.readline()):
            sys.exit(f"The {self._name} worker stopped.")
        return float(reply)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()


def shared_seconds(workers: Sequence[Worker], method: str, notes: Sequence[str]) -> float:
    """The workers run at once, on equal shares of the characters."""
    shares: list[list[str]] = [[] for _ in workers]
    for note in sorted(notes, key=len, reverse=True):
        min(shares, key=lambda share: sum(map(len, share))).append(note)
    with ThreadPoolExecutor(len(workers)) as pool:
        return max(pool.map(Worker.seconds, workers, [method] * len(workers), shares))


@dataclass(frozen=True)
class Server:
    setup: Setup
    pid: int
    port: int
    start_seconds: float

    def megabytes(self, field: str) -> float:
        """`VmRSS` is resident memory now, and `VmHWM` its peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6

    def seconds(self, notes: Sequence[str], clients: int = 1) -> float:
        """The clients share the server's cores, so each is one connection and parses no reply."""
        bodies = iter([json.dumps({"text": note, **self.setup.options}).encode() for note in notes])
        route = f"/{self.setup.task}"

        def client(_: int) -> None:
            with closing(HTTPConnection(HOST, self.port)) as connection:
                for body in bodies:
                    connection.request("POST", route, body, {"Content-Type": "application/json"})
                    response = connection.getresponse()
                    reply = response.read()
                    if response.status != 200:
                        sys.exit(f"The server answered {response.status}: {reply.decode()}")

        with ThreadPoolExecutor(clients) as pool:
            started = time.perf_counter()
            list(pool.map(client, range(clients)))
            return time.perf_counter() - started


@contextmanager
def serve(setup: Setup) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [*EPICRISIS, "serve", "--port", str(port), *setup.model_flags]
    started = time.perf_counter()
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=setup.environment) as process,
    ):
        try:
            while not _is_ready(port):
                if process.poll() is not None or time.perf_counter() - started > START_TIMEOUT_SECONDS:
                    log.seek(0)
                    sys.exit(f"The server did not start:\n{log.read().decode()}")
                time.sleep(0.02)
            yield Server(setup, process.pid, port, time.perf_counter() - started)
        finally:
            process.kill()


def command_seconds(setup: Setup, notes: Sequence[str]) -> float:
    command = [*EPICRISIS, setup.task, *setup.model_flags, *setup.option_flags]
    started = time.perf_counter()
    for note in notes:
        subprocess.run(
            command, input=note.encode(), stdout=subprocess.DEVNULL, env=setup.environment, check=True
        )
    return time.perf_counter() - started


@dataclass(frozen=True)
class Indexed:
    setup: Setup
    """Finds concepts in this terminology alone."""
    seconds: float
    peak_megabytes: float


def index(table: Path, out: Path) -> Indexed:
    command = [*EPICRISIS, "index", str(table), "--name", out.name, "--out", str(out)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{table} was not indexed.")
    return Indexed(Setup("concepts", [str(out)], [out.name]), seconds, usage.ru_maxrss * 1024 / 1e6)


def _is_ready(port: int) -> bool:
    with suppress(OSError), closing(HTTPConnection(HOST, port, timeout=5)) as connection:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200
    return False
