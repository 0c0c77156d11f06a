"""A model and its optimiser on a device: gradients, the update, and their state as tensors."""

import copy
import math
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from training.batches import IGNORED, Windows
from training.checkpoints import MODEL
from training.devices import Hardware, choose_micro_batch
from training.model import Model
from training.optimizer import Optimizer
from training.plans import Plan

GRADIENT_CLIP = 1.0


@dataclass(frozen=True)
class Batch:
    inputs: Windows
    targets: Windows
    cases: int | None = None
    """What the step's loss is a mean over, if not its target tokens."""

    @property
    def tokens(self) -> int:
        return int((self.targets != IGNORED).sum())


Objective = Callable[[Tensor, Tensor, Tensor], Tensor]
"""From a pass's loss for each target, its inputs and its targets, to its part of the step's sum."""


def likelihood(losses: Tensor, _inputs: Tensor, _targets: Tensor) -> Tensor:
    return losses.sum()


class Trainer:
    def __init__(self, plan: Plan, hardware: Hardware, seed: int) -> None:
        self.plan, self.hardware, self.seed = plan, hardware, seed
        # Made on the CPU, so that a seed gives the same first weights on every device.
        torch.manual_seed(seed)
        self.model = Model(plan.shape, plan.dropout).to(hardware.device)
        self.optimizer = Optimizer(self.model, plan, hardware.dtype)
        self.published = copy.deepcopy(self.model) if plan.average_steps > 1 else self.model
        """The model that is validated, sampled and kept."""
        self.micro_batch = choose_micro_batch(plan, hardware)
        self._forward: nn.Module = self.model

    def join_peers(self) -> None:
        if self.hardware.world > 1:
            self._forward = DistributedDataParallel(self.model)

    def tensors(self) -> dict[str, Tensor]:
        """Everything that a resume needs. These are the live tensors, not copies."""
        tensors = {MODEL + name: weight for name, weight in self.published.state_dict().items()}
        if self.published is not self.model:
            tensors |= {f"raw.{name}": weight for name, weight in self.model.state_dict().items()}
        return tensors | self.optimizer.state

    def restore(self, saved: Mapping[str, Tensor]) -> None:
        for name, tensor in self.tensors().items():
            tensor.copy_(saved[name])

    def start_from(self, weights: Mapping[str, Tensor]) -> None:
        self.model.load_state_dict(weights)
        self.published.load_state_dict(weights)

    def _on_device(self, rows: Windows) -> Tensor:
        # Never non_blocking: on MPS that has corrupted data.
        return torch.from_numpy(np.ascontiguousarray(rows)).to(self.hardware.device)

    def backward(self, batch: Batch, step: int, objective: Objective = likelihood) -> Tensor:
        """Gradients of the mean loss, and this process's part of it. No weight changes."""
        hardware = self.hardware
        self.model.train()
        self.model.zero_grad()
        if self.plan.dropout:
            entropy = np.random.SeedSequence([self.seed, step, hardware.rank])
            torch.manual_seed(int(entropy.generate_state(1)[0]))
        # Rows without targets pad the batch, so that every pass of every process has one shape.
        padding = ((0, -len(batch.inputs) % (hardware.world * self.micro_batch)), (0, 0))
        mine = slice(hardware.rank, None, hardware.world)
        inputs = self._on_device(np.pad(batch.inputs, padding)[mine])
        targets = self._on_device(np.pad(batch.targets, padding, constant_values=IGNORED)[mine])
        cases = max(1, batch.cases or batch.tokens)
        total = torch.zeros((), device=hardware.device)
        for start in range(0, len(inputs), self.micro_batch):
            rows = slice(start, start + self.micro_batch)
            forward = self._forward
            early = rows.stop < len(inputs)
            shared = isinstance(forward, DistributedDataParallel)
            with forward.no_sync() if early and shared else nullcontext():  # type: ignore[operator]
                with hardware.autocast():
                    losses = forward(inputs[rows], targets[rows])
                    loss = objective(losses, inputs[rows], targets[rows]) / cases
                # DDP averages over the processes, and we want their sum.
                torch.autograd.backward(loss * hardware.world)
            total += loss.detach()
        return total

    def clip(self) -> bool:
        """Bound the gradients. False if they are not finite."""
        return math.isfinite(nn.utils.clip_grad_norm_(self.model.parameters(), GRADIENT_CLIP))

    @torch.no_grad()
    def update(self, step: int, done: float) -> None:
        self.optimizer.step(step + 1, self.plan.rate_scale(step, done))
        if self.published is not self.model:
            # Early on the average reaches back over a tenth of the steps so far, not to the start.
            reach = min(self.plan.average_steps, 1 + step / 10)
            pairs = zip(self.published.parameters(), self.model.parameters(), strict=True)
            for average, weight in pairs:
                average.lerp_(weight, 1 / reach)

    @torch.no_grad()
    def window_nats(self, inputs: Windows, targets: Windows) -> NDArray[np.float64]:
        """Each window's summed loss under the published model."""
        self.published.eval()
        sums = []
        for start in range(0, len(inputs), self.micro_batch):
            rows = slice(start, start + self.micro_batch)
            with self.hardware.autocast():
                losses = self.published(
                    self._on_device(inputs[rows]), self._on_device(targets[rows])
                )
            sums.append(losses.sum(dim=1))
        return torch.cat(sums).cpu().double().numpy()
