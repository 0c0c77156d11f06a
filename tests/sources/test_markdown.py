import pytest

from cleaners.book import Kind
from sources.markdown import read_markdown


def read(text):
    book = read_markdown(text)
    kinds = {mark.n: mark.kind for mark in book.marks}
    return [(kinds.get(paragraph.n), paragraph.text) for paragraph in book.paragraphs]


@pytest.mark.parametrize(
    "marked",
    [
        "She *would* **not** go.",
        "She ***would** not* go.",
        "_She would_ __not__ `go`.",
        "She [would](http://example.org/a_(b)) [not][1] go\\.",
        "She <em>would</em> not<!-- check\n\nthis --> go&#46;",
        "* She would not go.",
    ],
)
def test_markup_is_removed_from_prose(marked):
    assert read(marked) == [(None, "She would not go.")]


@pytest.mark.parametrize(
    "text",
    [
        "Lady B*** and Lord C*** said d**n, and 5 * 3 * 2 is thirty.",
        "1847. It was winter [sic] at Hill & Co., <so they say>.",
        "    An indented line is not code.",
        "#3 was the file_name_here.",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert read(text) == [(None, text)]


def test_blocks_are_marked_with_or_without_blank_lines():
    text = (
        "The Gate\n===\n\n## *One* ##\nIt rained.\n***\nOne line,  \nAnother.\n\n"
        "![A gate](gate.png)\n\n| a | b |\n|---|---|\n\n[^1]: A note\nthat wraps.\n\nThe rest."
    )
    assert read(text) == [
        (Kind.HEADING, "The Gate"),
        (Kind.HEADING, "One"),
        (None, "It rained."),
        (Kind.SCENE_BREAK, "***"),
        (Kind.VERSE, "One line,  \nAnother."),
        (Kind.CAPTION, "![A gate](gate.png)"),
        (Kind.TABLE, "| a | b |\n|---|---|"),
        (Kind.FOOTNOTE, "[^1]: A note\nthat wraps."),
        (None, "The rest."),
    ]


def test_a_quoted_letter_keeps_its_paragraphs():
    assert [text.strip() for _, text in read("> Dear Ann,\n>\n> Come.")] == ["Dear Ann,", "Come."]


def test_note_marks_are_edits():
    assert [edit.before for edit in read_markdown("It rained.[^wet] Hard.").edits] == ["[^wet]"]


def test_front_matter_gives_the_title_and_authors():
    book = read_markdown('---\ntitle: "The Gate"\nauthor:\n  - Ann Reed\n  - Jo Bell\n---\nRain.')
    assert (book.title, book.authors) == ("The Gate", ("Ann Reed", "Jo Bell"))
    assert [mark.kind for mark in book.marks] == [Kind.TITLE_PAGE]
    assert book.paragraphs[1].text == "Rain."
