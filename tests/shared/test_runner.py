import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import onnxruntime
import pytest

from epicrisis_deid.service import DEFAULT_BUNDLE
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.runner import Batcher, Runner, RunnerSettings, open_graph, run_batch
from epicrisis_shared.tagging.encoding import TextEncoder

HAS_CUDA = "CUDAExecutionProvider" in onnxruntime.get_available_providers()


@pytest.fixture(scope="module")
def bundle():
    return Bundle.open(DEFAULT_BUNDLE)


@pytest.fixture(scope="module")
def sequences(bundle):
    encoder = TextEncoder.load(bundle)
    texts = ["Mr Ian Roe fell in Leeds on 3 May. " * count for count in (1, 7, 2, 5, 1, 3)]
    return [encoder.inputs(encoder.encode(text), slice(None)) for text in texts]


class Recording:
    """A real session that notes each batch's shape, and holds the first until told to go on."""

    def __init__(self, session):
        self.session, self.shapes, self.go = session, [], Event()

    def run(self, names, inputs):
        self.go.wait()
        self.shapes.append(inputs["input_ids"].shape)
        return self.session.run(names, inputs)


def test_on_cpu_a_result_does_not_depend_on_its_company(bundle, sequences):
    runner = Runner(bundle, RunnerSettings(device="cpu", threads=2))
    alone = [runner.run([inputs])[0] for inputs in sequences]
    with ThreadPoolExecutor(4) as pool:
        for together in pool.map(runner.run, [sequences * 4] * 4):
            assert all(np.array_equal(a, b) for a, b in zip(alone * 4, together, strict=True))


def test_the_batcher_joins_waiting_sequences_within_its_budget(bundle, sequences):
    session = Recording(open_graph(bundle, "cuda.onnx"))
    batcher = Batcher(session, budget=200)
    futures = [batcher.submit(inputs) for inputs in sequences]
    session.go.set()
    for inputs, future in zip(sequences, futures, strict=True):
        [alone] = run_batch(session.session, [inputs])
        np.testing.assert_allclose(future.result()[: len(alone)], alone, atol=0.1)
    assert len(session.shapes) < len(sequences)
    assert all(rows * tokens <= 200 for rows, tokens in session.shapes)


def test_the_batcher_reports_a_failure_and_goes_on(bundle, sequences):
    batcher = Batcher(open_graph(bundle, "cuda.onnx"), budget=200)
    broken = sequences[0] | {"input_ids": sequences[0]["input_ids"] + 10**7}
    assert batcher.submit(broken).exception() is not None
    assert len(batcher.submit(sequences[0]).result()) == len(sequences[0]["input_ids"])


@pytest.mark.skipif(HAS_CUDA, reason="needs a machine without CUDA")
def test_asking_for_cuda_without_it_is_an_error(bundle):
    assert Runner(bundle, RunnerSettings(device="auto")).device == "cpu"
    with pytest.raises(ConfigurationError, match="onnxruntime-gpu"):
        Runner(bundle, RunnerSettings(device="cuda"))


@pytest.mark.skipif(not HAS_CUDA, reason="needs CUDA")
def test_cuda_picks_the_same_tags_as_the_cpu(bundle, sequences):
    cpu, cuda = (Runner(bundle, RunnerSettings(device=device)).run(sequences) for device in ("cpu", "cuda"))
    same = np.concatenate([a.argmax(1) == b[: len(a)].argmax(1) for a, b in zip(cpu, cuda, strict=True)])
    assert same.mean() > 0.98


def test_the_runtime_is_loaded_without_telemetry(tmp_path):
    """With telemetry on, it writes a device id under the home folder."""
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    code = (
        "import os, epicrisis_deid.service as s; s.Deidentifier(); print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "1\n"
    assert list(tmp_path.iterdir()) == []
