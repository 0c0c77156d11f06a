"""Whole commands on a built workspace, beside grep, and whether their counts agree.

Run as `python benchmarks/asking.py WORKSPACE`. It first removes that build's index, to time it.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from corpus.asking.derived import derived_folder
from corpus.workspace import Workspace

BOOKLOOM = shlex.quote(str(Path(sys.executable).with_name("bookloom")))
PHRASES = ("bim", "séance", "Mademoiselle", "don't", "my dear", "of the", "the")
TRACED_WORDS = 200


class Timing(NamedTuple):
    seconds: float  # of CPU, with the command's children
    megabytes: int
    output: str


def timed(workspace: Workspace, command: str, tries: int = 1) -> Timing:
    """The best of so many tries."""
    timings = []
    for _ in range(tries):
        options = {"cwd": workspace.root, "env": os.environ | {"LC_ALL": "C.UTF-8"}}
        with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, **options) as process:
            output = process.stdout.read().decode()
            _, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {command}")
        timings.append(Timing(used.ru_utime + used.ru_stime, used.ru_maxrss >> 10, output))
    return min(timings)


def texts_to_trace(corpus: Path) -> dict[str, str]:
    pick = random.Random(0)
    with corpus.open("rb") as file:
        file.seek(corpus.stat().st_size // 2)
        words = file.read(100_000).decode(errors="ignore").split()[1:]
    starts = [pick.randrange(len(words) - 5) for _ in range(TRACED_WORDS // 5)]
    common = ["the", "of", "and", "to", "a", "in", "that", "it", "was", "I"]
    return {
        "a quotation": " ".join(words[:TRACED_WORDS]),
        "a patchwork": " ".join(word for start in starts for word in words[start : start + 5]),
        "only the commonest words": " ".join(pick.choices(common, k=TRACED_WORDS)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Workspace.at)
    parser.add_argument("--tries", type=int, default=3)
    arguments = parser.parse_args()
    workspace, tries = arguments.workspace, arguments.tries
    build = workspace.build()
    first = json.loads((build / "documents.jsonl").read_bytes().partition(b"\n")[0])
    words, size = (
        json.loads((build / "build.json").read_bytes())["words"],
        (build / "corpus.txt").stat().st_size,
    )
    print(f"{words:,} words, {size / 1e6:,.0f} MB. CPU seconds, the best of {tries}.")
    shutil.rmtree(derived_folder(workspace) / build.name, ignore_errors=True)

    commands = [
        ("first count, which indexes", ["count", "bim"], 1),
        ("first audit", ["audit"], 1),
        ("later audit", ["audit"], tries),
        ("why, by id", ["why", first["book_id"]], tries),
        ("why, by author", ["why", *(first["authors"][:1] or [first["title"]])], tries),
        ("sql, books", ["sql", "FROM authors LIMIT 10"], tries),
        ("sql, paragraphs", ["sql", "FROM cuts_by_kind"], tries),
    ]
    traced = texts_to_trace(build / "corpus.txt")
    commands += [(f"trace, {name}", ["trace", "--", text], tries) for name, text in traced.items()]
    for name, command, times in commands:
        timing = timed(workspace, f"{BOOKLOOM} {shlex.join(command)}", times)
        print(f"{name:<34}{timing.seconds:6.2f} s {timing.megabytes:6,} MB")

    for phrase in PHRASES:
        quoted = shlex.quote(phrase)
        ours = timed(workspace, f"{BOOKLOOM} count {quoted}", tries)
        exact = timed(workspace, f"{BOOKLOOM} count {quoted} --no-fold --format json")
        grep = timed(workspace, f"grep -oiw {quoted} latest/corpus.txt | wc -l")
        count = json.loads(exact.output)[0]["count"]
        print(
            f"count {phrase:<14}{ours.seconds:5.2f} s, grep {grep.seconds:5.2f} s, "
            f"{grep.seconds / ours.seconds:5.1f} times; {count:,} against {int(grep.output):,}"
        )


if __name__ == "__main__":
    main()
