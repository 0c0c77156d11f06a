"""Looking up pieces of many words at once, by hashes that can be cut and joined like strings.

The hash of a word is the sum of its characters times the powers of an odd number, modulo 2**64.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]
Floats = NDArray[np.float64]
Hashes = NDArray[np.uint64]

LONGEST_WORD = 24  # anything longer is left as it is
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, n, 2**64) for n in range(2 * LONGEST_WORD)], np.uint64)
_INVERSES = np.array([pow(_BASE, -n, 2**64) for n in range(2 * LONGEST_WORD)], np.uint64)
_BLANK = np.uint64(0x110000)  # no character
_SIEVE_BITS = 4  # sixteen slots for each hash


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def runs(sizes: Indexes) -> tuple[Indexes, Indexes]:
    """For runs of these sizes laid end to end, each item's run and its place in that."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]


class Spellings:
    """Words laid end to end. Character `i` is number `at[i]` of word `owners[i]`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.sizes = np.fromiter(map(len, words), np.intp, len(words))
        self.offsets = np.cumsum(self.sizes) - self.sizes
        self.owners, self.at = runs(self.sizes)
        self.codes = code_points("".join(words))
        self._sums = np.zeros(len(self.codes) + 1, np.uint64)
        np.cumsum(self.codes * _POWERS.take(self.at, mode="clip"), out=self._sums[1:])
        self.hashes = self._sums[self.offsets + self.sizes] - self._sums[self.offsets]

    def heads(self, words: Indexes, ends: Indexes) -> Hashes:
        """Of `word[:end]`."""
        offsets = self.offsets[words]
        hashes: Hashes = self._sums[offsets + ends] - self._sums[offsets]
        return hashes

    def middles(self, words: Indexes, starts: Indexes, ends: Indexes) -> Hashes:
        """Of `word[start:end]`."""
        offsets = self.offsets[words]
        shifted: Hashes = self._sums[offsets + ends] - self._sums[offsets + starts]
        return shifted * _INVERSES[starts]

    def tails(self, words: Indexes, starts: Indexes) -> Hashes:
        """Of `word[start:]`."""
        return self.middles(words, starts, self.sizes[words])

    def blanked(self, words: Indexes, starts: Indexes, ends: Indexes) -> Hashes:
        """Of each word with one blank in place of `word[start:end]`."""
        rest = _BLANK + self.tails(words, ends) * _POWERS[1]
        hashes: Hashes = self.heads(words, starts) + rest * _POWERS[starts]
        return hashes

    def joined(self, firsts: Indexes, seconds: Indexes) -> Hashes:
        """Of `first + second`."""
        shifts = _POWERS.take(self.sizes, mode="clip")
        hashes: Hashes = self.hashes[firsts] + self.hashes[seconds] * shifts[firsts]
        return hashes


class Index:
    """Finds hashes in an array of them."""

    def __init__(self, hashes: Hashes) -> None:
        self._order = np.argsort(hashes)
        self._sorted = hashes[self._order]
        # Most of what is sought is absent, and one look in a table says so.
        self._bits = len(hashes).bit_length() + _SIEVE_BITS
        self._sieve = np.zeros(1 << self._bits, bool)
        self._sieve[self._slots(hashes)] = True

    def find(self, hashes: Hashes) -> tuple[Indexes, Indexes]:
        """Each match, as its place in these hashes, rising, and its place in the index's."""
        likely = np.flatnonzero(self._sieve[self._slots(hashes)])
        first = np.searchsorted(self._sorted, hashes[likely])
        owners, at = runs(np.searchsorted(self._sorted, hashes[likely], "right") - first)
        return likely[owners], self._order[first[owners] + at]

    def _slots(self, hashes: Hashes) -> Indexes:
        return np.asarray(hashes * _POWERS[1] >> np.uint64(64 - self._bits), np.intp)
