"""From a size, a corpus and a device to every number of a run. Settings override each one."""

import math
from dataclasses import dataclass, replace
from typing import Any

from training.errors import TrainingError
from training.settings import TrainSettings


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    heads: int
    mlp: int
    vocab: int
    context: int
    tied: bool = True
    """Whether the embedding is also the head."""

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def parameters(self) -> int:
        block = self.width * (4 * self.width + 3 * self.mlp + 2) + 2 * self.head_width
        return self.layers * block + self.width * (self.vocab * (1 if self.tied else 2) + 1)

    @property
    def flops_per_token(self) -> int:
        multiplied = replace(self, tied=True).parameters  # an embedding alone is only looked up
        return 6 * multiplied + 6 * self.layers * self.width * self.context


SIZES = {
    "tiny": Shape(layers=4, width=128, heads=2, mlp=336, vocab=4096, context=128),
    "mini": Shape(layers=4, width=256, heads=4, mlp=704, vocab=4096, context=256),
    "small": Shape(layers=6, width=384, heads=6, mlp=896, vocab=4096, context=512),
    "base": Shape(layers=8, width=512, heads=8, mlp=1408, vocab=8192, context=512),
    "medium": Shape(layers=12, width=768, heads=12, mlp=2048, vocab=8192, context=1024),
    "large": Shape(layers=16, width=1024, heads=16, mlp=3328, vocab=12288, context=1024),
}
HEAD_WIDTH = 64
BYTES_PER_TOKEN = 3.7  # English prose, near enough to choose a size before there is a tokenizer
BYTES_PER_PIECE = 64  # with less text than this for each piece, most pieces are never learned
SMALLEST_VOCAB = 512

# Round figures for what a modest device of each kind sustains. They choose the size and, under
# a time budget, the batch. They are not measured, so that one command always gives one plan.
NOMINAL_FLOPS = {"cpu": 1e11, "mps": 2e12, "cuda": 1e14}
# With neither a size nor a budget given: a first look on a CPU, a night on a Mac, a rented evening.
DEFAULT_MINUTES = {"cpu": 7.0, "mps": 480.0, "cuda": 180.0}
# The default run plans on this share of its time, so that tokens end it and not the clock.
DEFAULT_MARGIN = 0.6
TOKENS_PER_PARAMETER = 10  # a size is chosen only if the budget can feed it this well
DEFAULT_EPOCHS = 5  # up to about four, repeated text is as good as new (Muennighoff et al. 2023)
MOST_EPOCHS = 16  # and by sixteen it has stopped helping
FEWEST_TOKENS = 500_000  # a small corpus gets more epochs, until a run is this long

MUON_RATE = 0.02  # an orthogonal step has one size at every width
EMBEDDING_RATE = 0.02  # at the tiny width; like nanochat's, it falls with the width's square root
DROPOUT_EPOCHS = 10  # with fewer, dropout adds nothing to weight decay
MOST_SHRINKAGE = 0.03  # of the weights in a step, however few steps an epoch has


@dataclass(frozen=True)
class Plan:
    """What a run will do. It is recorded at the start, and a resume never derives it again."""

    size: str
    shape: Shape
    train_tokens: int
    tokens: int
    minutes: float | None
    batch: int
    learning_rate: float
    embedding_rate: float
    weight_decay: float
    dropout: float
    warmup_steps: int
    cooldown: float
    average_steps: int
    evaluations: int
    val_tokens: int

    @property
    def step_tokens(self) -> int:
        return self.batch * self.shape.context

    def done(self, tokens: int, seconds: float) -> float:
        """The share of the run that is over, by whichever budget is further spent."""
        by_clock = seconds / (60 * self.minutes) if self.minutes else 0.0
        return min(1.0, max(tokens / self.tokens, by_clock))

    def rate_scale(self, step: int, done: float) -> float:
        """A short warm-up, a plateau, then a straight line to zero."""
        return min(1.0, (step + 1) / self.warmup_steps) * min(1.0, (1 - done) / self.cooldown)


def choose_size(settings: TrainSettings, train_bytes: int, device: str) -> str:
    """The largest size that both the text and the budget can feed."""
    if settings.size != "auto":
        return settings.size
    text = train_bytes / BYTES_PER_TOKEN
    flops = 60 * (settings.minutes or DEFAULT_MINUTES[device]) * NOMINAL_FLOPS[device]
    tokens = settings.tokens or text * (settings.epochs or MOST_EPOCHS)
    fitting = [
        name
        for name, shape in SIZES.items()
        if shape.parameters <= 1.5 * text
        and TOKENS_PER_PARAMETER * shape.parameters <= min(tokens, flops / shape.flops_per_token)
    ]
    return fitting[-1] if fitting else "tiny"


