"""Tuning: from a checkpoint and conversations to a finished run, starting or resuming."""

import math
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from training.conduct import Parent, Setup, conduct, read_parent
from training.conversation.grades import preferences
from training.conversation.seen import prompts_text, trained_prompts
from training.conversation.template import Template, as_read
from training.devices import Hardware
from training.errors import TrainingError
from training.events import Notice, Report, Summary
from training.plans import Plan, Shape, choose_shape, choose_size
from training.runs import Record, Run, parse_reference
from training.sampling import load_writer
from training.tokenizer import Tokenizer, train_tokenizer
from training.tuning.budgets import DEFAULT_MINUTES, affordable_tokens, plan_tuning
from training.tuning.courses import make_course
from training.tuning.dialogues import Dialogue, graded_dialogues
from training.tuning.dpo import Preferring
from training.tuning.examples import dump_examples, read_examples
from training.tuning.jobs import Job, plan_job, refuse_synthetic
from training.tuning.lessons import Lesson, preferred, supervised
from training.tuning.mined import mined_dialogues
from training.tuning.settings import TuneSettings, Tuning
from training.tuning.weighing import describe_shares

# From scratch, the context grows until this share of the conversations fit in it whole.
FITTING_SHARE, LONGEST_CONTEXT = 0.9, 1024


def tune(
    root: Path,
    settings: TuneSettings,
    name: str | None = None,
    build: Path | None = None,
    *,
    allow_synthetic: bool = False,
    report: Report,
) -> Summary:
    return run_job(plan_job(root, settings, name, build, allow_synthetic), report)


def run_job(job: Job, report: Report) -> Summary:
    """Train the job's run, or resume it on the examples that it began with."""

    def set_up(run: Run, hardware: Hardware, report: Report) -> Setup:
        for notice in job.notices:
            report(Notice(notice))
        if not run.exists():
            return _prepare(job, hardware, report)
        record, tokenizer = run.record(), run.tokenizer()
        if record.tuning and record.tuning.data != job.data:
            report(Notice(f"Run {run.name} goes on with the data that it began with"))
        parts, preferring = read_examples(run.examples_file), _preferring(job, record, hardware)
        course = make_course(record, tokenizer, parts, job.settings.prompt, preferring)
        return Setup(record, tokenizer, course)

    summary = conduct(job.run.folder, job.settings, set_up, report)
    tuning = job.run.record().tuning
    if summary.already_finished and tuning and tuning.data != job.data:
        raise TrainingError(
            f"Run {job.run.name} has finished, and the grades or conversations have changed since. "
            "To tune on them, choose another name, or give none."
        )
    return summary


def _preferring(job: Job, record: Record, hardware: Hardware) -> Preferring | None:
    if not job.settings.dpo:
        return None
    run, step = parse_reference(job.run.folder.parent, record.settings.start_from or "")
    reference = load_writer(run.folder, step, hardware.kind).model
    return Preferring(reference, job.settings.beta, job.settings.anchor)


