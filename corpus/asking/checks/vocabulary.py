"""What the audit takes for a word of the corpus's language."""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from cleaners.ocr.lexicon import DATA, has_lexicon

# A word that the dictionary lacks is still a word if this many proofread books use it: "honour".
FEWEST_BOOKS = 20


@dataclass(frozen=True)
class Vocabulary:
    listed: frozenset[str]  # empty for a language that has no lexicon
    names: frozenset[str]  # nearly always written with a capital
    shares: dict[str, float]  # of a proofread book's words


@cache
def vocabulary(language: str) -> Vocabulary:
    if not has_lexicon(language):
        return Vocabulary(frozenset(), frozenset(), {})
    import polars as pl

    # The index ends a word at an apostrophe, so "didn" and "t" are words here.
    counts = (
        pl.read_parquet(DATA / "words.parquet", glob=False)
        .with_columns(pl.col("word").str.split("'"))
        .explode("word")
        .group_by("word")
        .agg(pl.col("count").sum(), pl.col("books").max(), pl.col("capital_percent").min())
    )
    widespread = counts.filter(pl.col("books") >= FEWEST_BOOKS)["word"].to_list()
    shares = (counts["count"] / counts["count"].sum()).to_list()
    # Read as a file: a SpellChecker spends as long again on tables that are of no use here.
    dictionary = files("spellchecker").joinpath(f"resources/{language}.json.gz")
    return Vocabulary(
        frozenset(json.loads(gzip.decompress(dictionary.read_bytes()))).union(widespread),
        frozenset(counts.filter(pl.col("capital_percent") >= 90)["word"].to_list()),
        dict(zip(counts["word"].to_list(), shares, strict=True)),
    )
