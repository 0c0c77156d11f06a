"""Carrying out a run of any kind, starting or resuming as its folder says."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from torch import Tensor

from manifests.files import write_bytes
from training.batches import Drawn
from training.checkpoints import read_weights
from training.devices import Hardware, memory_needed, open_hardware
from training.errors import TrainingError
from training.events import Planned, Report, Summary
from training.loop import Course, Loop, State
from training.plans import Shape, inherit_shape
from training.rehearsal import rehearse, require_agreement
from training.runs import Record, Run, parse_reference, run_folder
from training.settings import RunSettings, TrainSettings
from training.tokenizer import Tokenizer
from training.trainer import Trainer


@dataclass(frozen=True)
class Setup:
    """A run ready for the loop. Only a new one has `first_weights` and `files`."""

    record: Record
    tokenizer: Tokenizer
    course: Course
    first_weights: dict[str, Tensor] | None = None
    files: dict[Path, bytes] = field(default_factory=dict)
    """To write in its folder before the first step."""
    shares: Callable[[Drawn], dict[str, dict[str, float]]] = lambda _: {}


@dataclass(frozen=True)
class Parent:
    """The checkpoint that a run starts from."""

    run: Run
    step: int
    record: Record
    shape: Shape
    weights: dict[str, Tensor]

    def __str__(self) -> str:
        return f"{self.run.name}:{self.step}"


def read_parent(runs: Path, reference: str, settings: TrainSettings) -> Parent:
    run, step = parse_reference(runs, reference)
    record = run.record()
    for name in ("tokenizer", "vocab"):
        if getattr(settings, name) not in (None, getattr(record.settings, name)):
            raise TrainingError(
                f"A run that starts from {run.name} keeps its tokenizer, so `{name}` cannot change."
            )
    shape = inherit_shape(settings, record.plan.size, record.plan.shape)
    weights, step = read_weights(run, step)
    return Parent(run, step, record, shape, weights)


def conduct(
    run: Path,
    settings: RunSettings,
    set_up: Callable[[Run, Hardware, Report], Setup],
    report: Report,
) -> Summary:
    """`set_up` derives a new run, or reads back one that exists. It writes nothing in its folder.

    Any exception that reaches the loop, such as Ctrl-C or a cancellation, saves the run and is
    raised again. Under torchrun, only the first process reports and writes.
    """
    stored = Run(run_folder(run.parent, run.name))
    with open_hardware(settings) as hardware, stored.locked() if hardware.leads else nullcontext():
        if not hardware.leads:
            report = _ignore
        with hardware.leader_first():
            if stored.exists():
                stored.refuse_changes(settings)
                if summary := stored.record().summary:
                    return replace(summary, run=stored.name, already_finished=True)
            elif stored.kept_steps():
                raise TrainingError(
                    f"{stored.folder} holds checkpoints but no run.json. Choose another name."
                )
            setup = set_up(stored, hardware, report)
        return _train(stored, setup, settings, hardware, report)


def _ignore(_: object) -> None:
    pass


def _train(
    run: Run, setup: Setup, settings: RunSettings, hardware: Hardware, report: Report
) -> Summary:
    record, plan, resuming = setup.record, setup.record.plan, run.exists()
    if memory_needed(plan.shape, 1, hardware) > hardware.memory_bytes():
        raise TrainingError(
            f"A model of {plan.shape.parameters:,} parameters and a context of "
            f"{plan.shape.context:,} does not fit in {hardware.memory_bytes() / 1e9:.0f} GB."
        )
    trainer = Trainer(plan, hardware, settings.seed)
    course = setup.course
    loop = Loop(run, trainer, course, settings.save_minutes, report)
    if resuming:
        loop.resume()
    elif setup.first_weights:
        trainer.start_from(setup.first_weights)
        setup.first_weights.clear()
    first, _ = course.next_batch(State(), 0.0)
    step_seconds = rehearse(trainer, first, settings, report)
    if hardware.kind != "cpu" and hardware.leads:
        require_agreement(trainer, first, report)
    trainer.join_peers()
    if hardware.leads and not resuming:
        # The record comes last: a folder that has one can always be resumed.
        write_bytes(run.tokenizer_file, setup.tokenizer.model)
        for path, contents in setup.files.items():
            write_bytes(path, contents)
        loop.save()
        run.write_record(record)
    report(_planned(run, trainer, loop.state, first.tokens / step_seconds))

    state = loop.train()
    with hardware.leader_first():
        last = run.evaluations()[-1]
    summary = Summary(
        run=run.name,
        build_id=record.build_id,
        parameters=plan.shape.parameters,
        steps=state.step,
        tokens=state.tokens,
        epochs=state.tokens / plan.train_tokens,
        seconds=last.seconds,
        val_loss=last.val_loss,
        val_bpb=last.val_bpb,
        shelves=last.shelves,
        shares=setup.shares(state.drawn),
        sample=run.samples()[-1].text,
    )
    if hardware.leads:
        run.write_record(record.model_copy(update={"summary": summary}))
        run.resume_file.unlink()
    return summary


def _planned(run: Run, trainer: Trainer, state: State, speed: float) -> Planned:
    plan = trainer.plan
    seconds = (plan.tokens - state.tokens) / speed
    if plan.minutes:
        seconds = min(seconds, max(0.0, 60 * plan.minutes - state.seconds))
    tokens = state.tokens + round(seconds * speed)
    return Planned(
        run=run.name,
        size=plan.size,
        parameters=plan.shape.parameters,
        vocab=plan.shape.vocab,
        context=plan.shape.context,
        tokens=tokens,
        epochs=tokens / plan.train_tokens,
        device=str(trainer.hardware),
        memory_bytes=memory_needed(plan.shape, trainer.micro_batch, trainer.hardware),
        expected_seconds=seconds,
        resumed_step=state.step,
    )
