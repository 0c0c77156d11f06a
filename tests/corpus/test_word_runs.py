import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from corpus.word_runs import count_words, word_runs


def runs(*texts, parts=None):
    rows = {"text": texts, "part": parts or [0] * len(texts), "n": range(len(texts))}
    return word_runs(pl.DataFrame(rows).with_columns(section=0))["run"].to_list()


@given(st.lists(st.text("aé—. \n\t")))
def test_words_are_counted_between_spaces(texts):
    counts = count_words(pl.Series(texts, dtype=pl.String))
    assert counts.to_list() == [len(text.split()) for text in texts]


def test_runs_ignore_case_punctuation_and_paragraphs():
    plain = runs("well said she the café is shut and we must go")
    assert runs("“Well,” said she—«the café is shut;", "AND we must go.»") == plain
    assert len(set(plain[:4])) == 4
    assert plain[4:] == [None] * 7


def test_one_other_word_changes_every_run_that_holds_it():
    ours, theirs = runs("a b c d e f g h i j k"), runs("a b x d e f g h i j k")
    assert [one == other for one, other in zip(ours[:4], theirs, strict=False)] == [0, 0, 0, 1]


def test_no_run_crosses_from_one_book_to_the_next():
    assert runs("a b c d e", "f g h i j", parts=[0, 1]) == [None] * 10
