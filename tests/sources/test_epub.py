from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from cleaners.book import Kind
from cleaners.errors import CurationError
from sources.epub import read_epub

PARTS = {
    "META-INF/container.xml": """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
        <rootfiles><rootfile full-path="book/package.opf"/></rootfiles></container>""",
    "book/package.opf": """<package xmlns="http://www.idpf.org/2007/opf">
        <metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Gate</dc:title>
        <dc:creator>Ann Reed</dc:creator><dc:creator id="jo">Jo Bell</dc:creator>
        <meta refines="#jo" property="role">ill</meta></metadata>
        <manifest><item id="a" href="a.xhtml"/><item id="b" href="../text/b%20c.xhtml"/></manifest>
        <spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
    "book/a.xhtml": '<html><head><title/><script src="x"/></head><body><p>Last.</p></body></html>',
    "text/b c.xhtml": '<h1>One</h1><p>Fi<span epub:type="pagebreak" title="2"/>rst, Zoë.</p>',
}
LIMIT = 2**20
LOCK = '<encryption><CipherReference URI="{}"/></encryption>'


def pack(parts):
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for path, text in parts.items():
            if text:
                archive.writestr(path, text)
    return data.getvalue()


def test_documents_are_read_in_the_order_of_the_spine():
    book = read_epub(
        pack(PARTS | {"META-INF/encryption.xml": LOCK.format("a.otf")}), "a.epub", LIMIT
    )
    assert book.source == "One\n\nFirst, Zoë.\n\nLast."
    assert [(mark.n, mark.kind) for mark in book.marks] == [(0, Kind.HEADING)]
    assert (book.title, book.authors) == ("The Gate", ("Ann Reed",))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pack(PARTS)[:-40], "cut short"),
        (pack(PARTS | {"book/a.xhtml": None}), "missing.*book/a.xhtml"),
        (pack(PARTS | {"book/package.opf": "<package"}), "damaged"),
        (pack(PARTS | {"META-INF/encryption.xml": LOCK.format("book/a.xhtml")}), "DRM"),
    ],
    ids=["truncated", "chapter missing", "malformed", "locked"],
)
def test_a_book_that_cannot_be_read_whole_is_refused(data, cause):
    with pytest.raises(CurationError, match=rf"a\.epub: .*{cause}"):
        read_epub(data, "a.epub", LIMIT)


def test_text_that_expands_past_the_limit_is_refused():
    with pytest.raises(CurationError, match="expands to over 1 MB"):
        read_epub(pack(PARTS | {"book/a.xhtml": "a" * LIMIT}), "a.epub", LIMIT)
