"""Conversations as tokens, with the mask of those that loss falls on, and rows drawn from them."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from training.conversation.template import Template
from training.errors import TrainingError
from training.tuning.dialogues import Dialogue

TRAIN, HELD, SHUFFLED = "train", "held:", "shuffled"
"""The parts of a run's examples. In supervised tuning, a source's name follows HELD."""
Piece = tuple[list[int], list[bool]]
"""Tokens that go in one row, and for each whether it is a target."""


def pieces(dialogue: Dialogue, template: Template, context: int) -> Iterator[Piece]:
    """Every token of each learned reply, and its stop token, is a target in exactly one piece.

    A reply that does not fit after the turns before it opens a new piece, with as much history as
    there is room for. One that is longer than a row goes on in overlapping rows.
    """
    ids, scored = [template.start], [False]
    for n, (message, learned) in enumerate(zip(dialogue.messages, dialogue.learned, strict=True)):
        role, *text = template.turn(message)
        if not learned:
            ids, scored = [*ids, role, *text], scored + [False] * (1 + len(text))
            continue
        if len(ids) + len(text) <= context:
            ids, scored = [*ids, role], [*scored, False]
        else:
            yield from _through_last_target(ids, scored)
            room = max(context + 1 - len(text), context // 2)
            ids = template.opening(dialogue.messages[:n], room)
            scored = [False] * len(ids)
        ids, scored = ids + text, scored + [True] * len(text)
        while len(ids) > context + 1:
            yield ids[: context + 1], scored[: context + 1]
            kept = context // 2
            ids, scored = ids[context + 1 - kept :], [False] * kept + scored[context + 1 :]
    yield from _through_last_target(ids, scored)


def _through_last_target(ids: list[int], scored: list[bool]) -> Iterator[Piece]:
    if any(scored):
        end = len(scored) - scored[::-1].index(True)
        yield ids[:end], scored[:end]


def answer(opening: list[int], reply: list[int], context: int) -> Piece:
    """One reply in one row, cut short if it must be."""
    reply = reply[: context + 1 - len(opening)]
    return opening + reply, [False] * len(opening) + [True] * len(reply)


@dataclass(frozen=True)
class Examples:
    """Pieces end to end. Piece `n` runs from `bounds[n]` to `bounds[n + 1]`."""

    ids: NDArray[np.uint16]
    scored: NDArray[np.bool_]
    bounds: NDArray[np.int64]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, given: Iterable[Piece]) -> "Examples":
        ids, scored, bounds = [], bytearray(), [0]
        for tokens, targets in given:
            ids.append(np.array(tokens, np.uint16))
            scored.extend(targets)
            bounds.append(len(scored))
        joined = np.concatenate([np.zeros(0, np.uint16), *ids])
        return cls(joined, np.array(scored, np.bool_), np.array(bounds), np.ones(len(ids)))

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.bounds)

    @property
    def targets(self) -> NDArray[np.int64]:
        return np.add.reduceat(self.scored, self.bounds[:-1], dtype=np.int64)

    def join(self, numbers: Iterable[int]) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
        spans = [slice(self.bounds[n], self.bounds[n + 1]) for n in numbers]
        ids, scored = [self.ids[span] for span in spans], [self.scored[span] for span in spans]
        return np.concatenate(ids), np.concatenate(scored)


def dump_examples(parts: Mapping[str, Examples]) -> bytes:
    named = {
        f"{part}/{k}": array for part, each in parts.items() for k, array in vars(each).items()
    }
    return save(named)


def read_examples(path: Path) -> dict[str, Examples]:
    try:
        arrays = load_file(path)
    except (OSError, SafetensorError) as error:
        raise TrainingError(f"{path} is missing or damaged: {error}") from None
    return {
        part: Examples(*(arrays[f"{part}/{name}"] for name in Examples.__dataclass_fields__))
        for part in sorted({name.rpartition("/")[0] for name in arrays})
    }


def draw_by_weight(weights: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.int64]:
    """An epoch, shuffled. A weight of 2.5 is drawn twice or three times, never more or less."""
    order = random.permutation(len(weights))
    marks = np.floor(np.concatenate([[0], np.cumsum(weights[order])]) + random.random())
    return random.permutation(np.repeat(order, np.diff(marks).astype(np.int64)))


def pack_rows(numbers: Iterable[int], lengths: Sequence[int], room: int) -> list[list[int]]:
    """Each piece goes whole into the fullest row that has space for it."""
    rows: list[list[int]] = []
    waiting: list[list[list[int]]] = [[] for _ in range(room + 1)]  # rows, by the space they have
    spaces: list[int] = []  # the spaces that some row has
    for number in numbers:
        at = bisect_left(spaces, lengths[number])
        if at == len(spaces):
            space, row = room, list[int]()
            rows.append(row)
        else:
            space = spaces[at]
            row = waiting[space].pop()
            if not waiting[space]:
                del spaces[at]
        row.append(number)
        space -= lengths[number]
        if not waiting[space]:
            insort(spaces, space)
        waiting[space].append(row)
    return rows


class Deck:
    """An endless run of rows, each a list of pieces. A row follows from the seed and its number.

    If `paired`, pieces 2n and 2n + 1 belong together, and take rows 2m and 2m + 1.
    """

    def __init__(self, examples: Examples, context: int, seed: int, paired: bool = False) -> None:
        self.examples, self.context, self.seed, self.paired = examples, context, seed, paired
        self._starts = [0]
        self._epoch, self._rows = -1, list[list[int]]()

    def row(self, number: int) -> list[int]:
        while number >= self._starts[-1]:
            self._starts.append(self._starts[-1] + len(self._deal(len(self._starts) - 1)))
        epoch = bisect_right(self._starts, number) - 1
        return self._deal(epoch)[number - self._starts[epoch]]

    def _deal(self, epoch: int) -> list[list[int]]:
        if epoch != self._epoch:
            random, examples = np.random.default_rng([self.seed, epoch]), self.examples
            if self.paired:
                pairs = draw_by_weight(examples.weights[::2], random).tolist()
                rows = [[n] for n in chain.from_iterable((2 * n, 2 * n + 1) for n in pairs)]
            else:
                numbers = draw_by_weight(examples.weights, random).tolist()
                packed = pack_rows(numbers, examples.lengths.tolist(), self.context + 1)
                rows = [packed[n] for n in random.permutation(len(packed))]
            self._epoch, self._rows = epoch, rows
        return self._rows
