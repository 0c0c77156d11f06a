"""The commands' answers as Polars frames, with the columns of their JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import duckdb
import polars as pl

from cleaners.errors import CurationError
from corpus.asking import comparing, naming, phrases, reasons, tracing
from corpus.asking.audit import audit
from corpus.asking.findings import Finding
from corpus.asking.sql import ready_for
from corpus.asking.word_index import Index, open_index
from corpus.workspace import Workspace
from training.errors import TrainingError

_SCALARS = {str: pl.String(), int: pl.Int64(), float: pl.Float64(), Any: pl.String()}


@dataclass(frozen=True)
class Difference:
    settings: pl.DataFrame  # `before` and `after` are JSON
    books: pl.DataFrame
    paragraphs: pl.DataFrame


class Corpus:
    """One build of a workspace: `latest` as it is now, an id, or a release's folder."""

    def __init__(self, workspace: str | Path = ".", build: str = "latest") -> None:
        self._workspace = Workspace.at(workspace)
        self.folder = naming.build_or_release(self._workspace, build)

    def __repr__(self) -> str:
        return f"Corpus({str(self._workspace.root)!r}, {self.folder.name!r})"

    @cached_property
    def _index(self) -> Index:
        return open_index(self._workspace, self.folder)

    def sql(self, query: str, *parameters: object) -> pl.DataFrame:
        """Each `?` in the query takes the next parameter."""
        with ready_for(self.folder, query) as manifest:
            try:
                rows = manifest.sql(query, params=parameters or None)
                # The projection renames columns that a join has given one name.
                return pl.DataFrame(None if rows is None else rows.select("*"))
            except (duckdb.Error, pl.exceptions.PolarsError) as error:
                raise CurationError(str(error)) from None

    def why(self, book: str | int) -> pl.DataFrame:
        """A row for each book that has this id, title or author."""
        return _frame(reasons.Account, reasons.why(self._workspace, self.folder, str(book)))

    def count(
        self,
        *phrase: str,
        fold: bool = True,
        case: bool = False,
        inside: bool = False,
        lines: int = 5,
    ) -> pl.DataFrame:
        """A row a phrase."""
        matching = phrases.Matching(fold, case, inside)
        found = [phrases.search(self._index, each, matching, lines) for each in phrase]
        return _frame(phrases.Count, found)

    def trace(self, *text: str, top: int = 10, quoted: int = tracing.QUOTED) -> pl.DataFrame:
        """A row a text."""
        return _frame(
            tracing.Trace, [tracing.trace(self._index, each, top, quoted) for each in text]
        )

    def audit(self, run: str | None = None, period: int | None = None) -> pl.DataFrame:
        """A row a finding, gravest first. With a run, its tokenizer's pieces are checked too."""
        try:
            pieces = naming.of_run(self._workspace, run)[1] if run else None
        except TrainingError as error:
            raise CurationError(str(error)) from None
        return _frame(Finding, audit(self._workspace, self.folder, pieces=pieces, period=period))

    def diff(self, earlier: "str | Corpus") -> Difference:
        """From an earlier build to this one."""
        other = earlier if isinstance(earlier, Corpus) else Corpus(self._workspace.root, earlier)
        found = comparing.diff(other.folder, self.folder)
        settings = [
            comparing.SettingChange(each.key, json.dumps(each.before), json.dumps(each.after))
            for each in found.settings
        ]
        return Difference(
            _frame(comparing.SettingChange, settings),
            _frame(comparing.BookChange, found.books),
            _frame(comparing.ParagraphChange, found.paragraphs),
        )


def _frame(row: type, rows: Sequence[Any]) -> pl.DataFrame:
    """With the same columns and types, however few rows there are."""
    return pl.DataFrame(list(map(asdict, rows)), schema=_columns(row))


def _columns(row: type) -> dict[str, pl.DataType]:
    return {name: _dtype(hint) for name, hint in get_type_hints(row).items()}


def _dtype(hint: Any) -> pl.DataType:
    if get_origin(hint) is UnionType:
        return _dtype(next(each for each in get_args(hint) if each is not NoneType))
    if get_origin(hint) is list:
        return pl.List(_dtype(get_args(hint)[0]))
    return (
        pl.Struct(_columns(hint))
        if isinstance(hint, type) and is_dataclass(hint)
        else _SCALARS[hint]
    )
