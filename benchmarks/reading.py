"""Speed of reading, language and typography over a Gutenberg mirror, beside the usual libraries.

Run as `python benchmarks/reading.py MIRROR`.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import ftfy
from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning
from langdetect.detector import Detector

from cleaners.language import judge_language, mark_foreign
from cleaners.mojibake import mend_mojibake
from cleaners.typography import lay_out_all
from sources.formats import read_books

T = TypeVar("T")
PEER_EVERY = 20  # ftfy is timed on one book in this many


class Stopwatch:
    """CPU seconds and bytes for each named pass."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.sizes: Counter[str] = Counter()

    def run(self, name: str, size: int, work: Callable[[], T]) -> T:
        start = time.process_time()
        result = work()
        self.seconds[name] = self.seconds.get(name, 0) + time.process_time() - start
        self.sizes[name] += size
        return result

    def speed(self, name: str) -> float:
        return self.sizes[name] / self.seconds[name] / 1e6


def time_text(watch: Stopwatch, path: Path, *, with_peer: bool) -> None:
    data = path.read_bytes()
    run = partial(watch.run, size=len(data))

    def passes() -> str:
        book = run("decode and split", work=lambda: next(read_books(data, path.name)))
        paragraphs = book.paragraphs
        run("mojibake", work=lambda: list(mend_mojibake(paragraphs)))
        run(
            "language",
            work=lambda: list(mark_foreign(paragraphs, judge_language(paragraphs, "en"))),
        )
        texts = [paragraph.text for paragraph in paragraphs]
        run("typography", work=lambda: lay_out_all(texts, [text[0] == " " for text in texts]))
        return book.source

    source = watch.run("all four", len(data), passes)
    if with_peer:
        watch.run("ftfy.fix_text", len(data), lambda: ftfy.fix_text(source))


def time_html(watch: Stopwatch, path: Path) -> None:
    data = path.read_bytes()
    watch.run("HTML", len(data), lambda: next(read_books(data, path.name)))
    watch.run("BeautifulSoup.get_text", len(data), lambda: BeautifulSoup(data, "lxml").get_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    arguments = parser.parse_args()
    texts = sorted(arguments.mirror.rglob("*.txt"))
    warnings.simplefilter("ignore", XMLParsedAsHTMLWarning)
    watch = Stopwatch()
    with patch.object(Detector, "append", autospec=True, side_effect=Detector.append) as append:
        for i, path in enumerate(texts):
            time_text(watch, path, with_peer=i % PEER_EVERY == 0)
    for path in sorted(arguments.mirror.rglob("*.htm*")):
        time_html(watch, path)
    for name, size in watch.sizes.items():
        print(f"{name:24} {size / 1e6:6.1f} MB {watch.speed(name):7.1f} MB per CPU second")
    print(f"all four / ftfy: {watch.speed('all four') / watch.speed('ftfy.fix_text'):.1f}")
    print(
        f"HTML / BeautifulSoup: {watch.speed('HTML') / watch.speed('BeautifulSoup.get_text'):.1f}"
    )
    detected = sum(len(call.args[1].encode()) for call in append.call_args_list)
    print(f"langdetect saw {detected / watch.sizes['all four']:.4%} of the bytes")


if __name__ == "__main__":
    main()
