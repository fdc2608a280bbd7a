"""The training loop: schedule, progress, checkpoints and resume."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from epicrisis_shared.errors import ConfigurationError

_WARM_UP = 0.04


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 is over twice as fast where the hardware has it, and far slower where it is emulated."""
    native = (
        torch.cuda.is_bf16_supported(False)
        if device.type == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@dataclass(frozen=True)
class Checkpoints:
    path: Path
    fingerprint: str
    """Of the recipe and data. Resuming with others would give a model that no recipe describes."""
    seconds: float

    def save(self, state: Mapping[str, Any]) -> None:
        draft = self.path.with_suffix(".partial")
        draft.parent.mkdir(parents=True, exist_ok=True)
        # Weights can give away the notes that they were trained on.
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            torch.save({**state, "fingerprint": self.fingerprint, "random": torch.get_rng_state()}, file)
        draft.replace(self.path)

    def load(self) -> dict[str, Any] | None:
        """Also puts torch's random numbers back where they were."""
        if not self.path.exists():
            return None
        state: dict[str, Any] = torch.load(self.path, map_location="cpu", weights_only=True)
        if state["fingerprint"] != self.fingerprint:
            raise ConfigurationError(
                f"{self.path} comes from another recipe or other data. Delete it to start again."
            )
        torch.set_rng_state(state["random"])
        return state


@dataclass
class Loop[Batch]:
    model: nn.Module
    optimizer: torch.optim.Optimizer
    epochs: int
    batches: Callable[[int], Sequence[Batch]]
    """An epoch's batches, the same at every call."""
    loss: Callable[[Batch], Tensor]
    after_epoch: Callable[[int], None]
    checkpoints: Checkpoints

    def run(self) -> None:
        rates = [group["lr"] for group in self.optimizer.param_groups]
        first_epoch, first_step = self._restore()
        for epoch in range(first_epoch, self.epochs):
            batches = self.batches(epoch)
            self.model.train()
            start, saved, smoothed = first_step if epoch == first_epoch else 0, time.monotonic(), None
            steps = range(start, len(batches))
            progress = tqdm(
                steps, f"epoch {epoch + 1}/{self.epochs}", len(batches), initial=start, mininterval=5
            )
            for step in progress:
                done = (epoch + (step + 0.5) / len(batches)) / self.epochs
                for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
                    group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                loss = self._step(batches[step])
                smoothed = loss if smoothed is None else 0.98 * smoothed + 0.02 * loss
                progress.set_postfix(loss=f"{smoothed:.4f}", refresh=False)
                if time.monotonic() - saved >= self.checkpoints.seconds:
                    self._save(epoch, step + 1)
                    saved = time.monotonic()
            self._save(epoch + 1, 0)
            self.model.eval()
            self.after_epoch(epoch)
        self.model.eval()

    def _step(self, batch: Batch) -> float:
        loss = self.loss(batch)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.model.parameters(), 1.0, error_if_nonfinite=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()

    def _save(self, epoch: int, step: int) -> None:
        state = {"model": self.model.state_dict(), "optimizer": self.optimizer.state_dict()}
        self.checkpoints.save(state | {"position": (epoch, step)})

    def _restore(self) -> tuple[int, int]:
        if (state := self.checkpoints.load()) is None:
            return 0, 0
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        epoch, step = state["position"]
        tqdm.write(f"Resuming from {self.checkpoints.path}, after {epoch} epochs and {step} steps.")
        return epoch, step
