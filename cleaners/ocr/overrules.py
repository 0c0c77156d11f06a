"""The recipe's say in repair: words to protect, and replacements of its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from cleaners.book import Edit, Paragraph
from cleaners.settings import RepairSettings

Span = tuple[int, int]


def overrule(
    edits: Sequence[Edit], paragraphs: Sequence[Paragraph], settings: RepairSettings
) -> Sequence[Edit]:
    """The edits, in order, with the recipe's replacements first and protected words above all."""
    if not settings.replace and not (settings.protect and edits):
        return edits
    wanted: dict[int, list[Edit]] = defaultdict(list)
    replacements = _with_capitals(settings)
    for edit in [*_replace(paragraphs, replacements), *edits]:
        wanted[edit.n].append(edit)
    protected = _pattern(tuple(map(_plain, settings.protect)), re.IGNORECASE)
    result = []
    for n, start, _, text in (p for p in paragraphs if p.n in wanted):
        taken = bytearray(len(text))
        for found in protected.finditer(text):
            taken[found.start() : found.end()] = b"\1" * len(found[0])
        allowed = []
        for edit in wanted[n]:
            span = slice(edit.start - start, edit.end - start)
            if not any(taken[span]):
                taken[span] = b"\1" * len(edit.before)
                allowed.append(edit)
        result += sorted(allowed)
    return result


def _with_capitals(settings: RepairSettings) -> dict[str, str]:
    """A replacement for a word in lower case also holds where it opens a sentence."""
    typed = {_plain(old): new for old, new in settings.replace.items()}
    return {_opening(old): _opening(new) for old, new in typed.items() if old.islower()} | typed


def _replace(paragraphs: Iterable[Paragraph], replacements: dict[str, str]) -> Iterator[Edit]:
    pattern = _pattern(tuple(replacements), re.NOFLAG)
    for n, start, _, text in paragraphs if replacements else ():
        for found in pattern.finditer(text):
            if (after := replacements[_plain(found[0])]) != found[0]:
                at = start + found.start()
                yield Edit(n, at, at + len(found[0]), found[0], after, "recipe: replace")


def _plain(phrase: str) -> str:
    return " ".join(phrase.replace("’", "'").split())


def _opening(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


@lru_cache(maxsize=8)
def _pattern(phrases: tuple[str, ...], flags: re.RegexFlag) -> re.Pattern[str]:
    """Whole words, however the lines break and the apostrophes curl. The longest wins."""
    forms = [
        r"\s+".join(re.escape(word).replace("'", "['’]") for word in phrase.split())
        for phrase in sorted(filter(None, phrases), key=len, reverse=True)
    ]
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(forms) or '(?!)'})(?![^\W_])", flags)
