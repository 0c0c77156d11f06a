import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.book import Kind
from cleaners.edits import apply_edits
from cleaners.errors import CurationError
from sources.html import MAX_NESTING, read_html


def read(html):
    """Each paragraph's marked kind, and its text after the edits."""
    book = read_html(html, "a.html")
    kinds = {mark.n: mark.kind for mark in book.marks}
    return [
        (kinds.get(p.n), apply_edits(p, [edit for edit in book.edits if edit.n == p.n]))
        for p in book.paragraphs
    ]


def test_only_what_a_browser_shows_is_read():
    html = """<?xml version="1.0" encoding="iso-8859-1"?><head><title>The
        Gate</title><meta name="author" content="Ann Reed"><style>p {}</style></head>
        <p>Zoë &amp; <i>I</i>\n   we<b>nt</b><!-- x --><script>x()</script><p hidden>no<p>Home."""
    book = read_html(html, "a.html")
    assert (book.title, book.authors) == ("The Gate", ("Ann Reed",))
    assert book.source == "Zoë & I went\n\nHome."


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ('<header id="pg-header"><h2>Words</h2></header>', Kind.LICENCE),
        ("<h3>Words</h3>", Kind.HEADING),
        ('<h2><img alt="Words"></h2>', Kind.HEADING),
        ("<figure><figcaption>Words</figcaption></figure>", Kind.CAPTION),
        ('<div class="footnote"><div class="poem">Words</div></div>', Kind.FOOTNOTE),
        ('<aside epub:type="endnote">Words</aside>', Kind.FOOTNOTE),
        ("<p class=MsoFootnoteText>Words<o:p></o:p></p>", Kind.FOOTNOTE),
        ('<div class="sidenote">Words</div>', Kind.SIDE_NOTE),
        ('<div class="trans-note"><p>Words</p></div>', Kind.TRANSCRIBER_NOTE),
        ('<p><a href="#one">Words</a></p>', Kind.CONTENTS),
        ('<p><span class="pagenum">Words</span></p>', Kind.FURNITURE),
        ('<body class="toc"><p class="not-a-caption">Words</p>', None),
    ],
)
def test_markup_says_what_a_paragraph_is(html, kind):
    assert read(f"{html}<p>After.</p>") == [(kind, "Words"), (None, "After.")]


@pytest.mark.parametrize(
    "html",
    [
        'The mi<span class="pagenum"><a id="p4">[Pg 4]</a></span>ll was shut.',
        'The mill <span class="pagenum">{iv}</span>was shut.',
        'The mill [<span class="folio">folio 6</span>]was shut.',
        'The mill<a class="fnanchor" href="#n">[1]</a> was shut.',
        'The mill was shut.<sup><a href="notes.html#n">12</a></sup>',
        'The mill<span class="sidenote">Hard times.</span>was shut.',
        '<span class="dropcap">T</span>he mill was shut.',
        '<img alt="T" src="t.png">he mill was shut.',
        '<img alt="T" src="t.png"> The mill was shut.',
        '<span class="smcap">The mill</span> was shut.',
    ],
)
def test_words_stay_whole_around_what_is_cut(html):
    assert read(f"<p>{html}</p>") == [(None, "The mill was shut.")]


def test_a_power_is_not_a_note_mark():
    assert read("<p>Just 4 m<sup>2</sup>.") == [(None, "Just 4 m2.")]


def test_a_speaker_in_small_capitals_is_in_capitals():
    assert read('<p><span class="smcap">Mrs. Reed</span>.</p>') == [(None, "MRS. REED.")]


@pytest.mark.parametrize(
    "poem",
    [
        '<p class="poem">a<br>\nb<br/></p><p class="poem">c<br>d</p>',
        '<div class="poem">a<br>b<br> <br>c<br>d</div>',
        '<div class="poem"><div class="stanza"><p>a</p><p>b</p></div>'
        '<div class="stanza"><div class="verse">c</div><div class="verse">d</div></div></div>',
        '<div class="stanza"><span class="i0">a</span><span class="i2">b</span></div>'
        '<div class="stanza"><span class="i0">c<br></span><span class="i2">d<br></span></div>',
    ],
)
def test_verse_keeps_its_lines_and_stanzas(poem):
    assert read(f"{poem}After.") == [(Kind.VERSE, "a\nb"), (Kind.VERSE, "c\nd"), (None, "After.")]


def test_tables_of_data_are_marked_and_tables_for_layout_are_not():
    speech = "I will not go to the fair unless he asks me himself."
    assert read("<table>" + "<tr><td>Tea<td>4d." * 2) == [(Kind.TABLE, "Tea   4d.")] * 2
    assert read("<table>" + f"<tr><td>Ann.<td>{speech}" * 2) == [(None, f"Ann.   {speech}")] * 2


def test_preformatted_text_is_read_as_plain_text():
    assert read("<pre>one\n  two\n\nthree</pre>") == [(None, "one\n  two"), (None, "three")]


def test_prose_that_is_styled_to_start_a_page_is_not_a_page_number():
    prose = "It rained all day, and nobody came."
    assert read(f'<p class="page-break">{prose}<p class="pagenum">[53]') == [
        (None, prose),
        (Kind.FURNITURE, "[53]"),
    ]


def test_tags_left_open_lose_no_text():
    prose = "It rained all day. " * 30 + "Yes."
    assert read(f'<h1><span class="pagenum">{prose}') == [(None, prose)]
    assert len(read("<div><font>Rain." * 2000)) == 2000


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(CurationError, match=r"a\.html: tags are nested"):
        read("<div>" * MAX_NESTING)


SOUP = """<p>|</p>|<pre>|</pre>|<br>|<h2>|</h2>|<table>|<tr>|<td>|</table>|<div class=poem>|</div>|\
<span class=pagenum>|<span class=sidenote>|<span class=smcap>|</span>|<a href=#n>|</a>|<sup>|\
<img alt=A>|[|]|[1]|word|ß| |\n\n|&nbsp;""".split("|")  # noqa: SIM905


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(SOUP), max_size=30))
def test_paragraphs_and_edits_are_spans_of_the_source(pieces):
    book = read_html("".join(pieces), "a.html")
    assert all(book.source[p.start : p.end] == p.text for p in book.paragraphs)
    assert book.source.count("word") + book.source.count("WORD") == pieces.count("word")
    position = 0
    for edit in book.edits:
        paragraph = book.paragraphs[edit.n]
        assert max(position, paragraph.start) <= edit.start < edit.end <= paragraph.end
        assert book.source[edit.start : edit.end] == edit.before
        position = edit.end
