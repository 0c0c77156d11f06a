import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from corpus.word_runs import RUN_WORDS, count_words, sampled_runs, word_runs


def runs(*texts):
    return word_runs(pl.Series(texts)).hashes.tolist()


@given(st.lists(st.text("aé—. \n\t")))
def test_words_are_counted_between_spaces(texts):
    counts = count_words(pl.Series(texts, dtype=pl.String))
    assert counts.to_list() == [len(text.split()) for text in texts]


def test_runs_ignore_case_punctuation_and_paragraphs():
    plain = runs("well said she the café is shut and we must go")
    assert runs("“Well,” said she—«the café is shut;", "AND we must go.»") == plain
    assert len(set(plain)) == len(plain) == 4


def test_one_other_word_changes_every_run_that_holds_it():
    ours, theirs = runs("a b c d e f g h i j k"), runs("a b x d e f g h i j k")
    assert [one == other for one, other in zip(ours, theirs, strict=True)] == [0, 0, 0, 1]


def test_a_word_is_known_by_its_first_eight_letters_whatever_follows_it():
    assert runs("a b c d e f g elephantine") == runs("a b c d e f g elephantiasis")
    assert runs("a b c d e f g elephant") != runs("a b c d e f g elephans")
    assert runs("a b c d e f g h i")[:1] == runs("a b c d e f g h j")[:1]


def test_no_sampled_run_crosses_from_one_book_to_the_next():
    texts = [" ".join(f"w{part}x{n}" for n in range(RUN_WORDS - 1)) for part in range(200)]
    books = pl.DataFrame({"text": texts, "part": range(200), "section": 0})
    assert sampled_runs(books).is_empty()
    assert len(sampled_runs(books.with_columns(part=0))) > 50
