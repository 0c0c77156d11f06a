import json
import tarfile

import pytest
from typer.testing import CliRunner

from bookloom.model_commands import app


@pytest.fixture
def command(trained, monkeypatch):
    monkeypatch.chdir(trained.folder)

    def run(*words):
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


def test_a_champion_is_picked_from_the_grid_and_then_sampled_and_exported(command, trained):
    grid = command("sample", "run", "--grid", "--tokens=5", "--temperatures=0,1", "--prompt=[b]")
    assert grid.count("[b]") == 6
    assert "run:60" in next(
        s for s in command("champion", "run:60").splitlines() if "champion" in s
    )
    assert command("sample", "run", "--seed=1") == command("sample", "run:60", "--seed=1")
    assert "run:60" in command("export", "run", "--out=m.gguf")
    assert (trained.folder / "m.gguf").read_bytes().startswith(b"GGUF")


def test_pack_takes_the_recipes_settings_and_its_own_options(command, trained):
    recipe = 'name = "x"\n[[shelf]]\nname = "a"\nfiles = ["*.txt"]\n[pretrain]\nseed = 7\n'
    (trained.folder / "recipe.toml").write_text(recipe)
    command("pack", "--name=far", "--tokens=2M", "--set=dropout=0.2")
    with tarfile.open(trained.folder / "far.tar.gz") as archive:
        settings = json.load(archive.extractfile("far/job.json"))["settings"]
    assert (settings["seed"], settings["tokens"], settings["dropout"]) == (7, 2_000_000, 0.2)
