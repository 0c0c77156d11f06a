"""A decoder that stock Qwen3 can express: RMSNorm, QK-norm, RoPE, SwiGLU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.batches import IGNORED
from training.cpu_kernels import SHORT_CONTEXT, head_losses, short_attention
from training.plans import Shape

NORM_EPSILON = 1e-6
ROPE_BASE = 10_000.0
HEAD_STD = 0.02
UNTIED_STD = 0.5  # an embedding that makes no logits can be as large as what the blocks add
INPUT_SCALE = 0.58  # 1/sqrt(3), the spread that torch gives a Linear layer


@dataclass
class LayerCache:
    """One block's keys and values for the tokens so far, each (batch, head, position, dim)."""

    keys: Tensor
    values: Tensor
    length: int = 0

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        start, self.length = self.length, self.length + keys.size(2)
        self.keys[:, :, start : self.length] = keys
        self.values[:, :, start : self.length] = values
        return self.keys[:, :, : self.length], self.values[:, :, : self.length]


def _norm(x: Tensor, gain: Tensor) -> Tensor:
    return functional.rms_norm(x.float(), gain.shape, gain, NORM_EPSILON)


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=-1)
    return torch.cat((first * cos - second * sin, second * cos + first * sin), dim=-1)


def _matrices(count: int, rows: int, columns: int, scale: float) -> nn.Parameter:
    """Matrices that read the same input are stacked: one product, but separate for Muon."""
    return nn.Parameter(torch.randn(count, rows, columns) * scale * columns**-0.5)


class Block(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = shape.heads, dropout
        self.attention_norm = nn.Parameter(torch.ones(shape.width))
        self.query_norm = nn.Parameter(torch.ones(shape.head_width))
        self.key_norm = nn.Parameter(torch.ones(shape.head_width))
        self.mlp_norm = nn.Parameter(torch.ones(shape.width))
        self.qkv = _matrices(3, shape.width, shape.width, INPUT_SCALE)
        self.gate_up = _matrices(2, shape.mlp, shape.width, INPUT_SCALE)
        # Outputs start at zero, so each block starts as the identity.
        self.out = _matrices(1, shape.width, shape.width, scale=0)
        self.down = _matrices(1, shape.width, shape.mlp, scale=0)

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, cache: LayerCache | None) -> Tensor:
        x = x + self._drop(self._attend(_norm(x, self.attention_norm), cos, sin, cache))
        gate, up = _project(_norm(x, self.mlp_norm), self.gate_up).chunk(2, dim=-1)
        return x + self._drop(_project(functional.silu(gate) * up, self.down))

    def _drop(self, x: Tensor) -> Tensor:
        return functional.dropout(x, self.dropout, self.training)

    def _attend(self, x: Tensor, cos: Tensor, sin: Tensor, cache: LayerCache | None) -> Tensor:
        q, k, v = _project(x, self.qkv).view(*x.shape[:2], 3, self.heads, -1).unbind(2)
        q = _rotate(_norm(q, self.query_norm), cos, sin).to(v.dtype).transpose(1, 2)
        k = _rotate(_norm(k, self.key_norm), cos, sin).to(v.dtype).transpose(1, 2)
        v = v.transpose(1, 2)
        if cache is not None:
            k, v = cache.extend(k, v)
        if x.is_mps:  # its attention has misread views without a word (pytorch issue 181133)
            q, k, v = q.contiguous(), k.contiguous(), v.contiguous()
        if self.training and x.is_cpu and q.size(2) <= SHORT_CONTEXT:
            mixed = short_attention(q, k, v)
        else:
            # A cache is filled by one prompt and then a token at a time, which may see every key.
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=q.size(2) > 1)
        return _project(mixed.transpose(1, 2).flatten(2), self.out)


def _project(x: Tensor, matrices: Tensor) -> Tensor:
    return functional.linear(x, matrices.flatten(0, 1))


def _token_losses(x: Tensor, gain: Tensor, head: Tensor, targets: Tensor) -> Tensor:
    logits = functional.linear(_norm(x, gain), head).flatten(0, 1).float()
    losses = functional.cross_entropy(
        logits, targets.flatten(), ignore_index=IGNORED, reduction="none"
    )
    return losses.view_as(targets)


class Model(nn.Module):
    cos: Tensor
    sin: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        spread = HEAD_STD if shape.tied else UNTIED_STD
        self.embedding = nn.Parameter(torch.randn(shape.vocab, shape.width) * spread)
        if not shape.tied:
            self.untied_head = nn.Parameter(torch.randn(shape.vocab, shape.width) * HEAD_STD)
        self.blocks = nn.ModuleList(Block(shape, dropout) for _ in range(shape.layers))
        self.final_norm = nn.Parameter(torch.ones(shape.width))
        rates = ROPE_BASE ** -(torch.arange(0, shape.head_width, 2) / shape.head_width)
        angles = torch.outer(torch.arange(shape.context), rates)[:, None]
        self.register_buffer("cos", angles.cos(), persistent=False)
        self.register_buffer("sin", angles.sin(), persistent=False)
        self.use_compiler(False)

    @property
    def head(self) -> Tensor:
        return self.embedding if self.shape.tied else self.untied_head

    def use_compiler(self, compiled: bool) -> None:
        """Compile training passes a block at a time: every block then shares one compilation.

        The embedding stays eager, since its compiled backward pass adds in no fixed order.
        """
        self.compiled = compiled
        self._train_block: Callable[..., Tensor] = Block.forward
        self._train_losses: Callable[..., Tensor] = _token_losses
        if compiled:
            self._train_block = torch.compile(Block.forward, dynamic=False)
            self._train_losses = torch.compile(_token_losses, dynamic=False)

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """Each target's loss in nats, and 0 where it is `IGNORED`."""
        hidden = self._hidden(inputs, None)
        if hidden.is_cpu:
            return head_losses(_norm(hidden, self.final_norm), self.head, targets)
        losses = self._train_losses if self.training else _token_losses
        return losses(hidden, self.final_norm, self.head, targets)

    def logits(self, inputs: Tensor, cache: list[LayerCache] | None = None) -> Tensor:
        hidden = self._hidden(inputs, cache)
        return functional.linear(_norm(hidden, self.final_norm), self.head)

    def _hidden(self, inputs: Tensor, cache: list[LayerCache] | None) -> Tensor:
        start = cache[0].length if cache else 0
        positions = slice(start, start + inputs.size(1))
        cos, sin = self.cos[positions], self.sin[positions]
        run_block = self._train_block if self.training else Block.forward
        x = functional.embedding(inputs, self.embedding)
        for n, block in enumerate(self.each_block()):
            x = run_block(block, x, cos, sin, cache[n] if cache else None)
        return x

    def each_block(self) -> Iterator[Block]:
        return (block for block in self.blocks if isinstance(block, Block))

    def new_cache(self) -> list[LayerCache]:
        size = (1, self.shape.heads, self.shape.context, self.shape.head_width)
        empty = self.embedding.new_empty
        return [LayerCache(empty(size), empty(size)) for _ in self.blocks]
