"""Make the OCR lexicon's counts from proofread books.

    python -m scripts.count_words BOOK... --out cleaners/ocr/data

A book is a Project Gutenberg text or a TEI file. Give no work that repair is measured on.
The names of the files that were counted go to `counted.txt`.
"""

import argparse
import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl
from lxml import etree

from cleaners.book import Paragraph
from cleaners.ocr.letters import ORDER, letter_runs
from cleaners.ocr.lexicon import RARE, RARE_BELOW
from cleaners.ocr.tokens import Tokens, punctuation
from cleaners.paragraphs import split_paragraphs
from sources.plain_text import decode

MIN_PAIR_COUNT = 2  # pairs seen once would treble the file and say little
MIN_RUN_COUNT = 3  # of a run of letters in the spelling model
DISCOUNT = 0.9  # taken from each run's count and given to the shorter run

_BODY = re.compile(r"\*\*\* ?START OF.*?\n(.*?)\n\*\*\* ?END OF", re.DOTALL)
_PLAIN_WORD = re.compile(r"[^\W\d]+(?:['-][^\W\d]+)*|\d{1,2}|\d+(?:st|d|nd|rd|th|s|l)|[.,&]c?")


def read_paragraphs(path: Path) -> list[str]:
    if path.suffix == ".xml":
        blocks = etree.parse(path).iterfind(".//{*}body//{*}p")
        return ["".join(block.itertext()) for block in blocks]
    text = decode(path.read_bytes(), str(path))
    body = _BODY.search(text)
    return [paragraph.text for paragraph in split_paragraphs(body[1] if body else text)]


def unrepeated(paths: Iterable[Path]) -> Iterator[tuple[str, Tokens]]:
    """Each book, less the paragraphs of any other edition before it, so that a work counts once."""
    met: set[str] = set()
    for path in paths:
        texts = {
            re.sub(r"[\W_]+", "", text[:120]).lower()[:50]: " ".join(text.split())
            for text in read_paragraphs(path)
        }
        new = [text for key, text in texts.items() if key not in met]
        if len(new) > len(texts) / 2:
            yield path.stem, Tokens([Paragraph(0, 0, len(text), text) for text in new])
        met.update(texts)


def count(books: Iterable[Tokens]) -> tuple[pl.DataFrame, Counter[tuple[str, str]]]:
    uses, spread, inside, capitals = (Counter[str]() for _ in range(4))
    pairs = Counter[tuple[str, str]]()
    for tokens in books:
        row, compounds = [], []
        for gap, word in zip(tokens.gaps(), tokens.words(), strict=False):
            lower = word.lower()
            if mark := punctuation(gap):
                row.append(mark)
            elif gap == "-":
                compounds.append(f"{row[-1]}-{lower}")
            else:
                inside[lower] += 1
                capitals[lower] += word[0].isupper()
            row.append(lower)
        uses.update(row + compounds)
        spread.update({*row, *compounds})
        pairs.update(pairwise(row))
    rows = [
        (word, n, spread[word], round(100 * (capitals[word] + 0.3) / (inside[word] + 1)))
        for word, n in uses.items()
        if (spread[word] > 1 or n > 2) and _PLAIN_WORD.fullmatch(word)
    ]
    rows.append((RARE, sum(n for w, n in uses.items() if n < RARE_BELOW and "-" not in w), 0, 0))
    words = pl.DataFrame(rows, ["word", "count", "books", "capital_percent"], orient="row")
    return words.sort("count", "word", descending=[True, False]), pairs


def pair_table(words: pl.DataFrame, pairs: Counter[tuple[str, str]]) -> pl.DataFrame:
    """Sorted pairs of row numbers of `words`. A rare word also counts towards the class RARE."""
    ids = {word: i for i, word in enumerate(words["word"])}
    common = set(words.filter(pl.col("count") >= RARE_BELOW)["word"])
    table = Counter[tuple[int, int]]()
    for (a, b), n in pairs.items():
        if a in ids and b in ids:
            table[ids[a], ids[b]] += n
        if a in common and b not in common:
            table[ids[a], ids[RARE]] += n
        if b in common and a not in common:
            table[ids[RARE], ids[b]] += n
    rows = sorted((a, b, n) for (a, b), n in table.items() if n >= MIN_PAIR_COUNT)
    frame = pl.DataFrame(rows, ["first", "second", "count"], orient="row")
    # Steps between neighbours are small numbers, which pack to half the size.
    step = pl.col("second").diff().fill_null(pl.col("second"))
    return frame.select("first", step.alias("second_step"), "count").cast(pl.Int32)


def spelling_table(words: Iterable[str]) -> pl.DataFrame:
    """A back-off model of how words are spelt: the cost of each run's last letter, in nats."""
    runs, heads, kinds = Counter[str](), Counter[str](), defaultdict[str, float](float)
    for word in words:
        runs.update(run[cut:] for run in letter_runs(word) for cut in range(ORDER))
    for run, n in runs.items():
        heads[run[:-1]] += n
        kinds[run[:-1]] += 1 if n >= MIN_RUN_COUNT else n / DISCOUNT

    def spare(head: str) -> float:
        return DISCOUNT * kinds[head] / heads[head] if heads[head] else 1.0

    def chance(run: str) -> float:
        shorter = chance(run[1:]) if len(run) > 1 else 0.0
        return (runs[run] - DISCOUNT) / heads[run[:-1]] + spare(run[:-1]) * shorter

    kept = sorted(run for run, n in runs.items() if n >= MIN_RUN_COUNT)
    rows = [(run, -math.log(chance(run)), -math.log(spare(run))) for run in kept]
    frame = pl.DataFrame(rows, ["run", "cost", "back_off"], orient="row")
    return frame.with_columns(pl.col("cost", "back_off").round(1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    names = []

    def books() -> Iterator[Tokens]:
        for name, tokens in unrepeated(
            sorted(args.books, key=lambda path: path.name, reverse=True)
        ):
            names.append(name)
            yield tokens

    words, pairs = count(books())
    (args.out / "counted.txt").write_text(
        textwrap.fill(" ".join(sorted(names)), 100, break_on_hyphens=False) + "\n"
    )
    tables = {
        "words": words,
        "pairs": pair_table(words, pairs),
        "spelling": spelling_table(w for w in words["word"] if w.replace("'", "").isalpha()),
    }
    for name, table in tables.items():
        path = args.out / f"{name}.parquet"
        table.write_parquet(path, compression_level=22, row_group_size=len(table))
        print(f"{path}: {len(table):,} rows, {path.stat().st_size:,} bytes")
    print(f"from {pairs.total():,} words and stops in {len(names)} books")


if __name__ == "__main__":
    main()
