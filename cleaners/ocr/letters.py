"""How English words are spelt: a back-off model of each letter after the three before it."""

from collections.abc import Iterable, Sequence

import numpy as np

from cleaners.ocr.spellings import Floats, Indexes, code_points

ORDER = 4
ALPHABET = " 'abcdefghijklmnopqrstuvwxyzé"  # é stands for every letter that is not plain
LONGEST_JUDGED = 100  # letters; by then the cost is past any limit
UNSEEN_COST = 11.0  # nats, for a character that no word has

_OTHER = len(ALPHABET)
_NUMBERS = np.full(0x251, _OTHER, np.intp)
_NUMBERS[0xDF:0x250] = ALPHABET.index("é")
_NUMBERS[code_points(ALPHABET)] = range(len(ALPHABET))


def _numbered(text: str) -> Indexes:
    return _NUMBERS.take(code_points(text), mode="clip")


def letter_runs(word: str) -> list[str]:
    """Each letter of the word, and its end, with the letters before it."""
    text = " " * (ORDER - 1) + "".join(c if c.isascii() else "é" for c in word) + " "
    return [text[start : start + ORDER] for start in range(len(word) + 1)]


class Letters:
    def __init__(self, rows: Iterable[tuple[str, float, float]]) -> None:
        """A row is a run, the cost of its last letter, and that of backing off from it."""
        by_size: list[list[tuple[str, float, float]]] = [[] for _ in range(ORDER)]
        for row in rows:
            by_size[len(row[0]) - 1].append(row)
        costs, back_offs = np.array(UNSEEN_COST, np.float32), np.zeros((), np.float32)
        for size, table in enumerate(by_size, 1):
            runs, known, spare = zip(*table, strict=True)
            at = tuple(_numbered("".join(runs)).reshape(-1, size).T)
            costs = np.zeros((_OTHER + 1,) * size, np.float32) + back_offs[..., None] + costs
            back_offs = np.zeros_like(costs)
            costs[at], back_offs[at] = known, spare
        self._costs = costs

    def costs(self, words: Sequence[str]) -> Floats:
        """How unlike an English word each is: minus the log of the chance of its letters."""
        words = [word[:LONGEST_JUDGED] for word in words]
        text = _numbered((" " * (ORDER - 1)).join(["", *words, ""]))
        runs = tuple(text[i : len(text) - ORDER + 1 + i] for i in range(ORDER))
        sums = np.append(0, np.cumsum(self._costs[runs], dtype=np.float64))
        sizes = np.fromiter(map(len, words), np.intp, len(words)) + ORDER - 1
        starts = np.cumsum(sizes) - sizes
        costs: Floats = sums[starts + sizes - ORDER + 2] - sums[starts]
        return costs
