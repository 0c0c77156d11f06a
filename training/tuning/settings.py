"""The recipe's `[tune]` table, and what a tuned run records of its data."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from training.conversation.weights import TagWeights, Weight
from training.settings import OPERATIONAL, RunSettings, Share, TrainSettings

Origin = Literal["human", "proofread", "scan", "synthetic"]
MINED, GREETINGS, GRADED = "mined", "greetings", "graded"


class Source(BaseModel):
    """A JSON Lines file of conversations in the `messages` form."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    file: str
    origin: Origin | None = None
    """Who wrote it. It may be left out only if every row has an `origin` of its own."""
    weight: Weight | None = None
    """How often one of its conversations is drawn, against a mined one. By default, derived."""


class TuneSettings(RunSettings):
    """What to tune on. With nothing set: the newest base model, on mined and graded dialogue."""

    dpo: bool = False
    """Learn from graded preferences, in place of supervised tuning."""
    from_scratch: bool = False
    """Train a tokenizer and a model on the `source` files alone."""
    source: tuple[Source, ...] = ()
    """Files of conversations, each a `[[tune.source]]`."""
    mined: Weight = 1.0
    """The weight of a conversation mined from the books. 0 leaves them out."""
    graded: Weight | None = None
    """The weight of a kept, edited or written reply. By default, derived; 0 leaves them out."""
    weights: TagWeights = Field(default_factory=dict)
    """Weights by tag, as { sex.female = 2, shelf.gothic = 0 }."""
    greetings: Weight | None = None
    """The weight of a greeting and its answer in the books. By default, derived."""
    salutations: tuple[str, ...] = ("Hello", "Hi", "Hey")
    """The books' own greetings, such as "Good day, sir", are learned as replies to these."""
    reply_words: PositiveInt | None = None
    """Longer mined replies are not learned. By default a sixth of the context, and 45 at most."""
    retype: Share = 0.3
    """The share of mined prompts set as people type, without the last stop or the capitals."""
    beta: PositiveFloat = 0.1
    """How closely DPO holds to the model that it starts from. Higher is closer."""
    anchor: Weight = 0.2
    """The weight of the chosen reply's own loss, added to DPO's. 0 is plain DPO."""
    prompt: str = "Hello"
    """What is said to the model at each evaluation."""

    @model_validator(mode="after")
    def _one_kind_of_tuning(self) -> Self:
        if self.from_scratch and (self.dpo or self.start_from):
            raise ValueError("from_scratch starts from no model, so it excludes dpo and start_from")
        if self.from_scratch and not self.source:
            raise ValueError("from_scratch needs a file of conversations")
        if self.dpo and any(rows % 2 for rows in (self.batch, self.micro_batch) if rows):
            raise ValueError("a pair takes two rows, so dpo needs an even batch and micro_batch")
        return self

    def override(self, changes: Mapping[str, Any]) -> Self:
        """A recipe's rates and budget for supervised tuning would wreck a model in DPO."""
        if changes.get("dpo") is True and not self.dpo:
            kept = self.model_dump(include={*OPERATIONAL, "seed", "weights", "beta", "anchor"})
            return self.model_validate(kept | {"dpo": True, "micro_batch": None}).override(changes)
        return super().override(changes)

    @property
    def mines(self) -> bool:
        return bool(self.mined) and not (self.dpo or self.from_scratch)

    def training(self, **defaults: object) -> TrainSettings:
        """The part that every run has, with `defaults` for what is not set."""
        given = self.model_dump(include=set(RunSettings.model_fields), exclude_none=True)
        return TrainSettings.model_validate(defaults | given)


class Portion(BaseModel):
    """One source's conversations of one origin, among those trained on."""

    source: str
    origin: str
    replies: int
    """For DPO, pairs."""
    share: float
    """Of the reply tokens that are drawn."""


class Tuning(BaseModel):
    """The tuning part of run.json."""

    run: str
    settings: TuneSettings
    data: str
    """A digest of the sources as they were when the run began."""
    build_id: str | None
    """The build whose conversations were mined."""
    portions: list[Portion]
    tags: dict[str, tuple[float, float]]
    """For each weighted tag, its share of the tokens without the weights and with them."""
    held_out: bool
    """False if there was too little to hold any out, so that validation is on training data."""
    before: "Tuning | None" = None
    """The tuning of the run that this one started from."""
