"""A source that a build considers: a row of the catalog, or one of the user's files."""

from dataclasses import dataclass

from cleaners.book import Verdict


@dataclass(frozen=True)
class Candidate:
    """Holds keys and facts, never text. Selection makes it, and fetching fills in its file."""

    book_id: str
    shelf: str
    title: str = ""
    authors: tuple[str, ...] = ()
    credits: str = ""  # everyone the catalog names, with years and roles
    subjects: str = ""
    language: str | None = None  # as the catalog has it
    verdict: Verdict | None = None
    rights: str | None = None
    file_name: str = ""
    raw_sha256: str | None = None
    sidecar_sha256: str | None = None  # of a metadata file that lies beside a scan
    url: str | None = None
    fetched_at: str | None = None

    @property
    def from_gutenberg(self) -> bool:
        return self.book_id.startswith("pg:")

    @property
    def status(self) -> str:
        return self.verdict.status if self.verdict else "kept"

    @property
    def reason(self) -> str | None:
        return f"{self.verdict.cause}: {self.verdict.detail}" if self.verdict else None

    @property
    def dropped(self) -> bool:
        return self.status == "dropped"


def book_order(book_id: str) -> tuple[bool, str, int]:
    """Gutenberg's books by number, then files by path, and a file's rows by number."""
    stem = book_id.rstrip("0123456789")
    return not book_id.startswith("pg:"), stem, int(book_id[len(stem) :] or -1)
