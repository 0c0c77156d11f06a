"""Hashed runs of consecutive words, by which two books are seen to share text."""

import polars as pl

RUN_WORDS = 8  # long enough that chance repeats are rare, short enough to survive OCR errors
SAMPLING = 16  # one run in this many is kept for the search across books; the same ones in each
_MULTIPLIER = 0x9E3779B97F4A7C15


def word_runs(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """From rows of (`part`, `n`, `text`), a row a word: `part`, `n`, and the `run` it begins.

    Runs ignore case and punctuation, and cross paragraphs, since editions break them differently.
    The last few words of a part begin no run.
    """
    words = (
        paragraphs.lazy()
        .select("part", "n", word=pl.col("text").str.to_lowercase().str.extract_all(r"\w+"))
        .explode("word")
        .drop_nulls("word")
        .with_columns(pl.col("word").hash())
    )
    run = pl.col("word")
    for offset in range(1, RUN_WORDS):
        run = run * pl.lit(_MULTIPLIER, pl.UInt64) + pl.col("word").shift(-offset)
    within_part = pl.col("part") == pl.col("part").shift(1 - RUN_WORDS)
    return words.select("part", "n", run=pl.when(within_part).then(run)).collect()


def sampled_runs(paragraphs: pl.DataFrame) -> pl.DataFrame:
    """`part`, `run` and the word `position` where it first occurs, for the sampled runs."""
    return (
        word_runs(paragraphs)
        .with_row_index("position")
        .filter(pl.col("run") % SAMPLING == 0)
        .unique(["part", "run"], keep="first", maintain_order=True)
        .select("part", "run", "position")
    )
