"""Builds that are killed, starved or fed a damaged cache. Each runs the flow's stages alone."""

import multiprocessing
import os
import random
import resource
import shutil
import signal
import threading
import time

import pytest

from cleaners.errors import CurationError
from corpus.building import Build
from corpus.workers import worker_pool

RECIPE = '[[shelf]]\nname = "mine"\nfiles = "typed"\n'
BUILD = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from corpus.building import Build

build = Build(Path())
with build.lock(print), ThreadPoolExecutor(1) as pool:
    for batch in build.select():
        build.fetch(batch)
        build.clean(batch, pool)
        print("cleaned a batch", flush=True)
    if build.take_stock():
        build.assemble(build.deduplicate())
    build.publish()
"""


@pytest.fixture
def books(prose):
    return lambda *numbers: {f"typed/{n}.txt": prose(n, 1500) for n in numbers}


def corpus(workspace):
    return (workspace.latest / "corpus.txt").read_bytes()


def finished(workspace):
    return {path: path.stat().st_mtime_ns for path in workspace.cache.glob("clean/*/checksum")}


def test_kill_9_loses_neither_the_last_build_nor_finished_books(
    tmp_path, build_workspace, books, start, rows
):
    expected = corpus(build_workspace(tmp_path / "unbroken", RECIPE, books(*range(30))))
    workspace = build_workspace(tmp_path / "w", RECIPE, books(0))
    good, done, pick = corpus(workspace), {}, random.Random(1)
    for name, text in books(*range(30)).items():
        (workspace.root / name).write_text(text)
    for batches in (1, 2, 3, 3):
        with start("python", "-c", BUILD, cwd=workspace.root) as process:
            for _ in range(batches):
                assert process.stdout.readline() == "cleaned a batch\n"
            time.sleep(pick.uniform(0, 0.25))
            process.kill()
        assert corpus(workspace) in (good, expected)
        assert rows(workspace, "SELECT sum(words) FROM books") == [
            (len(corpus(workspace).split()),)
        ]
        assert done.items() <= (done := finished(workspace)).items()
    assert corpus(build_workspace(workspace.root)) == expected
    assert finished(workspace) == done


@pytest.mark.parametrize(
    "pattern",
    ["raw/*/*", "gutenberg/*", "clean/*/paragraphs.parquet", "clean/*/books.json", "clean/*/runs*"],
)
def test_a_damaged_cache_file_is_made_again(tmp_path, mirror, prose, build_workspace, pattern):
    mirror.add(1, "The Mill", prose(1, 900))
    workspace = build_workspace(tmp_path / "w", mirror.recipe())
    expected, damaged = corpus(workspace), list(workspace.cache.glob(pattern))
    assert damaged
    for path in damaged:
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)
    first = workspace.build()
    shutil.rmtree(first)
    assert corpus(build_workspace(workspace.root)) == expected
    assert workspace.build() == first


@pytest.mark.parametrize("most_bytes", [2_000, 30_000, 100_000])
def test_a_disk_that_takes_no_more_leaves_the_last_build(
    tmp_path, build_workspace, books, start, most_bytes
):
    workspace = build_workspace(tmp_path, RECIPE, books(0))
    good = workspace.build()
    for name, text in books(1, 2, 3, 4).items():
        (tmp_path / name).write_text(text)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    output, _ = start("python", "-c", BUILD, cwd=tmp_path, preexec_fn=limit).communicate()
    last = output.strip().split("Traceback")[-1]
    assert "File too large" in last
    assert "OSError" in last or "CurationError" in last
    assert list(workspace.builds.iterdir()) == [good] == [workspace.build()]
    assert len(corpus(build_workspace(tmp_path)).split()) > 7000


def test_a_second_build_waits_for_the_first(tmp_path, build_workspace, books, wait_for, capsys):
    workspace = build_workspace(tmp_path, RECIPE, books(0))
    first = workspace.build()
    with Build(tmp_path).lock(print):
        second = threading.Thread(target=build_workspace, args=(tmp_path, None, books(1)))
        second.start()
        wait_for(lambda: "Waiting for another build" in capsys.readouterr().out)
        assert workspace.build() == first
    second.join()
    assert workspace.build() != first


def test_a_dead_worker_fails_the_build_and_says_how_to_go_on(tmp_path, build_workspace, books):
    build_workspace(tmp_path, RECIPE, books(0))
    (tmp_path / "typed/0.txt").write_text("Something new.")
    build = Build(tmp_path)
    [batch] = build.select()
    build.fetch(batch)
    with worker_pool(1) as pool, pytest.raises(CurationError, match="A worker process died"):
        os.kill(pool.submit(os.getpid).result(), signal.SIGKILL)
        build.clean(batch, pool)
    assert not multiprocessing.active_children()
