import json
import os

from filelock import FileLock


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_gc_shows_first_and_frees_only_what_nothing_needs(
    built, build_workspace, run_cli, release, prose
):
    ids, texts = [], [prose(n, 300) for n in range(10, 14)]
    for text in texts:
        ids.append(build_workspace(built.root, files={"made.txt": text}).build().name)
        run_cli(built.root, "count", "mill")
        if len(ids) == 2:
            release(built)
    (built.root / "disk/a").mkdir(parents=True)
    built.runs.mkdir()
    (built.runs / "sweep").symlink_to(built.root / "disk")
    (built.runs / "sweep/a/run.json").write_text(json.dumps({"build_id": ids[0]}))
    built.grades.mkdir()
    (built.grades / "log.jsonl").write_text("{}")
    before, hers = (
        contents(built.root),
        [contents(f) for f in (built.runs, built.grades, built.releases)],
    )

    shown = run_cli(built.root, "gc").output
    assert f"MB  build {ids[2]}" in shown
    assert "run a was trained on it" in shown
    assert f"{ids[2]} stays" in run_cli(built.root, "gc", "--keep", 1).output
    assert contents(built.root) == before

    assert "Freed" in run_cli(built.root, "gc", "--yes").output
    assert {path.name for path in built.builds.iterdir()} == {ids[0], ids[3]}
    assert [path.name for path in (built.cache / "derived").iterdir()] == [ids[3]]
    raw = contents(built.cache / "raw").values()
    assert [text.encode() in raw for text in texts] == [True, True, False, True]
    assert [contents(f) for f in (built.runs, built.grades, built.releases)] == hers
    assert "nothing to free" in run_cli(built.root, "gc").output
    cleaned = contents(built.cache / "clean")
    assert contents(build_workspace(built.root).cache / "clean") == cleaned
    run_cli(built.root, "gc", "--all", "--yes")
    assert not contents(built.cache / "clean") | contents(built.cache / "derived")
    assert "5 of 5 books replay" in run_cli(built.root, "verify", ids[0]).output


def test_gc_stops_for_a_running_build_or_a_run_that_it_cannot_read(built, refusal):
    with FileLock(built.cache / "build.lock"):
        assert "A build is running" in refusal(built.root, "gc", "--yes")
    (built.runs / "base").mkdir(parents=True)
    (built.runs / "base/run.json").write_text("{")
    assert "run.json is damaged" in refusal(built.root, "gc", "--yes")


def test_gc_frees_what_a_killed_writer_left_but_not_what_is_being_written(built, run_cli):
    entry = next(built.cache.glob("clean/*"))
    old, new = entry / ".a.partial", entry / ".b.partial"
    for path in (old, new):
        path.write_text("half")
    os.utime(old, (0, 0))
    assert "half-written files" in run_cli(built.root, "gc", "--yes").output
    assert (old.exists(), new.exists(), (entry / "checksum").exists()) == (False, True, True)
