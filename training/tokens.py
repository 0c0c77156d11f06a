"""A build's tokenizer and its memory-mapped tokens, each made once and cached."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from manifests.files import replacing, write_bytes
from training.builds import Build, Document, control_facts, control_line
from training.events import Notice, Report
from training.tokenizer import Tokenizer, train_tokenizer

# Raise this when the same inputs would give other pieces or another layout.
CACHE_FORMAT = 1


@dataclass(frozen=True)
class Span:
    """A document in the token file: the separator, its control line if any, then its text."""

    document: Document
    start: int
    text_start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Tokens:
    ids: NDArray[np.uint16]
    spans: tuple[Span, ...]

    def split(self, name: str) -> list[Span]:
        return [span for span in self.spans if span.document.split == name]

    def control(self, span: Span) -> NDArray[np.uint16]:
        return self.ids[span.start + 1 : span.text_start]


def _key(*parts: object) -> str:
    return hashlib.sha256(repr((CACHE_FORMAT, *parts)).encode()).hexdigest()[:24]


def _heading(control: str | None, document: Document) -> str:
    return control_line(control, control_facts(control, document)) if control else ""


def build_tokenizer(
    build: Build, kind: str, vocab: int, control: str | None, cache: Path, report: Report
) -> Tokenizer:
    path = cache / "tokenizers" / f"{_key(build.fingerprint, kind, vocab, control)}.model"
    if not path.exists():
        report(Notice(f"Training the tokenizer on {build.train_bytes / 1e6:.2f} MB of text"))
        train = build.split("train")
        texts = (
            _heading(control, document) + text
            for document, text in zip(train, build.texts(train), strict=True)
        )
        write_bytes(path, train_tokenizer(texts, build.train_bytes, kind, vocab).model)
    return Tokenizer(path.read_bytes())


def build_tokens(
    build: Build,
    tokenizer: Tokenizer,
    control: str | None,
    cache: Path,
    threads: int,
    report: Report,
) -> Tokens:
    """The train and validation documents. Test documents are never read."""
    documents = [*build.split("train"), *build.split("val")]
    path = cache / "tokens" / f"{_key(build.fingerprint, tokenizer.digest, control)}.u16"
    index = path.with_suffix(".npy")
    if not (path.exists() and index.exists()):
        report(Notice(f"Encoding {len(documents):,} documents"))
        bounds, end = [], 0
        with replacing(path) as partial, partial.open("wb") as file:
            for document, text in zip(documents, build.texts(documents), strict=True):
                heading = [tokenizer.separator, *tokenizer.encode(_heading(control, document))]
                ids = np.array(heading + tokenizer.encode(text, threads), dtype="<u2")
                file.write(ids.tobytes())
                bounds.append((end, end + len(heading), end + len(ids)))
                end += len(ids)
        with replacing(index) as partial, partial.open("wb") as file:
            np.save(file, np.array(bounds))
    spans = (Span(d, *bound) for d, bound in zip(documents, np.load(index).tolist(), strict=True))
    return Tokens(np.asarray(np.memmap(path, dtype="<u2", mode="r")), tuple(spans))
