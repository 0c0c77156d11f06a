import math
from collections import Counter

import numpy as np
import pytest

from training.batches import IGNORED, Mixture
from training.builds import read_build
from training.errors import TrainingError
from training.settings import TrainSettings
from training.tokens import build_tokenizer, build_tokens
from training.validation import Validation


def encode(space, control=None):
    build, cache = read_build(space.folder / "latest"), space.folder / "cache"
    tokenizer = build_tokenizer(build, "bpe", 400, control, cache, space.events.append)
    return tokenizer, build_tokens(build, tokenizer, control, cache, 1, space.events.append)


def test_tokens_are_cached_and_leave_out_the_test_split(space):
    tokenizer, tokens = encode(space)
    assert len(space.events) == 2
    assert np.array_equal(encode(space)[1].ids, tokens.ids)
    assert len(space.events) == 2
    assert "zzyzx" not in tokenizer.decode(tokens.ids)
    assert not any("zz" in piece for piece in tokenizer.pieces)


def test_each_epoch_draws_every_token_in_a_new_order(space):
    _, tokens = encode(space)
    group = Mixture(tokens, TrainSettings(), 16).groups["women"]
    text = Counter(np.concatenate([tokens.ids[s.start : s.end] for s in group.spans]).tolist())
    epochs = [
        np.concatenate([group.window(e * group.per_epoch + n)[1:] for n in range(group.per_epoch)])
        for e in (0, 1)
    ]
    for targets in epochs:
        assert Counter(targets.tolist()) >= text
        assert len(targets) < group.size + 16
    assert not np.array_equal(*epochs)


def test_shares_are_shares_of_the_tokens_drawn(space):
    tokenizer, tokens = encode(space)
    settings = TrainSettings(mix={"gothic": 0.75}, anneal_mix={"women": 1}, anneal=0.1)
    mixture = Mixture(tokens, settings, 32)
    main, drawn = mixture.draw({}, 40, done=0.89)
    closing, drawn = mixture.draw(drawn, 10, done=0.9)

    def gothic(windows):
        marks = ("count", "crept", "ruined", "wolves", "stair")
        return sum(any(m in tokenizer.decode(window) for m in marks) for window in windows)

    assert (gothic(main), gothic(closing)) == (30, 0)
    assert mixture.achieved(drawn) == {
        "main": {"gothic": 0.75, "women": 0.25},
        "anneal": {"gothic": 0, "women": 1},
    }


def test_a_field_can_be_weighted(space):
    mixture = Mixture(encode(space)[1], TrainSettings(mix_by="level", mix={"1": 0.9}), 16)
    assert mixture.achieved(mixture.draw({}, 20, 0.0)[1]) == {"main": {"0": 0.1, "1": 0.9}}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mix": {"gothik": 0.5}}, "gothik.*gothic, women"),
        ({"mix": {"gothic": 0.2, "women": 0.2}}, "add up to 1"),
        ({"mix_by": "colour"}, "no field 'colour'"),
    ],
)
def test_a_mix_that_cannot_be_drawn_is_refused(space, settings, cause):
    with pytest.raises(TrainingError, match=cause):
        Mixture(encode(space)[1], TrainSettings(**settings), 16)


def test_fractions_nest_whatever_the_seed(space):
    _, tokens = encode(space)

    def positions(fraction, seed):
        groups = Mixture(tokens, TrainSettings(fraction=fraction, seed=seed), 16).groups.values()
        return {n for group in groups for span in group.spans for n in range(span.start, span.end)}

    tenth, half, whole = positions(0.1, 1), positions(0.5, 2), positions(1, 3)
    assert tenth < half < whole
    assert len(half) == pytest.approx(len(whole) / 2, abs=2)


def test_every_window_opens_with_its_documents_control_line(space):
    tokenizer, tokens = encode(space, "{shelf} {level}")
    windows, _ = Mixture(tokens, TrainSettings(mix={"gothic": 1}), 32).draw({}, 20, 0.0)
    assert all(tokenizer.decode(window).startswith("gothic 0\n") for window in windows)


@pytest.mark.parametrize("control", [None, "{shelf}"])
def test_validation_scores_each_byte_of_the_text_once(space, control):
    text = "Café au lait, she wrote.\n\n" * 9
    space.build("two", [("women", "train", "She wrote a letter. " * 20), ("women", "val", text)])
    tokenizer, tokens = encode(space, control)
    validation = Validation(tokens, tokenizer, 32, budget=10**6)
    assert tokenizer.decode(validation.targets[validation.targets != IGNORED]) == text
    score = validation.score(lambda _, targets: (targets != IGNORED).sum(axis=1) * math.log(2))
    assert score.bpb == pytest.approx(len(tokenizer.encode(text)) / len(text.encode()))
    assert score.shelves == {"women": score.bpb}
