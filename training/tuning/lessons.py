"""From conversations or graded pairs to all the examples that a run trains and validates on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from training.conversation.grades import Preference
from training.conversation.seen import prompts_in
from training.conversation.template import Template
from training.tuning.dialogues import Dialogue, from_grade, hold_out, prompt_of
from training.tuning.dpo import pair_pieces
from training.tuning.examples import HELD, SHUFFLED, TRAIN, Examples, Piece, answer
from training.tuning.settings import GRADED, GREETINGS, MINED, Portion, TuneSettings
from training.tuning.weighing import (
    Encoded,
    Floats,
    check_weights,
    encode,
    portions,
    tag_shares,
    tag_weights,
)

# Grades, files and greetings are few beside the mined conversations. Unless given a weight, each
# is drawn about this often in a run, so long as its source takes no more than this share.
OWN_DRAWS = 10
OWN_SHARE = 0.25
GRADED_DRAWS = 40  # after ten draws, a small model seldom gives the reply that it was taught
VAL_TOKENS = 4096  # of replies, for each source
HELD_OUT_PAIRS = 0.1
FEWEST_PAIR_PROMPTS = 10


@dataclass(frozen=True)
class Lesson:
    parts: dict[str, Examples]
    portions: list[Portion]
    tags: dict[str, tuple[float, float]]
    prompts: set[str]
    held_out: bool

    @property
    def epoch_tokens(self) -> int:
        return round(float(self.parts[TRAIN].weights @ self.parts[TRAIN].targets))


def supervised(
    dialogues: Sequence[Dialogue],
    template: Template,
    context: int,
    settings: TuneSettings,
    affordable: float,
) -> Lesson:
    """`affordable` is about how many reply tokens the run's budget allows."""
    check_weights(settings.weights, dialogues)
    train = [dialogue for dialogue in dialogues if not dialogue.held_out]
    encoded = encode(train, template, context)
    tokens = encoded.by_dialogue(encoded.examples.targets)
    by_tag = tag_weights(train, settings.weights)
    weights = _source_weights(train, tokens * by_tag, settings, affordable)
    parts = {TRAIN: encoded.weighted(weights * by_tag)}
    held = [dialogue for dialogue in dialogues if dialogue.held_out]
    parts |= _validation(held or train, template, context, settings.val_tokens or VAL_TOKENS)
    return _lesson(parts, train, tokens * weights, settings, bool(held))


def _lesson(
    parts: dict[str, Examples],
    train: Sequence[Dialogue],
    tokens: Floats,
    settings: TuneSettings,
    held_out: bool,
) -> Lesson:
    drawn = tokens * tag_weights(train, settings.weights)
    used = (dialogue for dialogue, amount in zip(train, drawn, strict=True) if amount)
    prompts = prompts_in(message for dialogue in used for message in dialogue.messages)
    tags = tag_shares(train, tokens, settings.weights)
    return Lesson(parts, portions(train, drawn), tags, prompts, held_out)


def _source_weights(
    train: Sequence[Dialogue], tokens: Floats, settings: TuneSettings, affordable: float
) -> Floats:
    given = {source.file: source.weight for source in settings.source}
    given |= {MINED: settings.mined, GREETINGS: settings.greetings, GRADED: settings.graded}
    sizes: dict[str, float] = defaultdict(float)
    for dialogue, amount in zip(train, tokens.tolist(), strict=True):
        sizes[dialogue.source] += amount
    weights = {name: 1.0 if weight is None else weight for name, weight in given.items()}
    if mined := sizes[MINED]:
        run = min(affordable, (settings.epochs or 2) * mined)
        for name, size in sizes.items():
            if given[name] is None and size:
                draws = GRADED_DRAWS if name == GRADED else OWN_DRAWS
                share = min(OWN_SHARE, draws * size / run)
                weights[name] = settings.mined * max(1.0, share / (1 - share) * mined / size)
    return np.array([weights[dialogue.source] for dialogue in train])


def _validation(
    dialogues: Sequence[Dialogue], template: Template, context: int, budget: int
) -> dict[str, Examples]:
    """Each source's first replies after their own prompts, and the same after one another's."""
    chosen: dict[str, list[tuple[list[int], list[int]]]] = defaultdict(list)
    left: dict[str, int] = defaultdict(lambda: budget)
    for dialogue in random.Random(0).sample(dialogues, len(dialogues)):
        if left[dialogue.source] > 0:
            at = dialogue.learned.index(True)
            reply = template.turn(dialogue.messages[at])[1 : context // 2 + 1]
            opening = template.opening(dialogue.messages[:at], context // 2)
            chosen[dialogue.source].append((opening, reply))
            left[dialogue.source] -= len(reply)
    shuffled: list[Piece] = []
    parts = {}
    for source, exchanges in chosen.items():
        parts[HELD + source] = Examples.of(answer(*exchange, context) for exchange in exchanges)
        shuffled += (answer(exchanges[n - 1][0], e[1], context) for n, e in enumerate(exchanges))
    return parts | {SHUFFLED: Examples.of(shuffled)}


def preferred(
    pairs: Sequence[Preference], template: Template, context: int, settings: TuneSettings
) -> Lesson:
    chosen = [from_grade(pair.chosen, pair.chosen.approved or "") for pair in pairs]
    aside = hold_out(map(prompt_of, chosen), HELD_OUT_PAIRS, FEWEST_PAIR_PROMPTS)
    held = [pair for pair, d in zip(pairs, chosen, strict=True) if prompt_of(d) in aside]
    kept = [pair for pair, d in zip(pairs, chosen, strict=True) if prompt_of(d) not in aside]
    train = [dialogue for dialogue in chosen if prompt_of(dialogue) not in aside]

    def examples(some: Sequence[Preference]) -> Examples:
        return Examples.of(p for pair in some for p in pair_pieces(pair, template, context))

    encoded = Encoded(examples(kept), np.repeat(np.arange(len(kept)), 2))
    parts = {
        TRAIN: encoded.weighted(tag_weights(train, settings.weights)),
        HELD: examples(held or kept),
    }
    return _lesson(
        parts, train, encoded.by_dialogue(encoded.examples.targets), settings, bool(held)
    )
