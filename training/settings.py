"""The recipe's `[pretrain]` table. Whatever is left out is derived in `training.plans`."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from training.conversation.weights import TagWeights
from training.errors import TrainingError

Size = Literal["auto", "tiny", "mini", "small", "base", "medium", "large"]
Share = Annotated[float, Field(ge=0, le=1)]

SIZE_ALIASES = {
    "1m": "tiny",
    "4m": "mini",
    "11m": "small",
    "30m": "base",
    "91m": "medium",
    "243m": "large",
}
MULTIPLES = {"k": 10**3, "m": 10**6, "b": 10**9}
BUDGETS = ("tokens", "epochs", "minutes")
# How a run is carried out, not what it learns: these may change when it resumes.
OPERATIONAL = frozenset(
    {"device", "precision", "compile", "micro_batch", "threads", "save_minutes", "prompt"}
)


class RunSettings(BaseModel):
    """What pretraining and tuning have in common."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    size: Size = "auto"
    """tiny (1M parameters), mini (4M), small (11M), base (30M), medium (91M) or large (243M)."""
    tokens: PositiveInt | None = None
    """Train on exactly this many tokens. "2.5M" is understood."""
    epochs: PositiveFloat | None = None
    """Train for this many passes over the training text, in place of `tokens`."""
    minutes: PositiveFloat | None = None
    """Finish, fully annealed, within this much training time."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Decides the first weights, the order of the text and dropout."""
    start_from: str | None = None
    """RUN or RUN:STEP. Start from that checkpoint, with its tokenizer and shape."""

    tokenizer: Literal["bpe", "char"] | None = None
    """Word pieces (the default), or a token for each character."""
    vocab: int | None = Field(default=None, ge=320, le=65536)
    """The most pieces in the tokenizer, its 256 bytes and control symbols included."""
    layers: PositiveInt | None = None
    """Transformer blocks."""
    width: PositiveInt | None = None
    """Width of the residual stream."""
    heads: PositiveInt | None = None
    """Attention heads in a block."""
    mlp: PositiveInt | None = None
    """Hidden width of a block's SwiGLU."""
    context: int | None = Field(default=None, ge=8)
    """Tokens in a window."""
    tied: bool | None = None
    """false gives the head its own matrix: more parameters, the same time, a faster start."""

    batch: PositiveInt | None = None
    """Windows in a step."""
    learning_rate: PositiveFloat | None = None
    """Muon's peak rate, for the blocks' matrices."""
    embedding_rate: PositiveFloat | None = None
    """AdamW's peak rate, for the embeddings and norms."""
    weight_decay: float | None = Field(default=None, ge=0)
    """Each step shrinks the blocks' matrices by this times the rate."""
    dropout: float | None = Field(default=None, ge=0, lt=1)
    """Dropout on what each attention and MLP adds to the residual stream."""
    cooldown: float | None = Field(default=None, gt=0, le=1)
    """The closing share of the run over which the rates fall to zero."""
    average: Share | None = None
    """Keep a moving average of the weights over about this share of the steps. 0 is off."""

    evaluations: PositiveInt | None = None
    """How many times to validate, sample and keep a checkpoint, evenly spaced."""
    val_tokens: PositiveInt | None = None
    """About how many validation tokens each evaluation scores."""
    prompt: str = ""
    """The opening of the samples written during the run."""
    save_minutes: PositiveFloat = 2.0
    """Time between the saves that a killed run resumes from."""
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """auto takes CUDA, then MPS, then the CPU."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """auto takes bf16 where the hardware computes it natively."""
    compile: bool | None = None
    """Use torch.compile. By default, on CUDA and for long runs on a CPU."""
    micro_batch: PositiveInt | None = None
    """Windows in one forward pass. By default, what the memory holds."""
    threads: PositiveInt | None = None
    """CPU threads. By default, torch's choice."""

    @field_validator("size", mode="before")
    @classmethod
    def _size_by_parameters(cls, value: object) -> object:
        return SIZE_ALIASES.get(value.lower(), value.lower()) if isinstance(value, str) else value

    @field_validator("tokens", "val_tokens", mode="before")
    @classmethod
    def _count_as_typed(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        typed = value.strip().lower().replace(",", "")
        multiple = MULTIPLES.get(typed[-1:], 1)
        try:
            return round(float(typed[:-1] if multiple > 1 else typed) * multiple)
        except (ValueError, OverflowError):
            raise ValueError("write a count, such as 500000 or 2.5M") from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.tokens and self.epochs:
            raise ValueError("give tokens or epochs, not both")
        return self

    def override(self, changes: Mapping[str, Any]) -> Self:
        """Apply a command line over a recipe. None is no change; a new budget replaces the old."""
        given = {key: value for key, value in changes.items() if value is not None}
        kept = self.model_dump(exclude_defaults=True)
        if any(key in given for key in BUDGETS):
            kept = {key: value for key, value in kept.items() if key not in BUDGETS}
        try:
            return self.model_validate(kept | given)
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc'])) or 'settings'}: "
                + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
                for fault in error.errors()
            )
            raise TrainingError("Bad training setting. " + "; ".join(faults)) from None


class TrainSettings(RunSettings):
    """What to train. With nothing set, the size and the length suit the corpus and the device."""

    mix_by: str = "shelf"
    """What `mix` and `anneal_mix` name: "shelf", "origin", "author" or a field of the documents."""
    mix: dict[str, Share] = {}
    """Shares of the tokens, as { gothic = 0.3 }. Groups left out divide the rest by their size."""
    anneal_mix: dict[str, Share] = {}
    """Shares of the tokens in the closing anneal."""
    anneal: float = Field(default=0.2, gt=0, le=1)
    """The closing share of the run that uses `anneal_mix` and `conversations`."""
    conversations: Share = 0.0
    """The share of the anneal's tokens that are conversations mined from the books."""
    conversation_weights: TagWeights = Field(default_factory=dict)
    """Weights by tag for those conversations, as { sex.female = 2 }."""
    control: str | None = None
    """A line to put before each document, made from its fields, as "by {author}"."""
    fraction: float = Field(default=1.0, gt=0, le=1)
    """Train on this share of the training text. A smaller share lies inside a larger one."""

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        for name, shares in (("mix", self.mix), ("anneal_mix", self.anneal_mix)):
            if round(sum(shares.values()), 6) > 1:
                raise ValueError(f"the shares in {name} add up to more than 1")
        if self.conversation_weights and not self.conversations:
            raise ValueError("conversation_weights needs a share of `conversations` above 0")
        return self


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `--set key=value` options. A value is TOML, or else plain text."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise TrainingError(f"--set takes key=value, not {assignment!r}.")
        table, dot, entry = key.partition(".")
        try:
            parsed = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            parsed = value
        if dot:
            changes[table] = {**changes.get(table, {}), entry: parsed}
        else:
            changes[key] = parsed
    return changes
