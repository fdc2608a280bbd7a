"""The one ONNX runner: int8 on CPU, fp16 in batches on CUDA."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import Any, Literal

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import BundleError, ConfigurationError

Device = Literal["auto", "cpu", "cuda"]
Inputs = Mapping[str, NDArray[Any]]
"""One sequence: arrays whose first axis is its tokens."""

GRAPHS = {"cpu": "cpu.onnx", "cuda": "cuda.onnx"}
WEIGHTS = "weights.safetensors"
_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
# A long document queues this many sequences a worker at a time, so that a short one gets its turn.
_TURN = 8
_STATIC_BATCH = 128


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class RunnerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EPICRISIS_", hide_input_in_errors=True)

    device: Device = "auto"
    threads: PositiveInt = Field(default_factory=_cores)
    batch_tokens: PositiveInt = 16_384


class Runner:
    """Runs a bundle's graph. Any number of threads may call it."""

    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        # A graph that only looks up vectors needs no GPU, and its sequences cannot sway each other.
        self._is_static = bundle.manifest.settings.get("static", False)
        self.device, self._session = _open(bundle, "cpu" if self._is_static else settings.device)
        self._submit: Callable[[Inputs], Future[NDArray[Any]]]
        if self.device == "cuda":
            self._submit = Batcher(self._session, settings.batch_tokens).submit
            self._turn = max(1, settings.batch_tokens // 64)
        else:
            # Dynamic int8 takes its scale from the whole call, so each sequence gets a call to itself.
            pool, session = ThreadPoolExecutor(settings.threads, "onnx"), self._session
            self._submit = lambda inputs: pool.submit(lambda: run_batch(session, [inputs])[0])
            self._turn = settings.threads * _TURN

    def run(self, sequences: Sequence[Inputs]) -> list[NDArray[Any]]:
        """The graph's output for each sequence. An output per token may end in padding."""
        if self._is_static:
            return self._run_static(sequences)
        outputs = []
        for first in range(0, len(sequences), self._turn):
            pending = [self._submit(inputs) for inputs in sequences[first : first + self._turn]]
            outputs += [future.result() for future in pending]
        return outputs

    def _run_static(self, sequences: Sequence[Inputs]) -> list[NDArray[Any]]:
        order = sorted(range(len(sequences)), key=lambda n: _length(sequences[n]))
        outputs = []
        for first in range(0, len(order), _STATIC_BATCH):
            outputs += run_batch(self._session, [sequences[n] for n in order[first : first + _STATIC_BATCH]])
        return [outputs[place] for place in np.argsort(order).tolist()]


class Batcher:
    """Runs together whatever is waiting, from any request, in batches of at most `budget` padded tokens."""

    def __init__(self, session: onnxruntime.InferenceSession, budget: int) -> None:
        self._session = session
        self._budget = budget
        self._waiting: SimpleQueue[tuple[Inputs, Future[NDArray[Any]]]] = SimpleQueue()
        self._worker = ThreadPoolExecutor(1, "onnx")

    def submit(self, inputs: Inputs) -> Future[NDArray[Any]]:
        future: Future[NDArray[Any]] = Future()
        self._waiting.put((inputs, future))
        self._worker.submit(self._drain)
        return future

    def _drain(self) -> None:
        jobs = []
        try:
            while True:
                jobs.append(self._waiting.get_nowait())
        except Empty:
            jobs.sort(key=lambda job: -_length(job[0]))
        while jobs:
            size = max(1, self._budget // _length(jobs[0][0]))
            batch, jobs = jobs[:size], jobs[size:]
            try:
                outputs = run_batch(self._session, [inputs for inputs, _ in batch])
            except Exception as error:
                for _, future in batch:
                    future.set_exception(error)
            else:
                for (_, future), output in zip(batch, outputs, strict=True):
                    future.set_result(output)


def pad(sequences: Sequence[Inputs], multiple: int = 1) -> dict[str, NDArray[Any]]:
    """Stacks sequences, filled out with zeros, and adds their `attention_mask`."""
    lengths = np.array([_length(inputs) for inputs in sequences])
    mask = np.arange(math.ceil(lengths.max() / multiple) * multiple) < lengths[:, None]
    batch: dict[str, NDArray[Any]] = {"attention_mask": mask.astype(np.int64)}
    for name, example in sequences[0].items():
        batch[name] = np.zeros(mask.shape + example.shape[1:], example.dtype)
        batch[name][mask] = np.concatenate([inputs[name] for inputs in sequences])
    return batch


def run_batch(session: onnxruntime.InferenceSession, sequences: Sequence[Inputs]) -> list[NDArray[Any]]:
    return list(session.run(None, pad(sequences))[0])


def open_graph(
    bundle: Bundle, name: str, providers: Sequence[str] = (_CPU,), threads: int = 1
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # The runtime's own messages can quote token ids.
    path = bundle.file(name)
    # On CPU this fusion's kernel takes several times as long as the two that it replaces.
    slow = [] if _CUDA in providers else ["SkipLayerNormFusion"]
    try:
        session = onnxruntime.InferenceSession(path, options, list(providers), disabled_optimizers=slow)
    except Exception as error:
        raise BundleError(f"{path} cannot be loaded: {error}") from None
    session.disable_fallback()
    return session


def _open(bundle: Bundle, device: Device) -> tuple[str, onnxruntime.InferenceSession]:
    if device != "cpu" and _CUDA in onnxruntime.get_available_providers():
        session = open_graph(bundle, GRAPHS["cuda"], (_CUDA, _CPU))
        if _CUDA in session.get_providers():
            return "cuda", session
    if device == "cuda":
        raise ConfigurationError(
            "The device is set to cuda, but ONNX Runtime cannot use a GPU. "
            "Uninstall onnxruntime, install onnxruntime-gpu, and check the driver."
        )
    return "cpu", open_graph(bundle, GRAPHS["cpu"])


def _length(inputs: Inputs) -> int:
    return len(next(iter(inputs.values())))
