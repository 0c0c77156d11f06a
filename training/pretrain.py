"""Pretraining: from a build folder to a finished run, starting or resuming as the folder says."""

import os
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from training.batches import IGNORED, Drawn, Mixture
from training.builds import Build, control_facts, read_build
from training.checkpoints import read_weights
from training.devices import Hardware, memory_needed, open_hardware
from training.errors import TrainingError
from training.events import Notice, Planned, Report, Summary
from training.files import write_bytes
from training.loop import Course, Loop, State
from training.model_card import describe_corpus
from training.plans import choose_shape, choose_size, inherit_shape, make_plan
from training.rehearsal import rehearse, require_agreement
from training.runs import Record, Run, parse_reference, run_folder
from training.sampling import Sampling, Writer
from training.settings import TrainSettings
from training.tokenizer import Tokenizer
from training.tokens import Tokens, build_tokenizer, build_tokens
from training.trainer import Batch, Trainer
from training.validation import Validation

SAMPLE_TOKENS = 100


@dataclass(frozen=True)
class Materials:
    """What a run trains with, whether newly derived or read back from its folder."""

    record: Record
    tokenizer: Tokenizer
    tokens: Tokens
    mixture: Mixture
    first_weights: dict[str, Tensor] | None = None


def pretrain(
    build: Path, run: Path, settings: TrainSettings, *, cache: Path, report: Report
) -> Summary:
    """Train the run in the folder `run`, or resume it on the build that it recorded.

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
                summary = stored.record().summary
                materials = None if summary else _reopen(stored, build, cache, report)
            else:
                materials = prepare(read_build(build), stored, settings, hardware, cache, report)
        if materials:
            return _train(stored, materials, settings, hardware, report)
    assert summary
    return replace(summary, run=stored.name, already_finished=True)


def _ignore(_: object) -> None:
    pass


def prepare(
    build: Build, run: Run, settings: TrainSettings, hardware: Hardware, cache: Path, report: Report
) -> Materials:
    """Derive a new run. Nothing is written to its folder yet."""
    if run.kept_steps():
        raise TrainingError(f"{run.folder} holds checkpoints but no run.json. Choose another name.")
    weights, started_from, control = None, None, settings.control
    if settings.start_from:
        parent, step = parse_reference(run.folder.parent, settings.start_from)
        before = parent.record()
        for name in ("tokenizer", "vocab"):
            if getattr(settings, name) not in (None, getattr(before.settings, name)):
                raise TrainingError(
                    f"A run that starts from {parent.name} keeps its tokenizer, "
                    f"so `{name}` cannot change."
                )
        size, tokenizer = before.plan.size, parent.tokenizer()
        shape = inherit_shape(settings, size, before.plan.shape)
        weights, step = read_weights(parent, step)
        started_from = f"{parent.name}:{step}"
        control = before.control if control is None else control
    else:
        size = choose_size(settings, build.train_bytes, hardware.kind)
        shape = choose_shape(settings, size, build.train_bytes)
        kind = settings.tokenizer or "bpe"
        tokenizer = build_tokenizer(build, kind, shape.vocab, control, cache, report)
        shape = replace(shape, vocab=tokenizer.size)
    tokens = build_tokens(build, tokenizer, control, cache, torch.get_num_threads(), report)
    mixture = Mixture(tokens, settings, shape.context)
    record = Record(
        build_id=build.id,
        build_path=os.path.relpath(build.folder, run.folder.resolve()),
        corpus=describe_corpus(build),
        settings=settings,
        plan=make_plan(settings, size, shape, mixture.size, hardware.kind),
        started_from=started_from,
        control=control,
        control_example=control_facts(control, build.split("val")[0]),
    )
    return Materials(record, tokenizer, tokens, mixture, weights)


def _reopen(run: Run, offered: Path, cache: Path, report: Report) -> Materials:
    record, tokenizer, build = run.record(), run.tokenizer(), run.find_build(offered)
    if build.folder != offered.resolve():
        report(Notice(f"Run {run.name} goes on with build {build.id}, which it began on"))
    tokens = build_tokens(build, tokenizer, record.control, cache, torch.get_num_threads(), report)
    mixture = Mixture(tokens, record.settings, record.plan.shape.context)
    return Materials(record, tokenizer, tokens, mixture)


def _course(materials: Materials, prompt: str) -> Course:
    record, tokenizer = materials.record, materials.tokenizer
    plan, context = record.plan, record.plan.shape.context
    validation = Validation(materials.tokens, tokenizer, context, plan.val_tokens)
    sampling = Sampling(SAMPLE_TOKENS, seed=record.settings.seed, fields=record.control_example)

    def next_batch(state: State, done: float) -> tuple[Batch, Drawn]:
        # The last batch is cut to end on the very token that was asked for.
        wanted = min(plan.step_tokens, plan.tokens - state.tokens)
        windows, drawn = materials.mixture.draw(state.drawn, -(-wanted // context), done)
        targets = windows[:, 1:].copy()
        targets.flat[wanted:] = IGNORED
        return Batch(windows[:, :-1], targets), drawn

    return Course(
        next_batch,
        score=lambda trainer: validation.score(trainer.window_nats),
        sample=lambda model: Writer(model, tokenizer, record.control).write(prompt, sampling),
    )


def _train(
    run: Run, materials: Materials, settings: TrainSettings, hardware: Hardware, report: Report
) -> Summary:
    record, plan, resuming = materials.record, materials.record.plan, run.exists()
    if memory_needed(plan.shape, 1, hardware) > hardware.memory_bytes():
        raise TrainingError(
            f"A model of {plan.shape.parameters:,} parameters and a context of "
            f"{plan.shape.context:,} does not fit in {hardware.memory_bytes() / 1e9:.0f} GB."
        )
    trainer = Trainer(plan, hardware, settings.seed)
    course = _course(materials, settings.prompt)
    loop = Loop(run, trainer, course, settings.save_minutes, report)
    if resuming:
        loop.resume()
    elif materials.first_weights:
        trainer.start_from(materials.first_weights)
        materials.first_weights.clear()
    first, _ = course.next_batch(State(), 0.0)
    if hardware.kind != "cpu" and hardware.leads:
        require_agreement(trainer, first, report)
    step_seconds = rehearse(trainer, first, settings, report)
    trainer.join_peers()
    if hardware.leads and not resuming:
        # The record comes last: a folder that has one can always be resumed.
        write_bytes(run.tokenizer_file, materials.tokenizer.model)
        loop.save()
        run.write_record(record)
    report(_planned(run, trainer, loop.state, step_seconds))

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
        shares=materials.mixture.achieved(state.drawn),
        sample=run.samples()[-1].text,
    )
    if hardware.leads:
        run.write_record(record.model_copy(update={"summary": summary}))
        run.resume_file.unlink()
    return summary


def _planned(run: Run, trainer: Trainer, state: State, step_seconds: float) -> Planned:
    plan, speed = trainer.plan, trainer.plan.step_tokens / step_seconds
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
