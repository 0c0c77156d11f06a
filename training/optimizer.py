"""Muon for the blocks' matrices and AdamW for the rest, with all state in named tensors.

torch's own Muon always iterates in bf16, which is many times slower where that is emulated,
and takes one matrix at a time.
"""

from collections import defaultdict

import torch
from torch import Tensor

from training.model import Model
from training.plans import Plan

MOMENTUM = 0.9
ROW_MEMORY = 0.95
TINY = 1e-12  # a matrix behind one that starts at zero has no gradient in the first step
ADAM_BETAS = (0.8, 0.99)
ADAM_EPSILON = 1e-10
# Keller Jordan's quintic: five rounds bring every singular value near 1.
FULL_ROUNDS = ((3.4445, -4.7750, 2.0315),) * 5
# A narrow model's batches are so small that five rounds would be a fifth of its step, and its
# singular values span less. These three are minimax fits (Amsel et al. 2025) that take
# 0.01 to 1 into 0.7 to 1.3, with 2% to spare for rounding.
QUICK_ROUNDS = ((7.2182, -19.547, 13.7314), (3.8846, -3.2637, 0.72), (2.6745, -1.9243, 0.4205))
NARROW = 128
# Multiples of the head's rate, in step with the size of the weights.
NORM_RATE = 0.5
UNTIED_RATE = 15


def orthogonalize(matrices: Tensor) -> Tensor:
    """The nearest matrices with about unit singular values, for a stack of wide matrices."""
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + TINY)
    gram = x @ x.mT
    # This bounds the largest singular value more tightly, so the small ones have less far to go.
    bound = gram.norm(dim=(1, 2), keepdim=True) + TINY
    x, gram = x * bound.rsqrt(), gram / bound
    for n, (a, b, c) in enumerate(QUICK_ROUNDS if x.size(1) <= NARROW else FULL_ROUNDS):
        if n:
            gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def _wide(matrices: Tensor) -> Tensor:
    return matrices.mT if matrices.size(1) > matrices.size(2) else matrices


class Optimizer:
    def __init__(self, model: Model, plan: Plan, dtype: torch.dtype) -> None:
        self.plan, self.dtype = plan, dtype
        self.state: dict[str, Tensor] = {}
        self.others: dict[str, Tensor] = {}
        # Matrices of one shape are orthogonalized together.
        self.stacks: dict[tuple[int, ...], dict[str, Tensor]] = defaultdict(dict)
        for name, weight in model.named_parameters():
            self.state[f"momentum.{name}"] = torch.zeros_like(weight)
            if weight.ndim == 3:
                self.stacks[_wide(weight).shape[1:]][name] = weight
                self.state[f"variance.{name}"] = torch.zeros_like(weight[:, :, :1])
            else:
                self.others[name] = weight
                self.state[f"variance.{name}"] = torch.zeros_like(weight)

    @torch.no_grad()
    def step(self, number: int, scale: float) -> None:
        """Apply the gradients as step `number` (from 1), at `scale` times the peak rates."""
        for stack in self.stacks.values():
            self._muon(stack, scale * self.plan.learning_rate)
        for name, weight in self.others.items():
            rate = scale * self.plan.embedding_rate * (NORM_RATE if weight.ndim == 1 else 1)
            if name == "embedding" and not self.plan.shape.tied:
                rate *= UNTIED_RATE
            self._adam(name, weight, number, rate)

    def _muon(self, stack: dict[str, Tensor], rate: float) -> None:
        directions = []
        for name, weight in stack.items():
            assert weight.grad is not None
            momentum = self.state[f"momentum.{name}"].lerp_(weight.grad, 1 - MOMENTUM)
            directions.append(_wide(weight.grad.lerp(momentum, MOMENTUM).to(self.dtype)))
        updates = torch.split(orthogonalize(torch.cat(directions)), [len(d) for d in directions])
        for (name, weight), update in zip(stack.items(), updates, strict=True):
            _, rows, columns = weight.shape
            update = self._even_rows(name, (update.mT if rows > columns else update).float())
            weight.mul_(1 - rate * self.plan.weight_decay)
            weight.sub_(update, alpha=rate * max(1, rows / columns) ** 0.5)

    def _even_rows(self, name: str, update: Tensor) -> Tensor:
        """NorMuon (Li et al. 2025): over time, each neuron gets as large a step as the others."""
        power = update.square().mean(dim=2, keepdim=True)
        variance = self.state[f"variance.{name}"].lerp_(power, 1 - ROW_MEMORY).clamp_min(TINY)
        size = power.sum(1, keepdim=True) / (power / variance).sum(1, keepdim=True).clamp_min(TINY)
        return update * (size / variance).sqrt()

    def _adam(self, name: str, weight: Tensor, number: int, rate: float) -> None:
        assert weight.grad is not None
        first, second = ADAM_BETAS
        momentum = self.state[f"momentum.{name}"].lerp_(weight.grad, 1 - first)
        variance = self.state[f"variance.{name}"].lerp_(weight.grad.square(), 1 - second)
        spread = (variance / (1 - second**number)).sqrt_().add_(ADAM_EPSILON)
        weight.addcdiv_(momentum, spread, value=-rate / (1 - first**number))
