"""A build's plain files, which are all that training reads: the corpus, its splits and index."""

import hashlib
import json
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self, get_args

from corpus.ledger import Record
from corpus.splits import Splits, validation_start
from sources.settings import Split

GAP = b"\n\n"  # between paragraphs, and between books


class Placed(NamedTuple):
    start: int
    end: int
    sha256: str


class CorpusFiles(ExitStack):
    def __init__(self, folder: Path, splits: Splits, val_share: float) -> None:
        super().__init__()
        self._folder, self._splits, self._val_share = folder, splits, val_share
        self.sha256 = hashlib.sha256()
        self.words: Counter[Split] = Counter(dict.fromkeys(get_args(Split), 0))

    def __enter__(self) -> Self:
        (self._folder / "splits").mkdir()
        self._corpus = self.enter_context((self._folder / "corpus.txt").open("wb"))
        self._index = self.enter_context((self._folder / "documents.jsonl").open("wb"))
        self._split_files = {
            split: self.enter_context((self._folder / "splits" / f"{split}.txt").open("wb"))
            for split in self.words
        }
        return self

    def add(self, record: Record, text: bytes, words: int) -> Placed:
        start = self._corpus.tell()
        for data in (text, GAP):
            self._corpus.write(data)
            self.sha256.update(data)
        tail = len(text)
        if record.book_id in self._splits.tails:
            tail = validation_start(text, self._val_share)
        held_out = len(text[tail:].decode().split())
        if held_out:
            self._document(record, "train", text[:tail].rstrip(), start, words - held_out)
            self._document(record, "val", text[tail:], start + tail, held_out)
        else:
            self._document(record, self._splits.by_book[record.book_id], text, start, words)
        return Placed(start, start + len(text), hashlib.sha256(text).hexdigest())

    def _document(self, record: Record, split: Split, text: bytes, start: int, words: int) -> None:
        self._split_files[split].writelines((text, GAP))
        self.words[split] += words
        row = {
            "book_id": record.book_id,
            "title": record.title,
            "authors": record.authors,
            "shelf": record.shelf,
            "split": split,
            "origin": record.origin,
            "rights": record.rights,
            "words": words,
            "fields": record.fields,
            "start": start,
            "end": start + len(text),
        }
        self._index.write(json.dumps(row).encode() + b"\n")
