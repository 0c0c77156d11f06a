"""How much of a build's validation text is in its training text, and what it holds twice.

python benchmarks/leakage.py BUILD
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RUN = 13


def runs(text: str) -> NDArray[np.int64]:
    """Hashed apart from the build's own search for duplicates, so that this checks it."""
    words = re.findall(r"\w+", text.lower())
    return np.fromiter(map(hash, zip(*(words[n:] for n in range(RUN)), strict=False)), np.int64)


def main() -> None:
    build = Path(sys.argv[1])
    corpus = (build / "corpus.txt").read_bytes()
    books = [json.loads(line) for line in (build / "documents.jsonl").read_text().splitlines()]
    hashes = [runs(corpus[book["start"] : book["end"]].decode()) for book in books]
    train, val = (
        np.concatenate([h for h, book in zip(hashes, books, strict=True) if book["split"] == split])
        for split in ("train", "val")
    )
    print(f"{np.isin(val, train).mean():.4%} of {len(val):,} validation runs are in train.")
    distinct = [np.unique(h) for h in hashes]
    every = np.concatenate(distinct)
    order = np.argsort(every, kind="stable")
    owners = np.repeat([book["book_id"] for book in books], list(map(len, distinct)))
    twice = np.flatnonzero(np.diff(every[order]) == 0)
    pairs = Counter(zip(owners[order[twice]], owners[order[twice + 1]], strict=True))
    for (one, other), count in pairs.most_common(5):
        print(f"{one} and {other} share {count:,} runs")


if __name__ == "__main__":
    main()
