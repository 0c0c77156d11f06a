import pytest

WITHOUT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
from bookloom.cli import main
main()
"""


@pytest.mark.parametrize("command", [["pretrain"], ["check-device"]])
def test_without_the_train_extra_a_command_says_what_to_install(tmp_path, run_cli, start, command):
    run_cli(tmp_path, "init")
    process = start("python", "-c", WITHOUT, "torch sentencepiece", *command, cwd=tmp_path)
    [line] = process.communicate()[0].splitlines()
    assert process.returncode == 1
    assert 'pip install ".[train]"' in line


def test_help_imports_nothing_heavy(start):
    heavy = "torch prefect polars duckdb numpy pydantic fastapi"
    process = start("python", "-c", WITHOUT, heavy, "--help")
    assert "bookloom demo" in process.communicate()[0]
    assert process.returncode == 0


def test_the_studio_needs_no_train_extra(start):
    blocking = "import sys; sys.modules.update(torch=None, sentencepiece=None, safetensors=None)"
    process = start("python", "-c", f"{blocking}; import bookloom.studio.server")
    assert process.communicate()[0] == ""
