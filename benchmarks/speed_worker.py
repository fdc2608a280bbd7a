"""One contender, pinned to some cores.

    speed_worker.py presidio CORES
    speed_worker.py quickumls CORES RRF_FOLDER
    speed_worker.py bert CORES MODEL
    speed_worker.py epicrisis CORES TASK OPTIONS_AS_JSON [BUNDLE]...

It runs in that contender's own environment. For each line `[method, notes]` of JSON on standard input,
it prints the seconds that the notes took.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from tempfile import mkdtemp

Methods = dict[str, Callable[[list[str]], object]]

PRESIDIO_BATCH = 16
BERT_WINDOW = 128


def forbid_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(f"The worker tried to use the network ({event}).", file=sys.stderr, flush=True)
        os._exit(1)  # An exception could be swallowed by a library's fallback.


def prepare_spacy(model: str) -> None:
    # There is a process for each core, so more threads would only contend.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    import spacy  # type: ignore

    if not spacy.util.is_package(model):  # Left alone, both peers download it.
        sys.exit(f"Install {model} for {sys.executable}.")


def load_presidio() -> Methods:
    prepare_spacy("en_core_web_lg")
    import tldextract  # type: ignore
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine  # type: ignore
    from presidio_anonymizer import AnonymizerEngine  # type: ignore

    # Left alone, tldextract downloads the public suffix list.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    analyzer, anonymizer = AnalyzerEngine(), AnonymizerEngine()
    batch_analyzer = BatchAnalyzerEngine(analyzer)

    def single(notes: list[str]) -> object:
        return [anonymizer.anonymize(note, analyzer.analyze(note, "en")) for note in notes]

    def batch(notes: list[str]) -> object:
        found = batch_analyzer.analyze_iterator(notes, "en", batch_size=PRESIDIO_BATCH)
        return [anonymizer.anonymize(*pair) for pair in zip(notes, found, strict=True)]

    return {"single": single, "batch": batch}


def load_quickumls(rrf_folder: str) -> Methods:
    prepare_spacy("en_core_web_sm")
    from quickumls import QuickUMLS, install  # type: ignore

    # LevelDB admits one process, so each installs its own index.
    index = mkdtemp(dir=rrf_folder)
    sys.argv = ["install", rrf_folder, index, "--lowercase", "--database-backend", "leveldb"]
    with redirect_stdout(StringIO()):
        install.main()
    matcher = QuickUMLS(index)

    def shipped(notes: list[str]) -> object:
        return [matcher.match(note, best_match=True) for note in notes]

    def trimmed(notes: list[str]) -> object:
        with matcher.nlp.select_pipes(disable=["parser", "ner"]):
            return shipped(notes)

    return {"shipped": shipped, "trimmed": trimmed}


def load_bert(name: str) -> Methods:
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)  # A process for each core is faster than its threads.
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    @torch.inference_mode()
    def read(notes: list[str]) -> None:
        for note in notes:
            ids = torch.tensor(tokenizer(note, verbose=False)["input_ids"])
            whole = len(ids) // BERT_WINDOW * BERT_WINDOW
            for windows in (ids[:whole].reshape(-1, BERT_WINDOW), ids[None, whole:]):
                if windows.numel():
                    model(windows)

    return {"batch": read}


def load_epicrisis(task: str, options: str, *bundles: str) -> Methods:
    from epicrisis import Pipeline, Problem

    pipeline = Pipeline(bundles)
    one, many = (partial(getattr(pipeline, name), **json.loads(options)) for name in (task, f"{task}_batch"))

    def batch(notes: list[str]) -> None:
        for reply in many(notes):
            if isinstance(reply, Problem):
                sys.exit(f"A note failed: {reply.detail}")

    return {"single": lambda notes: list(map(one, notes)), "batch": batch}


LOADERS: dict[str, Callable[..., Methods]] = {
    "presidio": load_presidio,
    "quickumls": load_quickumls,
    "bert": load_bert,
    "epicrisis": load_epicrisis,
}


def main(name: str, cores: str, *arguments: str) -> None:
    os.sched_setaffinity(0, map(int, cores.split(",")))  # Before any library counts the cores.
    sys.addaudithook(forbid_network)
    methods = LOADERS[name](*arguments)
    for line in sys.stdin:
        method, notes = json.loads(line)
        started = time.perf_counter()
        methods[method](notes)
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
