"""Curves, scaled for the SVG in `chart.html`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 520, 220
TICKS = 4

Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    curves: dict[str, list[Point]]
    across: list[Point]  # each tick's place and value
    up: list[Point]
    width: int = WIDTH
    height: int = HEIGHT


def chart(series: Mapping[str, Sequence[Point]]) -> Chart | None:
    """A run that diverged has losses that are not numbers, and those are left out."""
    finite = {name: [p for p in points if math.isfinite(p[1])] for name, points in series.items()}
    if not (points := [point for curve in finite.values() for point in curve]):
        return None
    xs, ys = _ticks(0, max(x for x, _ in points)), _ticks(*_span([y for _, y in points]))

    def place(x: float, y: float) -> Point:
        return round(WIDTH * x / xs[-1], 1), round(HEIGHT * (ys[-1] - y) / (ys[-1] - ys[0]), 1)

    return Chart(
        {name: [place(*point) for point in curve] for name, curve in finite.items() if curve},
        [(place(x, 0)[0], x) for x in xs],
        [(place(0, y)[1], y) for y in ys],
    )


def _span(values: Sequence[float]) -> Point:
    return min(values), max(values)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the span."""
    rough = (high - low or abs(high) or 1) / TICKS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= 0.8 * rough)
    first = math.floor(low / step)
    return [round(n * step, 9) for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
