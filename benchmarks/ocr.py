"""OCR repair: errors removed, harm to proofread books, and speed beside a spell checker.

    python benchmarks/ocr.py DATA --models FOLDER --proofread BOOK.txt...

DATA holds the gold sets (*.jsonl), their scorer (score.py) and whole scans (scans/). FOLDER is
what `scripts.fit_ocr --leave-out` wrote, so that no book is scored with a model that has seen it.
"""

import argparse
import json
import re
import runpy
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from spellchecker import SpellChecker

from cleaners.book import Paragraph
from cleaners.language import judge_language
from cleaners.ocr.gate import damaged_parts
from cleaners.ocr.model import Model, load_model
from cleaners.ocr.repair import repair, repair_texts
from cleaners.settings import RepairSettings
from sources.formats import read_books

SETTINGS = RepairSettings()


def score_gold(data: Path, models: Path) -> None:
    scorer = runpy.run_path(str(data / "score.py"))

    def report(name: str, counts: Counter[str]) -> None:
        figures = scorer["summary"](counts)
        print(f"{name:26}{figures['reduction']:6.1f}% removed, {figures['precision']}% precision")

    for path in sorted(data.glob("*.jsonl")):
        books = defaultdict(list)
        for row in map(json.loads, path.read_bytes().splitlines()):
            books[row["doc"]].append(row)
        total = Counter[str]()
        for doc, rows in books.items():
            model, counts = Model.read(models / f"{doc}.json"), Counter[str]()
            texts = repair_texts([row["ocr"] for row in rows], SETTINGS, model=model)
            for row, text in zip(rows, texts, strict=True):
                counts.update(scorer["score"](row["ocr"], text, row["truth"])["letters"])
            report(f"  {doc}", counts)
            total.update(counts)
        report(path.stem, total)


def paragraphs_of(path: Path) -> list[Paragraph]:
    (book,) = read_books(path.read_bytes(), path.name)
    cut = {mark.n for mark in book.marks}
    return [paragraph for paragraph in book.paragraphs if paragraph.n not in cut]


def count_harm(paths: list[Path]) -> None:
    words, size, seconds, changes = 0, 0, 0.0, Counter[bool]()
    worst = 0.0, ""
    for path in paths:
        book = paragraphs_of(path)
        length = sum(len(paragraph.text.split()) for paragraph in book)
        start = time.process_time()
        damaged_parts(book, load_model())
        seconds += time.process_time() - start
        words, size = words + length, size + path.stat().st_size
        for force in (False, True):
            edits = repair(book, SETTINGS, force=force).edits
            changes[force] += len(edits)
        worst = max(worst, (1e6 * len(edits) / length, path.name))
    print(f"{len(paths)} proofread books, {words:,} words: {changes[False]} changes")
    print(f"  forced: {1e6 * changes[True] / words:.0f} a million; {worst[0]:.0f} in {worst[1]}")
    print(f"  the gate: {size / seconds / 1e6:.0f} MB per CPU second")


def time_scans(folder: Path) -> None:
    books = [paragraphs_of(path) for path in sorted(folder.iterdir())]
    books = [book for book in books if judge_language(book, "en") == "en"]
    start = time.process_time()
    repair_texts(["Tbe lexicon wiU load."], SETTINGS, force=True)
    print(f"loading the lexicon: {time.process_time() - start:.2f} CPU seconds")
    checker = SpellChecker(distance=1)
    correct = cache(lambda word: checker.correction(word) or word)
    ours = theirs = 0.0
    for book in books:
        start = time.process_time()
        repair(book, SETTINGS)
        middle = time.process_time()
        for paragraph in book:
            re.sub(r"[A-Za-z]+", lambda word: correct(word[0]), paragraph.text)
        ours, theirs = ours + middle - start, theirs + time.process_time() - middle
    size = sum(len(paragraph.text.encode()) for book in books for paragraph in book) / 1e6
    print(
        f"{len(books)} scans, {size:.1f} MB: {size / ours:.2f} MB per CPU second,"
        f" {theirs / ours:.1f} times pyspellchecker at distance 1 ({size / theirs:.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--proofread", type=Path, nargs="+")
    args = parser.parse_args()
    time_scans(args.data / "scans")
    if args.models:
        score_gold(args.data, args.models)
    if args.proofread:
        count_harm(args.proofread)


if __name__ == "__main__":
    main()
