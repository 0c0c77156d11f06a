"""The recipe's own cut and keep patterns."""

import re
from collections.abc import Iterator, Sequence

from cleaners.settings import Rule

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def overrules(rules: Sequence[Rule], *versions: Sequence[str]) -> dict[int, Rule]:
    """The rule that decides each paragraph that one covers.

    One book's rule outranks a rule for all books, and then a keep outranks a cut. A manifest shows
    a paragraph unrepaired while it is cut and repaired once it is kept, so a pattern copied from
    it is tried on each of the `versions` of the book's texts.
    """
    found: dict[int, Rule] = {}
    for rule in sorted(rules, key=lambda rule: (bool(rule.book), bool(rule.keep))):
        found.update(dict.fromkeys(_covered(rule, versions), rule))
    return found


def reason_for(rule: Rule) -> str:
    through = f" through /{rule.through}/" if rule.through else ""
    return f"the recipe {'keeps' if rule.keep else 'cuts'} /{rule.keep or rule.cut}/{through}"


def _covered(rule: Rule, versions: Sequence[Sequence[str]]) -> Iterator[int]:
    """A run with no end in sight is its first paragraph alone, so that it cannot take a book."""
    ends = iter(sorted(_matching(rule.through, versions)) if rule.through else ())
    end = -1
    for n in sorted(_matching(rule.keep or rule.cut or "", versions)):
        if n > end:
            end = next((m for m in ends if m > n), n)
            yield from range(n, end + 1)


def _matching(pattern: str, versions: Sequence[Sequence[str]]) -> set[int]:
    """A line break in verse is also tried as a space."""
    search = re.compile(pattern.translate(_STRAIGHT_QUOTES)).search
    return {
        n
        for texts in versions
        for n, text in enumerate(texts)
        if search(text) or ("\n" in text and search(text.replace("\n", " ")))
    }
