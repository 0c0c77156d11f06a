"""`recipe.lock`: every source of a build by its hash, and the training bytes that they came to."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, TypeAdapter, ValidationError

from cleaners.book import Verdict
from cleaners.errors import CurationError
from corpus.asking.settings import differences
from corpus.fingerprint import code_hash
from corpus.recipe import Recipe
from corpus.workspace import Workspace
from manifests.files import write_bytes
from manifests.reader import query
from manifests.seal import file_sha256, listed
from sources.candidate import Candidate
from sources.files import select_files
from sources.store import Store

LOCK_FILE, SOURCES_FILE = "recipe.lock", "sources.json"
TRAINING_FILES = (
    *("corpus.txt", "documents.jsonl"),
    *("splits/train.txt", "splits/val.txt", "splits/test.txt"),
)


def hashes_of(source: Candidate) -> list[str]:
    return [sha256 for sha256 in (source.raw_sha256, source.sidecar_sha256) if sha256]


def _has_sound_hashes(source: Candidate) -> Candidate:
    """A hash names a file in the cache, and a lock may come from a stranger."""
    if any(len(bytes.fromhex(sha256)) != 32 for sha256 in hashes_of(source)):
        raise ValueError("not a SHA-256")
    return source


Source = Annotated[Candidate, AfterValidator(_has_sound_hashes)]
_SOURCES = TypeAdapter(list[Source])


def record_sources(build: Path, sources: Sequence[Candidate]) -> None:
    """Keeps a build's inputs as they were selected and fetched, from which a lock is made."""
    if not (build / SOURCES_FILE).exists():
        write_bytes(build / SOURCES_FILE, _SOURCES.dump_json(list(sources), exclude_defaults=True))


