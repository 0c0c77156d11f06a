"""Two operations that torch does slowly on a CPU when training, rewritten as matrix products."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# Beyond this context the scores outgrow the caches, and torch's tiled attention wins.
SHORT_CONTEXT = 256
# This many fp32 logits stay in a core's own cache between the product and the softmax.
CHUNK_LOGITS = 2**19


def short_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Causal attention with the scores written out, over (batch, head, position, dim)."""
    length, width = q.shape[2:]
    future = q.new_full((length, length), -torch.inf).triu(1)
    scores = torch.baddbmm(future, q.flatten(0, 1), k.flatten(0, 1).mT, alpha=width**-0.5)
    return torch.bmm(scores.softmax(-1), v.flatten(0, 1)).view(q.shape)


class _HeadLosses(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, head: Tensor, targets: Tensor) -> Tensor:
        slopes, chances = [], []
        rows = max(1, CHUNK_LOGITS // len(head))
        for chunk, wanted in zip(
            torch.split(x, rows), torch.split(targets[:, None], rows), strict=True
        ):
            slope = functional.linear(chunk, head).softmax(-1, dtype=torch.float32)
            chances.append(slope.gather(1, wanted))
            slopes.append(slope.scatter_(1, wanted, chances[-1] - 1).to(x.dtype))
        ctx.save_for_backward(x, head, *slopes)
        return -torch.cat(chances).flatten().clamp_min(torch.finfo(torch.float32).tiny).log()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        x, head, *chunks = ctx.saved_tensors
        slopes, scale = torch.cat(chunks), gradients[0][:, None]
        return (slopes @ head) * scale, slopes.T @ (x * scale).to(x.dtype), None


def head_losses(x: Tensor, head: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy of `x @ head.T` for each target, and 0 for a negative one.

    The gradient of the logits is softmax minus one-hot, so the forward pass keeps just that.
    """
    dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else x.dtype
    scored = (targets.flatten() >= 0).nonzero().flatten()
    losses: Tensor = _HeadLosses.apply(  # type: ignore[no-untyped-call]
        x.flatten(0, 1).index_select(0, scored).to(dtype), head.to(dtype), targets.take(scored)
    )
    return losses.new_zeros(targets.numel()).index_copy(0, scored, losses).view_as(targets)
