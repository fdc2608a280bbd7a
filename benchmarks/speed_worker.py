"""One de-identifier, pinned to some cores: `speed_worker.py presidio|epicrisis CORES [BUNDLE]`.

It runs in that de-identifier's own environment. For each line `[method, notes]` of JSON on standard input,
it prints the seconds that the notes took.
"""

import json
import os
import sys
import time
from collections.abc import Callable

Methods = dict[str, Callable[[list[str]], object]]

SPACY_MODEL = "en_core_web_lg"
PRESIDIO_BATCH = 16


def forbid_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(f"The worker tried to use the network ({event}).", file=sys.stderr, flush=True)
        os._exit(1)  # An exception could be swallowed by a library's fallback.


def load_presidio() -> Methods:
    # There is a process for each core, so more threads would only contend.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    import spacy  # type: ignore[import-not-found]
    import tldextract  # type: ignore[import-not-found]
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine  # type: ignore[import-not-found]
    from presidio_anonymizer import AnonymizerEngine  # type: ignore[import-not-found]

    # Left alone, Presidio downloads a missing model, and tldextract the public suffix list.
    if not spacy.util.is_package(SPACY_MODEL):
        sys.exit(f"Install {SPACY_MODEL} in Presidio's environment.")
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    analyzer, anonymizer = AnalyzerEngine(), AnonymizerEngine()
    batch_analyzer = BatchAnalyzerEngine(analyzer)

    def single(notes: list[str]) -> object:
        return [anonymizer.anonymize(note, analyzer.analyze(note, "en")) for note in notes]

    def batch(notes: list[str]) -> object:
        found = batch_analyzer.analyze_iterator(notes, "en", batch_size=PRESIDIO_BATCH)
        return list(map(anonymizer.anonymize, notes, found))

    return {"single": single, "batch": batch}


def load_epicrisis(*bundles: str) -> Methods:
    from epicrisis import Pipeline, Problem

    pipeline = Pipeline(bundles)

    def batch(notes: list[str]) -> None:
        for reply in pipeline.deidentify_batch(notes):
            if isinstance(reply, Problem):
                sys.exit(f"A note failed: {reply.detail}")

    return {"single": lambda notes: list(map(pipeline.deidentify, notes)), "batch": batch}


def main(name: str, cores: str, *bundles: str) -> None:
    os.sched_setaffinity(0, map(int, cores.split(",")))  # Before any library counts the cores.
    sys.addaudithook(forbid_network)
    methods = load_presidio() if name == "presidio" else load_epicrisis(*bundles)
    for line in sys.stdin:
        method, notes = json.loads(line)
        started = time.perf_counter()
        methods[method](notes)
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
