"""Hashes of whatever can change a corpus, from which cache keys and build ids are made."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

# The subpackages of corpus only read a finished build, so a change in them must not void a cache.
_CODE = (
    "cleaners/**/[!.]*",
    "sources/**/[!.]*",
    "corpus/*.py",
    "manifests/*.sql",
    "manifests/json_rows.py",
)
_LIBRARIES = (
    "beautifulsoup4",
    "duckdb",
    "ftfy",
    "langdetect",
    "lxml",
    "polars",
    "pyspellchecker",
)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def code_hash() -> str:
    """Of the curation code, its lexicon and its libraries' versions."""
    root = Path(__file__).parent.parent
    files = {
        path.relative_to(root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for pattern in _CODE
        for path in root.glob(pattern)
        if path.is_file() and "__pycache__" not in path.parts
    }
    return digest(files, library_versions())
