import pytest


@pytest.fixture
def library(tmp_path, mirror, build_workspace, prose):
    story = f"CHAPTER I.\n\n{prose(1, 1200)}\n\n[Illustration: a mill]\n\nIt was _very_ late."
    mirror.add(1, "The Mill", story, by="Brontë, Ann, 1801-1870")
    mirror.add(2, "The Mill: Another Edition", prose(1, 1100), by="Brontë, Ann, 1801-1870")
    mirror.add(3, "Joint Work", prose(3, 300), by="Brontë, Ann, 1801-1870; Oak, Olive")
    mirror.add(4, "Far Away", prose(4, 300), by="Oak, Olive")
    mirror.add(5, "The Orchard", prose(5, 300), by="Brontë, Ann, 1801-1870")
    own = '[[shelf]]\nname = "mine"\nfiles = "typed/*.txt"\n'
    recipe = mirror.recipe('authors = ["Ann Bronte"]') + own
    return build_workspace(tmp_path / "w", recipe, {"typed/diary.txt": prose(6, 400)})


def test_why_finds_a_book_by_any_of_its_names(library, answer, run_cli):
    for asked, ids in {
        "1": ["pg:1"],
        "PG:1": ["pg:1"],
        "https://example.org/ebooks/5": ["pg:5"],
        "orchard": ["pg:5"],
        "orchard by bronte": ["pg:5"],
        "the mill": ["pg:1", "pg:2"],
        "Miss Bronte": ["pg:1", "pg:5", "pg:2", "pg:3"],
        "./typed/diary.txt": ["file:typed/diary.txt"],
        "diary.txt": ["file:typed/diary.txt"],
    }.items():
        assert [book["book_id"] for book in answer(library, "why", asked)] == ids, asked
    assert "4 books, of which 2 are in" in run_cli(library.root, "why", "Ann", "Bronte").output
    missed = run_cli(library.root, "why", "The Orchad'; --")
    assert missed.exit_code == 1
    assert "The nearest: The Orchard" in missed.output


def test_why_tells_what_became_of_a_book(library, answer, run_cli):
    [kept], [twin], [held], [other] = (answer(library, "why", n) for n in (1, 2, 3, "far away"))
    assert (kept["status"], kept["url"][-7:], len(kept["raw_sha256"])) == ("kept", "pg1.txt", 64)
    assert {cut["kind"] for cut in kept["cuts"]} == {"licence", "heading", "caption"}
    assert ("_", "", 2) in [(c["before"], c["after"], c["times"]) for c in kept["changes"]]
    assert (kept["overlaps"][0]["outcome"], twin["overlaps"][0]["outcome"]) == (
        "other dropped",
        "dropped",
    )
    assert {cut["kind"] for cut in twin["cuts"]} == {"licence"}
    assert "Olive Oak" in held["reason"]
    assert (other["book_id"], other["status"]) == ("pg:4", "not selected")
    page = run_cli(library.root, "why", "the mill").output
    assert all(part in page for part in ("In: shelf", "Out: duplicate", "a mill", '"_" removed'))


def test_diff_gives_settings_books_and_paragraphs(library, build_workspace, answer, run_cli):
    assert "no other build" in run_cli(library.root, "diff").output
    first, diary = library.build().name, (library.root / "typed/diary.txt").read_text()
    recipe = library.recipe.read_text().replace('Bronte"]', 'Bronte"]\ninclude = 3\nexclude = 5')
    old = diary.split("\n\n")
    new = [
        "She began her diary again on the first of the month.",
        *old[:2],
        old[2] + " Amen.",
        *old[3:],
    ]
    files = {"typed/diary.txt": "\n\n".join(new)}
    build_workspace(library.root, f'{recipe}[[clean.rule]]\ncut = "very late"\n', files)

    found = answer(library, "diff", first[:6], "latest")
    assert found == answer(library, "diff")
    assert [each["key"] for each in found["settings"]] == [
        "shelf.a.include",
        "shelf.a.exclude.pg:5",
        "clean.rule",
    ]
    changes = {book["book_id"]: book["change"] for book in found["books"]}
    assert {"pg:1": "changed", "pg:3": "added", "pg:5": "removed"}.items() <= changes.items()
    assert [(p["before"], p["after"], p["reason"]) for p in found["paragraphs"]] == [
        (None, new[0], None),
        (old[2], new[3], None),
        ("It was very late.", None, "the recipe cuts /very late/"),
    ]
    assert answer(library, "diff", "latest", first)["words"] == -found["words"] != 0
    assert answer(library, "diff", "--paragraphs", 0)["paragraph_count"] == 3
    assert "Amen." in run_cli(library.root, "diff").output
    assert "the same settings" in run_cli(library.root, "diff", first, first).output
