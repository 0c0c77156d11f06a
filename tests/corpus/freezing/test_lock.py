import shutil
from unittest.mock import patch

import pytest

from cleaners import pipeline
from cleaners.errors import CurationError
from corpus.freezing.lock import TRAINING_FILES


@pytest.fixture
def elsewhere(tmp_path, built, release):
    """A new workspace with what the manual says to copy from a release."""

    def elsewhere(*options):
        folder, new = release(built, *options), tmp_path / "elsewhere"
        new.mkdir()
        for name in ("recipe.toml", "recipe.lock"):
            shutil.copy(folder / name, new)
        if options:
            shutil.copytree(folder / "raw", new / "raw")
        else:
            shutil.copytree(built.root / "typed", new / "typed")
            shutil.copy(built.root / "made.txt", new)
        return new

    return elsewhere


def training_bytes(workspace):
    return [(workspace.latest / name).read_bytes() for name in TRAINING_FILES]


def test_raw_files_remake_the_corpus_with_no_mirror(built, elsewhere, mirror, build_workspace):
    folder = elsewhere("--raw")
    shutil.rmtree(mirror.folder)
    assert training_bytes(build_workspace(folder, locked=True)) == training_bytes(built)


def test_new_books_in_the_catalog_stay_out(built, elsewhere, mirror, build_workspace, prose):
    mirror.add(7, "A New Find", prose(7, 500))
    assert training_bytes(build_workspace(elsewhere(), locked=True)) == training_bytes(built)


def test_a_book_that_gutenberg_revised_is_named(elsewhere, mirror, build_workspace, prose):
    mirror.add(2, "The Orchard", prose(2, 500) + " Amen.")
    with pytest.raises(CurationError, match=r"pg:2 \(The Orchard\) has been changed"):
        build_workspace(elsewhere(), locked=True)


def test_own_files_and_settings_that_differ_are_named(built, release, build_workspace):
    with pytest.raises(CurationError, match=r"There is no recipe.lock"):
        build_workspace(built.root, locked=True)
    release(built)
    build = built.build()
    assert build_workspace(built.root, locked=True).build() == build
    files = {"typed/café.txt": "Other words.", "typed/new.txt": "More words."}
    with pytest.raises(CurationError, match=r"café.txt has been changed\n.*new.txt is new"):
        build_workspace(built.root, files=files, locked=True)
    with pytest.raises(CurationError, match=r'clean.accents was "keep" and is now "strip"'):
        build_workspace(
            built.root, f'{built.recipe.read_text()}[clean]\naccents = "strip"', locked=True
        )


def test_a_cleaner_that_now_reads_a_book_differently_is_caught(elsewhere, build_workspace):
    folder, render = elsewhere(), pipeline.render_all

    def other(*args):
        return [text.replace("so late", "too late") for text in render(*args)]

    with patch.object(pipeline, "render_all", other), pytest.raises(CurationError) as error:
        build_workspace(folder, locked=True)
    assert str(error.value).splitlines()[1:] == [
        "  pg:1 (The <b>Mill</b> | A Tale) reads differently"
    ]
    assert not (folder / "latest").exists()


def test_a_lock_cannot_name_a_file_outside_the_cache(elsewhere, build_workspace):
    lock = elsewhere() / "recipe.lock"
    lock.write_text(lock.read_text().replace('"raw_sha256": "', '"raw_sha256": "../', 1))
    with pytest.raises(CurationError, match=r"recipe.lock is damaged"):
        build_workspace(lock.parent, locked=True)
