import datetime
from io import BytesIO

import polars as pl
import pytest

from cleaners.errors import CurationError
from sources.parquet import read_parquet


def pack(**columns):
    data = BytesIO()
    pl.DataFrame(columns).write_parquet(data)
    return data.getvalue()


def read(data, max_bytes=2**20):
    return list(read_parquet(data, "a.parquet", "text", max_bytes, verbatim=False))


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
        (pack(text=["Rain. " * 1000] * 200), "expands to over 1 MB"),
    ],
    ids=["truncated", "no text field", "too large"],
)
def test_a_file_that_cannot_be_read_is_named(data, cause):
    with pytest.raises(CurationError, match=rf"a\.parquet.*{cause}"):
        read(data)
