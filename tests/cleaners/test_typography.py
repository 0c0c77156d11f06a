import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.typography import lay_out_all

EDITIONS = [
    ("“’Tis the boys’ turn—isn’t it?”", "\"'Tis the boys' turn--isn't it?\""),
    ("‘Nay, t’ maister’s out,’ said he.", "`Nay, t' maister's out,' said he."),
    ("“Come in,” she said.", "``Come in,'' she said."),
    ("the —— Regiment, in ⸺shire", "the ---- Regiment, in ------shire"),
    ("one – two — three", "one - two -- three"),
    ("pages 12–19", "pages 12-19"),
    ("Well … I wonder…why", "Well . . . I wonder...why"),
    ("the ﬁrst oﬀer, a ſin", "the first offer, a sin"),
    ("Mr.\xa0Gray\u200b\u2060—yes", "Mr. Gray--yes"),
    ("“\u200a‘No,’\u200a” he read", "\"'No,'\" he read"),
    ("« Bonjour », dit-il", '"Bonjour", dit-il'),
    ("cafe\u0301 and gar\xad\nden", "café and garden"),
]


def lay_out(text, keep_lines=False, **options):
    return lay_out_all([text], [keep_lines], **options)[0]


@pytest.mark.parametrize(("one", "other"), EDITIONS)
def test_editions_in_different_styles_give_the_same_text(one, other):
    assert lay_out(one) == lay_out(other)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("“I think--\n  no, I know”", '"I think—no, I know"'),
        ("he stopped\n--and ran", "he stopped—and ran"),
        ("until to-\nmorrow, five-\nand-forty", "until to-morrow, five-and-forty"),
        ("the dining-\nand drawing-rooms", "the dining- and drawing-rooms"),
        ("Lady B-- was in the --th", "Lady B— was in the —th"),
        ("the town of ----\nwas near", "the town of —— was near"),
        ("far better-\n-and she knew it", "far better—and she knew it"),
        ("I-- I can't", "I—I can't"),
        ("It ended. . . . Then", "It ended.... Then"),
        ("a\u2581b\x07c\x01\td", "a bc d"),
        ("\x1b[32mgreen\x1b[0m", "green"),
    ],
)
def test_prose_is_laid_out_in_one_style(raw, expected):
    assert lay_out(raw) == expected


@pytest.mark.parametrize(
    "text",
    [
        "'Tis naught but a naïve fiancée's manœuvre.",
        "Mr. —— lives at No. 4, ——shire; 7 - 3 = 4.",
        '"But—" "No!"',
        '"...and so on."',
        "* * * * *",
        "ἐν ἀρχῇ",
        "👩\u200d🔧",
    ],
)
def test_text_already_in_style_is_unchanged(text):
    assert lay_out(text) == text


def test_verse_keeps_its_lines_and_their_last_dashes():
    verse = "    The wind is up--\n\n      The door-\n    way’s dark  \n"
    assert lay_out(verse, keep_lines=True) == "The wind is up—\nThe door-\nway's dark"


def test_accents_go_only_when_asked_and_only_from_latin_letters():
    assert lay_out("Brontë’s cœur, Ærø, мой", strip_accents=True) == "Bronte's coeur, Aero, мой"


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ('" No , sir ; " said he ; " never ! "', '"No, sir;" said he; "never!"'),
        ('it ended." He rose : " Go ( now ) ."', 'it ended." He rose: "Go (now)."'),
        ("' The boys' turn ? ' she asked", "'The boys' turn?' she asked"),
        ('she said — " Yes ! " — and left', 'she said—"Yes!"—and left'),
    ],
)
def test_a_scan_loses_the_spaces_inside_its_punctuation(raw, expected):
    assert lay_out(raw, scanned=True) == expected


def test_the_width_of_wrapping_makes_no_difference():
    text = 'He was--or so Mr. ---- said--a well-to-do man . . . "and half-blind--quite so."'
    wrapped = {lay_out(textwrap.fill(text, width)) for width in range(16, 80)}
    assert wrapped == {lay_out(text)}


AWKWARD = st.text("aB1 \n\t-—–.…\"'“’«»`,;(\xa0\xad\u200b\u0301\u2581\0\x01", max_size=14)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.tuples(AWKWARD, st.booleans()), max_size=4), st.booleans(), st.booleans())
def test_a_paragraph_is_laid_out_the_same_alone_as_in_its_book(book, strip_accents, scanned):
    options = {"strip_accents": strip_accents, "scanned": scanned}
    together = lay_out_all([text for text, _ in book], [keep for _, keep in book], **options)
    assert together == [lay_out(text, keep_lines=keep, **options) for text, keep in book]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | AWKWARD, st.booleans())
def test_nothing_that_would_break_the_corpus_is_left(text, keep_lines):
    laid_out = lay_out(text, keep_lines=keep_lines)
    lines = laid_out.split("\n") if keep_lines and laid_out else [laid_out]
    assert all(line == " ".join(line.split()) for line in lines)
    assert all(lines) or not laid_out
    assert not any(c == "\u2581" or unicodedata.category(c) == "Cc" for c in "".join(lines))
