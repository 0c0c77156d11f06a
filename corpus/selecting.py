"""Every source that a recipe asks for, from the catalog and from the user's own files."""

from collections.abc import Sequence

from cleaners.errors import CurationError
from corpus.recipe import Recipe
from corpus.workspace import Workspace
from sources.candidate import Candidate
from sources.files import select_files
from sources.gutenberg import Gutenberg
from sources.selection import select_from_catalog

MOST_NAMED = 8


def select_sources(recipe: Recipe, workspace: Workspace, gutenberg: Gutenberg) -> list[Candidate]:
    sources = select_files(recipe.shelf, workspace.root, workspace.outputs)
    if shelves := [shelf for shelf in recipe.shelf if not shelf.files]:
        sources += select_from_catalog(shelves, gutenberg.catalog, recipe.language)
    if not sources:
        raise CurationError(
            "The recipe selects no books: the catalog has none that are by its authors "
            "and within its shelves' limits."
        )
    if all(source.verdict for source in sources):
        raise nothing_kept("The recipe selects no books to keep", sources)
    return sources


def nothing_kept(headline: str, books: Sequence[Candidate]) -> CurationError:
    out = [f"\n  {b.book_id} {b.title}: {b.verdict.status}, {b.reason}" for b in books if b.verdict]
    more = f"\n  and {len(out) - MOST_NAMED:,} more" if len(out) > MOST_NAMED else ""
    return CurationError(f"{headline}:{''.join(out[:MOST_NAMED])}{more}")
