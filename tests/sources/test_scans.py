import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.book import Kind
from cleaners.errors import CurationError
from sources.formats import read_books

META = b"""<?xml version="1.0" encoding="UTF-8"?>
<metadata><identifier>mill01</identifier><title>The mill : a tale</title><volume>1</volume>
<creator>Hale, Anne, 1801-1860</creator><creator>Roe, John, ill</creator></metadata>"""


def read(text, name="mill_djvu.txt", **options):
    (book,) = read_books(text.encode(), name, **options)
    return book


def kept(book):
    cut = {mark.n for mark in book.marks}
    return [" ".join(p.text.split()) for p in book.paragraphs if p.n not in cut]


def cut(book, rule):
    return [book.paragraphs[mark.n].text for mark in book.marks if mark.rule == rule]


@pytest.fixture(scope="module")
def text(prose):
    """One long paragraph."""
    return " ".join(prose(4, 700).split())


@pytest.fixture(scope="module")
def pages(text):
    lines = textwrap.wrap(text, 50)
    return ["\n".join(lines[at : at + 9]) for at in range(0, len(lines), 9)]


def head(n):
    return f"THE MILL. {n}" if n % 2 else f"{n} A COUNTRY TALE."


def printed(pages, head=head, feet=None, gap="\n\n"):
    """Pages as the Internet Archive gives them."""
    feet = feet or {}
    parts = (filter(None, [head(n), page, feet.get(n)]) for n, page in enumerate(pages, 11))
    return "\n\n\n".join(gap.join(part) for part in parts)


def library_file(pages, record="000000001", **fields):
    """Pages as the British Library gives them."""
    fields = {"title": "The Mill", "Name": "Hale, Anne", "date": "1851"} | fields
    return "".join(
        json.dumps(
            {"record_id": record, "pg": n, "text": page and " ".join(page.split()), **fields}
        )
        + "\n"
        for n, page in enumerate([None, *pages], 1)
    )


def headed(pages, head=head):
    return [f"{head(n)} {page}" for n, page in enumerate(pages, 11)]


HEADS = {
    "capitals": head,
    "a title for each page": lambda n: f"{n} THE {'ABCDEFGHIJKLM'[n - 11] * 5} ARRIVES.",
    "small letters": lambda n: f"The Old Mill. {n}" if n % 2 else f"{n} A Country Tale.",
    "numbers alone": str,
    "no numbers": lambda n: "THE OLD MILL.",
    "misread": lambda n: {13: "TIIE MILL. 1S", 14: "l4 A COUNTEY TALK."}.get(n) or head(n),
}


@pytest.mark.parametrize("head", HEADS.values(), ids=HEADS)
def test_running_heads_go_and_the_paragraph_is_whole(pages, text, head):
    archive = read(printed(pages, head))
    library = read(library_file(headed(pages, head)), "mill.jsonl")
    for book in archive, library:
        assert " ".join(kept(book)) == text
        assert all(paragraph.endswith(".") for paragraph in kept(book))
        assert [mark.kind for mark in book.marks] == [Kind.FURNITURE] * len(pages)
        assert book.origin == "scan"


def test_spacing_and_line_ends_make_no_difference(pages, text):
    plain = printed(pages)
    for variant in (
        plain.replace(" ", "  ").replace("\n", " \r\n"),
        plain.replace("\n\n\n", "\n\f"),
        printed(pages, gap="\n"),
    ):
        assert kept(read(variant)) == [text]


def test_a_head_at_the_end_of_an_unwrapped_page_goes(pages, text):
    glued = "\n\n".join(f"{' '.join(page.split())} {head(n)}" for n, page in enumerate(pages, 12))
    assert " ".join(kept(read(glued))) == text


def test_signatures_go(pages, text):
    feet = {11: "VOL. I. B", 12: "B 2", 14: "3—2", 15: "C"}
    for gap in "\n\n", "\n":
        book = read(printed(pages, feet=feet, gap=gap))
        assert cut(book, "printer's signature") == list(feet.values())
    book = read(
        library_file(headed(f"{p} {feet.get(n, '')}" for n, p in enumerate(pages, 11))), "a.jsonl"
    )
    assert cut(book, "printer's signature") == list(feet.values())
    assert " ".join(kept(book)) == text


def test_catchwords_go(pages, text):
    feet = {n: page.split()[0] for n, page in enumerate(pages[1:], 11)}
    assert kept(read(printed(pages, feet=feet))) == [text]
    caught = [f"{page} {feet.get(n, '')}" for n, page in enumerate(pages, 11)]
    assert " ".join(kept(read(library_file(headed(caught)), "a.jsonl"))) == text


