"""What is known before a book is opened: typical rates of confusion, and how to weigh evidence.

`scripts/fit_ocr.py` makes `data/model.json` from OCR text beside its transcription.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from cleaners.ocr.confusions import Confusion, likeness
from cleaners.ocr.lexicon import DATA

TYPICAL_DAMAGE = 0.01  # the share of words misread at which `Model.rates` hold
UNLISTED_RATE = 1e-5  # of the best look-alike that is not in the table
UNCOUNTED_PER_WORD = 0.002


@dataclass(frozen=True, eq=False)
class Model:
    rates: Mapping[Confusion, float]  # per use of the letters meant
    per_word: Mapping[str, float]  # uses of those letters in a word of running text
    weights: Mapping[str, Sequence[float]] = field(default_factory=dict)  # of `Evidence`, by kind
    telltales: frozenset[bytes] = frozenset()  # misreadings that proofread books do not have
    sure_telltales: frozenset[bytes] = frozenset()  # those of them that need no second witness

    def rate(self, confusion: Confusion) -> float:
        return self.rates.get(confusion) or UNLISTED_RATE * likeness(*confusion)

    def chances(self, confusion: Confusion) -> float:
        """How many times a word of running text could suffer this confusion."""
        return self.per_word.get(confusion.meant, UNCOUNTED_PER_WORD)

    @cached_property
    def commonest(self) -> list[Confusion]:
        """The confusions, from the most frequent in running text down."""
        return sorted(self.rates, key=lambda c: (-self.rates[c] * self.chances(c) ** 0.5, c))

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = json.loads(path.read_text(encoding="utf-8"))
        rates = {
            Confusion(seen, meant): rate
            for meant, row in stored["rates"].items()
            for seen, rate in row.items()
        }
        weights = {kind: list(named.values()) for kind, named in stored["weights"].items()}
        sure, others = (
            frozenset(" ".join(stored["telltales"][grade]).encode().split())
            for grade in ("sure", "others")
        )
        return cls(rates, stored["per_word"], weights, sure | others, sure)


@cache
def load_model() -> Model:
    return Model.read(DATA / "model.json")
