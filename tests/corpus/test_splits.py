import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.ledger import Record
from corpus.splits import validation_start, work_of

RECIPE = '[[shelf]]\nname = "mine"\nfiles = "rows.jsonl"\n[split]\nval = 0.2\ntest = 0.1\n'


@pytest.fixture
def splits(tmp_path, build_workspace, rows):
    def splits(books, recipe=RECIPE):
        lines = "".join(json.dumps(book) + "\n" for book in books)
        workspace = build_workspace(tmp_path, recipe, {"rows.jsonl": lines})
        return dict(rows(workspace, "SELECT title, split FROM books WHERE status = 'kept'"))

    return splits


@pytest.fixture
def tales(prose):
    return [{"title": f"Tale {n}", "topic": n % 10, "text": prose(n, 300)} for n in range(40)]


def test_adding_books_moves_no_other(splits, tales):
    before, after = splits(tales[:25]), splits(tales[::-1])
    assert set(before.values()) == {"train", "val", "test"}
    assert before.items() < after.items()


def test_a_book_that_joins_two_groups_takes_both_to_train(splits, tales, prose):
    before = splits(tales)
    held, trained = (next(t for t in tales if before[t["title"]] == s) for s in ("val", "train"))
    quotations = [tale["text"][:800].rpartition(" ")[0] + "." for tale in (held, trained)]
    essay = {
        "title": "An Essay",
        "text": "\n\n".join([prose(77, 900), *quotations, prose(78, 900)]),
    }
    assert splits([*tales, essay]) == before | {held["title"]: "train", "An Essay": "train"}


def test_rows_with_one_value_of_a_field_share_a_split(splits, tales):
    found = splits(tales, RECIPE + 'by = "topic"')
    assert len({(tale["topic"], found[tale["title"]]) for tale in tales}) == 10
    assert "val" in found.values()


def test_a_single_book_is_validated_on_its_close_and_says_so(tmp_path, splits, tales):
    splits(tales[:1])
    train, val = ((tmp_path / f"latest/splits/{s}.txt").read_text() for s in ("train", "val"))
    assert val.strip()
    assert train + val == tales[0]["text"] + "\n\n"
    assert "last 20% of each training book" in (tmp_path / "latest/build.json").read_text()


@pytest.mark.parametrize(
    ("words", "validated"), [(600, ["Alone"]), (1, ["Tale 1", "Tale 2", "Alone"])]
)
def test_books_that_share_text_give_validation_only_if_the_rest_are_a_sliver(
    tmp_path, splits, prose, words, validated
):
    def book(title, *texts):
        return {"title": title, "topic": 0, "text": "\n\n".join(texts)}

    quoting = [book(f"Tale {n}", prose(n, 6000), prose(0, 300), prose(-n - 5, 900)) for n in (1, 2)]
    splits([*quoting, book("Alone", prose(3, words))], RECIPE + 'by = "topic"')
    documents = map(json.loads, (tmp_path / "latest/documents.jsonl").read_text().splitlines())
    assert [row["title"] for row in documents if row["split"] == "val"] == validated


@pytest.mark.parametrize(
    "title",
    ["The Mill, Vol. 2 (of 3)", "Mill — Volume II", "The Mill: A Novel", "The Mill — Complete"],
)
def test_volumes_and_editions_are_one_work(title):
    assert work_of(Record("pg:1", "a", title, ("Ann Ash",))) == "ash mill"


@given(st.text("aé \n", min_size=1), st.floats(0.01, 0.49))
def test_a_book_is_never_divided_inside_a_word(text, share):
    data = text.encode()
    at = validation_start(data, share)
    assert 0 < at <= len(data)
    assert data[:at].decode().split() + data[at:].decode().split() == text.split()
