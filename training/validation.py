"""Validation loss and bits per byte, over fixed windows spread evenly through each shelf."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from training.batches import IGNORED, Windows
from training.tokenizer import Tokenizer
from training.tokens import Span, Tokens

# A small shelf still gets enough windows for a figure of its own.
SHELF_WINDOWS = 16


@dataclass(frozen=True)
class Score:
    loss: float
    bpb: float
    shelves: dict[str, float]
    measures: dict[str, float] = field(default_factory=dict)


class Validation:
    """Scores the text alone: separators, control lines and padding are not targets."""

    def __init__(self, tokens: Tokens, tokenizer: Tokenizer, context: int, budget: int) -> None:
        places: dict[str, list[tuple[Span, int]]] = defaultdict(list)
        for span in tokens.split("val"):
            stride = context - len(tokens.control(span))
            starts = range(span.text_start, span.end, stride)
            places[span.document.fact("shelf")] += ((span, start) for start in starts)
        share = budget / context / sum(map(len, places.values()))
        rows, shelves, weights = [], [], []
        for shelf, all_places in sorted(places.items()):
            taken = min(len(all_places), max(SHELF_WINDOWS, round(share * len(all_places))))
            for n in range(taken):
                span, start = all_places[(2 * n + 1) * len(all_places) // (2 * taken)]
                rows.append(_window(tokens, span, start, context))
            shelves += [shelf] * taken
            weights += [len(all_places) / taken] * taken
        self.inputs: Windows = np.stack([inputs for inputs, _ in rows])
        self.targets: Windows = np.stack([targets for _, targets in rows])
        self.shelves, self.weights = np.array(shelves), np.array(weights)
        scored = self.targets != IGNORED
        lengths = np.array([len(piece) for piece in tokenizer.token_bytes])
        self.counts = scored.sum(axis=1)
        self.bytes = (lengths[self.targets * scored] * scored).sum(axis=1)

    def score(self, window_nats: Callable[[Windows, Windows], NDArray[np.float64]]) -> Score:
        """`window_nats` gives each window's summed loss, for inputs and targets."""
        nats = window_nats(self.inputs, self.targets) * self.weights
        bits, size = nats / math.log(2), self.bytes * self.weights
        return Score(
            loss=float(nats.sum() / (self.counts * self.weights).sum()),
            bpb=float(bits.sum() / size.sum()),
            shelves={
                shelf: float(bits[self.shelves == shelf].sum() / size[self.shelves == shelf].sum())
                for shelf in dict.fromkeys(self.shelves.tolist())
            },
        )


def _window(tokens: Tokens, span: Span, start: int, context: int) -> tuple[Windows, Windows]:
    if start == span.text_start:
        lead = tokens.ids[span.start : start]
    else:
        lead = np.append(tokens.control(span), tokens.ids[start - 1])
    text = tokens.ids[start : min(span.end, start + context + 1 - len(lead))]
    inputs, targets = np.zeros(context, np.int64), np.full(context, IGNORED, np.int64)
    length = len(lead) + len(text) - 1
    inputs[:length] = np.concatenate([lead, text[:-1]])
    targets[len(lead) - 1 : length] = text
    return inputs, targets
