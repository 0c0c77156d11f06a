"""The model card: what a model is, what it read, and how well it did."""

from collections import Counter
from typing import Any

from training.builds import Build


def describe_corpus(build: Build) -> dict[str, Any]:
    """Words of training text by shelf, author, origin and rights, from the build's own records."""
    train = build.split("train")
    words: dict[str, Counter[str]] = {key: Counter() for key in ("shelf", "origin", "rights")}
    authors: Counter[str] = Counter()
    for document in train:
        for key, counter in words.items():
            counter[document.fact(key)] += document.words
        authors.update(dict.fromkeys(document.authors, document.words))
    return {
        "name": build.about["name"],
        "language": build.about["language"],
        "documents": len(train),
        "words": sum(document.words for document in train),
        "words_by": {
            key: dict(counter.most_common())
            for key, counter in (words | {"author": authors}).items()
        },
    }
