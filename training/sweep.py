"""Does more text help? Runs on nested fractions of one corpus, and a plot of loss against data."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from manifests.files import write_bytes, write_json
from training.builds import read_build
from training.errors import TrainingError
from training.events import Notice, Report, count
from training.pretrain import pretrain
from training.runs import RUN_FORMAT, Run
from training.settings import TrainSettings

WIDTH, HEIGHT, MARGIN = 640, 400, 70


@dataclass(frozen=True)
class Point:
    """One run of a sweep. Little text overfits, so the figures are its best evaluation's."""

    run: str
    fraction: float
    train_tokens: int
    step: int
    val_loss: float
    val_bpb: float

    def __str__(self) -> str:
        return (
            f"{self.run}: {count(self.train_tokens)} tokens of text, validation loss "
            f"{self.val_loss:.3f}, {self.val_bpb:.3f} bits per byte (step {self.step:,})"
        )


def sweep(
    build: Path,
    folder: Path,
    settings: TrainSettings,
    fractions: Sequence[float],
    *,
    cache: Path,
    report: Report,
) -> list[Point]:
    """Train a run for each fraction, beside `folder`, and write sweep.json and sweep.svg in it.

    All share a build, tokenizer, shape and validation windows. Calling it again resumes.
    """
    if len(set(fractions)) < 2 or not all(0 < fraction <= 1 for fraction in fractions):
        raise TrainingError("A sweep needs two or more fractions, each above 0 and at most 1.")
    runs = {
        fraction: Run(folder.with_name(f"{folder.name}-{100 * fraction:g}"))
        for fraction in sorted(set(fractions))
    }
    begun = [run for run in runs.values() if run.exists()]
    build = (begun[0].find_build(build) if begun else read_build(build)).folder
    # A run's length would otherwise decide how much of the validation text it scores.
    settings = settings.override({"val_tokens": settings.val_tokens or 2**17})
    points = []
    for fraction, run in runs.items():
        report(Notice(f"Run {run.name}, on {100 * fraction:g}% of the training text"))
        part = settings.override({"fraction": fraction})
        pretrain(build, run.folder, part, cache=cache, report=report)
        best = min(run.evaluations(), key=lambda evaluation: evaluation.val_loss)
        text = run.record().plan.train_tokens
        points.append(Point(run.name, fraction, text, best.step, best.val_loss, best.val_bpb))
    write_json(folder / "sweep.json", {"format": RUN_FORMAT, "points": list(map(asdict, points))})
    write_bytes(folder / "sweep.svg", plot(points).encode())
    return points


def _spread(values: Sequence[float], start: float, end: float) -> list[float]:
    low, span = min(values), max(values) - min(values) or 1.0
    return [round(start + (value - low) / span * (end - start), 1) for value in values]


def plot(points: Sequence[Point]) -> str:
    """An SVG of validation loss against tokens of text, on a logarithmic axis."""
    floor = HEIGHT - MARGIN
    xs = _spread([math.log(point.train_tokens) for point in points], MARGIN + 30, WIDTH - MARGIN)
    ys = _spread([point.val_loss for point in points], floor - 30, MARGIN - 20)
    line = " ".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True))
    marks = "\n".join(
        f'<circle cx="{x}" cy="{y}" r="4" fill="#1f5f8b"/>'
        f'<text x="{x + 12}" y="{y - 12}">{point.val_loss:.3f}</text>'
        f'<text x="{x}" y="{floor + 20}">{count(point.train_tokens)}</text>'
        for point, x, y in zip(points, xs, ys, strict=True)
    )
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"
 font-family="sans-serif" font-size="13" text-anchor="middle">
<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>
<path d="M{MARGIN} 20V{floor}H{WIDTH - 30}" fill="none" stroke="#888"/>
<polyline points="{line}" fill="none" stroke="#1f5f8b" stroke-width="2"/>
{marks}
<text x="{WIDTH / 2}" y="{HEIGHT - 20}">tokens of training text (log scale)</text>
<text transform="translate(40 {floor / 2}) rotate(-90)">best validation loss (nats a token)</text>
</svg>
"""
