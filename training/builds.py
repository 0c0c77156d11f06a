"""A build folder's plain files, as training reads them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from training.errors import TrainingError

BUILD_FORMAT = 1
BUILD_FILES = ("build.json", "documents.jsonl", "corpus.txt")
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Document:
    book_id: str
    split: str
    start: int
    end: int
    words: int
    authors: tuple[str, ...]
    facts: dict[str, str]
    """Its shelf, title, author, origin, rights and own fields, by name."""

    def fact(self, name: str) -> str:
        if name not in self.facts:
            raise TrainingError(
                f"{self.book_id} has no field {name!r}. It has: {', '.join(sorted(self.facts))}."
            )
        return self.facts[name]


@dataclass(frozen=True)
class Build:
    folder: Path
    id: str
    about: dict[str, Any]
    documents: tuple[Document, ...]
    fingerprint: str
    """Keys the caches: the id, and the splits and byte ranges as this folder gives them."""

    def split(self, name: str) -> list[Document]:
        return [document for document in self.documents if document.split == name]

    @property
    def train_bytes(self) -> int:
        return sum(document.end - document.start for document in self.split("train"))

    def texts(self, documents: Iterable[Document]) -> Iterator[str]:
        with (self.folder / "corpus.txt").open("rb") as corpus:
            for document in documents:
                corpus.seek(document.start)
                yield corpus.read(document.end - document.start).decode()


def read_build(folder: Path) -> Build:
    for name in BUILD_FILES:
        if not (folder / name).is_file():
            raise TrainingError(f"No build at {folder}: {name} is missing. Run `bookloom build`.")
    rows = (folder / "documents.jsonl").read_bytes()
    try:
        about = json.loads((folder / "build.json").read_bytes())
        if about["format"] != BUILD_FORMAT:
            raise TrainingError(
                f"{folder} has build format {about['format']}; this version reads {BUILD_FORMAT}."
            )
        documents = tuple(_document(json.loads(row)) for row in rows.splitlines())
        fingerprint = hashlib.sha256(about["id"].encode() + rows).hexdigest()
    except (ValueError, KeyError) as error:
        raise TrainingError(f"The build at {folder} is damaged: {error!r}.") from None
    if any(document.end > (folder / "corpus.txt").stat().st_size for document in documents):
        raise TrainingError(f"{folder / 'corpus.txt'} is cut short. Copy or build it again.")
    documents = tuple(document for document in documents if document.end > document.start)
    build = Build(folder.resolve(), about["id"], about, documents, fingerprint)
    for split in ("train", "val"):
        if not build.split(split):
            raise TrainingError(f"Build {build.id} has no {split} text. Check the recipe's splits.")
    return build


def _document(row: dict[str, Any]) -> Document:
    facts = {name: row[name] for name in ("title", "origin", "rights")}
    facts |= {"author": " & ".join(row["authors"])} | row["fields"] | {"shelf": row["shelf"]}
    return Document(
        row["book_id"],
        row["split"],
        row["start"],
        row["end"],
        row["words"],
        tuple(row["authors"]),
        {name: v if isinstance(v, str) else json.dumps(v) for name, v in facts.items()},
    )


def control_fields(template: str) -> list[str]:
    return list(dict.fromkeys(PLACEHOLDER.findall(template)))


def control_line(template: str, facts: Mapping[str, str]) -> str:
    """The template with each `{field}` filled in, as one line."""
    return " ".join(PLACEHOLDER.sub(lambda field: facts[field[1]], template).split()) + "\n"


def control_facts(template: str | None, document: Document) -> dict[str, str]:
    return {name: document.fact(name) for name in control_fields(template or "")}
