"""The workspace's cache of raw bytes, by SHA-256, and of what need not be asked again."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cleaners.errors import CurationError
from manifests.files import write_bytes


class DamagedCacheError(CurationError):
    """The fault is the cache's, not the book's."""


def _checksum(record: object) -> int:
    return zlib.crc32(json.dumps(record).encode())


@dataclass(frozen=True)
class Store:
    folder: Path
    records: str = "gutenberg"  # the subfolder of what is remembered

    def path(self, sha256: str) -> Path:
        return self.folder / "raw" / sha256[:2] / sha256

    def put(self, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()
        if not self._holds(sha256):
            write_bytes(self.path(sha256), data, durable=False)
        return sha256

    def get(self, sha256: str) -> bytes:
        data = self.path(sha256).read_bytes()
        if hashlib.sha256(data).hexdigest() != sha256:
            self.path(sha256).unlink()
            raise DamagedCacheError(
                f"The cached file {self.path(sha256)} was damaged, and has been removed. "
                "Build again to fetch it anew."
            )
        return data

    def remember(self, name: str, record: Mapping[str, object]) -> None:
        data = json.dumps([record, _checksum(record)]).encode()
        write_bytes(self._record_path(name), data, durable=False)

    def recall(self, name: str) -> dict[str, Any] | None:
        """What was remembered, unless it or the raw file that it names is damaged or gone."""
        record = self.record(name)
        sha256 = record and record.get("raw_sha256")
        return record if not sha256 or self._holds(sha256) else None

    def record(self, name: str) -> dict[str, Any] | None:
        """The same, without the time that it takes to check the raw file."""
        try:
            record, checksum = json.loads(self._record_path(name).read_bytes())
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return record if checksum == _checksum(record) else None

    def recall_file(self, name: str) -> bytes | None:
        """The raw file that a record names, read once, unless either is damaged or gone."""
        record = self.record(name)
        try:
            return self.get(record["raw_sha256"]) if record else None
        except (FileNotFoundError, DamagedCacheError):
            return None

    def remembered(self) -> set[str]:
        return {path.stem for path in self._record_path("").parent.glob("*.json")}

    def _holds(self, sha256: str) -> bool:
        try:
            return bool(self.get(sha256))
        except (FileNotFoundError, DamagedCacheError):
            return False

    def _record_path(self, name: str) -> Path:
        return self.folder / self.records / f"{name}.json"