def test_a_footnote_follows_the_paragraph_it_broke_into(pages):
    called = [pages[0].replace(" the ", " the mill * by the ", 1), *pages[1:]]
    note = "* It was pulled down in 1820."
    for book in (
        read(printed(called, feet={11: note})),
        read(library_file(headed([f"{called[0]} {note}", *called[1:]])), "a.jsonl"),
    ):
        assert cut(book, "a note at the foot of the page") == [note]
        assert [edit.before for edit in book.edits] == [" *"]


def test_notices_and_stamps_go(pages, text):
    front = (
        "This is a digital copy of a book that stood on a shelf.\n\nKeep it legal.\n\n"
        "Search it at http : //books . google . com/\n\nLIBRARY OF THE\nUNIVERSITY OF YORK\n\n"
        "Digitized by the Internet Archive\n\nin 2010 with funding from\n\nA Kind Foundation\n\n"
        "http://www.archive.org/details/mill01\n\n■ ^\n\n"
    )
    back = "\n\nThis book is due on the last date stamped below.\n\nMAR 3 1961"
    feet = {12: "Digitized by Google", 13: "Digitized by VjOOQIC"}
    assert kept(read(front + printed(pages, feet=feet) + back)) == [text]


def test_headings_speakers_verse_and_short_speeches_stay(pages):
    blocks = [
        "CHAPTER 12.", "THE MILL.", "ANNE.", "Is it you?", "JOHN.", '"Yes."', "ANNE.",
        "He went to the library of the college.", "The wheel goes round,\nThe corn is ground,",
        "sang the miller.", '* Well, and what then ? \' said she.',
    ]  # fmt: skip
    book = read(printed([*pages[:4], "so it ended.\n\n" + "\n\n".join(blocks), "It was late."]))
    assert kept(book)[1:-1] == [" ".join(block.split()) for block in blocks]


def test_quotes_repeated_on_each_line_are_cut():
    book = read(
        '" We have all of us\n" gone astray, and there\n" is none that will\n" turn again."'
    )
    assert [edit.before for edit in book.edits] == ['" '] * 3


def test_a_page_is_broken_at_headings_and_new_speakers(pages):
    page = (
        'so it ended. CHAPTER II. THE RETURN. " Is it you ? " " It is," said Mr. JOHN HALE. " Let'
        ' me in." She drew the bolt, and the miller carried the basket into the kitchen.'
    )
    book = read(library_file(headed([*pages, page])), "a.jsonl")
    assert kept(book)[-5:-1] == [
        "CHAPTER II.",
        "THE RETURN.",
        '" Is it you ? "',
        '" It is," said Mr. JOHN HALE. " Let me in."',
    ]


def test_a_sentence_runs_on_past_a_plate_but_not_into_a_page_of_noise(pages, text):
    at = next(n for n, page in enumerate(pages) if page[0].islower() and n > 2)
    plated = [*headed(pages)[:at], "THE MILL AT EVENING.", None, *headed(pages)[at:]]
    assert " ".join(kept(read(library_file(plated), "a.jsonl"))) == text
    noise = " ".join(f"x{n}q^" for n in range(80))
    assert noise in kept(read(library_file(headed([*pages[:at], noise, *pages[at:]])), "a.jsonl"))


def test_contents_and_advertisements_are_known_by_the_page(pages):
    contents = "CONTENTS. CHAPTER I. The Mill 1 CHAPTER II. The Return 20"
    adverts = "THE FARM. Crown 8vo, 6s. THE LANE. 3 vols. 31s. 6d. POEMS. Fcap. 8vo, 5s."
    book = read(library_file([contents, *headed(pages), adverts]), "a.jsonl")
    assert [book.marks[0].kind, book.marks[-1].kind] == [Kind.CONTENTS, Kind.ADVERT]


def test_the_archives_metadata(pages):
    book = read(printed(pages), sidecar=META)
    assert (book.title, book.authors) == ("The mill : a tale", ("Hale, Anne, 1801-1860",))
    assert book.fields == {"identifier": "mill01", "volume": "1"}
    with pytest.raises(CurationError, match=r"mill_meta\.xml: not valid XML"):
        read(printed(pages), sidecar=META[:-9])


def test_a_file_may_hold_several_records_and_volumes(pages):
    names = {"All names": "Roe, Jane [person] ; Poe, Tom, editor [person] ; Doe, May [person]"}
    data = (
        library_file(pages[:2])
        + library_file(pages[2:4])
        + library_file(pages[4:], "000000002", **names)
    )
    books = list(read_books(data.encode(), "a.jsonl"))
    assert [book.part for book in books] == ["000000001", "000000001-2", "000000002"]
    assert [book.authors for book in books[1:]] == [("Hale, Anne",), ("Roe, Jane", "Doe, May")]
    assert (books[0].title, books[0].fields["date"]) == ("The Mill", "1851")


