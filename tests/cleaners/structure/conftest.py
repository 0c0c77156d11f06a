import pytest

from cleaners.book import Book
from cleaners.paragraphs import split_blocks
from cleaners.pipeline import clean_book
from cleaners.settings import CleanSettings

HEADER = (
    "The Project Gutenberg eBook of The Weir\n\nTitle: The Weir\n\nAuthor: Ann Hurst\n\n"
    "*** START OF THE PROJECT GUTENBERG EBOOK THE WEIR ***\n\n\n\n\n"
)
FOOTER = "\n\n\n\n\n*** END OF THE PROJECT GUTENBERG EBOOK THE WEIR ***\n\nTerms of use follow."


def _clean(text, *, gutenberg=True, origin="proofread", **settings):
    source = f"{HEADER}{text}{FOOTER}" if gutenberg else text
    return clean_book(Book(source, split_blocks(source), origin=origin), CleanSettings(**settings))


@pytest.fixture
def clean():
    return _clean


@pytest.fixture
def check(prose):
    """Cleans a book written as (kind, text) pairs, and asserts that each text gets its kind.

    A number in place of a text is that many words of prose. A text may open with more blank lines.
    """

    def run(*parts, **options):
        texts = [prose(n, t) if isinstance(t, int) else t for n, (_, t) in enumerate(parts)]
        cleaned = _clean("\n\n".join(texts), **options)
        expected = [
            (kind, paragraph.text[:60])
            for (kind, _), text in zip(parts, texts, strict=True)
            for paragraph in split_blocks(text)
        ]
        pairs = zip(cleaned.kinds, cleaned.book.paragraphs, strict=True)
        assert [(str(kind), p.text[:60]) for kind, p in pairs if kind != "licence"] == expected
        return cleaned

    return run
