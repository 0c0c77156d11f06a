"""Supervised tuning and DPO as courses for the one training loop."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from training.batches import IGNORED, Drawn
from training.conversation.messages import Message
from training.conversation.replies import ReplySettings, Speaker
from training.loop import Course, State
from training.model import Model
from training.runs import Record
from training.sampling import Writer
from training.tokenizer import Tokenizer
from training.trainer import Batch, Trainer, likelihood
from training.tuning.dpo import Preferring, margins, measure
from training.tuning.examples import HELD, SHUFFLED, TRAIN, Deck, Examples, pack_rows
from training.validation import Score


def lay_out(examples: Examples, rows: Sequence[Sequence[int]], width: int) -> Batch:
    """Each row's pieces end to end. A target is the token after its input, where that is scored."""
    inputs = np.zeros((len(rows), width), np.int64)
    targets = np.full((len(rows), width), IGNORED, np.int64)
    for n, row in enumerate(rows):
        ids, scored = examples.join(row)
        inputs[n, : len(ids) - 1] = ids[:-1]
        targets[n, : len(ids) - 1] = np.where(scored[1:], ids[1:].astype(np.int64), IGNORED)
    return Batch(inputs, targets)


def make_course(
    record: Record,
    tokenizer: Tokenizer,
    parts: Mapping[str, Examples],
    prompt: str,
    preferring: Preferring | None,
) -> Course:
    """DPO if there is `preferring`, and otherwise supervised tuning."""
    plan, seed, train = record.plan, record.settings.seed, parts[TRAIN]
    deck = Deck(train, plan.shape.context, seed, paired=bool(preferring))
    # One width for the whole run: MPS and the compiler both pay for each new shape.
    width = int(train.lengths.max()) - 1 if preferring else plan.shape.context

    def next_batch(state: State, _: float) -> tuple[Batch, Drawn]:
        first = state.step * plan.batch
        batch = lay_out(train, [deck.row(first + n) for n in range(plan.batch)], width)
        return Batch(batch.inputs, batch.targets, plan.batch // 2 if preferring else None), {}

    def score(trainer: Trainer) -> Score:
        if preferring:
            return _score_pairs(trainer, tokenizer, parts[HELD], preferring)
        return _score_replies(trainer, tokenizer, parts)

    def sample(model: Model) -> str:
        speaker = Speaker(Writer(model, tokenizer))
        return speaker.reply([Message("user", prompt)], ReplySettings(seed=seed)).text

    return Course(next_batch, score, sample, preferring or likelihood)


def _nats(trainer: Trainer, examples: Examples) -> float:
    context = trainer.plan.shape.context
    rows = pack_rows(range(len(examples)), examples.lengths.tolist(), context + 1)
    batch = lay_out(examples, rows, context)
    return float(trainer.window_nats(batch.inputs, batch.targets).sum())


def _bits_per_byte(nats: float, replies: NDArray[np.uint16], tokenizer: Tokenizer) -> float:
    size = sum(len(tokenizer.token_bytes[token]) for token in replies.tolist())
    return nats / math.log(2) / size


def _score_replies(trainer: Trainer, tokenizer: Tokenizer, parts: Mapping[str, Examples]) -> Score:
    """A model that listens finds true replies likelier after their own prompts than others."""
    held = {name.removeprefix(HELD): parts[name] for name in parts if name.startswith(HELD)}
    nats = {source: _nats(trainer, examples) for source, examples in held.items()}
    replies = {source: examples.ids[examples.scored] for source, examples in held.items()}
    total, tokens = sum(nats.values()), np.concatenate(list(replies.values()))
    return Score(
        loss=total / len(tokens),
        bpb=_bits_per_byte(total, tokens, tokenizer),
        shelves={name: _bits_per_byte(nats[name], replies[name], tokenizer) for name in held},
        measures={"shuffled_loss": _nats(trainer, parts[SHUFFLED]) / len(tokens)},
    )


def _score_pairs(
    trainer: Trainer, tokenizer: Tokenizer, held: Examples, preferring: Preferring
) -> Score:
    """The loss is that of the chosen replies, as in supervised tuning."""
    batch = lay_out(held, [[n] for n in range(len(held))], int(held.lengths.max()) - 1)
    nats = torch.from_numpy(trainer.window_nats(batch.inputs, batch.targets))
    inputs, targets = (
        torch.split(torch.from_numpy(rows).to(trainer.hardware.device), trainer.micro_batch)
        for rows in (batch.inputs, batch.targets)
    )
    with trainer.hardware.autocast():
        before = torch.cat(list(map(preferring.reference_nats, inputs, targets))).cpu()
    ids, scored = held.join(range(0, len(held), 2))
    chosen = float(nats[0::2].sum())
    return Score(
        loss=chosen / int(scored.sum()),
        bpb=_bits_per_byte(chosen, ids[scored], tokenizer),
        shelves={},
        measures=measure(margins(nats, before, preferring.beta)),
    )
