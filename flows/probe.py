"""The `probe` flow."""

from pathlib import Path
from typing import Any

from prefect import flow

from corpus.workspace import Workspace
from flows.artifacts import MOST_ROWS
from flows.launch import require_training
from flows.progress import Page
from flows.stages import say, stage
from manifests.markdown import plain, table
from training.errors import TrainingError
from training.probing.tables import left_out_note, reply_tables, score_tables


@flow(name="probe")
def probe(
    workspace: Path,
    checkpoints: list[str] | None = None,
    prompts: str | None = None,
    champion: str | None = None,
    tolerance: float = 0.0,
    all_steps: bool = False,
    keep_seen: bool = False,
) -> str:
    """Puts the same prompts to several checkpoints, and keeps their scores.

    Args:
        workspace: The folder that holds recipe.toml.
        checkpoints: Each is RUN or RUN:STEP. By default, the three runs tuned last.
        prompts: A prompt file, from the workspace. By default, the greetings.
        champion: RUN or RUN:STEP. The flow fails unless the others pass the gate against it.
        tolerance: How far a score may fall at the gate.
        all_steps: Probe every checkpoint of each run.
        keep_seen: Also ask prompts that were trained or graded on.
    """
    require_training()
    place = Workspace.at(workspace)
    return ask_and_score(
        place,
        checkpoints=checkpoints or (),
        prompts=place.root / prompts if prompts else None,
        champion=champion,
        tolerance=tolerance,
        all_steps=all_steps,
        keep_seen=keep_seen,
    )


@stage("Ask and score")
def ask_and_score(workspace: Workspace, **request: Any) -> str:
    from corpus.probing.probe import Request, run_probe

    result, gates = run_probe(workspace, Request(**request), say)
    notes = list(filter(None, [*map(str, gates), left_out_note(result)]))
    tables = [
        f"## {plain(title)}\n\n{table(columns, rows[:MOST_ROWS])}"
        for title, columns, rows in (*score_tables(result), *reply_tables(result))
    ]
    Page("probe", "Scores and replies").show("\n\n".join([*map(plain, notes), *tables]))
    say("\n".join([f"Probed {', '.join(result.checkpoints)}.", *notes]))
    if failed := [str(gate) for gate in gates if gate.faults]:
        raise TrainingError("\n".join(failed))
    return result.id
