"""How long a tuning runs, and at what rates, unless it is told."""

import math
from dataclasses import dataclass, replace

from training.plans import NOMINAL_FLOPS, Plan, Shape, make_plan
from training.settings import TrainSettings
from training.tuning.examples import TRAIN
from training.tuning.lessons import Lesson
from training.tuning.settings import TuneSettings

# With no budget given, a run ends after this long or after its epochs, whichever comes first.
DEFAULT_MINUTES = {"cpu": 3.0, "mps": 15.0, "cuda": 15.0}
REPLY_SHARE = 0.45  # of the tokens that a step reads, in mined conversations
SLOW_MACHINE = 0.25  # of the nominal speed: two old cores, or a busy laptop
DPO_BATCH = 16


@dataclass(frozen=True)
class Habit:
    """What a kind of tuning does unless told otherwise."""

    epochs: int
    most_epochs: int
    """Little data gets more epochs, up to this many, until the run has `fewest_tokens`."""
    fewest_tokens: int
    learning_rate: float | None = None
    embedding_rate: float | None = None
    """None is pretraining's."""


SUPERVISED = Habit(
    epochs=2, most_epochs=8, fewest_tokens=50_000, learning_rate=0.003, embedding_rate=0.005
)
FROM_SCRATCH = Habit(epochs=5, most_epochs=60, fewest_tokens=200_000)
DPO = Habit(
    epochs=1, most_epochs=4, fewest_tokens=10_000, learning_rate=0.0005, embedding_rate=0.0005
)


def affordable_tokens(common: TrainSettings, shape: Shape, device: str) -> float:
    """The reply tokens that a run can count on. A fast machine gets through more by the clock."""
    speed = REPLY_SHARE * SLOW_MACHINE * NOMINAL_FLOPS[device] / shape.flops_per_token
    return min(common.tokens or math.inf, 60 * speed * (common.minutes or math.inf))


def plan_tuning(
    settings: TuneSettings,
    common: TrainSettings,
    size: str,
    shape: Shape,
    lesson: Lesson,
    device: str,
) -> Plan:
    habit = DPO if settings.dpo else FROM_SCRATCH if settings.from_scratch else SUPERVISED
    epoch = lesson.epoch_tokens
    tokens = max(habit.epochs * epoch, min(habit.most_epochs * epoch, habit.fewest_tokens))
    tokens = settings.tokens or math.ceil((settings.epochs or 0) * epoch) or tokens
    defaults: dict[str, object] = {
        "learning_rate": habit.learning_rate,
        "embedding_rate": habit.embedding_rate,
        "evaluations": 3,
        "start_from": common.start_from,
    }
    if settings.dpo:
        pairs = int((lesson.parts[TRAIN].weights[::2] > 0).sum())
        defaults |= {"batch": min(DPO_BATCH, 2 ** pairs.bit_length()), "dropout": 0.0}
    # The batch and the warm-up suit the length that the run can count on, not its ceiling.
    expected = math.ceil(min(tokens, affordable_tokens(common, shape, device)))
    sized = settings.training(**defaults).override({"tokens": expected})
    plan = make_plan(sized, size, shape, epoch, device)
    return replace(plan, tokens=tokens, minutes=common.minutes)
