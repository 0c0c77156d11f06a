"""Check a device against the CPU and time real training steps on it, with no corpus."""

import time
from dataclasses import dataclass

import numpy as np

from training.devices import open_hardware
from training.events import Report, count
from training.plans import Plan, choose_shape, choose_size, make_plan
from training.rehearsal import Agreement, compare_with_cpu, rehearse
from training.settings import TrainSettings
from training.trainer import Batch, Trainer

# The shape and batch are those of a default run over a full shelf of books.
CORPUS_TOKENS = 95_000_000
CORPUS_BYTES = 400_000_000


@dataclass(frozen=True)
class DeviceCheck:
    device: str
    plan: Plan
    micro_batch: int
    agreement: Agreement
    tokens_per_second: float

    def __str__(self) -> str:
        return (
            f"{self.device}: {'right' if self.agreement.holds else 'WRONG'} ({self.agreement})\n"
            f"{self.plan.size}, {count(self.plan.shape.parameters)} parameters, "
            f"{self.plan.step_tokens:,} tokens a step in passes of {self.micro_batch} windows: "
            f"{self.tokens_per_second:,.0f} tokens a second"
        )


def check_device(settings: TrainSettings, seconds: float, report: Report) -> DeviceCheck:
    """Train on random tokens for one step, then for at least `seconds` against the clock."""
    with open_hardware(settings) as hardware:
        size = choose_size(settings, CORPUS_BYTES, hardware.kind)
        shape = choose_shape(settings, size, CORPUS_BYTES)
        plan = make_plan(settings, size, shape, CORPUS_TOKENS, hardware.kind)
        windows = np.random.default_rng(0).integers(
            shape.vocab, size=(plan.batch, shape.context + 1)
        )
        batch = Batch(windows[:, :-1], windows[:, 1:])
        trainer = Trainer(plan, hardware, settings.seed)
        rehearse(trainer, batch, settings, report)
        agreement = compare_with_cpu(trainer, batch)

        def take_step(step: int) -> float:
            started = time.monotonic()
            trainer.backward(batch, step).item()
            trainer.clip()
            trainer.update(step, done=0.0)
            hardware.wait()
            return time.monotonic() - started

        take_step(0)
        times = [take_step(1)]
        while sum(times) < seconds:
            times.append(take_step(len(times) + 1))
        speed = plan.step_tokens * len(times) / sum(times)
        return DeviceCheck(str(hardware), plan, trainer.micro_batch, agreement, speed)
