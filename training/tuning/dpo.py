"""Direct preference optimisation (Rafailov et al. 2023) on the grade log's pairs."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from training.batches import IGNORED
from training.conversation.grades import Preference
from training.conversation.messages import Message
from training.conversation.template import Template
from training.errors import TrainingError
from training.model import Model
from training.tuning.examples import Piece, answer


def pair_pieces(pair: Preference, template: Template, context: int) -> list[Piece]:
    """The chosen reply and then the rejected one, after the very same opening."""
    _, *chosen = template.turn(Message("assistant", pair.chosen.approved or ""))
    _, *rejected = template.turn(Message("assistant", pair.rejected.candidate or ""))
    # A reply that was cut off never wrote its stop token, so it is not blamed for one.
    if not pair.rejected.stopped and rejected[:-1]:
        rejected.pop()
    room = max(context + 1 - max(len(chosen), len(rejected)), context // 2)
    opening = template.opening(pair.chosen.messages, room)
    return [answer(opening, reply, context) for reply in (chosen, rejected)]


def margins(nats: Tensor, reference_nats: Tensor, beta: float) -> Tensor:
    """For rows in pairs, how much more the model has come to favour the first than the second."""
    rewards = beta * (reference_nats - nats)
    return rewards[0::2] - rewards[1::2]


def dpo_losses(margins: Tensor) -> Tensor:
    return -functional.logsigmoid(margins)


@dataclass(frozen=True)
class Preferring:
    """The objective: each pair's DPO loss, against the frozen model that the run started from."""

    reference: Model
    beta: float
    anchor: float

    @torch.no_grad()
    def reference_nats(self, inputs: Tensor, targets: Tensor) -> Tensor:
        nats: Tensor = self.reference(inputs, targets).sum(dim=1)
        return nats

    def __call__(self, losses: Tensor, inputs: Tensor, targets: Tensor) -> Tensor:
        if len(inputs) % 2:
            raise TrainingError("A pass must hold whole pairs. Set an even `micro_batch`.")
        nats, counts = losses.sum(dim=1), (targets[0::2] != IGNORED).sum(dim=1)
        pairs = dpo_losses(margins(nats, self.reference_nats(inputs, targets), self.beta))
        # Pushing two replies apart can lower both. The chosen one's own loss holds it up.
        pairs = pairs + self.anchor * nats[0::2] / counts.clamp_min(1)
        return pairs[counts > 0].sum()  # rows without targets only pad the batch


def measure(found: Tensor) -> dict[str, float]:
    """Of the margins of held-out pairs."""
    return {
        "dpo_loss": float(dpo_losses(found).mean()),
        "margin": float(found.mean()),
        "accuracy": float((found > 0).double().mean()),
    }
