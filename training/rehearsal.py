"""Before a run: find a pass that fits and compiles, check the device against the CPU, time it."""

import time
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from training.devices import Hardware, check_sums, worth_compiling
from training.errors import TrainingError
from training.events import Notice, Report
from training.optimizer import orthogonalize
from training.settings import RunSettings
from training.trainer import Batch, Trainer

# The worst tensor's relative error against fp32 on the CPU. bf16 rounding gives a few hundredths
# at every size, and a broken kernel about 1.
LOSS_TOLERANCE = 0.01
GRADIENT_TOLERANCE = 0.25
UPDATE_TOLERANCE = 0.25
CHECK_TOKENS = 256  # a CPU takes some seconds over this many at the largest size


@dataclass(frozen=True)
class Agreement:
    """Relative errors of one step on a device, against the CPU."""

    loss: float
    gradient: float
    update: float

    @property
    def holds(self) -> bool:
        return (
            self.loss <= LOSS_TOLERANCE
            and self.gradient <= GRADIENT_TOLERANCE
            and self.update <= UPDATE_TOLERANCE
        )

    def __str__(self) -> str:
        return (
            f"relative error against the CPU in fp32: loss {self.loss:.1e}, "
            f"gradients {self.gradient:.1e}, update {self.update:.1e}"
        )


def compare_with_cpu(trainer: Trainer, batch: Batch) -> Agreement:
    """Take one step on copies of the model, as the trainer would take it and plainly on the CPU."""
    plan = replace(trainer.plan, dropout=0.0, average_steps=0, weight_decay=0.0, batch=1)
    batch = Batch(batch.inputs[:1, :CHECK_TOKENS], batch.targets[:1, :CHECK_TOKENS])
    # Matrices that start at zero would keep any gradient from reaching attention.
    noise = torch.Generator().manual_seed(0)
    weights = {
        name: weight.cpu() + 0.01 * torch.randn(weight.shape, generator=noise)
        for name, weight in trainer.model.state_dict().items()
    }

    def one_step(hardware: Hardware, compiled: bool) -> tuple[list[Tensor], ...]:
        copy = Trainer(plan, hardware, seed=0)
        copy.model.use_compiler(compiled)
        copy.start_from(weights)
        loss = copy.backward(batch, step=0)
        parameters = dict(copy.model.named_parameters())
        gradients = [p.grad.cpu() for p in parameters.values() if p.grad is not None]
        # Muon magnifies the rounding in a real gradient, so both optimisers get the same one.
        for name, parameter in parameters.items():
            parameter.grad = weights[name].to(hardware.device)
        copy.update(step=plan.warmup_steps, done=0.0)
        changes = [new.cpu() - weights[name] for name, new in copy.model.state_dict().items()]
        return [loss.cpu()], gradients, changes

    found = one_step(replace(trainer.hardware, rank=0, world=1), trainer.model.compiled)
    expected = one_step(Hardware(torch.device("cpu"), torch.float32), compiled=False)
    return Agreement(*map(_relative_error, found, expected))


def _relative_error(found: list[Tensor], expected: list[Tensor]) -> float:
    errors = [(a - b).norm() / (b.norm() + 1e-20) for a, b in zip(found, expected, strict=True)]
    return float(torch.stack(errors).max())


def require_agreement(trainer: Trainer, batch: Batch, report: Report) -> None:
    agreement = compare_with_cpu(trainer, batch)
    if not agreement.holds:
        raise TrainingError(
            f"{trainer.hardware} computes a wrong step ({agreement}). "
            'Try `precision = "fp32"`, `compile = false`, another torch, or `device = "cpu"`.'
        )
    report(Notice(f"Checked the first step: {agreement}"))


def rehearse(trainer: Trainer, batch: Batch, settings: RunSettings, report: Report) -> float:
    """Settle the micro-batch and the compiler, changing no weight. Returns seconds a step."""
    hardware = trainer.hardware
    trainer.micro_batch = min(settings.micro_batch or trainer.micro_batch, trainer.plan.batch)
    check_sums(trainer.plan.shape, trainer.micro_batch, hardware)
    compiled = settings.compile
    if compiled is None:
        compiled = worth_compiling(trainer.plan, hardware)
    if compiled:
        report(Notice("Compiling the model"))
    trainer.model.use_compiler(compiled)
    while True:
        try:
            _one_pass(trainer, batch)
            break
        except torch._dynamo.exc.TorchDynamoException as error:
            cause = str(error).strip().partition("\n")[0]
            report(Notice(f"Compiling failed, so the run goes on without it: {cause}"))
            trainer.model.use_compiler(False)
        except RuntimeError as error:
            if "out of memory" not in str(error):
                raise
            if trainer.micro_batch == 1 or hardware.world > 1:
                raise TrainingError(
                    f"{hardware} is out of memory. Lower `micro_batch`, `context` or `size`."
                ) from None
            trainer.micro_batch //= 2
    passes = -(-trainer.plan.batch // (trainer.micro_batch * hardware.world))
    return passes * _one_pass(trainer, batch) + _muon_seconds(trainer)


def _one_pass(trainer: Trainer, batch: Batch) -> float:
    rows = slice(trainer.micro_batch * trainer.hardware.world)
    started = time.monotonic()
    trainer.backward(Batch(batch.inputs[rows], batch.targets[rows]), step=0).item()
    trainer.hardware.wait()
    return time.monotonic() - started


def _muon_seconds(trainer: Trainer) -> float:
    """Timed on one block's MLP, which is about two thirds of a block's matrices."""
    shape, hardware = trainer.plan.shape, trainer.hardware
    matrices = torch.ones(3, shape.width, shape.mlp, dtype=hardware.dtype, device=hardware.device)
    for _ in range(2):  # the first call sets up kernels
        started = time.monotonic()
        orthogonalize(matrices)
        hardware.wait()
    return 1.5 * shape.layers * (time.monotonic() - started)
