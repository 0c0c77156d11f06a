"""The conversations of a file outside any workspace."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from cleaners.book import Book, Paragraph
from cleaners.errors import CurationError
from cleaners.structure.boilerplate import mark_boilerplate
from cleaners.structure.outline import Outline
from corpus.dialogue.books import INTERRUPTIONS, SPOKEN_KINDS, mine_book
from sources.files import read_file
from sources.formats import read_books
from sources.store import write_whole

# One character for one, so that offsets hold.
_STRAIGHT = dict.fromkeys("‘’‚`", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("–―", "—")
_INSERTED = re.compile(r"\s{0,80}+\[(?:Illustration|Footnote|Sidenote|Picture|Pg|Page)\b")


def mine_file(path: Path, output: Path, field: str = "text") -> tuple[int, int]:
    """Writes a conversation a line. Gives the numbers of conversations and of turns."""
    data, sidecar = read_file(path, str(path))
    if output.is_dir():
        raise CurationError(f"--out {output} is a folder. Give a file's name.")
    if output.exists() and output.samefile(path):
        raise CurationError(f"The result would replace the input {path}. Choose another --out.")
    lines, count = [], 0
    for book in read_books(data, str(path), text_field=field, sidecar=sidecar):
        part = {"book": book.part} if book.part else {}
        for turns in mine_book(list(book_paragraphs(book))):
            rows = [{"text": t.text, "start": t.start, "end": t.end, "sex": t.sex} for t in turns]
            lines.append(json.dumps({"turns": rows} | part) + "\n")
            count += len(turns)
    write_whole(output, "".join(lines).encode())
    return len(lines), count


def book_paragraphs(book: Book) -> Iterator[Paragraph]:
    """As the miner takes them: quotes straight, and the licence and what the file marks left out."""
    source = book.source
    for mark, straight in _STRAIGHT.items():
        source = source.replace(mark, straight)
    kinds = {mark.n: mark.kind for mark in (*book.marks, *mark_boilerplate(Outline(book)))}
    for n, start, end, _ in book.paragraphs:
        text, kind = source[start:end], kinds.get(n)
        if kind in INTERRUPTIONS or _INSERTED.match(text):
            continue
        if kind and kind not in SPOKEN_KINDS:
            text = ""
        inset = len(text) - len(text.lstrip())
        yield Paragraph(n, start + inset, end, text.strip())
