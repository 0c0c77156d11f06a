import gzip
import json
import textwrap
from io import BytesIO
from zipfile import ZipFile

import polars as pl
import pytest

from cleaners.errors import CurationError

FRENCH = "Elle n'était pas dans la maison depuis une heure qu'elle savait déjà tout de ses hôtes."
TYPED = "“Zoë isn’t here,” he said—and went out."


@pytest.fixture
def run(tmp_path, run_cli):
    """Writes files and runs a command. Gives what the user sees, and whether it succeeded."""

    def run(files, *args):
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        try:
            result = run_cli(tmp_path, *args)
        except CurationError as error:
            return str(error), False
        return result.output, result.exit_code == 0

    return run


def written(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*")}


def epub(page):
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="a.opf"/></c>')
        archive.writestr("a.opf", '<p><item id="a" href="a.xhtml"/><itemref idref="a"/></p>')
        archive.writestr("a.xhtml", page)
    return data.getvalue()


def test_the_same_book_in_every_form_gives_the_same_text(run, tmp_path, prose):
    body = [*prose(1, 300).split("\n\n"), TYPED, *prose(2, 300).split("\n\n")]
    plain = "\n\n".join(["CHAPTER I", *body])
    wrapped = "\n\n".join(textwrap.fill(text) for text in plain.split("\n\n"))
    indented = "\n".join(textwrap.fill(text, initial_indent="   ") for text in plain.split("\n\n"))
    page = "<h2>Chapter I</h2>" + "".join(f"<p>{textwrap.fill(text)}</p>" for text in body)
    parquet = BytesIO()
    pl.DataFrame({"text": [plain]}).write_parquet(parquet)
    files = {
        "plain é.txt": plain,
        "lines.txt": plain.replace("\n\n", "\r").encode("utf-16"),
        "wrapped.TXT": wrapped.replace("\n", "\r\n").encode("windows-1252"),
        "indented.txt": indented.encode("utf-8-sig"),
        "marked.md": "# " + wrapped.replace("Zoë", "*Zoë*"),
        "page.html": page,
        "reader.epub": epub(page),
        "row.jsonl.gz": gzip.compress(json.dumps({"text": wrapped}).encode()),
        "table.parquet": parquet.getvalue(),
    }
    assert run(files, "clean", *files, "--out", "my books")[1]
    expected = "\n\n".join(body).replace(TYPED, '"Zoë isn\'t here," he said—and went out.') + "\n"
    names = [f"{name.partition('.')[0]}.txt" for name in files]
    assert written(tmp_path / "my books") == dict.fromkeys(names, expected)


@pytest.mark.parametrize(
    ("options", "has_french", "has_heading"),
    [
        ([], False, False),
        (["--keep", "foreign"], True, False),
        (["--keep", "Heading"], False, True),
    ],
)
def test_keep_adds_a_kind(run, tmp_path, prose, options, has_french, has_heading):
    book = "\n\n".join(["CHAPTER I", prose(1, 300), FRENCH, prose(2, 300)])
    assert run({"a.txt": book}, "clean", "a.txt", "--out", "out", *options)[1]
    text = written(tmp_path / "out")["a.txt"]
    assert (FRENCH in text, "CHAPTER I" in text) == (has_french, has_heading)


def test_a_book_in_another_language_is_left_out_unless_it_is_asked_for(run, tmp_path):
    output, _ = run({"a.txt": f"{FRENCH}\n\n" * 20}, "clean", "a.txt", "--out", "en")
    assert "a.txt: left out (language: the text is in fr, not en)" in output
    assert written(tmp_path / "en") == {"a.txt": ""}
    run({}, "clean", "a.txt", "--out", "fr", "--language", "FR", "--strip-accents")
    assert "savait deja tout" in written(tmp_path / "fr")["a.txt"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["a.txt", "sub/A.md", "--out", "out"], "would both be written"),
        (["sub/A.md", "--out", "a.txt"], "is a file"),
        (["a.txt", "--out", "sub/.."], "would replace the input a.txt"),
        (["a.txt", "b.txt", "--out", "out"], "b.txt does not exist"),
        (["a.txt", "sub", "--out", "out"], "sub is a folder"),
        (["a.txt", "--out", "out", "--keep", "poems"], '"poems" is not a kind'),
        (["a.txt", "--out", "out", "--keep", "verse", "--cut", "verse"], "both --keep and --cut"),
        (["a.txt", "--out", "out", "--language", "English"], "not a code"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(run, tmp_path, args, cause):
    output, succeeded = run({"a.txt": TYPED, "sub/A.md": TYPED}, "clean", *args)
    assert cause in output
    assert not succeeded
    assert not (tmp_path / "out").exists()
    assert (tmp_path / "a.txt").read_bytes() == TYPED.encode()


def test_bad_files_are_named_and_the_rest_are_cleaned(run, tmp_path):
    files = {"empty.txt": "", "picture.txt": bytes(range(256)), "good.txt": TYPED}
    output, succeeded = run(files, "clean", *files, "--out", "out")
    assert "empty.txt: the file is empty" in output
    assert "picture.txt: the file is binary" in output
    assert not succeeded
    assert list(written(tmp_path / "out")) == ["good.txt"]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_repair_gives_a_row_for_each_row_and_changes_only_damaged_books(run, tmp_path, prose):
    right = prose(1, 1500).split("\n\n")
    damaged = [text.replace(" the ", " tbe ", 2) for text in right]
    untouched = "“A page”--of  _another_ book,\r\nnever scanned."
    texts = [*damaged[:3], untouched, None, *damaged[3:]]
    # These are the fields of the British Library's page files, which a build joins into books.
    rows = [
        {"record_id": "a" if text in damaged else "b", "pg": n, "text": text}
        for n, text in enumerate(texts)
    ]
    args = "in.jsonl", "--group", "record_id", "--out", "out.jsonl"
    output, succeeded = run({"in.jsonl": json_lines(rows)}, "repair", *args)
    assert succeeded
    assert f"Changed {len(damaged)} of {len(rows)} rows" in output
    expected = [{"text": text} for text in (*right[:3], untouched, "", *right[3:])]
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == json_lines(expected)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["in.jsonl", "--out", "in.jsonl"], "would replace the input"),
        (["in.jsonl", "--out", "."], "is a folder"),
        (["in.jsonl", "--out", "b", "--field", "ocr"], "line 1: there is no field `ocr`"),
        (["in.jsonl", "--out", "b", "--group", "book"], 'line 1: no field "book"'),
        (["in.jsonl", "--out", "b", "--language", "fi"], "no lexicon"),
        (["a.txt", "--out", "b"], "expected a file of rows"),
        (["absent.jsonl", "--out", "b"], "absent.jsonl: No such file"),
    ],
)
def test_repair_names_what_it_cannot_do(run, tmp_path, args, cause):
    files = {"a.txt": "Rain.", "in.jsonl": json_lines([{"text": "Rain.", "doc": 1}])}
    output, succeeded = run(files, "repair", *args)
    assert cause in output
    assert not succeeded
    assert written(tmp_path) == files
