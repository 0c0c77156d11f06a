import random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cleaners.errors import CurationError
from corpus.asking import indexing
from corpus.asking.tracing import trace

LINE = "It wasn't the wind that shook the café door, but a hand I knew"


@pytest.fixture(scope="module")
def shelf(indexed):
    return indexed(f'Night fell.\n\n"{LINE}."\n\nShe rose and lit', "the lamp and went down to it.")


@pytest.fixture(scope="module")
def chatter(indexed):
    pick = random.Random(2)
    texts = [" ".join(pick.choices("abc", k=300)) for _ in range(5)]
    with patch.object(indexing, "SEGMENT_BYTES", 1000):
        return indexed(*texts)[1], texts


def test_a_quotation_is_found_whatever_its_punctuation(shelf):
    text = "Zork! it wasn’t the wind, that shook the cafe door but a hand I knew; she rose, zork"
    found = trace(shelf[1], text)
    [stretch] = found.stretches
    assert text[stretch.start : stretch.end] == stretch.text == text[6:-6]
    assert (found.words, found.longest, found.copied, found.new) == (18, 16, 0.8889, 0.1111)
    assert stretch.source.match == f'{LINE}."\n\nShe rose'
    assert (stretch.books[0].title, found.unseen) == ("Book 0", ["Zork", "zork"])


def test_no_stretch_runs_from_one_book_into_the_next(shelf):
    found = trace(shelf[1], "she rose and lit the lamp and went down")
    assert ([each.words for each in found.stretches], found.copied) == ([5, 4], 0)


def test_one_word_or_none_can_be_traced(shelf):
    assert trace(shelf[1], "lamp").stretches[0].books[0].title == "Book 1"
    assert trace(shelf[1], "...").copied == 0


@given(st.lists(st.sampled_from("abcd"), min_size=8, max_size=40), st.integers(0, 280))
def test_the_copied_share_is_what_a_plain_search_finds(chatter, words, start):
    index, texts = chatter
    words = words + texts[3].split()[start : start + len(words) % 13] + words[:3]
    runs = [n for n in range(len(words) - 7) if any(" ".join(words[n : n + 8]) in t for t in texts)]
    copied = {n + offset for n in runs for offset in range(8)}
    assert trace(index, " ".join(words), 0).copied == round(len(copied) / len(words), 4)


def test_the_command_reads_a_pipe_and_refuses_what_it_cannot_trace(shelf, answer, run_cli):
    assert answer(shelf[0], "trace", "-", input=LINE.encode("utf-16"))["copied"] == 1
    assert "100% copied" in run_cli(shelf[0].root, "trace", *LINE.split()).output
    assert "no words" in run_cli(shelf[0].root, "trace", "").output
    with pytest.raises(CurationError, match="up to 20,000"):
        trace(shelf[1], "a " * 20_001)
