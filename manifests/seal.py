"""Sealing a folder: the hash of each file, an id that hashes those, and optionally a signature.

Training imports this on a bare machine, so it needs `cryptography` only to meet a signature.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

SEAL_FORMAT = 1
SEAL_FILE, SIGNATURE_FILE = "seal.json", "seal.sig"
TRUSTED_KEY = "BOOKLOOM_TRUSTED_KEY"  # the variable that names a public key's file
MOST_NAMED = 20


class SealError(Exception):
    """Its message names each file at fault."""


@dataclass(frozen=True)
class Seal:
    id: str
    kind: str
    about: dict[str, Any]
    files: dict[str, str]
    signer: str | None = None  # the fingerprint of the key that signed it
    trusted: bool = False  # whether that is a key that the user named


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_sealed(folder: Path) -> bool:
    return (folder / SEAL_FILE).exists() or (folder / SIGNATURE_FILE).exists()


def write_seal(folder: Path, kind: str, about: Mapping[str, Any]) -> Seal:
    files = {name: file_sha256(path) for name, path in _contents(folder).items()}
    seal_id, text = _laid_out(kind, about, files)
    (folder / SEAL_FILE).write_bytes(text)
    return Seal(seal_id, kind, dict(about), files)


def sign(folder: Path, key: "Ed25519PrivateKey") -> str:
    """Writes the public key and its Ed25519 signature of seal.json. Gives the key's fingerprint."""
    public = key.public_key().public_bytes_raw()
    signature = key.sign((folder / SEAL_FILE).read_bytes())
    (folder / SIGNATURE_FILE).write_bytes(_signature_text(public, signature))
    return fingerprint(public)


def fingerprint(public: bytes) -> str:
    return hashlib.sha256(public).hexdigest()[:32]


def check_seal(folder: Path, trusted_key: Path | None = None) -> Seal:
    """Recomputes every hash. With a trusted key, the folder must also be signed by that key."""
    try:
        text = (folder / SEAL_FILE).read_bytes()
        stored = json.loads(text)
        kind, about, files = stored["kind"], dict(stored["about"]), dict(stored["files"])
        seal_id, expected = _laid_out(kind, about, files)
    except FileNotFoundError:
        raise SealError(f"{folder / SEAL_FILE} is missing.") from None
    except (ValueError, KeyError, TypeError):
        raise SealError(f"{folder / SEAL_FILE} is damaged.") from None
    if text != expected:
        raise SealError(f"{folder / SEAL_FILE} has been changed, or is from a later bookloom.")
    present = _contents(folder)
    faults = [f"{name} is missing" for name in files if name not in present]
    for name, path in present.items():
        if name not in files:
            faults.append(f"{name} has been added")
        elif not path.is_file() or file_sha256(path) != files[name]:
            faults.append(f"{name} has been changed")
    if faults:
        raise SealError(f"{folder} is not as it was sealed:{listed(faults)}")
    trusted_key = trusted_key or (Path(name) if (name := os.getenv(TRUSTED_KEY, "")) else None)
    signer = _signer(folder, text)
    if trusted_key and signer != (wanted := fingerprint(_public_key(trusted_key))):
        state = f"is by key {signer}" if signer else "is missing"
        raise SealError(
            f"{folder / SIGNATURE_FILE} {state}, so nothing shows that {folder.name} comes from "
            f"the key that you trust, {wanted} ({trusted_key})."
        )
    return Seal(seal_id, kind, about, files, signer, bool(trusted_key))


def listed(faults: list[str]) -> str:
    more = [f"and {len(faults) - MOST_NAMED:,} more"] * (len(faults) > MOST_NAMED)
    return "".join(f"\n  {line}" for line in (*faults[:MOST_NAMED], *more))


def _contents(folder: Path) -> dict[str, Path]:
    """Hidden files, which git and file managers leave and no loader reads, are passed over."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in (*names, *links) if not name.startswith(".")):
            found[path.relative_to(folder).as_posix()] = path
    return {name: found[name] for name in sorted(found.keys() - {SEAL_FILE, SIGNATURE_FILE})}


def _laid_out(kind: str, about: Mapping[str, Any], files: Mapping[str, str]) -> tuple[str, bytes]:
    """The id, and the only text that seal.json may have, so that it too can be checked."""
    body = {"format": SEAL_FORMAT, "kind": kind, "about": about, "files": files}
    seal_id = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
    return seal_id, json.dumps(body | {"id": seal_id}, sort_keys=True, indent=1).encode() + b"\n"


def _signature_text(public: bytes, signature: bytes) -> bytes:
    return f"ed25519 {public.hex()} {signature.hex()}\n".encode()


def _signer(folder: Path, seal: bytes) -> str | None:
    path = folder / SIGNATURE_FILE
    if not path.exists():
        return None
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    text = path.read_bytes()
    try:
        public, signature = map(bytes.fromhex, text.decode().split()[1:])
        Ed25519PublicKey.from_public_bytes(public).verify(signature, seal)
        if text == _signature_text(public, signature):
            return fingerprint(public)
    except (ValueError, InvalidSignature):
        pass
    raise SealError(f"{path} is not a signature of this {SEAL_FILE}: one of them has been changed.")


def _public_key(path: Path) -> bytes:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    key: object = None
    try:
        data = path.read_bytes().removeprefix(b"\xef\xbb\xbf").strip()
        if data.startswith(b"ssh-"):
            key = serialization.load_ssh_public_key(data)
        else:
            key = serialization.load_pem_public_key(data)
    except OSError as error:
        raise SealError(f"The trusted key {path} cannot be read: {error.strerror}.") from None
    except (ValueError, UnsupportedAlgorithm):
        pass
    if not isinstance(key, Ed25519PublicKey):
        raise SealError(f"{path} is not an Ed25519 public key. Give the file that ends in .pub.")
    return key.public_bytes_raw()
