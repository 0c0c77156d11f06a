"""The one training loop: step, evaluate, save, and stop safely whatever happens."""

import math
import signal
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace

import torch

from training.batches import Drawn
from training.checkpoints import keep_weights, read_checkpoint, write_checkpoint
from training.errors import TrainingError
from training.events import Evaluation, Notice, Progress, Report, Sample
from training.model import Model
from training.runs import Run
from training.signals import StopSignals
from training.trainer import Batch, Objective, Trainer, likelihood
from training.validation import Score

PROGRESS_SECONDS = 10.0
LOSS_SMOOTHING_STEPS = 20


@dataclass(frozen=True)
class State:
    """Where a run stands. With the trainer's tensors, this is all that a resume needs."""

    step: int = 0
    tokens: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    loss: float = 0.0
    evaluated: int = 0
    drawn: Drawn = field(default_factory=dict)


@dataclass(frozen=True)
class Course:
    """What differs between kinds of training."""

    next_batch: Callable[[State, float], tuple[Batch, Drawn]]
    """From the state and the share of the run done. It must depend on nothing else."""
    score: Callable[[Trainer], Score]
    sample: Callable[[Model], str]
    objective: Objective = likelihood


class Diverged(TrainingError):
    """The loss or the weights are no longer numbers."""


class Loop:
    def __init__(
        self, run: Run, trainer: Trainer, course: Course, save_minutes: float, report: Report
    ) -> None:
        self.run, self.trainer, self.course, self.report = run, trainer, course, report
        self.plan, self.hardware = trainer.plan, trainer.hardware
        self.save_seconds = 60 * save_minutes
        self.signals = StopSignals()
        self.state = self._saved = State()
        self._whole = True

    def resume(self) -> None:
        tensors, state = read_checkpoint(self.run.resume_file)
        self.trainer.restore(tensors)
        self.state = self._saved = State(**state)

    @property
    def done(self) -> float:
        return self.plan.done(self.state.tokens, self.state.seconds)

    def train(self) -> State:
        # Several processes must stop at the same step, so they hold signals until they agree.
        with self.signals, self.signals.held() if self.hardware.world > 1 else nullcontext():
            try:
                self._train()
            except Diverged:
                raise
            except BaseException:
                self._save_on_stop()
                raise
        return self.state

    def _train(self) -> None:
        reported = self.state.seconds
        while True:
            due = int(self.done * self.plan.evaluations + 1e-9)
            if due > self.state.evaluated:
                self._evaluate()
                self.state = replace(self.state, evaluated=due)
                self.save()
            elif self.state.seconds - self._saved.seconds >= self.save_seconds:
                self.save()
            if self.done >= 1:
                return
            self._step()
            state = self.state
            if state.seconds - reported >= PROGRESS_SECONDS or self.done >= 1:
                reported = state.seconds
                self.report(Progress(state.step, state.tokens, reported, self.done, state.loss))

    def _step(self) -> None:
        """Until the update nothing has changed, so a stop need not wait for a long step to end."""
        state, done = self.state, self.done
        started, cpu_started = time.monotonic(), time.process_time()
        batch, drawn = self.course.next_batch(state, done)
        part = self.trainer.backward(batch, state.step, self.course.objective)
        loss = self.hardware.total(part).item()
        if not (self.trainer.clip() and math.isfinite(loss)):
            raise self._diverged("loss")
        with self.signals.held():
            self._whole = False
            self.trainer.update(state.step, done)
            self.hardware.wait()
            seconds, stop = self._agree(time.monotonic() - started)
            self.state = replace(
                state,
                step=state.step + 1,
                tokens=state.tokens + batch.tokens,
                seconds=state.seconds + seconds,
                cpu_seconds=state.cpu_seconds + time.process_time() - cpu_started,
                loss=state.loss + (loss - state.loss) / min(state.step + 1, LOSS_SMOOTHING_STEPS),
                drawn=drawn,
            )
            self._whole = True
        if stop:
            self.signals.deliver(self.signals.pending or signal.SIGTERM)

    def _agree(self, seconds: float) -> tuple[float, bool]:
        """One clock for all processes, and whether any of them has been asked to stop."""
        if self.hardware.world == 1:
            return seconds, False
        mine = [seconds / self.hardware.world, float(self.signals.pending is not None)]
        mean, stops = self.hardware.total(torch.tensor(mine, device=self.hardware.device)).tolist()
        return mean, stops > 0

    def _evaluate(self) -> None:
        if not self.hardware.leads:
            return
        state, score = self.state, self.course.score(self.trainer)
        if not math.isfinite(score.loss):
            raise self._diverged("validation loss")
        evaluation = Evaluation(
            step=state.step,
            tokens=state.tokens,
            seconds=round(state.seconds, 3),
            cpu_seconds=round(state.cpu_seconds, 3),
            train_loss=state.loss,
            val_loss=score.loss,
            val_bpb=score.bpb,
            shelves=score.shelves,
            measures=score.measures,
        )
        keep_weights(self.run, state.step, self.trainer.published.state_dict())
        for event in (evaluation, Sample(state.step, self.course.sample(self.trainer.published))):
            self.run.log(event)
            self.report(event)

    def save(self) -> None:
        if not self.hardware.leads:
            return
        with self.signals.held():
            tensors = self.trainer.tensors()
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise self._diverged("model")
            write_checkpoint(self.run.resume_file, tensors, asdict(self.state))
            self._saved = self.state

    def _save_on_stop(self) -> None:
        """A failure inside an update leaves half a step, which must not replace a whole one."""
        if not (self._whole and self.hardware.leads and self.state.step):
            return
        with self.signals.held():
            if self.state != self._saved:
                self.save()
            keep_weights(self.run, self.state.step, self.trainer.published.state_dict())
        self.report(Notice(f"Saved at step {self.state.step:,}. The same command resumes."))

    def _diverged(self, what: str) -> Diverged:
        return Diverged(
            f"The {what} stopped being finite after step {self.state.step:,}. The checkpoint of "
            f"step {self._saved.step:,} is whole. Start a new run with a lower `learning_rate` "
            'or with `precision = "fp32"`'
            + (f", and `--from {self.run.name}` to keep its work." if self._saved.step else ".")
        )
