from dataclasses import replace

import pytest
import torch

from training.errors import TrainingError
from training.sampling import Sampling, choose_token, load_writer, sample_grid


@pytest.mark.parametrize("temperature", [0, 1.0])
def test_cached_and_uncached_sampling_agree_beyond_the_context(trained, temperature):
    writer, sampling = load_writer(trained.run()), Sampling(90, temperature, seed=1)
    opening = writer.tokenizer.encode("She wrote")
    cached = list(writer.generate(opening, sampling))
    assert cached == list(writer.generate(opening, replace(sampling, cached=False)))
    assert len(cached) == 90


def test_a_seed_decides_the_text_and_it_streams_in_pieces(trained):
    writer, prompt = load_writer(trained.run()), "She wrote " * 40 + "a"
    pieces = list(writer.stream(prompt, Sampling(30, seed=1)))
    assert pieces[0] == prompt and len(pieces) > 5
    assert "".join(pieces) == writer.write(prompt, Sampling(30, seed=1))
    assert "".join(pieces) != writer.write(prompt, Sampling(30, seed=2))


def test_top_p_keeps_the_fewest_tokens_that_reach_it():
    logits, random = torch.tensor([0.1, 0.5, 0.1, 0.3]).log(), torch.Generator().manual_seed(0)
    sampling = Sampling(temperature=1, top_p=0.7)
    assert {choose_token(logits, [], sampling, random) for _ in range(100)} == {1, 3}


def test_the_repetition_penalty_grows_with_each_use():
    logits, sampling = (
        torch.tensor([0.6, 0.4]).log(),
        Sampling(temperature=0, repetition_penalty=1.3),
    )
    chosen = [choose_token(logits, [0] * uses, sampling, torch.Generator()) for uses in range(3)]
    assert chosen == [0, 0, 1]


def test_the_grid_has_each_checkpoint_at_each_temperature(trained):
    grid = dict(sample_grid(trained.run(), [0, 1.5], "The", Sampling(10)))
    assert list(grid) == [30, 60, 90]
    assert grid[60][0] == load_writer(trained.run(), 60).write("The", Sampling(10, 0))
    assert grid[60][0] != grid[60][1]


def test_a_control_line_steers_the_text(space):
    space.train(control="{shelf}", mix={"gothic": 0.5}, tokens=128 * 150)
    writer = load_writer(space.run())
    for shelf, own, other in (("gothic", "ruined", "letter"), ("women", "her", "ruined")):
        text = "".join(
            writer.write("", Sampling(60, seed=n, fields={"shelf": shelf})) for n in range(4)
        )
        assert text.count(own) > 3 * text.count(other)
    with pytest.raises(TrainingError, match="--field shelf="):
        writer.write("")


@pytest.mark.parametrize("bad", [{"temperature": -1}, {"top_p": 0}, {"tokens": 0}, {"seed": -1}])
def test_impossible_sampling_settings_are_refused(bad):
    with pytest.raises(TrainingError, match="must be"):
        Sampling(**bad)
