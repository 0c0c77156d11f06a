"""Making the word index: the corpus as numbered words and gaps, a segment at a time.

No step loops over words in Python, and memory is that of one segment however large the corpus.
"""

import json
import mmap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from corpus.asking.folding import fold_word, in_word

Array = NDArray[Any]

SEGMENT_BYTES = 16 * 2**20  # indexing one takes about fifteen times this much memory
MARK_EVERY = 64  # words between stored byte offsets
_HASHED_BYTES = 32  # longer words are rare enough to hash one by one
_ODD = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([2 ** (8 * n) - 1 for n in range(9)], np.uint64)
_ASCII_WORD = bytes(byte < 128 and in_word(chr(byte)) for byte in range(256))


def write_index(build: Path, out: BinaryIO) -> None:
    """The arrays, then their table of contents as JSON, then that table's offset."""
    books = read_books(build)
    starts = [book["start"] for book in books]
    names = sorted({name for book in books for name in book["authors"]})
    number = {name: n for n, name in enumerate(names)}
    credits = [(n, number[name]) for n, book in enumerate(books) for name in book["authors"]]
    whole = {
        **_strings("books", [json.dumps(book) for book in books]),
        **_strings("authors", names),
        "credits": np.array(credits, np.uint32).reshape(-1),
    }
    contents: dict[str, Any] = {"whole": _append(out, whole), "segments": []}
    with (build / "corpus.txt").open("rb") as corpus:
        for start, end in _spans(corpus, starts):
            corpus.seek(start)
            first_book = bisect_right(starts, start) - 1
            inside = np.array(starts[first_book : bisect_right(starts, end - 1)]) - start
            arrays = _append(out, _segment(corpus.read(end - start), inside))
            contents["segments"].append(
                {"start": start, "first_book": first_book, "arrays": arrays}
            )
    out.write(json.dumps(contents).encode() + out.tell().to_bytes(8, "little"))


def read_books(build: Path) -> list[dict[str, Any]]:
    """A row a book. One whose tail is held out for validation has two documents."""
    books: list[dict[str, Any]] = []
    with (build / "documents.jsonl").open("rb") as lines:
        for row in map(json.loads, lines):
            if books and books[-1]["book_id"] == row["book_id"]:
                book = books[-1]
                book |= {"end": row["end"], "words": book["words"] + row["words"]}
                book["split"] += f"+{row['split']}"
            else:
                keys = "book_id", "title", "authors", "shelf", "split", "words", "start", "end"
                books.append({key: row[key] for key in keys})
    return books


