import json

import pytest
import torch

from training.checkpoints import name_champion, read_weights
from training.errors import TrainingError
from training.events import Evaluation, Planned
from training.pretrain import pretrain
from training.runs import Run
from training.sampling import Sampling, load_writer
from training.settings import TrainSettings


def test_a_run_learns_and_ends_on_the_very_token_asked_for(space):
    summary = space.train(tokens=5001)
    rows = [json.loads(row) for row in (space.run() / "metrics.jsonl").read_text().splitlines()]
    assert summary.tokens == rows[-1]["tokens"] == 5001
    assert {"step", "tokens", "seconds", "val_loss", "val_bpb"} <= set(rows[0])
    assert rows[-1]["val_bpb"] < 0.8 * rows[0]["val_bpb"]
    assert set(summary.shelves) == {"women", "gothic"}
    assert sum(summary.shares["main"].values()) == pytest.approx(1)
    kinds = [type(event) for event in space.events]
    assert kinds.index(Planned) < kinds.index(Evaluation)
    assert all("\n" not in str(event) for event in space.events)


def test_a_phrase_can_be_overfitted(space):
    phrase = "Reader, I married him. A quiet wedding we had. "
    space.build("two", [("women", "train", phrase * 30), ("women", "val", phrase * 2)])
    space.train(tokenizer="char", tokens=128 * 120)
    written = load_writer(space.run()).write("Reader, I", Sampling(85, temperature=0))
    assert written == phrase * 2


def test_defaults_cope_with_a_corpus_shorter_than_a_window(space):
    space.build("two", [("women", "train", "A very short tale."), ("women", "val", "Ends.")])
    summary = pretrain(
        space.folder / "latest", space.run(), TrainSettings(), cache=space.folder, report=print
    )
    assert summary.steps > 0 and 0 < summary.val_bpb < 30


def test_a_time_budget_ends_the_run_with_an_evaluation(space):
    summary = space.train(tokens=10**9, minutes=1e-9)
    assert (summary.steps, len(Run(space.run()).evaluations())) == (1, 1)


def test_the_micro_batch_does_not_change_the_result(space):
    space.train("whole", tokens=128 * 3)
    space.train("parts", tokens=128 * 3, micro_batch=3)
    whole, parts = space.final_weights("whole"), space.final_weights("parts")
    torch.testing.assert_close(whole, parts, atol=1e-3, rtol=0)


def test_a_finished_run_says_so_and_is_left_alone(trained):
    before = (trained.run() / "metrics.jsonl").read_bytes()
    summary = trained.train(tokens=128 * 90, save_minutes=9)
    assert "already finished" in str(summary)
    assert (trained.run() / "metrics.jsonl").read_bytes() == before


def test_changed_settings_under_an_old_name_are_refused(trained):
    with pytest.raises(TrainingError, match="seed was 0 and is now 1"):
        trained.train(tokens=128 * 90, seed=1)


def test_a_new_run_starts_from_any_checkpoint_even_on_another_build(trained):
    trained.build("two", [("women", "train", "Other words. " * 50), ("women", "val", "Words.")])
    trained.train("next", start_from="run:60", tokens=1, learning_rate=1e-9, embedding_rate=1e-9)
    parent, child = Run(trained.run()), Run(trained.run("next"))
    torch.testing.assert_close(trained.final_weights("next"), read_weights(parent, 60)[0])
    assert child.tokenizer().model == parent.tokenizer().model
    assert (child.record().started_from, child.record().build_id) == ("run:60", "two")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"start_from": "run:7"}, "It has: 30, 60, 90"),
        ({"start_from": "run:last"}, "whole number"),
        ({"start_from": "rum"}, "The runs there: run"),
        ({"start_from": "run", "width": 64}, "`width` cannot change"),
        ({"start_from": "run", "tokenizer": "char"}, "`tokenizer` cannot change"),
        ({"control": "{colour}"}, "no field 'colour'"),
        ({"width": 2**16, "layers": 999}, "does not fit"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_leaves_its_name_free(trained, changes, cause):
    with pytest.raises(TrainingError, match=cause):
        trained.train("next", **changes)
    assert not trained.run("next").exists()


def test_the_champion_becomes_the_default_checkpoint(trained):
    assert load_writer(trained.run()).step == 90
    name_champion(Run(trained.run()), 30)
    assert load_writer(trained.run()).step == 30


def test_a_second_trainer_is_turned_away(space):
    with Run(space.run()).locked(), pytest.raises(TrainingError, match="another process"):
        space.train()


def test_a_truncated_corpus_is_refused(space):
    (space.folder / "latest" / "corpus.txt").write_text("cut off")
    with pytest.raises(TrainingError, match="cut short"):
        space.train()


def test_a_run_from_a_later_version_is_refused(trained):
    (trained.run() / "run.json").write_text('{"format": 2}')
    with pytest.raises(TrainingError, match="format 2"):
        load_writer(trained.run())
