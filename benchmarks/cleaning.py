"""Quality and speed of cleaning beside its peers, and what it cuts.

python benchmarks/cleaning.py speed MIRROR    every text file, from its bytes to its clean text
python benchmarks/cleaning.py quality BODIES  the folder's own score.py, on each cleaner's output
python benchmarks/cleaning.py cuts FILE...    every cut paragraph that reads as a sentence
python benchmarks/cleaning.py lines FILE...   what becomes of each line that is not a heading

`speed` and `quality` need `pip install gutenbergpy gutenberg-cleaner`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

from cleaners.book import CleanBook, Kind
from cleaners.pipeline import clean_book
from cleaners.settings import CleanSettings
from cleaners.structure.shapes import LOWER_CASE_WORD, is_display
from sources.formats import read_books
from sources.plain_text import decode

PEER_EVERY = 10  # the peers are timed on one file in this many
SENTENCE_WORDS = 15
OURS = "bookloom"


def clean(path: Path, keep: tuple[Kind, ...] = ()) -> CleanBook:
    return clean_book(next(read_books(path.read_bytes(), path.name)), CleanSettings(keep=keep))


def peers() -> dict[str, Callable[[Path], str]]:
    import nltk
    from gutenbergpy.textget import strip_headers

    # Without `preserve_line`, NLTK downloads a model to split sentences with.
    with patch.object(nltk, "word_tokenize", partial(nltk.word_tokenize, preserve_line=True)):
        from gutenberg_cleaner import super_cleaner

    def text(path: Path) -> str:
        return decode(path.read_bytes(), path.name)

    return {
        "gutenbergpy": lambda path: strip_headers(text(path).encode()).decode(),
        "gutenberg-cleaner": lambda path: super_cleaner(text(path)).replace("[deleted]", ""),
    }


def rate(cleaner: Callable[[Path], str], paths: Sequence[Path]) -> float:
    start = time.process_time()
    for path in paths:
        cleaner(path)
    return sum(path.stat().st_size for path in paths) / 1e6 / (time.process_time() - start)


def speed(folders: Sequence[Path]) -> None:
    paths = sorted(path for folder in folders for path in folder.rglob("*.txt"))
    ours = rate(lambda path: clean(path).text, paths)
    print(f"{OURS:20}{ours:6.1f} MB per CPU second, {len(paths)} files")
    for name, cleaner in peers().items():
        theirs = rate(cleaner, paths[::PEER_EVERY])
        print(f"{name:20}{theirs:6.1f} MB per CPU second; {OURS} is {ours / theirs:.1f} times that")


def quality(folders: Sequence[Path]) -> None:
    (bodies,) = folders
    cleaners = {OURS: lambda path: clean(path, (Kind.FOREIGN,)).text, **peers()}
    for name, cleaner in cleaners.items():
        with tempfile.TemporaryDirectory() as out:
            for path in bodies.glob("*.raw.txt"):
                Path(out, path.name.replace(".raw", "")).write_text(cleaner(path), encoding="utf-8")
            command = [sys.executable, "-B", str(bodies / "score.py"), str(bodies), out]
            head, *rows, _, _, overall = subprocess.check_output(command, text=True).splitlines()
        worst = max(rows, key=lambda row: int(row.split()[3]))
        print(name, head, overall, f"{worst}  loses most", sep="\n")


def cuts(paths: Sequence[Path]) -> None:
    for path in paths:
        book = clean(path)
        for n, text in enumerate(book.texts):
            is_sentence = len(LOWER_CASE_WORD.findall(text)) >= SENTENCE_WORDS
            if is_sentence and not book.kept[n] and book.kinds[n] is not Kind.LICENCE:
                print(path.name, n, book.reasons[n], text.replace("\n", " / "), sep="\t")


def lines(paths: Sequence[Path]) -> None:
    for path in paths:
        book = clean(path)
        before: Counter[Kind] = Counter()
        after: Counter[Kind] = Counter()
        for paragraph, kind, kept, text in zip(
            book.book.paragraphs, book.kinds, book.kept, book.texts, strict=True
        ):
            before[kind] += sum(not is_display(row) for row in paragraph.text.split("\n"))
            after[kind] += kept * sum(not is_display(row) for row in text.split("\n"))
        for kind, count in before.most_common():
            print(f"{path.name:14}{kind:18}{count:6} lines in the source, {after[kind]:6} kept")


def main() -> None:
    commands = {command.__name__: command for command in (speed, quality, cuts, lines)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=commands)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    commands[arguments.command](arguments.paths)


if __name__ == "__main__":
    main()