def _spans(corpus: BinaryIO, starts: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Cuts between books, or between the paragraphs or lines of one that is too long."""
    with mmap.mmap(corpus.fileno(), 0, access=mmap.ACCESS_READ) as text:
        start = 0
        while start < len(text):
            aim = start + SEGMENT_BYTES
            end = starts[bisect_right(starts, aim) - 1] if aim < len(text) else len(text)
            if end <= start:
                blank = text.find(b"\n\n", aim, aim + SEGMENT_BYTES)
                end = blank + 2 if blank >= 0 else text.find(b"\n", aim) + 1 or len(text)
            yield start, end
            start = end


def _segment(text: bytes, book_starts: Array) -> dict[str, Array]:
    # A blank line before the text gives the first word a gap; padding lets the last be read.
    data = b"\n\n" + text + bytes(8)
    inside = _word_bytes(data)
    edges = np.flatnonzero(inside[1:] != inside[:-1]).astype(np.int32) + 1
    # An empty word in the blank line before each book keeps its words and gaps from the last one's.
    fences = (book_starts.clip(0) + 1).astype(np.int32)
    before = np.searchsorted(edges, fences) // 2
    starts, ends = (np.insert(edges[side::2], before, fences) for side in (0, 1))
    forms, words = _numbered(data, starts, ends - starts)

    # Sorted by their folded spelling, so that all the forms of one word are a range of numbers.
    keys = [fold_word(form) for form in forms]
    order = sorted(range(len(forms)), key=keys.__getitem__)
    words = np.argsort(order).astype(np.uint32)[words]
    places = words.astype(np.uint64) << np.uint64(32)
    places |= np.arange(len(words), dtype=np.uint32)
    places.sort()
    bounds = np.searchsorted(places, np.arange(len(forms) + 1, dtype=np.uint64) << np.uint64(32))

    gap_starts = np.concatenate([[0], ends], dtype=np.int32)
    gap_sizes = np.concatenate([starts, [len(data) - 8]], dtype=np.int32) - gap_starts
    plain = (gap_sizes == 1) & (np.frombuffer(data, np.uint8)[gap_starts] == ord(" "))
    others = np.flatnonzero(~plain)
    gap_forms, numbers = _numbered(data, gap_starts[others], gap_sizes[others])
    gaps = np.zeros(len(plain), np.min_scalar_type(len(gap_forms)))
    gaps[others] = numbers + 1
    return {
        **_strings("forms", [forms[n] for n in order]),
        **_strings("keys", [keys[n] for n in order]),
        **_strings("gap_forms", [" ", *gap_forms]),
        "words": words,
        "gaps": gaps,
        "places": places.astype(np.uint32),
        "bounds": bounds,
        "marks": gap_starts[::MARK_EVERY] - 2,
        "firsts": before + np.arange(len(before)),
    }


def _word_bytes(data: bytes) -> Array:
    """For each byte, whether it is part of a word."""
    inside = np.frombuffer(bytearray(data.translate(_ASCII_WORD)), np.bool_)
    values = np.frombuffer(data, np.uint8)
    leads = np.flatnonzero(values >= 0xC0)
    sizes = 2 + (values[leads] >= 0xE0) + (values[leads] >= 0xF0)
    characters, which = _numbered(data, leads, sizes)
    letters = np.array([in_word(character) for character in characters], np.bool_)[which]
    for offset in range(4):
        inside[leads[letters & (sizes > offset)] + offset] = True
    return inside


def _numbered(data: bytes, starts: Array, sizes: Array) -> tuple[list[str], Array]:
    """The distinct strings among these spans, and each span's number among them."""
    hashes = _hashes(data, starts, sizes)
    # A hash table in bulk: all spans claim their slots at once, and the losers try again.
    bits = min(21, len(starts).bit_length() + 1)
    slot_hashes, slot_owners = np.empty(2**bits, np.uint64), np.empty(2**bits, np.int32)
    slot_numbers = np.empty(2**bits, np.int32)
    numbers, waiting = np.empty(0, np.int32), np.arange(len(starts), dtype=np.int32)
    owners: list[int] = []
    while len(waiting):
        slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
        slot_owners.fill(-1)
        slot_owners[slots] = np.arange(len(slots), dtype=np.int32)
        taken = np.flatnonzero(slot_owners >= 0)
        slot_hashes[taken] = hashes[slot_owners[taken]]
        slot_numbers[taken] = np.arange(len(owners), len(owners) + len(taken))
        if owners:
            numbers[waiting] = slot_numbers[slots]
        else:
            numbers = slot_numbers[slots]
        owners += waiting[slot_owners[taken]].tolist()
        lost = np.flatnonzero(slot_hashes[slots] != hashes)
        waiting, hashes = waiting[lost], hashes[lost] * _ODD
    spans = zip(starts[owners].tolist(), sizes[owners].tolist(), strict=True)
    return [data[start : start + size].decode() for start, size in spans], numbers


def _hashes(data: bytes, starts: Array, sizes: Array) -> Array:
    """64 bits for each span, taken eight bytes at a time."""
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))

    def mixed(state: Array, at: Array, left: Array) -> Array:
        state *= _ODD
        state ^= eights[at] & _LOW_BYTES.take(left, mode="clip")
        return scrambled(state)

    hashes = mixed(sizes.astype(np.uint64), starts, sizes)
    longer = np.flatnonzero(sizes > 8)
    for done in range(8, _HASHED_BYTES, 8):
        hashes[longer] = mixed(hashes[longer], starts[longer] + done, sizes[longer] - done)
        longer = longer[sizes[longer] > done + 8]
    for n in longer.tolist():
        hashes[n] = hash(data[starts[n] : starts[n] + sizes[n]]) % 2**64
    return hashes


def scrambled(values: Array) -> Array:
    """In place, so that each bit of the result depends on many of the value's."""
    values *= _ODD
    values ^= values >> np.uint64(32)
    return values


def _strings(name: str, strings: Sequence[str]) -> dict[str, Array]:
    """Each ends in a byte that UTF-8 never uses, so that all can be split apart at once."""
    blob = np.frombuffer(b"\xff".join(map(str.encode, [*strings, ""])), np.uint8)
    return {name: blob, f"{name}_starts": np.append(0, np.flatnonzero(blob == 0xFF) + 1)}


def _append(out: BinaryIO, arrays: dict[str, Array]) -> dict[str, tuple[str, int, int]]:
    """Gives each array's type, length and offset."""
    written = {}
    for name, array in arrays.items():
        out.write(bytes(-out.tell() % 8))
        written[name] = array.dtype.str, len(array), out.tell()
        out.write(np.ascontiguousarray(array).data)
    return written
