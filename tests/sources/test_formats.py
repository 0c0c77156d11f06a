import contextlib
import gzip
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.errors import CurationError
from cleaners.pipeline import clean_book
from cleaners.settings import CleanSettings
from sources.formats import MAX_BOOK_BYTES, SUFFIXES, check_file, read_books

TEXT = "“Zoë is late,” he said—and\nwent out to the gate.\n\nIt was raining.\n"
CLEAN = '"Zoë is late," he said—and went out to the gate.\n\nIt was raining.'


def clean(data, name):
    (book,) = read_books(data, name)
    return clean_book(book, CleanSettings()).text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n", "\u2028"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_any_encoding_and_line_ends_give_the_same_text(encoding, line_end):
    line_end = "\n" if (encoding, line_end) == ("windows-1252", "\u2028") else line_end
    assert clean(TEXT.replace("\n", line_end).encode(encoding), "a.txt") == CLEAN


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("A.TXT", TEXT.encode() + b"\x1a"),
        ("cut.txt", TEXT.encode() + "”".encode()[:1]),
        ("a.md", TEXT.encode()),
        ("a.html", ("<p>" + TEXT.replace("\n\n", "<p>")).encode("utf-16")),
        ("mac.html", f"<meta charset=macintosh><pre>{TEXT}".encode("mac-roman")),
        ("latin.html", f"<meta charset=iso-8859-1><pre>{TEXT}".encode("windows-1252")),
        ("a.jsonl", json.dumps({"text": TEXT}).encode()),
        ("a.jsonl.gz", gzip.compress(json.dumps({"text": TEXT}).encode())),
    ],
)
def test_any_format_gives_the_same_text(name, data):
    assert clean(data, name).startswith(CLEAN)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "data", [b"", b" \r\n", b"\xef\xbb\xbf", random.Random(1).randbytes(500)], ids=len
)
def test_an_empty_or_binary_file_is_named(suffix, data):
    with pytest.raises(CurationError, match=re.escape(f"shelf/a{suffix}: ")):
        list(read_books(data, f"shelf/a{suffix}"))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"%PDF-1.7\n1 0 obj", "a PDF file"),
        ("a.txt", rb"{\rtf1\ansi Hello}", "an RTF file"),
        ("a.txt", TEXT.encode("utf-16")[:-1], "UTF-16"),
        ("a.txt", TEXT.encode() * 2 + b"\0.", "line 9 has a NUL byte"),
        ("a.docx", b"text", r"only \.txt"),
    ],
)
def test_the_cause_is_given(name, data, cause):
    with pytest.raises(CurationError, match=cause):
        list(read_books(data, name))


def test_a_file_over_the_limit_is_refused_by_its_size():
    check_file("rows.jsonl", MAX_BOOK_BYTES + 1)
    with pytest.raises(CurationError, match=r"a\.txt: .* 256 MB"):
        check_file("a.txt", MAX_BOOK_BYTES + 1)


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a_djvu.txt"])
def test_verbatim_text_is_split_at_blank_lines_only(name):
    block = "# A *title*\n" + ("A long line -- it ends here. " * 4 + "\n") * 3 + "  Last."
    (book,) = read_books(f"{block}\n\n{block}".encode(), name, verbatim=True)
    assert [paragraph.text for paragraph in book.paragraphs] == [block, block]
    assert not book.marks


def test_origin_comes_from_the_shelf_or_from_a_scans_own_format():
    def origin(name, **options):
        return next(read_books(TEXT.encode(), name, **options)).origin

    assert origin("a.txt") == "proofread"
    assert origin("a.md", origin="synthetic") == "synthetic"
    assert origin("a.txt", origin="scan") == origin("a_djvu.txt") == "scan"


SAMPLES = {
    "a.txt": TEXT,
    "a.md": f"---\ntitle: A\n---\n# One\n> *{TEXT}*[^1]\n\n[^1]: A [note](x).\n\n|a|\n|-|",
    "a.html": f"<h2>One</h2><p>{TEXT}<sup>1</sup><table><tr><td>a</table><pre>b\n\nc</pre>",
    "a.jsonl": json.dumps({"text": TEXT, "title": "A", "year": [1847]}),
}
SLIPS = [*'\n\r\f\x01\x85\xa0\u2028\u0301*_[]<>{}"\\', "&#0;", "\\ud800", "<!--", "Ã©", ""]


@settings(max_examples=200)
@given(
    st.sampled_from(sorted(SAMPLES)),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 5), st.sampled_from(SLIPS)), max_size=6),
)
def test_a_damaged_file_is_read_consistently_or_refused(name, slips):
    text = SAMPLES[name]
    for at, lost, slip in slips:
        text = text[:at] + slip + text[at + lost :]
    with contextlib.suppress(CurationError):
        for book in read_books(text.encode(), name):
            assert all(book.source[p.start : p.end] == p.text for p in book.paragraphs)
            assert all(book.source[edit.start : edit.end] == edit.before for edit in book.edits)
            assert not re.search(r"[\0-\t\v-\x1f\ud800]", clean_book(book, CleanSettings()).text)
