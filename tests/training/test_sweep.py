import json
from xml.etree import ElementTree

from training.runs import Run
from training.sweep import sweep


def test_a_sweep_shares_one_tokenizer_and_plots_loss_against_data(space):
    def run_sweep():
        build, settings = space.folder / "latest", space.settings(tokens=128 * 60)
        return sweep(
            build, space.run("more"), settings, [1, 0.02], cache=space.folder, report=print
        )

    small, whole = points = run_sweep()
    assert small.train_tokens < whole.train_tokens / 40
    assert small.val_loss > whole.val_loss
    assert len({Run(space.run(point.run)).tokenizer().digest for point in points}) == 1
    assert len(json.loads((space.run("more") / "sweep.json").read_text())["points"]) == 2
    assert len(ElementTree.parse(space.run("more") / "sweep.svg").findall("{*}circle")) == 2
    space.build("two")
    assert run_sweep() == points
