import math
from itertools import product

import pytest
import torch

from training.batches import IGNORED
from training.checkpoints import read_weights
from training.conversation.grades import preferences
from training.errors import TrainingError
from training.model_card import model_card
from training.tuning.dpo import Preferring, pair_pieces
from training.tuning.settings import TuneSettings


def worked(anchor):
    """Two pairs and two rows of padding, at beta 0.5. Each number is a token's loss in nats."""
    policy = torch.tensor([[1, 1], [2, 3], [4, 0], [0.5, 0.5], [0, 0], [0, 0]], requires_grad=True)
    reference = torch.tensor([[1, 2], [2, 2], [3, 0], [1, 1], [0, 0], [0, 0.0]])
    targets = torch.where(reference > 0, 7, IGNORED)
    loss = Preferring(lambda *_: reference, beta=0.5, anchor=anchor)(policy, targets, targets)
    loss.backward()
    return loss.item(), policy.grad


def test_the_loss_and_its_gradient_match_a_worked_example():
    # Margins: 0.5 * ((3 - 2) - (4 - 5)) = 1 and 0.5 * ((3 - 4) - (2 - 1)) = -1.
    # Losses: ln(1 + 1/e) = 0.313262 and ln(1 + e) = 1.313262.
    loss, gradient = worked(anchor=0)
    assert loss == pytest.approx(0.313262 + 1.313262)
    slopes = [0.134471, -0.134471, 0.365529, -0.365529, 0, 0]  # 0.5 * sigmoid(-margin)
    assert gradient[:, 0].tolist() == pytest.approx(slopes, abs=1e-6)


def test_the_anchor_adds_the_chosen_replys_loss_a_token():
    assert worked(anchor=0.1)[0] == pytest.approx(1.626524 + 0.1 * (2 / 2 + 4 / 1))


def test_both_replies_follow_one_opening_and_a_cut_off_one_has_no_stop_token(bench, template):
    bench.grade("A question too long to fit whole", "Yes", "kept")
    bench.grade("A question too long to fit whole", "Well, well", "rejected", stopped=False)
    chosen, rejected = pair_pieces(*preferences(bench.log.read()), template, 24)
    assert chosen[0][:-4] == rejected[0][:-10]
    assert chosen[0][-4:] == [*template.tokenizer.encode("Yes"), template.end]
    assert rejected[0][-10:] == template.tokenizer.encode("Well, well")
    assert (sum(chosen[1]), sum(rejected[1]), len(rejected[0])) == (4, 10, 25)


def prefer_madam(bench):
    for n, (verb, thing) in enumerate(product(["take", "see", "hide", "want"], "abcdefgh")):
        prompt = f"Will you {verb} {thing}?"
        bench.grade(prompt, ["With pleasure, madam.", "No, madam."][n % 2], "kept")
        bench.grade(prompt, ["Her sister did.", "Down the stair.", "Did she?"][n % 3], "rejected")


def test_dpo_raises_the_margin_on_pairs_that_it_never_saw(talking):
    prefer_madam(talking)
    talking.tune("liked", dpo=True, evaluations=2)
    run = talking.run("liked")
    tuning, (early, late) = run.record().tuning, (row.measures for row in run.evaluations())
    assert tuning.held_out
    assert [portion.replies for portion in tuning.portions] == [29]
    assert 0 < early["margin"] < late["margin"]
    assert late["dpo_loss"] < math.log(2)
    assert late["accuracy"] == 1
    card = model_card(run, run.kept_steps()[-1])
    assert card.index("## Supervised tuning: chat") < card.index("## DPO: liked")


def test_dpo_starts_at_ln_2_and_resumes_to_the_same_weights(talking):
    prefer_madam(talking)
    settings = {"dpo": True, "anchor": 0, "tokens": 400, "evaluations": 400}
    talking.tune("whole", **settings)
    assert talking.run("whole").evaluations()[0].train_loss == pytest.approx(math.log(2), abs=1e-4)

    def interrupt(event):
        if getattr(event, "step", 0) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        talking.tune("broken", interrupt, **settings)
    talking.tune("broken", **settings)
    whole, broken = (read_weights(talking.run(name), None)[0] for name in ("whole", "broken"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)


def test_dpo_does_not_take_the_recipes_rates_for_supervised_tuning():
    recipe = TuneSettings(learning_rate=0.02, tokens=10**6, start_from="base", beta=0.3, threads=1)
    assert recipe.override({"dpo": True, "epochs": 2}) == TuneSettings(
        dpo=True, epochs=2, beta=0.3, threads=1
    )


def test_dpo_says_what_it_lacks(talking, based):
    talking.grade("Tea?", "Yes.", "kept")
    with pytest.raises(TrainingError, match="needs a prompt with a rejected reply"):
        talking.tune(dpo=True)
    with pytest.raises(TrainingError, match="even batch"):
        talking.tune(dpo=True, batch=3)
    prefer_madam(based)
    with pytest.raises(TrainingError, match="Run `bookloom tune` first"):
        based.tune(dpo=True)
    with pytest.raises(TrainingError, match="already converses"):
        based.tune(dpo=True, start_from="run")
