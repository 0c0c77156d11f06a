from dataclasses import replace

import pytest
import torch

from training.errors import TrainingError
from training.model import Model
from training.plans import SIZES, choose_shape, choose_size, make_plan
from training.settings import SIZE_ALIASES, TrainSettings


@pytest.mark.parametrize(("alias", "size"), SIZE_ALIASES.items())
def test_each_size_has_the_parameters_it_is_known_by(alias, size):
    with torch.device("meta"):
        counted = sum(weight.numel() for weight in Model(SIZES[size]).parameters())
    assert counted == SIZES[size].parameters
    assert round(counted / 1e6) == int(alias[:-1])


def test_the_default_size_follows_the_corpus_and_the_device():
    sizes = [choose_size(TrainSettings(), 400_000_000, kind) for kind in ("cpu", "mps", "cuda")]
    assert sizes == ["tiny", "base", "medium"]
    assert choose_size(TrainSettings(), 30_000, "cuda") == "tiny"


def test_only_a_run_with_no_size_and_no_budget_gets_a_clock():
    def plan(**settings):
        return make_plan(TrainSettings(**settings), "tiny", SIZES["tiny"], 20_000_000, "cpu")

    assert plan().minutes < 10
    assert plan(size="tiny").minutes is None
    assert (plan(tokens=10**9).minutes, plan(tokens=10**9).tokens) == (None, 10**9)


def test_rates_reach_zero_by_whichever_budget_ends_first():
    plan = make_plan(TrainSettings(tokens=10**6, minutes=1), "tiny", SIZES["tiny"], 10**7, "cpu")
    assert plan.rate_scale(1000, plan.done(10, 60.0)) == 0
    assert plan.rate_scale(1000, plan.done(10**6, 1.0)) == 0
    assert plan.rate_scale(0, 0.0) < plan.rate_scale(1000, 0.0) == 1


def test_one_part_of_a_shape_can_be_overridden():
    shape = choose_shape(TrainSettings(layers=9), "small", 10**9)
    assert shape == replace(SIZES["small"], layers=9)
    with pytest.raises(TrainingError, match="heads"):
        choose_shape(TrainSettings(heads=5), "tiny", 10**9)


def test_repeating_a_small_text_brings_weight_decay_and_then_dropout():
    def plan(text, **settings):
        settings = TrainSettings(tokens=4 * 10**6, **settings)
        return make_plan(settings, "tiny", SIZES["tiny"], text, "cpu")

    once, often, endlessly = plan(10**7), plan(500_000), plan(1000)
    assert 0 < 5 * once.weight_decay < often.weight_decay < endlessly.weight_decay < 2
    assert (once.dropout, often.dropout, endlessly.dropout) == (0, 0, 0.1)
    assert plan(1000, start_from="first").weight_decay == 0
    assert plan(1000, weight_decay=0).weight_decay == 0
