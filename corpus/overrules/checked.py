"""Which books the editor has looked over. It is her own work, so it is kept among the grades."""

from datetime import UTC, datetime

from corpus.report.suspects import Listed
from corpus.workspace import Workspace
from training.conversation.logs import append_rows, read_appended

FORMAT = 1


class Checked:
    """A check lapses when a build changes the text without her say, or newly holds the book."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.grades / "books" / "checked.jsonl"
        last = {row["book_id"]: row for row in read_appended(self._path)[0]}
        self._checks = {book: row for book, row in last.items() if row["checked"]}

    def holds(self, book: Listed) -> bool:
        return book.book_id in self._checks and not self.lapsed(book)

    def lapsed(self, book: Listed) -> bool:
        if not (check := self._checks.get(book.book_id)):
            return False
        newly_held = book.status == "review" != check["status"]
        return newly_held or check["clean_sha256"] not in (None, book.clean_sha256)

    def mark(self, book: Listed, checked: bool, *, will_change: bool = False) -> None:
        """`will_change` if she has overruled something in it, and so expects another text."""
        row = {
            "format": FORMAT,
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "book_id": book.book_id,
            "checked": checked,
            "status": book.status,
            "clean_sha256": None if will_change else book.clean_sha256,
        }
        append_rows(self._path, row)
