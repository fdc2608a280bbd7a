"""The processes that are timed. Each `seconds` is how long some notes took; a failed note stops the run."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryFile

HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 60
EPICRISIS = [sys.executable, "-m", "epicrisis"]
# Default settings, on the CPU as the peer is.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.upper().startswith("EPICRISIS_")},
    "EPICRISIS_DEVICE": "cpu",
}


class Worker:
    """A running speed_worker.py."""

    def __init__(self, python: str, name: str, cores: Sequence[int], bundles: Sequence[str] = ()) -> None:
        script = str(Path(__file__).with_name("speed_worker.py"))
        self._name = name
        self._process = subprocess.Popen(
            [python, script, name, ",".join(map(str, cores)), *bundles],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ENVIRONMENT,
            bufsize=0,
        )

    def seconds(self, method: str, notes: Sequence[str]) -> float:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps([method, notes]).encode() + b"\n")
        if not (reply := self._process.stdout.readline()):
            sys.exit(f"The {self._name} worker stopped.")
        return float(reply)

    def close(self) -> None:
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
    pid: int
    port: int
    start_seconds: float

    def megabytes(self, field: str) -> float:
        """`VmRSS` is resident memory now, and `VmHWM` its peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6

    def seconds(self, notes: Sequence[str], clients: int = 1) -> float:
        """The clients share the server's cores, so each is one connection and parses no reply."""
        bodies = iter([json.dumps({"text": note}).encode() for note in notes])

        def client(_: int) -> None:
            with closing(HTTPConnection(HOST, self.port)) as connection:
                for body in bodies:
                    connection.request("POST", "/deidentify", body, {"Content-Type": "application/json"})
                    response = connection.getresponse()
                    reply = response.read()
                    if response.status != 200:
                        sys.exit(f"The server answered {response.status}: {reply.decode()}")

        with ThreadPoolExecutor(clients) as pool:
            started = time.perf_counter()
            list(pool.map(client, range(clients)))
            return time.perf_counter() - started


@contextmanager
def serve(options: Sequence[str]) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [*EPICRISIS, "serve", "--port", str(port), *options]
    started = time.perf_counter()
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=ENVIRONMENT) as process,
    ):
        try:
            while not _is_ready(port):
                if process.poll() is not None or time.perf_counter() - started > START_TIMEOUT_SECONDS:
                    log.seek(0)
                    sys.exit(f"The server did not start:\n{log.read().decode()}")
                time.sleep(0.02)
            yield Server(process.pid, port, time.perf_counter() - started)
        finally:
            process.kill()


def command_seconds(note: str, options: Sequence[str]) -> float:
    command, data = [*EPICRISIS, "deidentify", *options], note.encode()
    started = time.perf_counter()
    subprocess.run(command, input=data, stdout=subprocess.DEVNULL, env=ENVIRONMENT, check=True)
    return time.perf_counter() - started


def _is_ready(port: int) -> bool:
    with suppress(OSError), closing(HTTPConnection(HOST, port, timeout=5)) as connection:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200
    return False
