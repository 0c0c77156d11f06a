import pytest
from bs4 import BeautifulSoup

from corpus.asking.audit import quick_audit
from corpus.overrules.checked import Checked
from corpus.report.proof import Fix, Proof
from corpus.report.suspects import list_books

RECIPE = """\
name = "<i>mine</i>"
[[shelf]]
name = "typed"
files = ["*.txt"]
[[shelf]]
name = "scanned"
files = ["scans/*.txt"]
origin = "scan"
"""


@pytest.fixture(scope="module")
def files(prose):
    marked = "    The miller said--and _the_ cook\n    heard it--that the _goose_ was the cause."
    return {
        "sound.txt": prose(1, 900),
        "twin.txt": prose(1, 900),
        "marked.txt": f"CHAPTER I.\n\n{prose(2, 400)}\n\n{marked}\n\n{prose(3, 400)}",
        "ragged.txt": f"{prose(4, 900)} And then the miller went to the",
        "<b>bare.txt": "[Illustration: A goose]",
        "scans/worn.txt": prose(5, 1500).replace(" the ", " tbe ", 60),
    }


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, build_workspace, files):
    return build_workspace(tmp_path_factory.mktemp("report"), RECIPE, files)


@pytest.fixture(scope="module")
def report(workspace):
    return BeautifulSoup((workspace.latest / "report.html").read_text("utf-8"), "lxml")


def listed(workspace):
    books = list_books(workspace.build(), quick_audit(workspace.build())[0])
    return {book.book_id: book for book in books}


def test_the_report_has_each_part_with_the_manifests_figures(workspace, report):
    def said(section):
        return " ".join(report.find(id=section).get_text(" ").split())

    words = len((workspace.latest / "corpus.txt").read_text("utf-8").split())
    assert [total.text for total in report.select(".totals dd")][:2] == ["4", f"{words:,}"]
    assert "kept 4" in said("funnel")
    assert "dropped : duplicate 1" in said("funnel")
    assert "typed" in said("shelves")
    assert f"No author named {words:,}" in said("authors")
    assert "heading 2" in said("cuts")
    assert "tbe the 60" in said("repairs")
    assert "file:twin.txt 100% of it is in sound" in said("duplicates")
    assert "<b>bare" in said("review")
    assert said("audit").startswith("Still suspect")


def test_the_report_loads_nothing_and_keeps_text_as_text(report):
    assert not report.select("script, link, img, iframe, [src], [href], i, b")
    assert "url(" not in report.style.text
    assert report.h1.text == "<i>mine</i>"


def test_held_books_come_first_then_suspects_and_last_what_is_out(workspace):
    books = listed(workspace)
    order = list(books)
    assert (order[0], order[-1]) == ("file:<b>bare.txt", "file:twin.txt")
    assert order.index("file:ragged.txt") < order.index("file:sound.txt")
    assert "ends without a stop" in [doubt.text for doubt in books["file:ragged.txt"].doubts]


def test_a_fix_is_shown_where_it_was_made_although_the_text_is_laid_out_anew(workspace):
    proof = Proof(workspace.build(), "file:marked.txt")
    (line,) = (line for line in proof.lines if line.fixes)
    shown = "".join(f"[{p.before}]" if isinstance(p, Fix) else p for p in line.marked())
    assert shown.replace("\n", " ") == (
        "The miller said—and [_]the[_] cook heard it—that the [_]goose[_] was the cause."
    )


def test_marking_repairs_gives_back_both_the_scan_and_the_corpus(workspace, files):
    proof = Proof(workspace.build(), "file:scans/worn.txt")
    for line, source in zip(proof.lines, files["scans/worn.txt"].split("\n\n"), strict=True):
        pieces = list(line.marked())
        assert "".join(p.before if isinstance(p, Fix) else p for p in pieces) == source
        assert "".join(p.after if isinstance(p, Fix) else p for p in pieces) == line.text


def test_a_check_lapses_when_a_build_changes_the_text_unasked(tmp_path, build_workspace, prose):
    recipe = '[[shelf]]\nname = "mine"\nfiles = ["*.txt"]\n'
    files = {f"{name}.txt": prose(name, 400) for name in "abcd"}
    workspace = build_workspace(tmp_path, recipe, files)
    for book in listed(workspace).values():
        Checked(workspace).mark(book, True, will_change=book.title in "cd")
    changed = {f"{name}.txt": prose(name, 500) for name in "bc"}
    build_workspace(tmp_path, files=changed | {"d.txt": "[Illustration: A goose]"})
    checked, books = Checked(workspace), listed(workspace).values()
    assert {book.title for book in books if checked.holds(book)} == {"a", "c"}
    assert {book.title for book in books if checked.lapsed(book)} == {"b", "d"}
