"""Training batches. Each follows from the seed and the windows drawn, so resuming is exact."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from training.errors import TrainingError
from training.settings import TrainSettings
from training.tokens import Span, Tokens
from training.tuning.examples import Examples, draw_by_weight

Windows = NDArray[np.int64]
Drawn = dict[str, list[int]]
"""For each phase, how many windows each group has given."""

IGNORED = -100
"""A target that is not scored."""
CONVERSATIONS = "(conversations)"


class Group:
    """Documents that share a weight. An epoch draws each of their tokens once.

    Each epoch shuffles the documents, joins them in a ring, cuts the ring into windows at a new
    offset, and shuffles the windows.
    """

    def __init__(self, tokens: Tokens, spans: Sequence[Span], context: int, seed: list[int]):
        self.tokens, self.spans, self.context, self.seed = tokens, spans, context, seed
        self.size = sum(map(len, spans))
        self.per_epoch = -(-self.size // context)
        self._shuffle(0)

    def _shuffle(self, epoch: int) -> None:
        random = np.random.default_rng([*self.seed, epoch])
        self.ring = [self.spans[n] for n in random.permutation(len(self.spans))]
        self.ends = np.cumsum([len(span) for span in self.ring])
        self.starts = random.permutation(self.per_epoch) * self.context + random.integers(self.size)
        self.epoch = epoch

    def window(self, number: int) -> NDArray[np.uint16]:
        epoch, place = divmod(number, self.per_epoch)
        if epoch != self.epoch:
            self._shuffle(epoch)
        position = self.starts[place] % self.size
        n = int(self.ends.searchsorted(position, side="right"))
        span = self.ring[n]
        start = span.end - (self.ends[n] - position)
        parts = []
        if start > span.start:
            # A book is thousands of windows long, so each window repeats its control line.
            parts.append(self.tokens.control(span))
            start = max(start, span.text_start)
        while (wanted := self.context + 1 - sum(map(len, parts))) > 0:
            parts.append(self.tokens.ids[start : min(span.end, start + wanted)])
            n = (n + 1) % len(self.ring)
            span = self.ring[n]
            start = span.start
        return np.concatenate(parts)


class Talk:
    """Conversations end to end, each as often as its weight says, cut into windows."""

    def __init__(self, examples: Examples, context: int, seed: int) -> None:
        self.examples, self.context, self.seed = examples, context, seed
        self.per_epoch = math.ceil(examples.weights @ examples.lengths / context)
        self._shuffle(0)

    def _shuffle(self, epoch: int) -> None:
        random = np.random.default_rng([self.seed, epoch])
        self.stream, _ = self.examples.join(draw_by_weight(self.examples.weights, random))
        self.epoch = epoch

    def window(self, number: int) -> NDArray[np.uint16]:
        epoch, place = divmod(number, self.per_epoch)
        if epoch != self.epoch:
            self._shuffle(epoch)
        return self.stream.take(place * self.context + np.arange(self.context + 1), mode="wrap")


class Mixture:
    """Draws windows from the groups so that each has its share at every moment of a phase."""

    def __init__(
        self, tokens: Tokens, settings: TrainSettings, context: int, talk: Examples | None = None
    ) -> None:
        grouped = defaultdict(list)
        for span in tokens.split("train"):
            grouped[span.document.fact(settings.mix_by)].append(span)
        for span in tokens.spans:
            if span.text_start - span.start > context // 2:
                raise TrainingError(
                    f"The control line of {span.document.book_id} takes over half of the "
                    f"context of {context} tokens. Shorten `control` or raise `context`."
                )
        self.groups = {
            name: Group(tokens, _nested(spans, settings.fraction), context, [settings.seed, n])
            for n, (name, spans) in enumerate(sorted(grouped.items()))
        }
        self.size = sum(group.size for group in self.groups.values())
        self.shares = {"main": self._shares(settings.mix, "mix")}
        if settings.anneal_mix:
            self.shares["anneal"] = self._shares(settings.anneal_mix, "anneal_mix")
        self.windows = {name: group.window for name, group in self.groups.items()}
        if talk is not None:
            self.windows[CONVERSATIONS] = Talk(talk, context, settings.seed).window
            share, main = settings.conversations, self.shares["main"]
            books = self.shares.get("anneal", main) * (1 - share)
            self.shares = {"main": np.append(main, 0), "anneal": np.append(books, share)}
        self.anneal_from = 1 - settings.anneal if "anneal" in self.shares else np.inf

    def _shares(self, given: Mapping[str, float], setting: str) -> NDArray[np.float64]:
        if unknown := sorted(set(given) - set(self.groups)):
            raise TrainingError(
                f"`{setting}` names {unknown[0]!r}, which has no training text. "
                f"The groups are: {', '.join(self.groups)}."
            )
        rest = max(0.0, 1 - sum(given.values()))
        others = sum(group.size for name, group in self.groups.items() if name not in given)
        # Thirds typed as 0.33 are close enough.
        if not others and rest > 0.011:
            raise TrainingError(f"`{setting}` names every group, so its shares must add up to 1.")
        shares = np.array(
            [
                given[name] if name in given else rest * group.size / others
                for name, group in self.groups.items()
            ]
        )
        return np.asarray(shares / shares.sum())

    def draw(self, drawn: Drawn, rows: int, done: float) -> tuple[Windows, Drawn]:
        """The next `rows` windows, a token longer than the context, and the counts after them."""
        phase = "anneal" if done >= self.anneal_from else "main"
        groups, shares = list(self.windows.values()), self.shares[phase]
        counts = np.array(drawn.get(phase, [0] * len(groups)))
        earlier = np.sum([drawn.get(p, 0 * counts) for p in self.shares], axis=0) - counts
        windows = []
        for _ in range(rows):
            furthest_behind = int(np.argmax(shares * (counts.sum() + 1) - counts))
            number = earlier[furthest_behind] + counts[furthest_behind]
            windows.append(groups[furthest_behind](int(number)))
            counts[furthest_behind] += 1
        return np.stack(windows).astype(np.int64), {**drawn, phase: counts.tolist()}

    def achieved(self, drawn: Drawn) -> dict[str, dict[str, float]]:
        return {
            phase: {name: n / sum(counts) for name, n in zip(self.windows, counts, strict=True)}
            for phase, counts in drawn.items()
        }


def _nested(spans: Sequence[Span], fraction: float) -> list[Span]:
    """The first `fraction` of the tokens, in an order of documents that no seed changes."""
    wanted = max(1, round(fraction * sum(map(len, spans))))
    kept = []
    for span in sorted(spans, key=lambda s: hashlib.sha256(s.document.book_id.encode()).digest()):
        if wanted <= 0:
            break
        end = min(span.end, max(span.start + wanted, span.text_start + 1))
        kept.append(replace(span, end=end))
        wanted -= len(span)
    return kept
