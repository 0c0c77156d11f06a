"""Pretraining: from a build folder to a finished run, starting or resuming as the folder says."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor

from training.batches import IGNORED, Drawn, Mixture
from training.builds import Build, control_facts, read_build
from training.conduct import Setup, conduct, read_parent
from training.conversation.seen import prompts_text, trained_prompts
from training.devices import Hardware
from training.events import Notice, Report, Summary
from training.loop import Course, State
from training.model_card import describe_corpus
from training.plans import choose_shape, choose_size, make_plan
from training.runs import Record, Run
from training.sampling import Sampling, Writer
from training.settings import TrainSettings
from training.tokenizer import Tokenizer
from training.tokens import Tokens, build_tokenizer, build_tokens
from training.trainer import Batch
from training.tuning.anneal import anneal_conversations
from training.tuning.examples import TRAIN, dump_examples, read_examples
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
    files: dict[Path, bytes] = field(default_factory=dict)


def pretrain(
    build: Path, run: Path, settings: TrainSettings, *, cache: Path, report: Report
) -> Summary:
    """Train the run in the folder `run`, or resume it on the build that it recorded."""

    def set_up(stored: Run, hardware: Hardware, report: Report) -> Setup:
        if stored.exists():
            made = _reopen(stored, build, cache, report)
        else:
            made = prepare(read_build(build), stored, settings, hardware, cache, report)
        course, shares = _course(made, settings.prompt), made.mixture.achieved
        return Setup(made.record, made.tokenizer, course, made.first_weights, made.files, shares)

    return conduct(run, settings, set_up, report)


def prepare(
    build: Build, run: Run, settings: TrainSettings, hardware: Hardware, cache: Path, report: Report
) -> Materials:
    """Derive a new run. Nothing is written to its folder yet."""
    weights, started_from, control = None, None, settings.control
    prompts: set[str] = set()
    if settings.start_from:
        parent = read_parent(run.folder.parent, settings.start_from, settings)
        size, shape, tokenizer = parent.record.plan.size, parent.shape, parent.run.tokenizer()
        weights, started_from = parent.weights, str(parent)
        control = parent.record.control if control is None else control
        prompts = trained_prompts(parent.run.folder)
    else:
        size = choose_size(settings, build.train_bytes, hardware.kind)
        shape = choose_shape(settings, size, build.train_bytes)
        kind = settings.tokenizer or "bpe"
        tokenizer = build_tokenizer(build, kind, shape.vocab, control, cache, report)
        shape = replace(shape, vocab=tokenizer.size)
    tokens = build_tokens(build, tokenizer, control, cache, torch.get_num_threads(), report)
    files, talk = {}, None
    if settings.conversations:
        talk = anneal_conversations(build.folder, tokenizer, shape.context, settings, report)
        files[run.examples_file] = dump_examples({TRAIN: talk.examples})
        prompts |= talk.prompts
    if prompts:
        files[run.prompts_file] = prompts_text(prompts)
    mixture = Mixture(tokens, settings, shape.context, talk.examples if talk else None)
    record = Record(
        build_id=build.id,
        build_path=os.path.relpath(build.folder, run.folder.resolve()),
        corpus=describe_corpus(build),
        settings=settings,
        plan=make_plan(settings, size, shape, mixture.size, hardware.kind),
        started_from=started_from,
        control=control,
        control_example=control_facts(control, build.split("val")[0]),
        anneal_tags=talk.tags if talk else {},
    )
    return Materials(record, tokenizer, tokens, mixture, weights, files)


def _reopen(run: Run, offered: Path, cache: Path, report: Report) -> Materials:
    record, tokenizer, build = run.record(), run.tokenizer(), run.find_build(offered)
    if build.folder != offered.resolve():
        report(Notice(f"Run {run.name} goes on with build {build.id}, which it began on"))
    tokens = build_tokens(build, tokenizer, record.control, cache, torch.get_num_threads(), report)
    talk = read_examples(run.examples_file)[TRAIN] if record.settings.conversations else None
    mixture = Mixture(tokens, record.settings, record.plan.shape.context, talk)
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
