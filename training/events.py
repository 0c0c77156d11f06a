"""What a run reports as it goes. `str(event)` is its line for a terminal or a log."""

from collections.abc import Callable
from dataclasses import dataclass, field


def count(number: float) -> str:
    for unit, size in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size:
            return f"{number / size:.3g}{unit}" if number < 999 * size else f"{number:,.0f}"
    return f"{number:.0f}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


@dataclass(frozen=True)
class Notice:
    """A stage beginning, or something the user should know."""

    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Planned:
    """Sent once, before the first step. Under a time budget, `tokens` is an estimate."""

    run: str
    size: str
    parameters: int
    vocab: int
    context: int
    tokens: int
    epochs: float
    device: str
    memory_bytes: int
    expected_seconds: float
    resumed_step: int

    def __str__(self) -> str:
        opening = f"Resuming at step {self.resumed_step:,}" if self.resumed_step else "Training"
        return (
            f"{opening}: {self.size}, {count(self.parameters)} parameters, "
            f"vocabulary {self.vocab:,}, context {self.context}; {count(self.tokens)} tokens "
            f"({self.epochs:.2f} epochs) on {self.device}; about "
            f"{self.memory_bytes / 1e9:.1f} GB of memory and {duration(self.expected_seconds)}"
        )


@dataclass(frozen=True)
class Progress:
    """Sent every few seconds. `done` runs from 0 to 1."""

    step: int
    tokens: int
    seconds: float
    done: float
    loss: float

    def __str__(self) -> str:
        left = self.seconds * (1 - self.done) / self.done
        return (
            f"{self.done:4.0%}  step {self.step:,}  loss {self.loss:.3f}  "
            f"{count(self.tokens / self.seconds)} tokens/s  {duration(left)} left"
        )


@dataclass(frozen=True)
class Evaluation:
    """A row of metrics.jsonl. Losses are nats a token; `shelves` holds bits per byte."""

    step: int
    tokens: int
    seconds: float
    cpu_seconds: float
    train_loss: float
    val_loss: float
    val_bpb: float
    shelves: dict[str, float]
    measures: dict[str, float] = field(default_factory=dict)
    """What else this kind of run is judged by, such as DPO's margin."""

    def __str__(self) -> str:
        shelves = ", ".join(f"{name} {bpb:.3f}" for name, bpb in self.shelves.items())
        return (
            f"step {self.step:,}, {count(self.tokens)} tokens: validation loss "
            f"{self.val_loss:.3f}, {self.val_bpb:.3f} bits per byte"
            + (f" ({shelves})" if len(self.shelves) > 1 else "")
            + "".join(f", {name.replace('_', ' ')} {n:.3f}" for name, n in self.measures.items())
        )


@dataclass(frozen=True)
class Sample:
    """A row of samples.jsonl: what the model wrote at an evaluation."""

    step: int
    text: str

    def __str__(self) -> str:
        return f"step {self.step:,} writes: {' '.join(self.text.split())}"


Event = Notice | Planned | Progress | Evaluation | Sample
Report = Callable[[Event], None]


@dataclass(frozen=True)
class Summary:
    """A finished run. `shares` gives, for each phase, each group's achieved share of tokens."""

    run: str
    build_id: str
    parameters: int
    steps: int
    tokens: int
    epochs: float
    seconds: float
    val_loss: float
    val_bpb: float
    shelves: dict[str, float]
    shares: dict[str, dict[str, float]]
    sample: str
    already_finished: bool = False

    def __str__(self) -> str:
        state = "had already finished" if self.already_finished else "finished"
        return (
            f"Run {self.run} {state}: {self.val_bpb:.3f} validation bits per byte after "
            f"{self.tokens:,} tokens ({self.epochs:.2f} epochs) in {duration(self.seconds)}"
        )
