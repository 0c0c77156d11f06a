"""Which books the editor has looked over. It is her own work, so it is kept among the grades."""

from datetime import UTC, datetime

from corpus.report.suspects import Listed
from corpus.workspace import Workspace
from training.conversation.rows import append_rows, read_appended

FORMAT = 1


class Checked:
    """A check is of one text, and lapses when a build changes that text without her say."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.grades / "books" / "checked.jsonl"
        last = {row["book_id"]: row for row in read_appended(self._path)[0]}
        self._texts = {book: row["clean_sha256"] for book, row in last.items() if row["checked"]}

    def holds(self, book: Listed) -> bool:
        return book.book_id in self._texts and not self.lapsed(book)

    def lapsed(self, book: Listed) -> bool:
        return self._texts.get(book.book_id) not in (None, book.clean_sha256)

    def mark(self, book: Listed, checked: bool, *, will_change: bool = False) -> None:
        """`will_change` if she has overruled something in it, and so expects another text."""
        row = {
            "format": FORMAT,
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "book_id": book.book_id,
            "checked": checked,
            "clean_sha256": None if will_change else book.clean_sha256,
        }
        append_rows(self._path, row)
