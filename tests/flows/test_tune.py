"""The `tune` deployment, given nothing but a workspace."""

from training.pretrain import pretrain
from training.runs import Run, list_runs
from training.settings import TrainSettings

RECIPE = """
[[shelf]]
name = "mine"
files = ["typed/*.txt"]
split = "train"

[[shelf]]
name = "aside"
files = ["aside/*.txt"]
split = "val"

[tune]
tokens = 200
evaluations = 1
threads = 1
weights = { sex.female = 2 }
"""
TALK = '"Will you take basket {n}?" asked he.\n\n"I will take all {n} of them," said she.'


def test_it_mines_the_build_and_tunes_the_newest_base_model(
    served, build_workspace, prose, run_cli, tmp_path
):
    books = {
        f"{folder}/{n}.txt": f"{prose(n, 400)}\n\n{TALK.format(n=n)}\n\n{prose(n + 9, 400)}"
        for n, folder in enumerate(["typed", "typed", "aside"])
    }
    workspace = build_workspace(tmp_path, RECIPE, books)
    small = TrainSettings(layers=1, width=32, context=64, tokens=512, evaluations=1, threads=1)
    pretrain(workspace.latest, workspace.runs / "base", small, cache=workspace.cache, report=print)

    state = served.outcome(served.launch("tune/default", workspace=str(workspace.root)))

    assert state["type"] == "COMPLETED", state
    tuned = list_runs(workspace.runs)[0]
    record = tuned.record()
    assert record.started_from == f"base:{Run(workspace.runs / 'base').kept_steps()[-1]}"
    assert [(p.source, p.replies) for p in record.tuning.portions] == [("mined", 2)]
    assert record.tuning.held_out
    transcript = run_cli(workspace.root, "chat", "--tokens", 5, input="Hello\n").output
    assert transcript.startswith(f"{tuned.name}:")
    assert "You: Hello\nModel: " in transcript
