import re

import pytest
from pydantic import ValidationError

from cleaners.pipeline import clean_book
from cleaners.settings import CleanSettings, Rule
from sources.plain_text import read_plain_text

MOTTO = "The mill is still, the water low,\nThe heron keeps the weir."
FRENCH = "Je ne sais pas ce que vous voulez dire, et je ne veux pas le savoir dans cette maison."
BOOK = f"""*** START OF THE PROJECT GUTENBERG EBOOK THE WEIR ***

THE WEIR

{MOTTO}

BY ANN HURST

CHAPTER I.

“It’s late,” she said--and paid the _toll_.[1]

[Footnote 1: It was a penny.]

{FRENCH}

Nobody answered her at the gate, so that she went on to the mill alone.

{MOTTO.replace("mill", "ford")}

She came home by the fields in the evening, and was glad of the fire.

*** END OF THE PROJECT GUTENBERG EBOOK THE WEIR ***"""


def clean(text=BOOK, **settings):
    return clean_book(read_plain_text(text), CleanSettings(**settings))


def anchored(text):
    return f"^{re.escape(text)}$"


def test_a_pattern_copied_from_the_manifest_overrules_just_that_paragraph():
    shown = clean()
    assert {"licence", "title_page", "footnote", "foreign", "verse"} < set(shown.kinds)
    for n, text in enumerate(shown.texts):
        verb = "cut" if shown.kept[n] else "keep"
        after = clean(rule=[{verb: anchored(text)}])
        assert after.kept == [kept != (m == n) for m, kept in enumerate(shown.kept)]
        assert after.reasons[n].startswith(f"the recipe {verb}s")


def test_what_a_rule_saves_is_ready_for_the_corpus():
    text = clean(rule=[{"keep": "penny"}, {"keep": "mill is still"}]).text
    assert MOTTO in text
    assert "\n\nIt was a penny.\n\n" in text


def test_a_kept_kind_can_be_cut_by_its_text_as_shown():
    assert "It was a penny." in clean(keep=["footnote"]).texts
    assert "penny" not in clean(keep=["footnote"], rule=[{"cut": "^It was a penny"}]).text


def test_every_paragraph_that_a_keep_matches_has_a_reason():
    cleaned = clean(rule=[{"keep": "^Nobody"}])
    assert [r for r, kept in zip(cleaned.reasons, cleaned.kept, strict=True) if kept and r] == [
        "the recipe keeps /^Nobody/"
    ]


def test_a_rule_runs_through_to_its_end_and_no_further():
    text = clean(rule=[{"cut": "^Nobody", "through": "heron"}]).text
    assert "heron" not in text and "Nobody" not in text and "came home" in text
    assert "heron" in clean(rule=[{"cut": "^Nobody", "through": "not in the book"}]).text


def test_one_books_rule_outranks_a_general_one_and_keep_outranks_cut():
    assert "Nobody" in clean(rule=[{"keep": "Nobody"}, {"cut": "Nobody"}]).text
    assert "Nobody" not in clean(rule=[{"book": 7, "cut": "Nobody"}, {"keep": "Nobody"}]).text


def test_a_pattern_may_be_typed_with_curly_quotes():
    assert "late" not in clean(rule=[{"cut": "“It’s late"}]).text


def test_the_recipe_chooses_the_kinds():
    cleaned = clean(keep=["heading", "foreign"], cut=["verse"])
    assert "CHAPTER I." in cleaned.text and FRENCH in cleaned.text and "heron" not in cleaned.text
    assert "the recipe cuts verse" in cleaned.reasons


def test_a_protected_word_overrules_one_repair(prose):
    scan = prose(1, 1500).replace(" the ", " tbe ", 60).replace(" and ", " aud ", 10)
    assert not {"tbe", "aud"} & set(clean(scan).text.split())
    words = clean(scan, repair={"protect": ["aud"]}).text.split()
    assert (words.count("aud"), words.count("tbe")) == (10, 0)


def test_a_book_that_would_lose_most_of_itself_is_held(prose):
    text = f"{prose(1, 100)}[1]\n\n[Footnote 1: {prose(2, 300)}]"
    assert clean(text).verdict[:2] == ("review", "heavy cuts")
    assert clean(text, keep=["footnote"]).verdict is None
    assert clean("[Illustration: A gate]").verdict[:2] == ("review", "empty")


@pytest.mark.parametrize(
    "rule", [{}, {"cut": "a", "keep": "b"}, {"cut": "("}, {"cut": "a", "through": "["}]
)
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(ValidationError):
        Rule(**rule)


def test_a_rule_names_its_book_as_a_shelf_does():
    assert Rule(book="file:cafe\u0301.txt", cut="x").book == "file:café.txt"
    with pytest.raises(ValueError, match="neither a Gutenberg number nor an id"):
        Rule(book="typed/a.txt", cut="x")
