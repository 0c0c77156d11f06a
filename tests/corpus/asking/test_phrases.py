import random
import re
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cleaners.errors import CurationError
from corpus.asking import indexing
from corpus.asking.phrases import Matching, numbered, search
from corpus.asking.word_index import INDEX_NAME, open_index

WORDS = ["no", "No", "NO", "one", "séance", "seance", "7", "жук", "x" * 9, "x" * 40, "x" * 41, "𝔞"]
GAPS = [" ", " ", " ", ", ", "_", "—", "'", ". ", "\n", "\n\n", ' "', "  ", "\U0001f600"]


@pytest.fixture(scope="module")
def shelf(indexed):
    return indexed(
        "The séance began. No Seance, no bienséances!\n\n“Don’t,” said Cæsar -- a _very_ good man.",
        '"Tiger, tiger, burning\nbright," no no no.\n\nSe\u0301ance \x1b[31m at last',
        "[Note] Mr. Darcy's banana, &c. The end",
    )


@pytest.fixture(scope="module")
def jumble(indexed):
    """In many small segments, which cut some books in several."""
    pick = random.Random(1)
    texts = [
        "".join(pick.choice(WORDS) + pick.choice(GAPS) for _ in range(size)) + "one"
        for size in (900, 3, 40, 1500, 200)
    ]
    with patch.object(indexing, "SEGMENT_BYTES", 2000):
        workspace, index = indexed(*texts)
    assert len(list(index.segments())) > 8
    return index, (workspace.latest / "corpus.txt").read_bytes()


@pytest.mark.parametrize(
    ("phrase", "options", "count"),
    [
        ("seance", {}, 3),
        ("SÉANCE", {}, 3),
        (" se\xadance\u200b", {}, 3),
        ("seance", {"fold": False}, 1),
        ("Seance", {"case": True}, 2),
        ("seance", {"inside": True}, 4),
        ("an", {"inside": True, "fold": False}, 8),
        ('"don\'t,"', {}, 1),
        ("don't", {"fold": False}, 0),
        ("caesar—a very good", {}, 1),
        ("very", {"fold": False}, 0),
        ("burning bright", {}, 1),
        ("no. Seance", {}, 0),
        ("no no", {}, 1),
        ('man. "Tiger', {}, 0),
        ("Mr. Darcy", {}, 1),
        ("Mr Darcy", {}, 0),
        ("&c.", {}, 1),
        ("_", {}, 2),
        ("nowhere", {}, 0),
    ],
)
def test_what_counts_as_the_phrase(shelf, phrase, options, count):
    assert search(shelf[1], phrase, Matching(**options)).count == count


@given(
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS[:8])), min_size=1, max_size=3),
    st.integers(0, 2),
)
def test_unfolded_counts_and_offsets_are_those_of_a_whole_word_search(jumble, pairs, trim):
    index, corpus = jumble
    parts = [part for pair in pairs for part in pair]
    phrase = "".join([parts, parts[:-1], parts[1:]][trim]).strip() or "one"
    expected = list(re.finditer(rf"(?i)(?<!\w){re.escape(phrase)}(?!\w)", corpus.decode()))
    found = search(index, phrase, Matching(fold=False))
    assert found.count == len(expected) == sum(book.count for book in found.books)
    for line in found.lines:
        assert line.match.lower() == phrase.lower()
        assert corpus[line.offset :].startswith(line.match.encode())


def test_a_mark_that_opens_a_book_is_that_books(shelf):
    assert [book.title for book in search(shelf[1], "[").books] == ["Book 1", "Book 2"]


def test_lines_come_from_each_book_in_turn_and_know_their_paragraphs(shelf):
    lines = numbered(shelf[1], search(shelf[1], "seance", lines=2).lines)
    assert [(line.title, line.n, line.match) for line in lines] == [
        ("Book 0", 0, "séance"),
        ("Book 1", 1, "Se\u0301ance"),
    ]


def test_the_command_gives_books_and_authors_and_cannot_drive_the_terminal(shelf, answer, run_cli):
    first, second = answer(shelf[0], "count", "seance", "zebra")
    assert (first["phrase"], first["count"], second["count"]) == ("seance", 3, 0)
    assert first["authors"] == [{"author": "Ann", "count": 2}, {"author": "Bella", "count": 1}]
    table = run_cli(shelf[0].root, "count", "at last").output
    assert "1 time in 1 book" in table
    assert "\ufffd[31m" in table
    assert run_cli(shelf[0].root, "count", "&c", "--format", "csv").output.startswith(
        "phrase,count"
    )


@pytest.mark.parametrize("phrase", [" ", "a" * 3000])
def test_an_empty_or_endless_phrase_is_refused(shelf, phrase):
    with pytest.raises(CurationError, match="phrase"):
        search(shelf[1], phrase)


def test_the_index_is_made_once_and_again_if_it_is_cut_short(indexed):
    workspace, _ = indexed("one two three", "four")
    path = workspace.cache / "derived" / workspace.build().name / INDEX_NAME
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    with pytest.raises(CurationError, match="damaged"):
        open_index(workspace, workspace.build())
    said = []
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: open_index(workspace, workspace.build(), said.append), range(3)))
    assert len(said) == 1
    assert path.read_bytes() == whole
