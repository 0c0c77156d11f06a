"""How often each conversation is drawn, and the shares that come of it."""

import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.conversation.template import Template
from training.conversation.weights import OTHERS, weigh
from training.errors import TrainingError
from training.tuning.dialogues import Dialogue, Tags
from training.tuning.examples import Examples, Piece, pieces
from training.tuning.mined import MINED_TAGS
from training.tuning.settings import MINED, Portion

Floats = NDArray[np.float64]


def _tags(dialogue: Dialogue) -> Tags:
    return (*dialogue.tags, ("origin", dialogue.origin))


def check_weights(weights: Mapping[str, float], dialogues: Sequence[Dialogue]) -> None:
    """A misspelt tag would otherwise change nothing, and say nothing."""
    present = {pair for dialogue in dialogues for pair in _tags(dialogue)}
    known = sorted({f"{tag}.{one}" for tag, value in present for one in (value, OTHERS)})
    mining = any(dialogue.source == MINED for dialogue in dialogues)
    for name in weights:
        if name not in known and (mining or name.partition(".")[0] not in MINED_TAGS):
            near = difflib.get_close_matches(name, known, 5, cutoff=0)
            raise TrainingError(
                f"There is a weight for {name}, but no conversation has that tag. "
                f"The nearest: {', '.join(near)}."
            )


def tag_weights(dialogues: Sequence[Dialogue], weights: Mapping[str, float]) -> Floats:
    return np.array([weigh(_tags(dialogue), weights) for dialogue in dialogues])


def tag_shares(
    dialogues: Sequence[Dialogue], tokens: Floats, weights: Mapping[str, float]
) -> dict[str, tuple[float, float]]:
    """Each weighted tag's share of `tokens`, without the weights by tag and with them."""
    weighted, shares = tokens * tag_weights(dialogues, weights), {}
    for name in weights:
        tag, _, value = name.partition(".")
        has = np.array([(tag, value) in _tags(dialogue) for dialogue in dialogues])
        if has.any():
            shares[name] = (
                float(tokens @ has / tokens.sum()),
                float(weighted @ has / weighted.sum()),
            )
    return shares


def describe_shares(shares: Mapping[str, tuple[float, float]]) -> str:
    return ", ".join(f"{tag} from {was:.0%} to {now:.0%}" for tag, (was, now) in shares.items())


def portions(dialogues: Sequence[Dialogue], tokens: Floats) -> list[Portion]:
    """`tokens` is what each dialogue gives to an epoch."""
    replies: dict[tuple[str, str], int] = defaultdict(int)
    drawn: dict[tuple[str, str], float] = defaultdict(float)
    for dialogue, given in zip(dialogues, (tokens / tokens.sum()).tolist(), strict=True):
        if given:
            replies[dialogue.source, dialogue.origin] += sum(dialogue.learned)
            drawn[dialogue.source, dialogue.origin] += given
    return [
        Portion(source=source, origin=origin, replies=count, share=drawn[source, origin])
        for (source, origin), count in replies.items()
    ]


@dataclass(frozen=True)
class Encoded:
    examples: Examples
    owners: NDArray[np.int64]
    """For each piece, the number of its dialogue."""

    def by_dialogue(self, amounts: NDArray[np.int64]) -> Floats:
        return np.bincount(self.owners, amounts).astype(np.float64)

    def weighted(self, weights: Floats) -> Examples:
        """The examples, each with its dialogue's weight. An epoch has as many draws as pieces."""
        if not weights.any():
            raise TrainingError("These weights leave nothing to train on.")
        plain, each = self.examples, weights[self.owners]
        return Examples(plain.ids, plain.scored, plain.bounds, each / each[each > 0].mean())


def encode(dialogues: Sequence[Dialogue], template: Template, context: int) -> Encoded:
    owners: list[int] = []

    def own(number: int, piece: Piece) -> Piece:
        owners.append(number)
        return piece

    examples = Examples.of(
        own(number, piece)
        for number, dialogue in enumerate(dialogues)
        for piece in pieces(dialogue, template, context)
    )
    return Encoded(examples, np.array(owners))
