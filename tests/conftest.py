"""Real `epicrisis` processes on loopback, for the tests of any part."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

EPICRISIS = (sys.executable, "-m", "epicrisis")

# The same command, but a service or its model fails on cue with an error that quotes the note.
_FAULTY = """
from epicrisis.cli import main
from epicrisis_coding.service import Coder
from epicrisis_concepts.service import ConceptFinder
from epicrisis_deid.service import Deidentifier
from epicrisis_shared.tagging.tagger import Tagger

class Panic(BaseException):
    pass

def fail_on(cue, kind, owner, method, read):
    def faulty(self, argument, real=getattr(owner, method)):
        if cue in (text := read(argument)):
            raise kind(text) from KeyError(text)
        return real(self, argument)
    setattr(owner, method, faulty)

fail_on("CRASH", RuntimeError, Deidentifier, "deidentify", lambda request: request.text)
fail_on("CRASH", RuntimeError, ConceptFinder, "concepts", lambda request: request.text)
fail_on("CRASH", RuntimeError, ConceptFinder, "search", lambda request: request.q)
fail_on("CRASH", RuntimeError, ConceptFinder, "lookup", lambda request: request.id)
fail_on("CRASH", RuntimeError, Coder, "codes", lambda request: request.text)
fail_on("PANIC", Panic, ConceptFinder, "concepts", lambda request: request.text)
fail_on("PANIC", Panic, Tagger, "tag", str)
main()
"""


@dataclass
class Server:
    url: str
    http: httpx.Client
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    def connect(self):
        url = httpx.URL(self.url)
        return socket.create_connection((url.host, url.port), timeout=60)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


@pytest.fixture(scope="session", autouse=True)
def cache_dir(tmp_path_factory):
    """The one setting that every test and subprocess inherits, so that terminologies are indexed once.

    A developer's own EPICRISIS_CACHE_DIR keeps the indexes between runs. Their other settings are dropped.
    """
    folder = Path(os.environ.get("EPICRISIS_CACHE_DIR") or tmp_path_factory.mktemp("cache")).resolve()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("EPICRISIS_")]:
            patch.delenv(name)
        patch.setenv("EPICRISIS_CACHE_DIR", str(folder))
        yield folder


@pytest.fixture(scope="session")
def faulty_command():
    return (sys.executable, "-c", _FAULTY)


@pytest.fixture(scope="session")
def cli():
    """Runs `epicrisis ARGS`. Keywords are settings."""

    def run(*args, command=EPICRISIS, stdin=b"", **settings):
        source = {"input": stdin} if isinstance(stdin, bytes) else {"stdin": stdin}
        arguments = [*command, *map(str, args)]
        return subprocess.run(
            arguments, env=_environment(settings), capture_output=True, timeout=120, **source
        )

    return run


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """`with serve(ARGS) as server` runs `epicrisis serve ARGS` on a free port. Keywords are settings."""

    @contextmanager
    def start(*args, command=EPICRISIS, **settings):
        log_file = tmp_path_factory.mktemp("server") / "log"
        with log_file.open("wb") as log:
            process = subprocess.Popen(
                [*command, "serve", "--port", "0", *map(str, args)],
                env=_environment(settings),
                cwd=log_file.parent,
                stdout=log,
                stderr=log,
            )
        try:
            url = _wait_for_url(process, log_file)
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as http:
                yield Server(url, http, process, log_file)
        finally:
            process.kill()
            process.wait()

    return start


@pytest.fixture(scope="session")
def server(serve):
    """A gateway with the default settings."""
    with serve() as running:
        yield running


@pytest.fixture(scope="session")
def pipeline():
    from epicrisis import Pipeline

    with Pipeline() as running:
        yield running


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def _environment(settings):
    return os.environ | {f"EPICRISIS_{name.upper()}": str(value) for name, value in settings.items()}


def _wait_for_url(process, log_file):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"running on (\S+) ", log_file.read_text(encoding="utf-8")):
            return found[1]
        time.sleep(0.05)
    pytest.fail(f"The server did not start:\n{log_file.read_text(encoding='utf-8')}")
