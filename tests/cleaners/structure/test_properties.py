"""Source + marks + edits = clean text, for any jumble of a book's parts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.book import Kind
from cleaners.edits import apply_edits
from cleaners.pipeline import clean_book, render_all
from cleaners.settings import CleanSettings
from sources.plain_text import read_plain_text

PARTS = (
    "*** START OF THE PROJECT GUTENBERG EBOOK X ***|*** END OF THE PROJECT GUTENBERG EBOOK X ***"
    "|End of Project Gutenberg|*END*THE SMALL PRINT!|Produced by Ida|Transcriber's Note:|CONTENTS"
    "|INDEX|ERRATA|ILLUSTRATIONS|PREFACE|FOOTNOTES|NOTES|THE END|CHAPTER I.|II.|BY ANN HURST|CAST"
    "|TO MY SISTER|OR,|Crown 8vo, 6s.|Printed by Lane & Co.|JANE. So be it.|REED. Never.|Exit"
    "|[Illustration: |[Footnote 1: |[Sidenote: |[Greek: |[1]|{2}|(1)|[Pg 4]|[oe]|[|]|{|}|_|__|*|²"
    "|* * * *|=|^|<i>|--|—|“|”|'|cafÃ©|T HE MORNING came|The Ferry      12|he said|I|A|5|."
    "|She walked to the mill and asked for the miller, who was out"
)
PIECES = [*PARTS.split("|"), "_" * 40, "|"]
JOINTS = ["", " ", " ", "\n", "\n   ", "\n\n", "\n\n", "\n\n", "\n\n    ", "\n\n\n\n\n"]
pieces = st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(JOINTS))
texts = st.lists(pieces, max_size=40).map(lambda parts: "".join(map("".join, parts)))
recipes = st.sampled_from(
    [
        CleanSettings(),
        CleanSettings(keep=(Kind.FOOTNOTE, Kind.CAPTION), cut=(Kind.VERSE,), accents="strip"),
        CleanSettings.model_validate(
            {"rule": [{"keep": "^.[A-Z]"}, {"cut": "he", "through": "I"}]}
        ),
    ]
)


@settings(max_examples=150)
@given(texts, st.booleans(), recipes)
def test_records_account_for_every_character(text, from_gutenberg, recipe):
    book = read_plain_text(f"{PIECES[0]}\n\n{text}" if from_gutenberg else text)
    cleaned = clean_book(book, recipe)

    done = 0
    for n, paragraph in enumerate(book.paragraphs):
        assert not book.source[done : paragraph.start].strip()
        assert (paragraph.n, paragraph.text) == (n, book.source[paragraph.start : paragraph.end])
        done = paragraph.end
    assert not book.source[done:].strip()

    done = 0
    for edit in cleaned.edits:
        paragraph = book.paragraphs[edit.n]
        assert max(done, paragraph.start) <= edit.start <= edit.end <= paragraph.end
        assert edit.before == book.source[edit.start : edit.end] and edit.rule
        done = edit.end

    edited = [apply_edits(p, [e for e in cleaned.edits if e.n == p.n]) for p in book.paragraphs]
    assert render_all(edited, cleaned.kinds, recipe, scanned=False) == list(cleaned.texts)
    for kept, reason, clean in zip(cleaned.kept, cleaned.reasons, cleaned.texts, strict=True):
        assert clean if kept else reason


@pytest.mark.parametrize("unit", ["[", "[Footnote 1: ", "_a_ [1] ", "* ", "A", "CONTENTS\n\n"])
def test_a_great_many_of_one_thing_leave_the_rest_alone(clean, unit):
    last = "The carrier came at noon, and went on to the mill."
    assert clean(f"CHAPTER I.\n\n{last}\n\n{unit * 3_000}").text.startswith(last)
