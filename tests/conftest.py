import contextlib
import random

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from corpus.building import Build
from manifests.reader import query

pytest_plugins = ["fake_mirror", "processes"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PEOPLE = "the miller|her aunt|the curate|a widow|his sister|the carrier|an old soldier|the cook"
DEEDS = "carried|found|mended|painted|sold|borrowed|hid|admired|forgot|counted|washed|opened"
KINDS = "heavy|narrow|yellow|broken|plain|curious|small|wooden|faded|handsome|dusty|new"
THINGS = "basket|letter|lantern|cloak|ladder|kettle|saddle|picture|blanket|drawer|bonnet|clock"
PLACES = "garden|kitchen|market|orchard|chapel|stable|meadow|cellar|harbour|parlour|lane|mill"
TIMES = "before dawn|after supper|on Sunday|in the rain|at noon|that winter|by candle|at last"


def _prose(seed, words):
    """Paragraphs of plain English. Texts with different seeds share no passage."""
    pick = random.Random(seed)

    def clause():
        who, did, kind, thing, place, when = (
            pick.choice(part.split("|")) for part in (PEOPLE, DEEDS, KINDS, THINGS, PLACES, TIMES)
        )
        return f"{who} {did} the {kind} {thing} in the {place} {when}"

    paragraphs, count = [], 0
    while count < words:
        sentences = [f"{clause()}, and {clause()}." for _ in range(pick.randint(2, 4))]
        paragraphs.append(" ".join(sentence[0].upper() + sentence[1:] for sentence in sentences))
        count += len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)


class InProcess:
    map = staticmethod(map)


def _build_workspace(folder, recipe=None, files=None, **options):
    """The stages of `bookloom build`, in this process and without Prefect."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in ((files or {}) | ({"recipe.toml": recipe} if recipe else {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    build = Build(folder, **options)
    with build.lock(print):
        batches = build.select()
        if not build.is_latest():
            for batch in batches:
                build.fetch(batch)
                build.clean(batch, InProcess())
            if build.take_stock():
                build.assemble(build.deduplicate())
        build.publish()
    return build.workspace


def _run_cli(folder, *args, input=None):
    """A command in this process. An error for the user is in `.output`, as in a terminal."""
    from bookloom.cli import app

    with contextlib.chdir(folder):
        return CliRunner().invoke(app, list(map(str, args)), input=input, catch_exceptions=False)


@pytest.fixture(scope="session")
def prose():
    return _prose


@pytest.fixture(scope="session")
def build_workspace():
    return _build_workspace


@pytest.fixture(scope="session")
def run_cli():
    return _run_cli


@pytest.fixture(scope="session")
def rows():
    """A query's rows, from a workspace's latest build."""
    return lambda workspace, sql: query(workspace.build(), sql).rows