def test_pairs_of_page_and_text(pages, text):
    data = json.dumps(list(enumerate(["", *headed(pages)], 1)), indent=1)
    book = read(data, "scans/000000007_02_text.json")
    assert " ".join(kept(book)) == text
    assert book.fields == {"record_id": "000000007", "volume": "02"}


def test_verbatim_pages_keep_their_heads(pages):
    book = read(library_file(headed(pages)), "a.jsonl", verbatim=True)
    assert kept(book) == [" ".join(page.split()) for page in headed(pages)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('[[1, "a"], [2]]', "row 2: expected a page"),
        ('[[1, "a"], [2, "b', "cut short"),
        ('[[1, ""], [2, ""]]', "holds no text"),
        ('{"record_id": "1", "pg": "one", "text": "a"}', "line 1: a page needs"),
        ('{"record_id": "1", "pg": 1, "text": "a"}\n{"pg": 2}', "line 2: a page needs"),
    ],
)
def test_a_bad_page_file_is_refused_with_the_cause(data, message):
    with pytest.raises(CurationError, match=message):
        read(data, "a.json")


def test_a_build_selects_by_author_repairs_and_prefers_the_proofread_copy(
    tmp_path, build_workspace, rows, prose, pages, text
):
    other = headed(textwrap.wrap(prose(5, 700).replace("the m", "tbe m").replace("ll", "U"), 450))
    files = {
        "typed.txt": text,
        "scans/mill_djvu.txt": printed(pages),
        "scans/mill_meta.xml": META,
        "scans/bl.jsonl": library_file(other) + library_file(pages, "000000002", Name="Roe, Jane"),
    }
    recipe = """name = "scans"
        [[shelf]]
        name = "scans"
        files = ["scans/*"]
        authors = ["Anne Hale"]
        [[shelf]]
        name = "typed"
        files = ["typed.txt"]"""
    workspace = build_workspace(tmp_path, recipe, files)
    books = rows(workspace, "SELECT book_id, status, reason, damage_before FROM books")
    outcomes = {row[0]: (row[1], (row[2] or "").partition(":")[0]) for row in books}
    assert outcomes == {
        "file:typed.txt": ("kept", ""),
        "file:scans/mill_djvu.txt": ("dropped", "duplicate"),
        "file:scans/bl.jsonl#000000001": ("kept", ""),
        "file:scans/bl.jsonl#000000002": ("dropped", "shelf limit"),
    }
    assert max(row[3] or 0 for row in books) > 0.02
    corpus = " ".join((workspace.build() / "corpus.txt").read_text().split())
    assert " ".join(prose(5, 700).split()) in corpus


SCRAPS = [
    "THE", "MILL.", "12", "13", "14", "xii", "CHAPTER II.", "[CHAP. I.", "VOL. I.", "B", "*", "†",
    '"', "'", "—", "-", ".", "and", "said he.", "²", "٣", "Digitized by", "DATE DUE", "CONTENTS",
    "in 2010 with funding from", "\n", "\n\n", "\n\n", "\f",
]  # fmt: skip
PAGES = st.lists(st.lists(st.sampled_from(SCRAPS), max_size=12).map(" ".join), max_size=8)


@settings(max_examples=100)
@given(PAGES)
def test_no_word_is_lost_or_invented(pages):
    pages = [*pages, "end"]
    pairs = json.dumps(list(enumerate(pages)))
    for book in read("\n\n".join(pages)), read(pairs, "a.json"):
        assert sorted("".join(book.source.split())) == sorted("".join("".join(pages).split()))
        assert all(book.source[p.start : p.end] == p.text for p in book.paragraphs)
        assert all(book.source[e.start : e.end] == e.before for e in book.edits)


VALUES = st.sampled_from([None, 1, 2.0, -1, 10**30, True, "", "1", "a b", [], [1, "a"], {"a": 1}])


@settings(max_examples=50)
@given(
    st.lists(st.dictionaries(st.sampled_from(["pg", "text", "Name", "title"]), VALUES), max_size=3)
)
def test_any_rows_are_read_or_refused(changes):
    data = "\n".join(
        json.dumps({"record_id": "1", "pg": 1, "text": "a"} | c) for c in [{}, *changes]
    )
    try:
        assert all(book.origin == "scan" for book in read_books(data.encode(), "a.jsonl"))
    except CurationError as error:
        assert str(error).startswith("a.jsonl")
