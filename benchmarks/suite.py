"""Times every command and flow on a small and a large corpus, beside the peers on the same books.

    python benchmarks/suite.py MIRROR [--megabytes 10 400] [--peers PYTHON] [--only corpus]

MIRROR is a folder of real Gutenberg books, from which recombine.py makes the corpora. PYTHON is
the interpreter of the environment that curation_peers.py describes. CPU time and memory are those
of a command with all its workers; the Prefect server's are given apart.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import requests
from recombine import BOOKS_AN_AUTHOR, make_mirror, recipe

BOOKLOOM = Path(sys.executable).with_name("bookloom")
PREFECT = BOOKLOOM.with_name("prefect")
PEER_BOOKS = {"datatrove": 5, "script": 2}  # they are too slow for all
PHRASE = "It was late in the evening when she came to the door of the house, and found it shut. "


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(name: str, folder: Path, *command: object, typed: str = "") -> Cost:
    with tempfile.TemporaryFile("w+") as log, tempfile.TemporaryFile("w+") as keys:
        print(typed, file=keys, flush=True)
        keys.seek(0)
        start, peak = time.monotonic(), 0
        process = psutil.Popen(map(str, command), cwd=folder, stdin=keys, stdout=log, stderr=log)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(min(0.2, 0.005 + (time.monotonic() - start) / 50))
        _, status, usage = ended
        if status:
            log.seek(0)
            sys.exit(f"{name} failed:\n{log.read()[-2000:]}")
    cost = Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)
    print(f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:,.0f} |", flush=True)
    return cost


@contextmanager
def serving(name: str, folder: Path, *command: str) -> Iterator[psutil.Process]:
    """Times a server until it has given its first page."""
    start, log = time.monotonic(), folder / f"{command[0]}.log"
    with log.open("w") as out:
        server = psutil.Popen([BOOKLOOM, *command], cwd=folder, stdout=out, stderr=out)
    try:
        while "Ctrl-C" not in log.read_text():
            if server.poll() is not None:
                sys.exit(f"{name} failed:\n{log.read_text()[-2000:]}")
            time.sleep(0.05)
        requests.get(re.findall(r"http://[\d.:]+\d", log.read_text())[0]).raise_for_status()
        memory = sum(member.memory_info().rss for member in [server, *server.children()]) / 1e6
        print(f"| {name} | {time.monotonic() - start:.2f} | {cpu(server):.2f} | {memory:.0f} |")
        yield server
    finally:
        server.terminate()
        server.wait()


def cpu(process: psutil.Process) -> float:
    return sum(sum(member.cpu_times()[:2]) for member in [process, *process.children()])


def time_builds(folder: Path, books: Sequence[Path], up: psutil.Process) -> tuple[str, float]:
    """Gives a line about the cold build, and its megabytes a CPU second."""
    authors = -(-len(books) // BOOKS_AN_AUTHOR)
    size = sum(book.stat().st_size for book in books[: (authors - 1) * BOOKS_AN_AUTHOR]) / 1e6
    empty_flow = "from prefect import flow, task; flow(lambda: task(lambda: None)())()"
    start_up = measure("an empty Prefect flow", folder, sys.executable, "-c", empty_flow).cpu
    before = cpu(up)
    cold = measure(f"`build`, cold, {size:,.0f} MB", folder, BOOKLOOM, "build")
    serving = cpu(up) - before
    measure("`build`, nothing changed", folder, BOOKLOOM, "build")
    (folder / "recipe.toml").write_text(recipe(Path("mirror"), authors))
    measure(f"`build`, one author added, {len(books):,} books", folder, BOOKLOOM, "build")
    speed = size / (cold.cpu - start_up)
    line = f"Cold build: {speed:.2f} MB per CPU second, without Prefect's start-up"
    return f"{line} and its server's {serving:.1f} CPU s.", speed


def time_whole_catalog(mirror: Path) -> None:
    """Plans against the real mirror's catalog, and the commands that need no corpus."""
    print("\n| the whole catalog | wall s | CPU s | peak MB |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder, table = Path(name), f"[gutenberg]\nmirror = {json.dumps(str(mirror.resolve()))}"
        measure("`--help`", folder, BOOKLOOM, "--help")
        measure("`init --full`", folder, BOOKLOOM, "init", "--full")
        starter = (folder / "recipe.toml").read_text("utf-8").replace("[gutenberg]", table, 1)
        search = f'{table}\n[[shelf]]\nname = "all"\nsubjects = ["fiction"]\ndied = [1800, 1920]\n'
        for detail, text in (("the full starter", starter), ("a shelf of all fiction", search)):
            (folder / "recipe.toml").write_text(text, "utf-8")
            measure(f"`plan`, {detail}", folder, BOOKLOOM, "plan")
        measure("`keygen`", folder, BOOKLOOM, "keygen", "key")


def time_deployments(folder: Path, models: bool) -> None:
    """Only their wall time means much: the work is done in a process of `bookloom up`."""
    runs = {"build-corpus": [], "mine": []}
    with_models = {
        "pretrain": ["name=served", "size=tiny", "tokens=20k", 'settings={"val_tokens": "2k"}'],
        "tune": ["name=served-talk", "start_from=served", "tokens=5k"],
        "probe": ['checkpoints=["talk"]', "prompts=prompts.txt"],
    }
    for flow, parameters in (runs | with_models if models else runs).items():
        options = [word for parameter in parameters for word in ("-p", parameter)]
        command = [PREFECT, "deployment", "run", f"{flow}/default", "--watch", *options]
        measure(f"deployment `{flow}`", folder, *command)


def time_commands(folder: Path, book: Path, models: bool) -> None:
    first = min((folder / "builds").iterdir(), key=lambda build: build.stat().st_mtime).name
    (folder / "rows.jsonl").write_text(json.dumps({"text": book.read_text("utf-8")}))
    (folder / "prompts.txt").write_text("Hello\nGood morning.\nWho are you?\n")
    small = ("--size", "tiny", "--tokens", "20k", "--set", "val_tokens=2k")
    commands: list[tuple[str, Sequence[object]]] = [
        ("", ["plan"]),
        ("", ["sql", "FROM funnel"]),
        ("", ["why", "1"]),
        (", first use", ["count", "garden gate"]),
        ("", ["count", "morning"]),
        (", 200 words", ["trace", PHRASE * 10]),
        ("", ["audit"]),
        ("", ["diff", first, "latest"]),
        (", one book", ["clean", book, "--out", "cleaned"]),
        (", one book", ["repair", "rows.jsonl", "--field", "text", "--out", "repaired.jsonl"]),
        (", one book", ["dialogue", book, "--out", "said.jsonl"]),
        ("", ["release"]),
        ("", ["verify"]),
        ("", ["mine"]),
        ("", ["gc"]),
    ]
    with_models: list[tuple[str, Sequence[object]]] = [
        (", 20k tokens", ["pretrain", "--name", "base", *small]),
        ("", ["sample", "base"]),
        ("", ["champion", "base"]),
        (" to hf", ["export", "base", "--format", "hf", "--out", "hf"]),
        (" to gguf", ["export", "base", "--format", "gguf", "--out", "base.gguf"]),
        ("", ["pack", "--name", "far", *small]),
        (", 20k tokens a run", ["sweep", "--name", "sweep", *small]),
        (", 5k tokens", ["tune", "--name", "talk", "--from", "base", "--tokens", "5k"]),
        (", one reply", ["chat", "talk"]),
        (", 3 prompts", ["probe", "talk", "--prompts", "prompts.txt"]),
        (" for 1 s", ["check-device", "--size", "tiny", "--seconds", "1"]),
        ("", ["demo"]),
    ]
    for detail, command in commands + with_models * models:
        typed = "Hello" if command[0] == "chat" else ""
        measure(f"`{command[0]}`{detail}", folder, BOOKLOOM, *command, typed=typed)
    time_deployments(folder, models)
    with serving("`studio`, to its first page", folder, "studio", "--port", "0"):
        pass


def peer_speed(python: Path, peer: str, books: Sequence[Path]) -> float:
    command = [python, Path(__file__).with_name("curation_peers.py"), peer, *books]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return sum(book.stat().st_size for book in books) / 1e6 / float(output.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("--megabytes", type=float, nargs="+", default=[10, 400])
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--only", choices=["build", "corpus"], help="leave out what follows")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    time_whole_catalog(options.mirror)
    for megabytes in options.megabytes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            books = make_mirror(options.mirror, folder / "mirror", megabytes, options.seed)
            all_but_one = (len(books) - 1) // BOOKS_AN_AUTHOR
            (folder / "recipe.toml").write_text(recipe(Path("mirror"), all_but_one))
            print(f"\n| {megabytes:,g} MB | wall s | CPU s | peak MB |\n| --- | --- | --- | --- |")
            with serving("`up`, first start", folder, "up") as up:
                line, ours = time_builds(folder, books, up)
                if options.only != "build":
                    time_commands(folder, books[0], models=not options.only)
            measure("`build`, nothing changed, no server up", folder, BOOKLOOM, "build")
            print(f"\n{line}")
            for peer, count in PEER_BOOKS.items() if options.peers else ():
                speed = peer_speed(options.peers, peer, books[:count])
                print(f"{peer}: {speed:.3f} MB per CPU second; we are {ours / speed:.0f} times it.")


if __name__ == "__main__":
    main()
