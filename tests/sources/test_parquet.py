import datetime
from io import BytesIO

import polars as pl
import pytest

from cleaners.errors import CurationError
from sources.formats import read_books


def pack(**columns):
    data = BytesIO()
    pl.DataFrame(columns).write_parquet(data)
    return data.getvalue()


def read(data):
    return list(read_books(data, "a.parquet"))


def test_a_row_is_a_book_whose_fields_are_json_values():
    issued = {"on": datetime.date(1847, 10, 16), "score": float("nan")}
    (book,) = read(pack(text=["One.\n\nTwo."], title=["The Gate"], issued=[issued], cover=[b"\0"]))
    assert (book.part, book.title, len(book.paragraphs)) == ("1", "The Gate", 2)
    assert book.fields == {
        "title": "The Gate",
        "issued": {"on": "1847-10-16", "score": None},
        "cover": None,
    }


def test_text_stored_as_bytes_is_read():
    assert read(pack(text=["Zoë.".encode()]))[0].source == "Zoë."


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pack(text=["Rain."])[:-9], "cut short"),
        (pack(body=["Rain."], year=[1847]), "The fields are: `body`, `year`"),
    ],
    ids=["truncated", "no text field"],
)
def test_a_file_that_cannot_be_read_is_named(data, cause):
    with pytest.raises(CurationError, match=rf"a\.parquet.*{cause}"):
        read(data)


@pytest.mark.parametrize(
    ("text", "rows", "cause"),
    [("Rain. " * 10_000, 2000, "expands to over 64 MB"), (None, 5_000_001, "over 5,000,000 rows")],
    ids=["text", "rows"],
)
def test_a_small_file_that_expands_past_a_limit_is_refused(text, rows, cause):
    with pytest.raises(CurationError, match=cause):
        read(pack(text=pl.repeat(text, rows, eager=True)))


def test_a_file_whose_footer_states_too_much_is_refused_unread(monkeypatch):
    data = pack(text=[f"{n} " + "Rain. " * 200_000 for n in range(60)])
    monkeypatch.setattr(pl, "read_parquet", None)
    with pytest.raises(CurationError, match="expands to over 64 MB"):
        read(data)
