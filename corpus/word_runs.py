"""Hashed runs of consecutive words, by which two books are seen to share text."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cleaners.book import Kind

RUN_WORDS = 8  # long enough that chance repeats are rare, short enough to survive OCR errors
SAMPLING = 16  # one run in this many is kept for the search across books; the same ones in each
_MULTIPLIER = 0x9E3779B97F4A7C15
_EACH_BYTE = np.uint64(0x0101010101010101)
_LETTERS = bytes(ord(c.lower()) if c.isalnum() else 0 for c in map(chr, range(128)))
_LETTERS += bytes(range(128, 256))
# The first byte and the size, in UTF-8, of dashes and curly quotes; of guillemets and hard spaces.
_PUNCTUATION = {0xE2: 3, 0xC2: 2}

Places = NDArray[np.intp]
Hashes = NDArray[np.uint64]


class Runs(NamedTuple):
    hashes: Hashes  # of the run that each word begins; the last few words begin none
    ends: Places  # the number of words up to the end of each paragraph


def count_words(texts: pl.Series) -> pl.Series:
    """Between spaces."""
    before = _before_words(np.frombuffer(_joined(texts), np.uint8) > ord(" "))
    return pl.Series(np.diff(_ends(before, texts), prepend=0), dtype=pl.Int32)


def kept_in_sections(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """The kept rows, each with its `section`: the stretch between two headings."""
    section = (paragraphs["kind"] == Kind.HEADING.value).cum_sum()
    return paragraphs.with_columns(section=section).filter(paragraphs["kept"])


def word_runs(texts: pl.Series) -> Runs:
    """Runs ignore case and punctuation, and cross paragraphs: editions break them differently."""
    data = bytearray(_joined(texts)).translate(_LETTERS)
    letters = np.frombuffer(data, np.uint8)
    for first, size in _PUNCTUATION.items():
        if first in data:
            letters[np.flatnonzero(letters == first)[:, None] + np.arange(size)] = 0
    before = _before_words(letters > 0)
    runs = _mixed(_first_bytes(letters[1:], before))
    for half in (RUN_WORDS // 8, RUN_WORDS // 4, RUN_WORDS // 2):  # pairs, fours, eights
        runs = runs[:-half] * np.uint64(_MULTIPLIER**half % 2**64) + runs[half:]
    return Runs(_mixed(runs), _ends(before, texts))


def sampled_runs(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """Each sampled run where it first occurs: its `position`, and its `section` and its size."""
    hashes, ends = word_runs(paragraphs["text"])
    at = np.flatnonzero(hashes < 2**64 // SAMPLING)
    first, last = (np.searchsorted(ends, at + word, "right") for word in (0, RUN_WORDS - 1))
    parts, sections = paragraphs["part"].to_numpy(), paragraphs["section"].to_numpy()
    samples = {"part": parts[first], "run": hashes[at], "position": at, "section": sections[first]}
    return (
        pl.LazyFrame(samples, schema_overrides={"position": pl.UInt32})
        .filter(pl.Series(parts[first] == parts[last]))
        .unique(["part", "run"], keep="first", maintain_order=True)
        .with_columns(size=pl.len().over("part", "section"))
        .collect()
    )


def _joined(texts: pl.Series) -> bytes:
    """With a space before each, and room to read eight bytes from the last word."""
    return b" ".join([b"", *texts.cast(pl.Binary).to_list(), b" " * 8])


def _before_words(inside: NDArray[np.bool_]) -> Places:
    return np.flatnonzero(inside[1:] > inside[:-1])


def _first_bytes(letters: NDArray[np.uint8], starts: Places) -> Hashes:
    """A word is known by its first eight bytes, which can be read as one number."""
    eights: Hashes = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))[starts]
    # A zero byte ends a word. The lowest bit set here is the top bit of the first such byte.
    stops = (eights - _EACH_BYTE) & ~eights & (_EACH_BYTE << np.uint64(7))
    eights &= stops ^ (stops - np.uint64(1))
    return eights


def _ends(spaces_before: Places, texts: pl.Series) -> Places:
    """How many words there are up to the end of each text, from where the words begin."""
    sizes = texts.str.len_bytes().to_numpy() + 1
    return np.searchsorted(spaces_before, np.cumsum(sizes, dtype=np.intp))


def _mixed(numbers: Hashes) -> Hashes:
    """So that every bit of a hash depends on every byte. Works in place."""
    numbers *= np.uint64(_MULTIPLIER)
    numbers ^= numbers >> np.uint64(32)
    numbers *= np.uint64(_MULTIPLIER)
    return numbers
