import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cleaners.ocr.spellings import Index, Spellings

WORDS = st.text("abé^", min_size=1, max_size=12)


@given(WORDS, WORDS)
def test_hashes_cut_and_join_as_strings_do(first, second):
    spellings = Spellings([first, second, first + second])
    a, b, whole, cut = np.array([[0], [1], [2], [len(first)]])
    assert spellings.joined(a, b) == spellings.hashes[whole]
    assert spellings.heads(whole, cut) == spellings.hashes[a]
    assert spellings.tails(whole, cut) == spellings.hashes[b]


@given(st.lists(WORDS), st.lists(WORDS))
def test_an_index_finds_every_match_and_no_other(stored, sought):
    found = Index(Spellings(stored).hashes).find(Spellings(sought).hashes)
    matches = [(i, j) for i, a in enumerate(sought) for j, b in enumerate(stored) if a == b]
    assert sorted(zip(*found, strict=True)) == matches
