"""What a build would fetch, by author, from the catalog alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import groupby

from corpus.recipe import load_recipe
from corpus.selecting import select_sources
from corpus.workspace import Workspace
from sources.candidate import Candidate
from sources.gutenberg import Gutenberg
from sources.selection import resolve_authors
from sources.store import Store

# The catalog gives no sizes. These are the means of 208 books, mostly nineteenth-century.
TYPICAL_BYTES = 520_000
BYTES_A_WORD = 5.8
MOST_AUTHORS = 300  # more than anyone lists by hand
LARGEST_AUTHORS = 50


@dataclass
class Share:
    """One author's books on one shelf. A book by two listed authors counts for the first."""

    shelf: str
    author: str
    books: int = 0
    review: int = 0
    dropped: int = 0
    missing: int = 0
    megabytes: float = 0
    words: int = 0


def plan(workspace: Workspace, refresh: bool = False) -> list[Share]:
    recipe = load_recipe(workspace.root)
    gutenberg = Gutenberg(recipe.gutenberg, workspace.root, Store(workspace.cache), refresh)
    sources = select_sources(recipe, workspace, gutenberg)
    shelves = [shelf for shelf in recipe.shelf if shelf.authors and not shelf.files]
    people = resolve_authors(shelves, gutenberg.catalog) if shelves else {}
    shares: defaultdict[str, dict[str, Share]] = defaultdict(dict)
    for shelf in recipe.shelf:
        shares[shelf.name] = {p.name: Share(shelf.name, p.name) for p in people.get(shelf.name, [])}
    listed = {shelf: set(authors) for shelf, authors in shares.items()}
    for source in sources:
        names = [name for name in source.authors if name in listed[source.shelf]] or source.authors
        author = names[0] if names else "(no author)" if source.from_gutenberg else "(files)"
        share = shares[source.shelf].setdefault(author, Share(source.shelf, author))
        if source.verdict:
            share.review += source.status == "review"
            share.dropped += source.dropped
        elif size := _size(source, workspace, gutenberg):
            share.books += 1
            share.megabytes = round(share.megabytes + size / 1e6, 2)
            share.words += round(size / BYTES_A_WORD)
        else:
            share.missing += 1
    return [share for authors in shares.values() for share in authors.values()]


def abridged(shares: Sequence[Share]) -> list[Share]:
    """A shelf that searches the catalog can have thousands of authors: its largest stand alone."""
    rows: list[Share] = []
    for shelf, group in groupby(shares, lambda share: share.shelf):
        authors = list(group)
        if len(authors) > MOST_AUTHORS:
            authors.sort(key=lambda share: -share.words)
            rest = authors[LARGEST_AUTHORS:]
            authors[LARGEST_AUTHORS:] = [_summed(shelf, f"({len(rest):,} more authors)", rest)]
        rows += authors
    return rows


def total(shares: Sequence[Share]) -> str:
    whole = _summed("", "", shares)
    return (
        f"{whole.books:,} books: about {whole.megabytes:,.0f} MB and {whole.words / 1e6:,.1f} "
        f"million words, before duplicates go. {whole.review:,} more held for review, "
        f"{whole.dropped:,} dropped, {whole.missing:,} missing."
    )


def _summed(shelf: str, author: str, shares: Sequence[Share]) -> Share:
    counts = (field.name for field in fields(Share)[2:])
    return Share(shelf, author, *(round(sum(getattr(s, n) for s in shares), 2) for n in counts))


def _size(source: Candidate, workspace: Workspace, gutenberg: Gutenberg) -> int:
    if not source.from_gutenberg:
        path = workspace.root / source.file_name
        return path.stat().st_size if path.exists() else 0
    known = gutenberg.known_size(source)
    return TYPICAL_BYTES if known is None else known
