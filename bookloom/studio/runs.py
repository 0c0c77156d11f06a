"""Training runs, with their curves and samples."""

from fastapi import APIRouter, Response

from bookloom.studio.charts import chart
from bookloom.studio.desk import AtDesk
from corpus.workspace import Workspace
from training.errors import TrainingError
from training.runs import Record, Run, run_folder

router = APIRouter()

MOST_CURVES = 6  # as many colours as can be told apart


def read_runs(workspace: Workspace) -> tuple[dict[str, Record], list[str]]:
    """Newest first, and what is wrong with any that cannot be read."""
    records, faults = {}, []
    for path in sorted(workspace.runs.glob("*/run.json"), key=lambda path: -path.stat().st_mtime):
        try:
            records[path.parent.name] = Run(path.parent).record()
        except TrainingError as error:
            faults.append(str(error))
    return records, faults


@router.get("/runs")
def runs(desk: AtDesk) -> Response:
    records, faults = read_runs(desk.workspace)
    evaluations = {name: Run(desk.workspace.runs / name).evaluations() for name in records}
    # A tuned run is scored on replies, so its curve says nothing beside the others.
    base = [name for name in records if not records[name].tuning][:MOST_CURVES]
    curves = chart({name: [(e.tokens, e.val_bpb) for e in evaluations[name]] for name in base})
    return desk.page(
        "runs.html", records=records, faults=faults, evaluations=evaluations, curves=curves
    )


@router.get("/run")
def run(desk: AtDesk, name: str) -> Response:
    stored = Run(run_folder(desk.workspace.runs, name))
    record, rows = stored.record(), stored.evaluations()
    losses = {
        "validation": [(row.tokens, row.val_loss) for row in rows],
        "training": [(row.tokens, row.train_loss) for row in rows],
    }
    shelves = {
        shelf: [(row.tokens, row.shelves[shelf]) for row in rows if shelf in row.shelves]
        for shelf in list(rows[-1].shelves if rows else ())[:MOST_CURVES]
    }
    return desk.page(
        "run.html",
        run=stored,
        record=record,
        evaluations={row.step: row for row in rows},
        losses=chart(losses),
        shelves=chart(shelves),
    )
