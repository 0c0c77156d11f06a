"""bookloom: from a list of authors to a traceable corpus and a small language model.

`bookloom.Corpus("my-workspace")` answers questions about a build as Polars frames.
"""

from typing import TYPE_CHECKING

from cleaners.errors import CurationError

if TYPE_CHECKING:
    from bookloom.api import Corpus

__all__ = ["Corpus", "CurationError"]


def __getattr__(name: str) -> object:
    """Every command imports this package, and Polars is slow to import."""
    if name != "Corpus":
        raise AttributeError(f"module 'bookloom' has no attribute {name!r}")
    from bookloom.api import Corpus

    return Corpus
