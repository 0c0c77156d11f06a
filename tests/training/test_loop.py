"""Each test breaks a run, resumes it, and compares it with an unbroken one."""

import signal

import pytest
import torch

from training.errors import TrainingError
from training.events import Evaluation, Planned
from training.optimizer import Optimizer
from training.runs import Run
from training.trainer import Trainer

# Everything that carries state from step to step is on.
STATEFUL = {"dropout": 0.1, "average": 0.3, "mix": {"gothic": 0.4}, "anneal_mix": {"gothic": 0.9}}


class Cancelled(BaseException):
    pass


@pytest.fixture
def cancel():
    """SIGTERM as Prefect handles it."""

    def raise_cancelled(*_):
        raise Cancelled

    previous = signal.signal(signal.SIGTERM, raise_cancelled)
    yield lambda *_: signal.raise_signal(signal.SIGTERM)
    assert signal.signal(signal.SIGTERM, previous) is raise_cancelled


def on_call(monkeypatch, owner, method, number, action):
    """Run `action` on the instance just after the method's nth call."""
    original, calls = getattr(owner, method), iter(range(1, 10**9))

    def wrapped(self, *args, **kwargs):
        result = original(self, *args, **kwargs)
        if next(calls) == number:
            action(self)
        return result

    monkeypatch.setattr(owner, method, wrapped)


def assert_resumes_exactly(space, step=None, **settings):
    space.events.clear()
    space.train(**settings)
    [planned] = [event for event in space.events if isinstance(event, Planned)]
    assert planned.resumed_step == step if step else planned.resumed_step > 0
    space.train("unbroken", **settings)
    torch.testing.assert_close(
        space.final_weights(), space.final_weights("unbroken"), atol=0, rtol=0
    )
    broken, unbroken = (Run(space.run(name)).evaluations() for name in ("run", "unbroken"))
    assert [(e.step, e.val_loss) for e in broken] == [(e.step, e.val_loss) for e in unbroken]


@pytest.mark.parametrize(
    ("owner", "method", "call", "step"),
    [
        (Trainer, "clip", 11, 10),
        (Optimizer, "_muon", 21, 11),
        (Trainer, "window_nats", 2, 16),
        (Run, "log", 1, 8),
    ],
    ids=["before the update", "inside the update", "while validating", "between two logs"],
)
def test_a_cancelled_run_resumes_to_the_same_weights(
    space, monkeypatch, cancel, owner, method, call, step
):
    on_call(monkeypatch, owner, method, call, cancel)
    with pytest.raises(Cancelled):
        space.train(**STATEFUL)
    assert_resumes_exactly(space, step, **STATEFUL)


def test_a_failure_inside_an_update_saves_no_half_step(space, monkeypatch):
    on_call(monkeypatch, Optimizer, "_muon", 21, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        space.train()
    assert_resumes_exactly(space, 8)


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_real_signal_loses_no_run(space, stop, status):
    settings = {"tokens": 128 * 100, "evaluations": 10}
    with space.launch(**settings) as process:
        lines = (line for line in process.stdout if "bits per byte" in line)
        next(lines), next(lines)
        process.send_signal(stop)
        assert ("Saved at step" in process.stdout.read()) == (stop != signal.SIGKILL)
    assert process.returncode == status
    assert_resumes_exactly(space, **settings)


def interrupt(event):
    if isinstance(event, Evaluation):
        raise KeyboardInterrupt


def test_a_run_resumes_on_its_own_build_after_a_move_and_in_another_precision(space):
    with pytest.raises(KeyboardInterrupt):
        space.train(report=interrupt)
    space.build("two", [("women", "train", "Other words. " * 50), ("women", "val", "Words.")])
    space.folder = space.folder.rename(space.folder.with_name("moved"))
    summary = space.train(precision="bf16")
    assert (summary.build_id, summary.steps) == ("one", 24)
    assert "gothic" in summary.shelves


def test_a_run_whose_build_is_gone_does_not_take_another(space):
    with pytest.raises(KeyboardInterrupt):
        space.train(report=interrupt)
    space.build("two")
    (space.folder / "builds" / "one").rename(space.folder / "elsewhere")
    with pytest.raises(TrainingError, match="trains on build one"):
        space.train()


@pytest.mark.parametrize("step", [12, 16], ids=["between saves", "just before a save"])
def test_a_non_finite_loss_leaves_the_last_checkpoint_whole(space, monkeypatch, step):
    on_call(monkeypatch, Trainer, "update", step, lambda t: t.model.embedding.data.fill_(torch.nan))
    with pytest.raises(TrainingError, match="checkpoint of step 8 is whole"):
        space.train()
    assert Run(space.run()).kept_steps() == [8]
    assert_resumes_exactly(space, 8)


def test_two_processes_stop_together_and_match_one(space):
    settings = {"tokens": 128 * 60 - 100, "evaluations": 20, "micro_batch": 1}
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    torchrun += ["--nproc-per-node=2"]
    with space.launch(launcher=torchrun, **settings) as process:
        next(line for line in process.stdout if "bits per byte" in line)
        process.terminate()
        assert "Saved at step" in process.stdout.read()
    with space.launch(launcher=torchrun, **settings) as process:
        output = process.stdout.read()
    assert process.returncode == 0
    assert "Resuming" in output and "2 x cpu" in output
    assert output.count("finished") == 1
    alone = space.train("alone", **settings)
    assert Run(space.run()).record().summary.val_loss == pytest.approx(alone.val_loss, abs=5e-3)
