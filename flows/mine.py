"""The `mine` flow."""

from pathlib import Path

from prefect import flow

from corpus.dialogue.mining import mined_counts
from corpus.workspace import Workspace
from flows.stages import say, stage


@flow(name="mine")
def mine(workspace: Path, build: str = "latest") -> None:
    """Mines the conversations of a build, unless that is already done.

    Args:
        workspace: The folder that holds recipe.toml.
        build: The id of a build, or "latest".
    """
    mine_conversations(Workspace.at(workspace).build(build))


@stage("Mine conversations")
def mine_conversations(build: Path) -> None:
    line = "{split}: {conversations:,} conversations, {turns:,} turns, {words:,} words"
    say("\n".join(map(line.format_map, mined_counts(build))) or "The books have no conversations.")
