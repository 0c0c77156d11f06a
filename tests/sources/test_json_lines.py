import gzip
import json

import pytest

from cleaners.errors import CurationError
from sources.formats import read_books
from sources.json_lines import gunzip

ROWS = [
    {"body": "One.\r\n\r\nTwo.", "Title": "The\nGate\0", "author": "Ann Reed", "tags": ["rain"]},
    {"body": "Three\u2028lines.", "authors": ["Jo Bell", "Ann Reed"], "year": 1847},
]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]


def read(text):
    return list(read_books(text.encode(), "a.jsonl", text_field="body"))


def test_a_row_is_a_book_that_keeps_its_other_fields():
    first, second = read("\n".join(LINES))
    assert [paragraph.text for paragraph in first.paragraphs] == ["One.", "Two."]
    assert (first.part, first.title, first.authors) == ("1", "The Gate", ("Ann Reed",))
    assert second.fields == {"authors": ["Jo Bell", "Ann Reed"], "year": 1847}
    assert (second.part, second.authors) == ("2", ("Jo Bell", "Ann Reed"))


@pytest.mark.parametrize(
    "text",
    [
        "\n" + "\r\n\r\n".join(LINES) + "\n\n",
        "\n\ufeff".join(LINES),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS, indent=2),
    ],
    ids=["blank lines", "files joined", "indented", "an array"],
)
def test_rows_as_people_save_them_give_the_same_books(text):
    assert read(text) == read("\n".join(LINES))


def test_values_that_json_cannot_hold_are_dropped():
    (book,) = read('{"body": "Rain\\ud83d.", "score": NaN}')
    assert (book.source, book.fields) == ("Rain.", {"score": None})


def test_a_row_with_no_text_is_an_empty_book():
    assert [len(book.paragraphs) for book in read('{"body": null}\n{"body": "Rain."}')] == [0, 1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"body": "cut sho', "cut short"),
        ('{"body": "x",}', "remove the comma before the closing }"),
        ("// the second volume", "cannot hold comments"),
        ("```", "code fence"),
        ("{'body': 'x'}", "double quotes"),
        ('{"body": "x"} done', "Expecting value, at line 3, column 15: 'done'"),
        ('{"body": "x", "id": ' + "9" * 5000 + "}", "too many digits"),
        ('{"content": "x", "id": 4}', "no field `body`. The fields are: `content`, `id`"),
        ('{"body": 12}', "holds 12, not text"),
        ('"just a string"', "expected an object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"body": "x", "deep": ' + "[" * 200 + "]" * 200 + "}", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named_by_its_line(line, cause):
    with pytest.raises(CurationError, match=rf"a\.jsonl, line 3: .*{cause}"):
        read(f"{LINES[0]}\n\n{line}")


def test_gzip_that_is_cut_short_or_too_large_is_refused():
    data = gzip.compress(b" " * 2**21)
    with pytest.raises(CurationError, match=r"a\.gz: .*cut short"):
        gunzip(data[:-9], "a.gz", 2**22)
    with pytest.raises(CurationError, match=r"a\.gz: it expands to over 1 MB"):
        gunzip(data, "a.gz", 2**20)
