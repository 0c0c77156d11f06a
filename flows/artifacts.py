"""The Markdown that the Prefect UI shows for a build and for a training run."""

import base64
from collections.abc import Sequence

from corpus.summary import ADVICE, Summary
from manifests.markdown import plain, table
from training.events import Evaluation, Sample

MOST_ROWS = 300
MOST_SAMPLES = 8
_BAR = 30  # characters
_WIDTH, _HEIGHT, _MARGIN = 720, 300, 56


def funnel_page(summary: Summary) -> str:
    most = max(stage.books for stage in summary.funnel)
    rows = (
        (stage.status, stage.cause, stage.books, "█" * max(1, _BAR * stage.books // most))
        for stage in summary.funnel
    )
    return "\n\n".join(
        [
            f"# {plain(summary.name)}: {summary.books:,} books, {summary.words:,} words",
            table(["status", "cause", "books", ""], rows),
            table(["split", "words"], summary.split_words.items()),
            *map(plain, summary.notes),
            f"Build `{summary.id}`",
        ]
    )


def review_page(summary: Summary) -> str:
    sections = []
    for status, advice in ADVICE.items():
        if books := summary.having(status):
            rows = (
                (b.book_id, b.title[:80], b.authors, b.shelf, b.reason) for b in books[:MOST_ROWS]
            )
            sections += [
                f"## {status.capitalize()}: {len(books):,}",
                advice,
                table(["book", "title", "authors", "shelf", "reason"], rows),
            ]
            if len(books) > MOST_ROWS:
                sections.append(f"The other {len(books) - MOST_ROWS:,} are in the manifest.")
    return "\n\n".join(sections) or "No book is held for review, missing or failed."


def training_page(name: str, evaluations: Sequence[Evaluation], samples: Sequence[Sample]) -> str:
    # The UI strips inline SVG, but shows an image that is a data URL.
    curve = base64.b64encode(_loss_curve(evaluations).encode()).decode()
    last = evaluations[-1]
    sections = [
        f"# {plain(name)}: {last.val_bpb:.3f} bits per byte after {last.tokens:,} tokens",
        f"![Validation bits per byte by tokens trained](data:image/svg+xml;base64,{curve})",
    ]
    for sample in reversed(samples[-MOST_SAMPLES:]):
        sections += [f"### Step {sample.step:,}", f"> {plain(sample.text)}"]
    return "\n\n".join(sections)


def _loss_curve(evaluations: Sequence[Evaluation]) -> str:
    scores = [evaluation.val_bpb for evaluation in evaluations]
    low, high = min(scores) - 0.02, max(scores) + 0.02
    tokens = max(evaluations[-1].tokens, 1)
    right, bottom, top = _WIDTH - _MARGIN, _HEIGHT - _MARGIN, _MARGIN / 2

    def x(count: float) -> float:
        return _MARGIN + (right - _MARGIN) * count / tokens

    def y(score: float) -> float:
        return bottom - (bottom - top) * (score - low) / (high - low)

    shapes = ['<rect width="100%" height="100%" rx="8" fill="#fff"/>']
    for quarter in range(5):
        score, count = low + (high - low) * quarter / 4, tokens * quarter / 4
        shapes += [
            f'<path d="M{_MARGIN} {y(score):.1f}H{right}" stroke="#e4e4e7"/>',
            f'<text x="{_MARGIN - 8}" y="{y(score) + 4:.1f}" text-anchor="end">{score:.2f}</text>',
            f'<text x="{x(count):.1f}" y="{bottom + 18}">{count / 1e6:.3g}M</text>',
        ]
    points = [(x(e.tokens), y(e.val_bpb)) for e in evaluations]
    line = " ".join(f"{across:.1f},{down:.1f}" for across, down in points)
    shapes += [
        f'<polyline points="{line}" fill="none" stroke="#2563eb" stroke-width="2"/>',
        *(f'<circle cx="{a:.1f}" cy="{d:.1f}" r="3" fill="#2563eb"/>' for a, d in points),
        f'<text x="{_WIDTH / 2}" y="{_HEIGHT - 12}">validation bits per byte, by tokens</text>',
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
        f'font-family="sans-serif" font-size="12" text-anchor="middle">{"".join(shapes)}</svg>'
    )
