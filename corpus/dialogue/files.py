"""The conversations of a file outside any workspace."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from cleaners.book import Book, Kind, Mark, Paragraph
from cleaners.errors import CurationError
from cleaners.paragraphs import split_paragraphs
from cleaners.structure.boilerplate import mark_boilerplate
from cleaners.structure.outline import Outline
from corpus.dialogue.books import INTERRUPTIONS, SPOKEN_KINDS, mine_book
from manifests.files import write_bytes
from sources.formats import check_file, read_books
from sources.plain_text import decode

# One character for one, so that offsets hold.
_STRAIGHT = dict.fromkeys("‘’‚`", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("–―", "—")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_INSERTED = ("[Illustration", "[Picture", "[Footnote", "[Sidenote", "[Pg", "[Page")


def mine_file(path: Path, output: Path, field: str = "text") -> tuple[int, int]:
    """Writes a conversation a line. Gives the numbers of conversations and of turns."""
    if not path.is_file():
        raise CurationError(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}.")
    check_file(str(path), path.stat().st_size)
    if output.is_dir():
        raise CurationError(f"--out {output} is a folder. Give a file's name.")
    if output.exists() and output.samefile(path):
        raise CurationError(f"The result would replace the input {path}. Choose another --out.")
    lines, count = [], 0
    for book in _read(path, field):
        part = {"book": book.part} if book.part else {}
        for turns in mine_book(book_paragraphs(book)):
            rows = [{"text": t.text, "start": t.start, "end": t.end, "sex": t.sex} for t in turns]
            lines.append(json.dumps({"turns": rows} | part) + "\n")
            count += len(turns)
    write_bytes(output, "".join(lines).encode())
    return len(lines), count


def _read(path: Path, field: str) -> Iterator[Book]:
    """A text file is read with no change of length, so that offsets are the file's own."""
    is_text = path.suffix.lower() == ".txt" and not path.name.endswith("_djvu.txt")
    for book in read_books(data := path.read_bytes(), str(path), text_field=field):
        if is_text and len(book.source) < len(text := decode(data, path.name)):
            # Reading took out the blank line after each line. Spaces take the place of those.
            text = _BLANK_LINE.sub(lambda blank: " " * (len(blank[0]) - 1) + "\n", text)
            book = Book(text, split_paragraphs(text))
        yield book


def book_paragraphs(book: Book) -> list[Paragraph]:
    """As the miner takes them: quotes straight, and no licence, captions or notes."""
    paragraphs = list(book.paragraphs)
    if not book.source.isascii() or "`" in book.source:
        source = book.source
        for mark, straight in _STRAIGHT.items():
            source = source.replace(mark, straight)
        paragraphs = [
            Paragraph(n, start, end, source[start:end]) for n, start, end, _ in paragraphs
        ]
    marks = (*book.marks, *mark_boilerplate(Outline(book)))
    kinds = {mark.n: mark.kind for mark in marks if isinstance(mark, Mark)}
    for n, _, end, text in paragraphs:
        if text[0].isspace() or text[-1].isspace():
            paragraphs[n] = Paragraph(n, end - len(text.lstrip()), end, text := text.strip())
        if text.startswith(_INSERTED):
            kinds[n] = Kind.CAPTION
    for n, kind in kinds.items():
        if kind not in SPOKEN_KINDS:
            paragraphs[n] = Paragraph(n, 0, 0, "")
    return [paragraph for paragraph in paragraphs if kinds.get(paragraph.n) not in INTERRUPTIONS]
