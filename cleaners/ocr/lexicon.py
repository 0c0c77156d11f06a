"""What counts as a word."""

from functools import cache

from spellchecker import SpellChecker


def has_lexicon(language: str) -> bool:
    """Whether OCR repair knows this language. For any other it is off."""
    return language == "en"


@cache
def dictionary() -> frozenset[str]:
    return frozenset(SpellChecker().word_frequency.dictionary)