def _prepare(job: Job, hardware: Hardware, report: Report) -> Setup:
    settings, parent = job.settings, None
    minutes = None if settings.tokens or settings.epochs else DEFAULT_MINUTES[hardware.kind]
    common = settings.training(minutes=minutes, start_from=job.parent)
    if job.parent:
        parent = read_parent(job.run.folder.parent, job.parent, common)
        size, shape, tokenizer = parent.record.plan.size, parent.shape, parent.run.tokenizer()
        report(Notice(f"Starting from {parent}"))
    else:
        texts = [as_read(m.content) for d in job.dialogues if not d.held_out for m in d.messages]
        total = sum(len(text.encode()) for text in texts)
        size = choose_size(common, total, hardware.kind)
        shape = choose_shape(common, size, total)
        tokenizer = train_tokenizer(texts, total, settings.tokenizer or "bpe", shape.vocab)
        shape = replace(shape, vocab=tokenizer.size)
    template = Template(tokenizer)
    lengths = sorted(len(template.encode(d.messages)) - 1 for d in job.dialogues)
    if not (parent or settings.context):
        usual = 2 ** math.ceil(math.log2(lengths[int(FITTING_SHARE * len(lengths))]))
        shape = replace(shape, context=max(shape.context, min(usual, LONGEST_CONTEXT)))
    if over := sum(length > shape.context for length in lengths):
        report(
            Notice(
                f"{over:,} of the files' {len(lengths):,} conversations are longer than the "
                f"context of {shape.context} tokens. Their replies are learned with less history"
            )
        )

    if parent and settings.dpo:
        if not parent.record.converses or shape != parent.record.plan.shape:
            raise TrainingError(
                f"DPO adjusts a model that already converses, and keeps its context. "
                f"Run `bookloom tune --from {parent.run.name}` first."
            )
        lesson = preferred(preferences(job.grades), template, shape.context, settings)
    else:
        affordable = affordable_tokens(common, shape, hardware.kind)
        lesson = supervised(_dialogues(job, shape), template, shape.context, settings, affordable)
    _describe(lesson, settings, report)

    plan = plan_tuning(settings, common, size, shape, lesson, hardware.kind)
    record = _record(job, parent, plan, lesson)
    prompts = lesson.prompts | (trained_prompts(parent.run.folder) if parent else set())
    files = {
        job.run.examples_file: dump_examples(lesson.parts),
        job.run.prompts_file: prompts_text(prompts),
    }
    preferring = _preferring(job, record, hardware)
    course = make_course(record, tokenizer, lesson.parts, settings.prompt, preferring)
    weights = _first_weights(parent, tokenizer) if parent else None
    return Setup(record, tokenizer, course, weights, files)


def _dialogues(job: Job, shape: Shape) -> list[Dialogue]:
    mined = list(mined_dialogues(job.build, job.settings, shape.context)) if job.build else []
    refuse_synthetic(mined, job.allow_synthetic)
    dialogues = mined + graded_dialogues(job.grades) + job.dialogues
    if all(dialogue.held_out for dialogue in dialogues):
        raise TrainingError(
            "There is nothing to tune on: no conversations from the training books, no approved "
            "replies and no file. Add books with dialogue, or give a file of conversations."
        )
    return dialogues


def _describe(lesson: Lesson, settings: TuneSettings, report: Report) -> None:
    unit = "pairs" if settings.dpo else "replies"
    for each in lesson.portions:
        share = f"{each.share:.1%} of the tokens"
        report(Notice(f"{each.source} ({each.origin}): {each.replies:,} {unit}, {share}"))
    if lesson.tags:
        report(Notice(f"Weights take {describe_shares(lesson.tags)} of the tokens"))
    if not lesson.held_out:
        report(Notice(f"Too few {unit} to hold any out: validation is on those trained on"))


def _record(job: Job, parent: Parent | None, plan: Plan, lesson: Lesson) -> Record:
    tuning = Tuning(
        run=job.run.name,
        settings=job.settings,
        data=job.data,
        build_id=job.build.resolve().name if job.build else None,
        portions=lesson.portions,
        tags=lesson.tags,
        held_out=lesson.held_out,
        before=parent.record.tuning if parent else None,
    )
    common = job.settings.training()
    if not (parent and job.parent):
        return Record(
            build_id="", build_path="", corpus={}, settings=common, plan=plan, tuning=tuning
        )
    pinned = f"{job.parent.partition(':')[0]}:{parent.step}"
    return Record(
        build_id=parent.record.build_id,
        build_path=parent.record.build_path,
        corpus=parent.record.corpus,
        settings=common.override({"start_from": pinned}),
        plan=plan,
        started_from=str(parent),
        tuning=tuning,
    )


def _first_weights(parent: Parent, tokenizer: Tokenizer) -> dict[str, Tensor]:
    """A base model has never seen a role, but it knows that speech opens with a quotation mark.

    So each role starts as that mark, and the stop token as the end of a paragraph.
    """
    template = Template(tokenizer)
    for name, rows in parent.weights.items():
        if name in ("embedding", "untied_head") and not parent.record.converses:
            rows[list(template.roles.values())] = rows[tokenizer.encode('"')[0]].clone()
            rows[template.end] = rows[tokenizer.encode("\n")[0]].clone()
    return parent.weights
