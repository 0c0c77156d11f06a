import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from corpus.passages import Text
from corpus.word_runs import RUN_WORDS

WORDS = st.lists(st.sampled_from(["no", "yes"]), max_size=120)


def text(words):
    row = {"n": 0, "kind": "prose", "kept": True, "reason": None, "words": len(words)}
    return Text(pl.DataFrame([row | {"text": " ".join(words)}]))


def runs(words):
    return [words[at : at + RUN_WORDS] for at in range(len(words) - RUN_WORDS + 1)]


@given(WORDS, WORDS)
def test_the_shared_runs_are_exactly_those_that_the_other_book_has(ours, theirs):
    expected = [at for at, run in enumerate(runs(ours)) if run in runs(theirs)]
    assert text(ours).runs_in(text(theirs)).tolist() == expected
