"""Hashed runs of consecutive words, by which two books are seen to share text."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cleaners.book import Kind

RUN_WORDS = 8  # long enough that chance repeats are rare, short enough to survive OCR errors
SAMPLING = 16  # one run in this many is kept for the search across books; the same ones in each
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A word is known by its first eight bytes, which can be read as one number.
_FIRST_BYTES = np.array([256**length - 1 for length in range(9)], np.uint64)
_LETTERS = bytes(ord(c.lower()) if c.isalnum() else 0 for c in map(chr, range(128)))
_LETTERS += bytes(range(128, 256))
# The first byte and the size, in UTF-8, of dashes and curly quotes; of guillemets and hard spaces.
_PUNCTUATION = {0xE2: 3, 0xC2: 2}

Places = NDArray[np.intp]


def count_words(texts: pl.Series) -> pl.Series:
    """Between spaces."""
    starts, _ = _stretches(np.frombuffer(_joined(texts), np.uint8) > ord(" "))
    return pl.Series(_by_text(starts, texts), dtype=pl.Int32)


def kept_in_sections(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """The kept rows, each with its `section`: the stretch between two headings."""
    section = (pl.col("kind") == Kind.HEADING.value).cum_sum()
    return paragraphs.with_columns(section=section).filter("kept")


def word_runs(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """A row a word: its paragraph's `part`, `section` and `n`, and the `run` that it begins.

    Runs ignore case and punctuation, and cross paragraphs, since editions break them differently.
    The last few words of a part begin no run.
    """
    letters = np.frombuffer(bytearray(_joined(paragraphs["text"]).translate(_LETTERS)), np.uint8)
    for first, size in _PUNCTUATION.items():
        letters[np.flatnonzero(letters == first)[:, None] + np.arange(size)] = 0
    starts, ends = _stretches(letters > 0)
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))
    words = _mixed(eights[starts] & _FIRST_BYTES[np.minimum(ends - starts, 8)])
    runs = words.copy()
    for offset in range(1, RUN_WORDS):
        runs *= _MULTIPLIER
        runs[:-offset] += words[offset:]
    counts = _by_text(starts, paragraphs["text"])
    rows = {name: paragraphs[name].to_numpy().repeat(counts) for name in ("part", "section", "n")}
    within_part = pl.col("part") == pl.col("part").shift(1 - RUN_WORDS)
    return pl.DataFrame(rows | {"run": _mixed(runs)}).with_columns(pl.when(within_part).then("run"))


def sampled_runs(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """Each sampled run where it first occurs: its `position`, and its `section` and its size."""
    return (
        word_runs(paragraphs)
        .lazy()
        .with_row_index("position")
        .filter(pl.col("run") < 2**64 // SAMPLING)
        .unique(["part", "run"], keep="first", maintain_order=True)
        .select("part", "run", "position", "section", size=pl.len().over("part", "section"))
        .collect()
    )


def _joined(texts: pl.Series) -> bytes:
    """With a space before each, and room to read eight bytes from the last word."""
    joined: bytes = texts.str.join(" ").cast(pl.Binary).item()
    return b" " + joined + b" " * 8


def _stretches(inside: NDArray[np.bool_]) -> tuple[Places, Places]:
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    return edges[::2], edges[1::2]


def _by_text(starts: Places, texts: pl.Series) -> Places:
    ends = np.cumsum(texts.str.len_bytes().to_numpy() + 1, dtype=np.intp)
    return np.diff(np.searchsorted(starts, ends), prepend=0)


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """So that every bit of a hash depends on every byte."""
    numbers = numbers * _MULTIPLIER
    return (numbers ^ (numbers >> np.uint64(32))) * _MULTIPLIER
