"""The dialogue miner on annotated novels: true replies, coverage, speakers' sex and speed.

Run as `python benchmarks/dialogue.py GOLD`. GOLD holds `score.py` and a folder for each novel of
the Project Dialogism Novel Corpus. `--peer` takes the `code` folder of the Gutenberg Dialogue
Dataset and times it too. `--fit` prints the table for corpus/dialogue/weights.py instead.
"""

import argparse
import ast
import csv
import json
import runpy
import shutil
import sys
import tempfile
import time
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from corpus.dialogue.files import book_paragraphs, mine_file
from corpus.dialogue.prose import pairs
from sources.plain_text import read_plain_text

# The rules and weights were fitted to these. Any other novel is held out.
TUNED = ("AlicesAdventuresInWonderland", "DaisyMiller", "HardTimes", "TheSignOfTheFour")
RIDGE = 1.5  # keeps the weight of a rare cue small


class Novel:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self.file = folder / "novel_text.txt"
        self.book = read_plain_text(self.file.read_text(encoding="utf-8"), verbatim=True)
        self._starts = [paragraph.start for paragraph in self.book.paragraphs]
        self._quotes: dict[int, list[dict[str, str]]] = {}
        for quote in self._table("quotation_info.csv"):
            for start, end in ast.literal_eval(quote["quoteByteSpans"]):
                for n in self._paragraphs(start, end):
                    self._quotes.setdefault(n, []).append(quote)
        people = self._table("character_info.csv")
        self.sexes = {
            row["Main Name"]: {"F": "female", "M": "male"}.get(row["Gender"]) for row in people
        }

    def quotes(self, start: int, end: int) -> list[dict[str, str]]:
        return [quote for n in self._paragraphs(start, end) for quote in self._quotes.get(n, [])]

    def _paragraphs(self, start: int, end: int) -> range:
        return range(bisect(self._starts, start) - 1, bisect(self._starts, end - 1))

    def _table(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


def forms(novel: Novel, scratch: Path) -> Iterator[tuple[str, Path]]:
    yield "tuned on" if novel.name in TUNED else "held out", novel.file
    if (single := novel.folder / "novel_text.single.txt").exists():
        yield "curly single", single
        text = single.read_text(encoding="utf-8").replace("‘", "'").replace("’", "'")
        (scratch / "straight.txt").write_text(text, encoding="utf-8")
        yield "straight single", scratch / "straight.txt"


def score(novels: list[Novel], scorer: dict[str, Any], scratch: Path) -> None:
    totals: dict[str, Counter[str]] = {}
    sexes: Counter[str] = Counter()
    out = scratch / "out.jsonl"
    print(f"{'':<32}{'pairs':>7}", *(f"{key:>13}" for key in (*scorer["VERDICTS"], "coverage")))
    for novel in novels:
        for form, file in forms(novel, scratch):
            mine_file(file, out)
            counts = scorer["score"](novel.folder, out)
            scorer["report"](f"{novel.name[:14]}, {form}", counts)
            totals.setdefault(form, Counter()).update(counts)
            if file == novel.file:
                totals.setdefault("all", Counter()).update(counts)
                sexes.update(judge_sexes(novel, out))
    for form, counts in totals.items():
        scorer["report"](form.upper(), counts)
    given = sexes["right"] + sexes["wrong"]
    print(f"A sex for {given / sexes.total():.1%} of turns, {sexes['right'] / given:.1%} right")


def judge_sexes(novel: Novel, out: Path) -> Iterator[str]:
    for line in out.read_text(encoding="utf-8").splitlines():
        for turn in json.loads(line)["turns"]:
            true = {novel.sexes.get(q["speaker"]) for q in novel.quotes(turn["start"], turn["end"])}
            if len(true) == 1 and None not in true:
                yield "none" if not turn["sex"] else "right" if turn["sex"] in true else "wrong"


def speed(files: list[Path], scratch: Path, peer: Path | None) -> None:
    """Each file once, from its bytes to its output, with nothing remembered of it."""
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    mine_file(Path(shutil.copy(__file__, scratch / "warm.txt")), scratch / "out.jsonl")  # imports
    began = time.process_time()
    for file in files:
        mine_file(file, scratch / "out.jsonl")
    ours = megabytes / (time.process_time() - began)
    print(f"{megabytes:.1f} MB at {ours:.1f} MB per CPU second")
    if peer:
        sys.path.insert(0, str(peer))
        extract = runpy.run_path(str(peer / "pipeline" / "dialog_extractor.py"))["extract_"]
        (books := scratch / "en" / "books").mkdir(parents=True)
        for n, file in enumerate(files):
            shutil.copy(file, books / f"{n}.txt")
        defaults = SimpleNamespace(dialog_gap=150, min_delimiters=150, max_books=len(files))
        began = time.process_time()
        extract(defaults, str(scratch), "en")
        theirs = megabytes / (time.process_time() - began)
        print(f"The peer: {theirs:.1f} MB per CPU second. Ours is {ours / theirs:.2f} times that.")


def fit(novels: list[Novel], scorer: dict[str, Any]) -> None:
    """Logistic regression by Newton's method, on the pairs that the miner has doubts of."""
    rows = [
        (seen, scorer["verdict"](novel.quotes(a.start, a.end), novel.quotes(b.start, b.end)))
        for novel in novels
        for a, b, seen in pairs(book_paragraphs(novel.book))
        if seen
    ]
    names = sorted({cue for seen, _ in rows for cue in seen})
    cues = np.array([[name in seen for name in names] for seen, _ in rows], float)
    replies = np.array([verdict == "reply" for _, verdict in rows], float)
    weights = np.zeros(len(names))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-cues @ weights))
        curvature = (cues.T * chance * (1 - chance)) @ cues + RIDGE * np.eye(len(names))
        weights -= np.linalg.solve(curvature, cues.T @ (chance - replies) + RIDGE * weights)
    for name, weight in zip(names, weights, strict=True):
        print(f'    "{name}": {round(weight, 1) + 0:.1f},')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--books", type=Path, nargs="+", help="time these files, and score nothing")
    arguments = parser.parse_args()
    scorer = runpy.run_path(str(arguments.gold / "score.py"))
    folders = [table.parent for table in sorted(arguments.gold.glob("*/quotation_info.csv"))]
    if arguments.fit:
        fit([Novel(folder) for folder in folders if folder.name in TUNED], scorer)
        return
    with tempfile.TemporaryDirectory() as scratch:
        files = arguments.books or [folder / "novel_text.txt" for folder in folders]
        speed(files, Path(scratch), arguments.peer)
        if not arguments.books:
            score(list(map(Novel, folders)), scorer, Path(scratch))


if __name__ == "__main__":
    main()
