"""The language of a book, and the paragraphs in it that are in another."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cleaners.book import Kind, Mark, Paragraph

_COMMON = {
    "en": set("the and of to that it was he she you with for his her not is".split()),
    "fr": set("le la les et que qui je vous est une des du pas dans il elle".split()),
    "de": set("der die das und nicht ich sie ist ein zu mit den sich auf".split()),
    "es": set("el los las y que en por con una su para del se".split()),
}


def _counts(text: str) -> Counter[str]:
    words = text.lower().split()
    return Counter({code: sum(w in common for w in words) for code, common in _COMMON.items()})


def judge_language(paragraphs: Sequence[Paragraph], language: str) -> str:
    """The language most of the text is in; `language` when the text cannot tell."""
    counts = _counts(" ".join(p.text for p in paragraphs[:: len(paragraphs) // 40 + 1]))
    best, most = counts.most_common(1)[0]
    return best if most > 2 * counts[language] + 5 else language


def mark_foreign(paragraphs: Sequence[Paragraph], language: str) -> Iterator[Mark]:
    """Paragraphs that are not in `language`."""
    for n, _, _, text in paragraphs:
        if len(text) > 60 and " the " not in text and " and " not in text:
            counts = _counts(text)
            best, most = counts.most_common(1)[0]
            if most > 2 * counts[language] + 2:
                yield Mark(n, Kind.FOREIGN, f"language: {best}")
