"""The conversations of a whole build, kept beside its manifest."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cleaners.book import Paragraph
from corpus.asking.derived import source_hash
from corpus.dialogue.books import INTERRUPTIONS, SPOKEN_KINDS, mine_book
from manifests.files import write_bytes
from manifests.reader import open_manifest

FORMAT = 1
_PARAGRAPHS = """
    SELECT n, kind, if(kept, text, ''), corpus_start FROM paragraphs WHERE book_id = ? ORDER BY n
"""


def conversations_file(build: Path) -> Path:
    """The build's `conversations.jsonl`, mined now if it is missing or the miner has changed."""
    path, stamp = build / "conversations.jsonl", build / "conversations.json"
    if not (path.is_file() and stamp.is_file() and _miner() in stamp.read_text(encoding="utf-8")):
        lines: list[bytes] = []
        counts: dict[str, Counter[str]] = {}
        for row in _rows(build):
            lines.append(json.dumps(row).encode() + b"\n")
            _count(counts.setdefault(row["split"], Counter()), row["turns"])
        write_bytes(path, b"".join(lines))
        write_bytes(
            stamp, json.dumps({"format": FORMAT, "miner": _miner(), "splits": counts}).encode()
        )
    return path


def mined_counts(build: Path) -> list[dict[str, Any]]:
    """For each split: its conversations, turns and words, and the turns of each sex."""
    stamp = conversations_file(build).with_suffix(".json")
    splits = json.loads(stamp.read_text(encoding="utf-8"))["splits"]
    return [{"split": name} | splits[name] for name in ("train", "val", "test") if name in splits]


def _count(counts: Counter[str], turns: list[dict[str, Any]]) -> None:
    sexes = [turn["sex"] for turn in turns]
    counts.update(
        conversations=1,
        turns=len(turns),
        words=sum(turn["text"].count(" ") + 1 for turn in turns),
        female_turns=sexes.count("female"),
        male_turns=sexes.count("male"),
    )


def _miner() -> str:
    return source_hash(Path(__file__).parent)


def _rows(build: Path) -> Iterator[dict[str, Any]]:
    """A document at a time, so that no conversation crosses into a book's held-out end."""
    with open_manifest(build) as manifest, (build / "documents.jsonl").open("rb") as index:
        for document in map(json.loads, index):
            inside = range(document["start"], document["end"])
            rows = manifest.execute(_PARAGRAPHS, [document["book_id"]]).fetchall()
            paragraphs = [
                Paragraph(n, 0, len(text), text)
                if kind in SPOKEN_KINDS and text and at in inside and at + len(text) <= inside.stop
                else Paragraph(n, 0, 0, "")
                for n, kind, text, at in rows
                if kind not in INTERRUPTIONS
            ]
            for turns in mine_book(paragraphs):
                yield {
                    "format": FORMAT,
                    "book_id": document["book_id"],
                    "split": document["split"],
                    "origin": document["origin"],
                    "tags": {"shelf": document["shelf"], "author": "; ".join(document["authors"])},
                    "turns": [
                        {"text": turn.text, "n": turn.n, "last_n": turn.last_n, "sex": turn.sex}
                        for turn in turns
                    ],
                }