def choose_shape(settings: TrainSettings, size: str, train_bytes: int) -> Shape:
    """Its `vocab` is a ceiling: the tokenizer may find fewer pieces."""
    shape = SIZES[size]
    if settings.width and settings.width != shape.width:
        heads = settings.width // HEAD_WIDTH if settings.width % HEAD_WIDTH == 0 else 1
        shape = replace(shape, heads=heads, mlp=16 * math.ceil(settings.width / 6))
    supported = max(SMALLEST_VOCAB, train_bytes // BYTES_PER_PIECE // 64 * 64)
    shape = replace(shape, **{"vocab": min(shape.vocab, supported), **_given_shape(settings)})
    if shape.width % (2 * shape.heads):
        raise TrainingError(
            f"A width of {shape.width} does not divide into {shape.heads} heads of even width."
        )
    return shape


def inherit_shape(settings: TrainSettings, size: str, shape: Shape) -> Shape:
    """The shape of the run that this one starts from. Only the context may change."""
    clashes = [
        name
        for name, value in _given_shape(settings).items()
        if name not in ("vocab", "context") and value != getattr(shape, name)
    ]
    if settings.size not in ("auto", size):
        clashes.append("size")
    if clashes:
        raise TrainingError(
            f"A run that starts from {settings.start_from} keeps its shape ({size}), "
            f"so `{clashes[0]}` cannot change."
        )
    return replace(shape, context=settings.context or shape.context)


def _given_shape(settings: TrainSettings) -> dict[str, Any]:
    return settings.model_dump(include=set(Shape.__dataclass_fields__), exclude_none=True)


def make_plan(
    settings: TrainSettings, size: str, shape: Shape, train_tokens: int, device: str
) -> Plan:
    tokens_a_minute = 60 * NOMINAL_FLOPS[device] / shape.flops_per_token
    minutes = settings.minutes
    if settings.tokens or settings.epochs:
        tokens = settings.tokens or math.ceil((settings.epochs or 0) * train_tokens)
    elif minutes:
        tokens = MOST_EPOCHS * train_tokens
    else:
        tokens = min(MOST_EPOCHS * train_tokens, max(FEWEST_TOKENS, DEFAULT_EPOCHS * train_tokens))
        if settings.size == "auto" and not settings.start_from:
            minutes = DEFAULT_MINUTES[device]
            tokens = min(tokens, int(round(DEFAULT_MARGIN * minutes * tokens_a_minute, -3)))
    expected = min(tokens, math.ceil(minutes * tokens_a_minute)) if minutes else tokens
    epochs = expected / train_tokens

    batch = settings.batch or _batch(shape, expected)
    steps = math.ceil(expected / (batch * shape.context))
    learning_rate = settings.learning_rate or MUON_RATE
    narrowness = min(1.0, SIZES["tiny"].width / shape.width)
    # Decay is forgetting, and a run that starts from a checkpoint is there to keep what it knows.
    shrinkage = 0.0 if settings.start_from else _shrinkage(shape, train_tokens, epochs, steps)
    val_tokens = settings.val_tokens or min(2**20, max(2**15, expected // 100))
    return Plan(
        size=size,
        shape=shape,
        train_tokens=train_tokens,
        tokens=tokens,
        minutes=minutes,
        batch=batch,
        learning_rate=learning_rate,
        embedding_rate=settings.embedding_rate or EMBEDDING_RATE * math.sqrt(narrowness),
        weight_decay=_either(settings.weight_decay, shrinkage / max(learning_rate, MUON_RATE)),
        dropout=_either(settings.dropout, 0.1 if epochs > DROPOUT_EPOCHS else 0.0),
        warmup_steps=max(1, min(steps // 20, 100)),
        cooldown=settings.cooldown or 0.6,
        average_steps=round(_either(settings.average, 0.0) * steps),
        evaluations=settings.evaluations or min(10, max(4, expected // (16 * val_tokens))),
        val_tokens=val_tokens,
    )


def _either(given: float | None, derived: float) -> float:
    return derived if given is None else given


def _shrinkage(shape: Shape, train_tokens: int, epochs: float, steps: int) -> float:
    """Rate times weight decay. What matters is its sum over the run, so that is what is chosen.

    Any long run gains from a little. Repeating a text that the model has room to memorise calls
    for much more.
    """
    for_length = min(3.0, steps / 1000)
    room = min(1.0, shape.parameters / train_tokens)
    for_repeats = 0.1 * room * epochs * max(0.0, epochs - 1)
    return min(MOST_SHRINKAGE, (for_length + for_repeats) / steps)


def _batch(shape: Shape, tokens: int) -> int:
    """Windows a step. Longer runs bear larger batches, and a wide Muon step needs one to pay."""
    step_tokens = 2048 * math.sqrt(tokens / 1e6 * shape.width / SIZES["tiny"].width)
    return int(2 ** max(1, round(math.log2(step_tokens / shape.context))))
