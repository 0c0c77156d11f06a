"""How many of a book's French paragraphs are cut, and how many of its English ones.

Run as `python benchmarks/foreign_paragraphs.py BOOK...`. Paragraphs are labelled apart from the
cleaner, by pyspellchecker's word counts: a word belongs to the language that uses it most often,
and a paragraph to the language of more than half its words. `--show` prints the cuts, for reading.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from spellchecker import SpellChecker

from cleaners.book import Kind
from cleaners.pipeline import clean_book
from cleaners.settings import KEPT_BY_DEFAULT, CleanSettings
from sources.formats import read_books

FEWEST_WORDS = 15  # of a French paragraph that ought to go
COUNTS = {code: SpellChecker(language=code).word_frequency for code in ("en", "fr", "de")}


def label(text: str) -> str | None:
    """Words that no list knows count as English, as dialect is."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    votes = Counter(
        max(COUNTS, key=lambda code: COUNTS[code][word] / COUNTS[code].total_words)
        for word in words
    )
    return next((code for code, count in votes.items() if count > len(words) / 2), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    for path in arguments.books:
        book = clean_book(next(read_books(path.read_bytes(), path.name)), CleanSettings())
        seen: Counter[str | None] = Counter()
        cut: Counter[str | None] = Counter()
        for kind, text in zip(book.kinds, book.texts, strict=True):
            if kind is not Kind.FOREIGN and kind not in KEPT_BY_DEFAULT:
                continue
            language = label(text)
            if arguments.show and kind is Kind.FOREIGN:
                print(f"  {language or 'mixed'}: {text}")
            if language != "fr" or len(text.split()) >= FEWEST_WORDS:
                seen[language] += 1
                cut[language] += kind is Kind.FOREIGN
        print(
            f"{path.name}: cut {cut['fr']} of {seen['fr']} French paragraphs of {FEWEST_WORDS} "
            f"words or more, and {cut['en']} of {seen['en']:,} English paragraphs"
        )


if __name__ == "__main__":
    main()
