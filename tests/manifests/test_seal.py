import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization as keys
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from manifests.seal import SealError, check_seal, sign, write_seal


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sealed").mkdir()
    (tmp_path / "sealed/a.txt").write_text("one")
    write_seal(tmp_path / "sealed", "model", {"name": "é", "step": 10})
    return tmp_path / "sealed"


@pytest.mark.parametrize("name", ["seal.json", "seal.sig"])
def test_every_byte_of_the_seal_and_signature_is_checked(folder, name):
    if name == "seal.sig":
        sign(folder, Ed25519PrivateKey.from_private_bytes(bytes(32)))
    whole = (folder / name).read_bytes()
    for at in range(len(whole)):
        for other in {whole[at] ^ 1, whole[at] ^ 32, ord("\t")}:
            (folder / name).write_bytes(whole[:at] + bytes([other]) + whole[at + 1 :])
            with pytest.raises(SealError, match=name):
                check_seal(folder)


def test_a_signature_does_not_carry_over_to_a_new_seal(folder, tmp_path):
    key, public = Ed25519PrivateKey.generate(), tmp_path / "id_ed25519.pub"
    line = key.public_key().public_bytes(keys.Encoding.OpenSSH, keys.PublicFormat.OpenSSH)
    public.write_bytes(line + b" ann@laptop\r\n")
    sign(folder, key)
    (folder / ".DS_Store").write_text("left by a file manager")
    assert check_seal(folder, public).trusted
    (folder / "a.txt").write_text("two")
    write_seal(folder, "model", {})
    with pytest.raises(SealError, match="not a signature of this"):
        check_seal(folder, public)


def test_the_seal_needs_nothing_that_a_bare_machine_lacks():
    heavy = "{'duckdb', 'polars', 'cleaners', 'cryptography'}"
    code = f"import sys, manifests.seal; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-P", "-c", code], check=False).returncode == 0
