"""Signing keys: Ed25519, in the files that OpenSSL or ssh-keygen write."""

import os
from collections.abc import Callable
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from cleaners.errors import CurationError
from manifests.seal import fingerprint


def make_key(path: Path, passphrase: str = "") -> tuple[Path, str]:
    """Writes a private key that only its owner can read. Gives its public half and fingerprint."""
    public = path.with_name(f"{path.name}.pub")
    if taken := next((each for each in (path, public) if each.exists()), None):
        raise CurationError(f"{taken} exists, and a key is never replaced. Choose another name.")
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    secrecy: serialization.KeySerializationEncryption = serialization.NoEncryption()
    if passphrase:
        secrecy = serialization.BestAvailableEncryption(passphrase.encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, secrecy))
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    public.write_bytes(key.public_key().public_bytes(pem, form))
    return public, fingerprint(key.public_key().public_bytes_raw())


def read_key(path: Path, passphrase: Callable[[], str]) -> Ed25519PrivateKey:
    """`passphrase` is asked for only if the key has one."""
    data = path.read_bytes()
    ssh = b"OPENSSH PRIVATE KEY" in data
    load = serialization.load_ssh_private_key if ssh else serialization.load_pem_private_key
    try:
        try:
            key = load(data, None)
        except TypeError:
            key = load(data, passphrase().encode())
    except UnsupportedAlgorithm as error:
        raise CurationError(f"{path} cannot be used: {error}.") from None
    except (ValueError, TypeError):
        raise CurationError(
            f"{path} is not a private key, or the passphrase is wrong. `bookloom keygen` makes one."
        ) from None
    if not isinstance(key, Ed25519PrivateKey):
        raise CurationError(f"{path} is not an Ed25519 key. `bookloom keygen` makes one.")
    return key
