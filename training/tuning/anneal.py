"""Mined conversations for the closing anneal of pretraining, in the chat template."""

from dataclasses import dataclass
from pathlib import Path

from training.conversation.seen import prompts_in
from training.conversation.template import Template
from training.errors import TrainingError
from training.events import Notice, Report
from training.settings import TrainSettings
from training.tokenizer import Tokenizer
from training.tuning.examples import Examples
from training.tuning.mined import mined_dialogues
from training.tuning.settings import TuneSettings
from training.tuning.weighing import (
    check_weights,
    describe_shares,
    encode,
    tag_shares,
    tag_weights,
)


@dataclass(frozen=True)
class Conversations:
    examples: Examples
    tags: dict[str, tuple[float, float]]
    prompts: set[str]


def anneal_conversations(
    build: Path, tokenizer: Tokenizer, context: int, settings: TrainSettings, report: Report
) -> Conversations:
    """As the books have them: here loss falls on every token, so no prompt is retyped."""
    mined = mined_dialogues(
        build, TuneSettings(retype=0, greetings=0, reply_words=context), context
    )
    dialogues = [dialogue for dialogue in mined if not dialogue.held_out]
    if not dialogues:
        raise TrainingError("The training books have no conversations. Set `conversations = 0`.")
    weights = settings.conversation_weights
    check_weights(weights, dialogues)
    encoded = encode(dialogues, Template(tokenizer), context)
    examples = encoded.weighted(tag_weights(dialogues, weights))
    tags = tag_shares(dialogues, encoded.by_dialogue(examples.lengths), weights)
    report(
        Notice(
            f"{len(dialogues):,} conversations make {settings.conversations:.0%} of the anneal"
            + (f". Weights take {describe_shares(tags)} of their tokens" if tags else "")
        )
    )
    return Conversations(examples, tags, prompts_in(m for d in dialogues for m in d.messages))
