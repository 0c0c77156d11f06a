import pytest

TITLE = ("title_page", "THE WEIR\n\nBY ANN HURST\n\nLONDON: PRINTED FOR LANE & CO.\n\n1861")
BOOK = (("heading", "\n\n\nCHAPTER I."), ("prose", 900))
NAMES = ["The Ferry", "A Wet Harvest", "Old Debts", "The Sale"]
CHAPTERS = [part for name in NAMES for part in (("heading", f"\n\n\n{name}"), ("prose", 250))]
ABOUT_HER = (
    "Miss Hurst was born beside the river of which she wrote. Miss Hurst never left it for long, "
    "and those who knew Miss Hurst say that she never wished to."
)


def test_each_leaf_gets_its_kind(check):
    check(
        TITLE,
        ("title_page", '"Still waters keep their own counsel."--Old Saying.'),
        ("dedication", "\n\n\nTO MY SISTER\n\nTHIS BOOK IS DEDICATED"),
        ("contents", "\n\n\nCONTENTS\n\nI. The Ferry      1\n\nII. Old Debts      40"),
        ("illustration_list", "\n\n\nILLUSTRATIONS\n\nShe crossed at dusk      12"),
        *BOOK,
    )


def test_the_authors_preface_stays(check):
    cleaned = check(
        TITLE, ("heading", "\n\n\nPREFACE."), ("preface", 80), ("preface", "A. H."), *BOOK
    )
    assert cleaned.text.count("A. H.") == 1


@pytest.mark.parametrize(
    ("heading", "ending"),
    [
        ("EDITOR'S PREFACE", "It is now reprinted."),
        ("INTRODUCTION", ABOUT_HER),
        ("INTRODUCTION BY JOHN GALE", "It is now reprinted."),
        ("PREFACE", "EDWARD HURST"),
        ("A SKETCH OF THE LIFE OF ANN HURST", "She died at home."),
    ],
)
def test_someone_elses_introduction_goes(check, heading, ending):
    parts = [("introduction", text) for text in (f"\n\n\n{heading}", 80, ending)]
    check(TITLE, *parts, *BOOK)


def test_a_preface_signed_by_the_narrator_stays(check):
    check(TITLE, ("heading", "\n\n\nPREFACE"), ("preface", 80), ("preface", "Jacob Reed."), *BOOK)


def test_contents_with_no_heading_are_known_by_the_headings_they_name(check):
    entries = "\n\n".join(f"{n} {name}" for n, name in enumerate(NAMES, 1))
    check(TITLE, ("contents", entries), *CHAPTERS)


def test_the_first_heading_is_not_taken_for_an_entry(check):
    check(TITLE, ("contents", "\n\n".join(["CONTENTS", *NAMES])), *CHAPTERS)


def test_a_title_page_in_one_block_goes(check):
    check(("title_page", "The Weir\nBy Ann Hurst\nPublished by Lane and Co."), *BOOK)


def test_a_story_that_simply_begins_is_left_whole(check):
    check(
        ("prose", '"Stop!"\n\nNobody did.\n\nBy Monday it was over.'),
        ("prose", 60),
        gutenberg=False,
    )
