"""Which books share text, judged from their sampled word runs, with no pass over all pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from corpus.entries import read_parts
from corpus.ledger import Record, in_batches
from corpus.passages import LONGEST_GAP
from corpus.word_runs import SAMPLING

# Stock phrases are scattered; a shared passage has three sampled runs within this many words.
CLUSTER_WORDS = 150
# Misread words break runs, but even a poor scan keeps this share of those of its original.
LEAST_DENSITY = 0.2
MOST_HOLDERS = 8  # a run found in very many books pairs each with the best few, so work is linear
BATCH_WORDS = 16_000_000  # a million samples


class Hints(NamedTuple):
    """Of what two books have in common."""

    longest: int  # words in the longest passage
    section: bool  # most of some poem or chapter, however short


class Pair(NamedTuple):
    """Two books by rank, of which `other` is the better. Sizes are estimates."""

    book: int
    other: int
    share: float
    other_share: float
    words: int
    hints: Hints
    first_hints: Hints  # only from text that no book better than `other` has


def find_pairs(ranked: Sequence[Record]) -> Iterator[Pair]:
    if not ranked:
        return
    shared, totals = _shared_samples(ranked)
    holders = shared.sort("book").group_by("run").head(MOST_HOLDERS).select("run", other="book")
    holders = holders.with_columns(first=pl.col("other") == pl.col("other").min().over("run"))
    matches = shared.join(holders, on="run").filter(pl.col("other") < pl.col("book"))
    firsts = {(row[0], row[1]): Hints(*row[4:]) for row in _summed(matches.filter("first"))}
    for book, other, count, clustered, *hints in _summed(matches):
        if clustered or 2 * count >= totals[book]:
            shares = count / totals[book], count / totals[other]
            first = firsts.get((book, other), Hints(0, False))
            yield Pair(book, other, *shares, count * SAMPLING, Hints(*hints), first)


def _summed(matches: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    """For each pair: its two ranks, its number of matches, whether they cluster, and its hints."""
    position, span, pair = pl.col("position"), pl.col("span"), ("book", "other")
    step = position.cast(pl.Int64).diff().fill_null(0)
    return (
        matches.lazy()
        .sort(*pair, "position")
        .with_columns(passage=(step > LONGEST_GAP).cum_sum())
        .with_columns(
            in_passage=pl.len().over(*pair, "passage"),
            span=(position.max() - position.min()).over(*pair, "passage"),
            in_section=pl.len().over(*pair, "section"),
            clustered=(position.diff(2) <= CLUSTER_WORDS)
            & pl.all_horizontal(pl.col(pair) == pl.col(pair).shift(2)),
        )
        .group_by(pair)
        .agg(
            count=pl.len(),
            clustered=pl.col("clustered").any(),
            longest=(span * (pl.col("in_passage") * SAMPLING >= LEAST_DENSITY * span)).max(),
            section=(2 * pl.col("in_section") >= pl.col("size")).any(),
        )
        .sort(pair)
        .collect()
        .iter_rows()
    )


def _shared_samples(ranked: Sequence[Record]) -> tuple[pl.DataFrame, Counter[int]]:
    """The samples that are in more than one book, and each book's number of samples.

    Reading twice keeps only the hashes of a large corpus in memory, and not its rows.
    """
    totals: Counter[int] = Counter(dict.fromkeys(range(len(ranked)), 0))
    hashes = []
    for samples in _samples(ranked):
        totals.update(dict(samples["book"].value_counts().iter_rows()))
        hashes.append(samples["run"].to_numpy())
    runs = np.concatenate(hashes)
    hashes.clear()
    runs.sort()
    repeated = pl.Series(np.unique(runs[1:][runs[1:] == runs[:-1]])).implode()
    del runs
    shared = [samples.filter(pl.col("run").is_in(repeated)) for samples in _samples(ranked)]
    return pl.concat(shared, rechunk=True), totals


def _samples(ranked: Sequence[Record]) -> Iterator[pl.DataFrame]:
    """With `book` for each book's rank."""
    ranks = {record.book_id: rank for rank, record in enumerate(ranked)}
    for batch in in_batches(sorted(ranked, key=lambda record: record.cached), BATCH_WORDS):
        rank = pl.Series([ranks[record.book_id] for record in batch], dtype=pl.UInt32)
        samples = read_parts("runs", [record.cached for record in batch])
        yield samples.with_columns(book=rank.gather(samples["book"]))
