import textwrap

import pytest

from cleaners.ocr.gate import damaged_parts
from cleaners.ocr.model import load_model
from cleaners.paragraphs import split_blocks


def damaged(text):
    return [paragraph.text for paragraph in damaged_parts(split_blocks(text), load_model())]


@pytest.mark.parametrize("words", [50, 5000, 60_000])
def test_a_proofread_book_is_skipped(prose, words):
    assert damaged(prose(1, words)) == []


def test_dialect_is_no_sign_of_damage(story):
    assert damaged(f"{story}\n\nOur ould minister wur aud, an' he telt us nowt o' t' sort.") == []


@pytest.mark.parametrize("copies", [1, 200])
def test_a_scan_is_taken_whole(scan, copies):
    assert len(damaged("\n\n".join([scan] * copies))) == 5 * copies


def test_only_the_damaged_chapter_of_a_long_book_is_taken(prose, scan):
    chapter = "\n\n".join([scan] * 12)
    found = damaged(f"{prose(1, 30_000)}\n\n{chapter}\n\n{prose(2, 30_000)}")
    assert found.count(scan.split("\n\n")[0]) == 12
    assert sum(map(len, found)) < 3 * len(chapter)


def test_a_printers_hyphens_are_sign_enough(story):
    wrapped = textwrap.fill(story, 50)
    assert not damaged(wrapped)
    assert damaged(wrapped + "\n" + "with-\nout any-\nthing to be-\ncome " * 3)
