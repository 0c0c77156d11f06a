import random

import pytest

SHELF = '[[shelf]]\nname = "mine"\nfiles = "typed"\n'


@pytest.fixture
def build(tmp_path, build_workspace, rows):
    def build(books, recipe=SHELF):
        files = {f"{'' if '/' in n else 'typed/'}{n}.txt": text for n, text in books.items()}
        workspace = build_workspace(tmp_path, recipe, files)
        kept = rows(workspace, "SELECT title FROM books WHERE status = 'kept' ORDER BY title")
        return workspace, [title for (title,) in kept], (tmp_path / "latest/corpus.txt").read_text()

    return build


def chapters(*texts):
    return "\n\n".join(f"CHAPTER {n}.\n\n{text}" for n, text in enumerate(texts, 1))


def test_of_two_editions_the_longer_is_kept_whole(build, prose, rows):
    first = prose(1, 3000)
    revised = f"{first.replace('kettle', 'pot', 10)}\n\n{prose(2, 100)}"
    workspace, kept, corpus = build({"first": first, "revised": revised})
    assert (kept, corpus.strip()) == (["revised"], revised)
    [(book, other, share)] = rows(workspace, "SELECT book_id, other_id, share FROM duplicates")
    assert (book, other) == ("file:typed/first.txt", "file:typed/revised.txt")
    assert 0.85 < share < 1


def test_a_proofread_edition_beats_a_longer_scan(build, prose):
    scans = SHELF + '[[shelf]]\nname = "scans"\nfiles = "scans"\norigin = "scan"\n'
    assert build({"typed": prose(1, 3000), "scans/scan": prose(1, 3100)}, scans)[1] == ["typed"]


def test_volumes_and_stories_inside_a_longer_book_are_dropped(build, prose):
    parts = [prose(1, 4000), prose(2, 4000), prose(3, 1200)]
    books = {"one": parts[0], "two": parts[1], "story": parts[2], "whole": chapters(*parts)}
    _, kept, corpus = build(books)
    assert (kept, corpus.strip()) == (["whole"], "\n\n".join(parts))


def test_a_story_shared_by_two_collections_is_cut_from_one(build, prose):
    shared, ours, theirs = prose(1, 1500), prose(2, 3000), prose(3, 4000)
    _, kept, corpus = build({"ours": chapters(ours, shared), "theirs": chapters(shared, theirs)})
    assert kept == ["ours", "theirs"]
    assert corpus.strip() == "\n\n".join([ours, shared, theirs])


def test_a_quotation_and_a_books_own_repeats_stay(build, prose, rows):
    quoted = prose(1, 300)
    quoting = "\n\n".join([prose(2, 2000), quoted, prose(3, 2000), quoted])
    workspace, _, corpus = build({"source": prose(1, 5000), "quoting": quoting})
    assert corpus.count(quoted) == 3
    assert rows(workspace, "SELECT outcome FROM duplicates") == [("both kept",)]


def test_the_recipe_can_keep_a_duplicate(build, prose):
    books = {"short": prose(1, 2000), "long": prose(1, 2500)}
    recipe = SHELF + '[duplicates]\nkeep = ["file:typed/short.txt"]'
    assert build(books, recipe)[1] == ["long", "short"]


def test_a_short_piece_that_its_author_reprinted_is_cut_once(build, prose):
    piece, ours, theirs = prose(1, 200), prose(2, 3000), prose(3, 4000)
    _, _, corpus = build({"ours": chapters(ours, piece), "theirs": chapters(piece, theirs)})
    assert corpus.strip() == "\n\n".join([ours, piece, theirs])


def test_scattered_shared_sentences_cost_no_comparison_in_full(build, prose, monkeypatch):
    monkeypatch.setattr("corpus.comparisons.Text", None)
    words, pick = prose(1, 2000).lower().replace(".", "").split(), random.Random(1)
    ours, theirs = (
        [f"Then {' '.join(pick.choices(words, k=60))} again." for _ in range(400)] for _ in "ab"
    )
    theirs[::12] = ours[::-12][: len(theirs[::12])]
    assert build({"a": "\n\n".join(ours), "b": "\n\n".join(theirs)})[1] == ["a", "b"]


@pytest.mark.parametrize("best_is_dropped", [False, True])
def test_a_story_in_many_collections_is_kept_once(build, prose, best_is_dropped):
    story, novel = prose(1, 1200), prose(2, 8000)
    books = {name: chapters(prose(name, 4000), story) for name in "abc"}
    if best_is_dropped:
        books |= {"edition": chapters(novel, story), "fuller": chapters(novel, prose(3, 2000))}
    _, kept, corpus = build(books)
    assert set(kept) == set(books) - {"edition"}
    assert corpus.count(story) == 1
