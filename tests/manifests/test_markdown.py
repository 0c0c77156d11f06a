import html

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from manifests.markdown import plain, table

render = MarkdownIt().enable(["table", "strikethrough"]).render
TEXT = st.text("a1 \n.)(#*_-+=`~|\\[]!<>&;:/", min_size=1).filter(str.strip)


def as_html(text):
    return html.escape(" ".join(text.split()), quote=False)


@given(TEXT)
@example("1. A list")
@example("<img src=x> ![a](b) <https://example.org>")
def test_any_text_is_shown_as_it_reads(text):
    assert render(plain(text)) == f"<p>{as_html(text)}</p>\n"
    assert f"<td>{as_html(text)}</td>\n<td>1,200</td>" in render(table(["", ""], [[text, 1200]]))


def test_an_address_is_broken_so_that_no_viewer_links_it():
    assert plain("https://www.example.org") == r"https\://www\.example.org"


def test_ordinary_prose_is_left_readable():
    title = "Jane Eyre: An Autobiography, Vol. 1 (of 3); 4.5% well-known"
    assert plain(title) == title