def read_sources(build: Path) -> list[Candidate]:
    """Of a build or of a release."""
    if (build / LOCK_FILE).exists():
        return Lock.read(build).sources
    try:
        return _SOURCES.validate_json((build / SOURCES_FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        raise CurationError(
            f"{build / SOURCES_FILE} is missing or damaged. Remove it and run `bookloom build`."
        ) from None


class Lock(BaseModel):
    format: Literal[1] = 1
    build_id: str
    code_version: str
    code_sha256: str
    library_versions: dict[str, str]
    settings: dict[str, Any]
    files: dict[str, str]  # SHA-256 of each file that training reads
    books: dict[str, tuple[str, str]]  # each kept book's split, and the SHA-256 of its text
    needed: list[str]  # the sources that the training bytes depend on
    sources: list[Source]

    @classmethod
    def of_build(cls, build: Path) -> Self:
        [about] = query(build, "FROM build").dicts()
        sources = [replace(source, url=_public(source.url)) for source in read_sources(build)]
        # A duplicate leaves no text, but can decide what else is dropped and how works are split.
        sql = "SELECT DISTINCT raw_sha256 FROM books WHERE status = 'kept' OR cause = 'duplicate'"
        needed = {sha256 for (sha256,) in query(build, sql).rows}
        return cls(
            build_id=about["id"],
            code_version=about["code_version"],
            code_sha256=about["code_sha256"],
            library_versions=json.loads(about["library_versions"]),
            settings=json.loads(about["settings"]),
            files={name: file_sha256(build / name) for name in TRAINING_FILES},
            books=_kept_books(build),
            needed=[source.book_id for source in sources if source.raw_sha256 in needed],
            sources=sources,
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / LOCK_FILE).read_text("utf-8-sig"))
        except FileNotFoundError:
            raise CurationError(
                f"There is no {LOCK_FILE} in {folder}. `bookloom release` writes one; to remake "
                f"a release, copy its recipe.toml, its {LOCK_FILE} and any raw/ folder here."
            ) from None
        except ValueError:
            raise CurationError(
                f"{folder / LOCK_FILE} is damaged, or from another version of bookloom."
            ) from None

    @cached_property
    def _needed(self) -> set[str]:
        return set(self.needed)

    def write(self, folder: Path) -> None:
        text = self.model_dump_json(indent=1, exclude_none=True)
        write_bytes(folder / LOCK_FILE, text.encode() + b"\n")

    def select(self, recipe: Recipe, workspace: Workspace) -> list[Candidate]:
        """The locked sources, whatever the catalog has become. Own files must be unchanged."""
        faults = [
            f"{key} was {json.dumps(was)} and is now {json.dumps(now)}"
            for key, was, now in differences(self.settings, recipe.corpus_settings())
        ]
        if faults:
            raise CurationError(f"recipe.toml differs from {LOCK_FILE}:{listed(faults)}")
        locked = {source.book_id: source for source in self.sources}
        for shelf in recipe.shelf:
            for pattern in shelf.files:
                alone = shelf.model_copy(update={"files": (pattern,)})
                with suppress(CurationError):  # none is here: the cache or raw/ may have them
                    for book in select_files([alone], workspace.root, workspace.outputs):
                        faults += self._file_faults(book, locked.get(book.book_id), workspace.root)
        if faults:
            raise CurationError(f"The files differ from {LOCK_FILE}:{listed(sorted(set(faults)))}")
        return list(self.sources)

    def _file_faults(self, book: Candidate, locked: Candidate | None, root: Path) -> list[str]:
        if not locked:
            return [f"{book.book_id} is new"]
        if book.book_id in self._needed and file_sha256(root / book.file_name) != locked.raw_sha256:
            return [f"{book.book_id} has been changed"]
        return []

    def fetch(
        self, source: Candidate, workspace: Workspace, usual: Callable[[Candidate], Candidate]
    ) -> Candidate:
        """Brings a source's locked bytes to the cache: from raw/, or else in the `usual` way."""
        cache, wanted = Store(workspace.cache), hashes_of(source)
        for sha256 in wanted:
            shipped = Store(workspace.root).path(sha256)
            if shipped.is_file() and file_sha256(shipped) == sha256:
                cache.put(shipped.read_bytes())
        if source.dropped or all(cache.path(sha256).exists() for sha256 in wanted):
            return source
        if source.book_id not in self._needed:
            verdict = Verdict("dropped", "locked out", "the locked build took nothing from it")
            return replace(source, verdict=verdict)
        found = usual(replace(source, raw_sha256=None, sidecar_sha256=None))
        if hashes_of(found) != wanted:
            fault = "has been changed" if found.raw_sha256 else f"is not to be had ({found.reason})"
            raise CurationError(
                f"{source.book_id} ({source.title}) {fault}: {LOCK_FILE} has it as "
                f"{source.raw_sha256}. Copy here the raw/ folder of a release made with --raw."
            )
        return replace(source, url=found.url, fetched_at=found.fetched_at)

    def check(self, build: Path) -> None:
        """Stops a build whose training bytes are not the locked ones from becoming the latest."""
        files = [
            name for name in TRAINING_FILES if file_sha256(build / name) != self.files.get(name)
        ]
        if not files:
            return
        faults, books = [], _kept_books(build)
        titles = {source.book_id: f" ({source.title})" for source in self.sources}
        for book_id in self.books | books:
            was, now = self.books.get(book_id), books.get(book_id)
            if was != now:
                fault = "is new" if not was else "is left out" if not now else "reads differently"
                if was and now and was[1] == now[1]:
                    fault = f"has moved from {was[0]} to {now[0]}"
                faults.append(f"{book_id}{titles.get(book_id, '')} {fault}")
        message = f"Build {build.name} differs from {LOCK_FILE}:{listed(faults or files)}"
        if self.code_sha256 != code_hash():
            libraries = ", ".join(f"{name} {v}" for name, v in self.library_versions.items())
            message += f"\nThe lock is from other code: bookloom {self.code_version}, {libraries}."
        raise CurationError(message)


def _public(url: str | None) -> str | None:
    """A lock is handed on, so it holds no local path."""
    return url if url and url.startswith("http") else None


def _kept_books(build: Path) -> dict[str, tuple[str, str]]:
    sql = "SELECT book_id, split, clean_sha256 FROM books WHERE status = 'kept'"
    return {book_id: (split, sha256) for book_id, split, sha256 in query(build, sql).rows}
