"""Train a peer's own model with its own optimiser on our tokens, for side-by-side figures.

Each peer is imported from a checkout that the caller names. The schedules follow nanoGPT's
train.py (3adf61e1) and nanochat's scripts/base_train.py (92d63d4).
"""

import importlib
import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from training.batches import Windows
from training.devices import Hardware
from training.plans import Shape

UNTIMED_STEPS = 2  # these compile


@dataclass(frozen=True)
class Peer:
    parameters: int
    step: Callable[[int, Tensor, Tensor], None]
    logits: Callable[[Tensor], Tensor]

    @torch.no_grad()
    def window_nats(self, inputs: Windows, targets: Windows) -> NDArray[np.float64]:
        pairs = zip(torch.tensor(inputs).split(16), torch.tensor(targets).split(16), strict=True)
        losses = [
            functional.cross_entropy(self.logits(x).float().mT, y, reduction="none").sum(1)
            for x, y in pairs
        ]
        return torch.cat(losses).double().numpy()


def _module(checkout: Path, name: str) -> Any:
    sys.path.insert(0, str(checkout))
    return importlib.import_module(name)


def nanogpt(
    checkout: Path, shape: Shape, hardware: Hardware, steps: int, rate: float, dropout: float
) -> Peer:
    """Compiled, and in bf16 wherever that is faster, though its own script has none on a CPU."""
    source = _module(checkout, "model")
    config = source.GPTConfig(
        block_size=shape.context,
        vocab_size=shape.vocab,
        n_layer=shape.layers,
        n_head=max(4, shape.heads),
        n_embd=shape.width,
        dropout=dropout,
        bias=False,
    )
    model = source.GPT(config).to(hardware.device)
    for module in model.modules():
        # Attention dropout would take a CPU off its fused kernel, and slow the peer unfairly.
        if isinstance(module, source.CausalSelfAttention):
            module.dropout = 0.0
    optimizer = model.configure_optimizers(0.1, rate, (0.9, 0.99), hardware.kind)
    compiled = model if hardware.kind == "mps" else torch.compile(model)
    warmup = max(1, steps // 10)

    def step(number: int, inputs: Tensor, targets: Tensor) -> None:
        cosine = 0.55 + 0.45 * math.cos(math.pi * (number - warmup) / (steps - warmup))
        for group in optimizer.param_groups:
            group["lr"] = rate * ((number + 1) / (warmup + 1) if number < warmup else cosine)
        with hardware.autocast():
            _, loss = compiled(inputs, targets)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def logits(inputs: Tensor) -> Any:
        with hardware.autocast():
            return model.eval()(inputs, inputs)[0]

    return Peer(sum(p.numel() for p in model.parameters()), step, logits)


def nanochat(
    checkout: Path, shape: Shape, hardware: Hardware, steps: int, step_tokens: int, boost: float
) -> Peer:
    """Its rates are `boost` times what its batch rule gives, which is too timid at this size.

    It is compared by tokens and not by time, so it runs without its minutes of compiling.
    """
    os.environ["NANOCHAT_DTYPE"] = str(hardware.dtype).removeprefix("torch.")
    torch.compiler.set_stance("force_eager")
    source = _module(checkout, "nanochat.gpt")

    def build(layers: int, width: int, heads: int) -> Any:
        config = source.GPTConfig(shape.context, shape.vocab, layers, heads, heads, width, "L")
        with torch.device("meta"):
            return source.GPT(config)

    def scaling_parameters(model: Any) -> int:
        counts = model.num_scaling_params()
        return int(counts["transformer_matrices"] + counts["lm_head"])

    model = build(shape.layers, shape.width, shape.heads).to_empty(device="cpu")
    model.init_weights()
    batch_scale = math.sqrt(step_tokens / 2**19)
    horizon = scaling_parameters(build(12, 768, 6)) / scaling_parameters(model)
    decay, scale = 0.28 * batch_scale * horizon / boost, batch_scale * boost
    optimizer = model.setup_optimizer(0.008 * scale, 0.3 * scale, 0.02 * scale, decay, 0.5 * scale)

    def step(number: int, inputs: Tensor, targets: Tensor) -> None:
        left = min(1.0, (steps - number) / (0.65 * steps))
        momentum = 0.85 + 0.12 * number / 400 if number < 400 else 0.90 + 0.07 * left
        for group in optimizer.param_groups:
            group["lr"] = group["initial_lr"] * min((number + 1) / 40, 0.05 + 0.95 * left)
            if group["kind"] == "muon":
                group["momentum"] = momentum
                group["weight_decay"] = decay * (1 + math.cos(math.pi * number / steps)) / 2
        model(inputs, targets).backward()
        optimizer.step()
        model.zero_grad()

    return Peer(sum(p.numel() for p in model.parameters()), step, model)


def train_peer(
    peer: Peer,
    batch: Callable[[int], Windows],
    steps: int,
    hardware: Hardware,
    clock: Callable[[], float] = time.process_time,
) -> float:
    """Seconds by `clock` for all the steps, with the compiling ones counted as ordinary."""
    started = clock()
    for number in range(steps):
        if number == UNTIMED_STEPS:
            hardware.wait()
            started = clock()
        windows = torch.from_numpy(batch(number)).to(hardware.device)
        peer.step(number, windows[:, :-1].contiguous(), windows[:, 1:].contiguous())
    hardware.wait()
    return (clock() - started) * steps / (steps - UNTIMED_STEPS)
