"""What is still suspect in a finished corpus, gravest first."""

import json
import shutil
import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import BinaryIO

from corpus.asking.derived import derived_file, source_hash
from corpus.asking.findings import Finding
from corpus.asking.indexing import read_books, write_index
from corpus.asking.word_index import Index, open_index
from corpus.workspace import Workspace

SAMPLE_BYTES = 5 * 2**20
BLOCK_BYTES = 12_000  # about a chapter
# Each further finding of a kind counts for a third of the last, so that no kind hides the others.
REPEAT_DISCOUNT = 0.5


def audit(
    workspace: Workspace,
    build: Path,
    *,
    pieces: frozenset[str] | None = None,
    period: int | None = None,
    say: Callable[[str], object] | None = None,
) -> list[Finding]:
    """Of the whole corpus. `pieces` are a run's tokens; `period` is the last year of the books."""

    def findings() -> list[Finding]:
        return _examine(open_index(workspace, build, say), build, 1, pieces, period)

    def write(out: BinaryIO) -> None:
        out.write(json.dumps(list(map(asdict, findings()))).encode())

    if pieces or period:
        return findings()
    stored = derived_file(
        workspace, build, f"audit-{source_hash(Path(__file__).parent)}.json", write
    )
    try:
        return [Finding.from_json(row) for row in json.loads(stored.read_bytes())]
    except (ValueError, KeyError, TypeError):  # damaged
        stored.unlink(missing_ok=True)
        return findings()


def quick_audit(build: Path) -> tuple[list[Finding], float]:
    """For a build's report: the findings of a sample of fixed size, and the share sampled.

    It needs no workspace and keeps no index. Counts are scaled up to the whole corpus.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        origins = _write_sample(build, folder)
        sizes = ((place / "corpus.txt").stat().st_size for place in (folder, build))
        share = min(1.0, next(sizes) / next(sizes))
        with (folder / "index").open("wb") as out:
            write_index(folder, out)
        index = Index(folder / "index", folder)
        starts = list(origins)

        def origin(offset: int) -> int:
            start = starts[bisect_right(starts, offset) - 1]
            return origins[start] + offset - start

        return _examine(index, build, 1 / share, origin=origin), share


def _write_sample(build: Path, folder: Path) -> dict[int, int]:
    """Whole paragraphs, evenly spaced. Gives each block's offset in the corpus by its own."""
    size = (build / "corpus.txt").stat().st_size
    if size <= SAMPLE_BYTES:
        for name in ("corpus.txt", "documents.jsonl"):
            shutil.copy(build / name, folder)
        return {0: 0}
    books, origins, stride = read_books(build), {}, size * BLOCK_BYTES // SAMPLE_BYTES
    starts = [book["start"] for book in books]
    taken: dict[int, int] = {}
    with (build / "corpus.txt").open("rb") as corpus, (folder / "corpus.txt").open("wb") as sample:
        for at in range(0, size - BLOCK_BYTES, stride):
            corpus.seek(at)
            block = corpus.read(BLOCK_BYTES)
            first, last = _whole_part(block)
            origins[sample.tell()] = start = at + first
            for n in range(bisect_right(starts, start) - 1, bisect_right(starts, at + last - 1)):
                taken.setdefault(n, sample.tell() + max(0, starts[n] - start))
            sample.writelines((block[first:last], b"\n\n"))
        ends = [*list(taken.values())[1:], sample.tell()]
    rows = (
        books[n] | {"start": start, "end": end - 2}
        for (n, start), end in zip(taken.items(), ends, strict=True)
    )
    (folder / "documents.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return origins


def _whole_part(block: bytes) -> tuple[int, int]:
    """Its paragraphs; or if it lies within one, its words; or failing spaces, its characters."""
    for gap in (b"\n\n", b" "):
        first, last = block.find(gap) + len(gap), block.rfind(gap)
        if last - first > len(block) / 4:
            return first, last
    leads = [n for n, byte in enumerate(block) if not 0x80 <= byte < 0xC0]
    return leads[0], leads[-1]


def _examine(
    index: Index,
    build: Path,
    scale: float,
    pieces: frozenset[str] | None = None,
    period: int | None = None,
    origin: Callable[[int], int] = int,
) -> list[Finding]:
    from corpus.asking.checks import balance, foreign, markup, non_words, repeats
    from corpus.asking.checks.period import late_words
    from corpus.asking.checks.survey import MOST_OF_A_KIND, Survey
    from manifests.reader import open_manifest

    checks = (
        *(non_words.non_words, non_words.odd_pieces, markup.markup, repeats.repeats),
        *(foreign.foreign, balance.outliers, balance.undue_authors, late_words),
    )
    with open_manifest(build) as manifest:
        survey = Survey(index, manifest, origin, scale, pieces, period)
        found = _ranked((finding for check in checks for finding in check(survey)), MOST_OF_A_KIND)
        return [replace(f, example=f.example and survey.placed(f.example)[0]) for f in found]


def _ranked(findings: Iterable[Finding], most_of_a_kind: int) -> list[Finding]:
    earlier: Counter[str] = Counter()
    ranked = []
    for finding in sorted(findings, key=lambda each: (-each.score, each.subject)):
        if earlier[finding.kind] < most_of_a_kind:
            score = round(finding.score - REPEAT_DISCOUNT * earlier[finding.kind], 2)
            ranked.append(replace(finding, score=score))
        earlier[finding.kind] += 1
    return sorted(ranked, key=lambda each: -each.score)
