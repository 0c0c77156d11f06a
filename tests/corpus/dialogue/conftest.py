import pytest

from corpus.dialogue.books import mine_book
from corpus.dialogue.files import book_paragraphs
from sources.plain_text import read_plain_text


@pytest.fixture(scope="session")
def turns():
    """The conversations in paragraphs, as turns."""

    def mine(*paragraphs):
        return mine_book(book_paragraphs(read_plain_text("\n\n".join(paragraphs), verbatim=True)))

    return mine


@pytest.fixture(scope="session")
def talk(turns):
    """The same, as texts."""
    return lambda *paragraphs: [[turn.text for turn in found] for found in turns(*paragraphs)]
