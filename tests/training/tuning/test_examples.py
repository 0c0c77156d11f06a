from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from training.batches import IGNORED
from training.conversation.messages import Message
from training.tuning.courses import lay_out
from training.tuning.dialogues import Dialogue
from training.tuning.examples import Deck, Examples, draw_by_weight, pack_rows, pieces


def dialogue(*turns):
    messages = tuple(Message(*turn) for turn in turns)
    return Dialogue(messages, tuple(m.role == "assistant" for m in messages), "talk", "human")


def test_loss_falls_on_each_reply_from_its_first_token_to_its_stop_token(template):
    first = dialogue(
        ("system", "S"), ("user", "Hi"), ("assistant", "Yes"), ("user", "?"), ("assistant", "No")
    )
    second = dialogue(("user", "a"), ("assistant", "b"), ("user", "unanswered"))
    examples = Examples.of(p for d in (first, second) for p in pieces(d, template, 28))
    batch = lay_out(examples, [[0, 1]], 28)
    names = template.tokenizer.pieces
    assert [
        (names[read], None if target == IGNORED else names[target])
        for read, target in zip(batch.inputs[0], batch.targets[0], strict=True)
    ] == [
        ("<|endoftext|>", None),
        ("<|system|>", None),
        ("S", None),
        ("<|end|>", None),
        ("<|user|>", None),
        ("H", None),
        ("i", None),
        ("<|end|>", None),
        ("<|assistant|>", "Y"),
        ("Y", "e"),
        ("e", "s"),
        ("s", "<|end|>"),
        ("<|end|>", None),
        ("<|user|>", None),
        ("?", None),
        ("<|end|>", None),
        ("<|assistant|>", "N"),
        ("N", "o"),
        ("o", "<|end|>"),
        ("<|end|>", None),
        ("<|endoftext|>", None),
        ("<|user|>", None),
        ("a", None),
        ("<|end|>", None),
        ("<|assistant|>", "b"),
        ("b", "<|end|>"),
        ("<unk>", None),
        ("<unk>", None),
    ]


TURNS = st.tuples(
    st.sampled_from(["system", "user", "assistant"]), st.text("abc", min_size=1, max_size=60)
)


@given(st.lists(TURNS, min_size=1, max_size=7), st.integers(8, 40))
def test_however_long_a_reply_is_each_of_its_tokens_is_a_target_once(template, turns, context):
    made = list(pieces(dialogue(*turns), template, context))
    targets = [t for ids, scored in made for t, counts in zip(ids, scored, strict=True) if counts]
    replies = [template.turn(Message(*turn))[1:] for turn in turns if turn[0] == "assistant"]
    assert targets == [token for reply in replies for token in reply]
    assert all(len(ids) <= context + 1 and not scored[0] for ids, scored in made)


def test_a_reply_is_trained_after_the_very_tokens_that_chat_gives_it(template):
    talk = dialogue(("user", "One"), ("assistant", "Two"), ("user", "Three"), ("assistant", "Go"))
    [(ids, _)] = pieces(talk, template, 64)
    assert ids[:-3] == template.opening(talk.messages[:-1], 64)


@given(st.lists(st.integers(1, 20), min_size=1, max_size=60))
def test_packing_keeps_every_piece_whole_and_wastes_little(lengths):
    rows = pack_rows(range(len(lengths)), lengths, 20)
    assert sorted(n for row in rows for n in row) == list(range(len(lengths)))
    filled = sorted(sum(lengths[n] for n in row) for row in rows)
    assert filled[-1] <= 20
    assert len(rows) == 1 or filled[0] + filled[1] > 20


def test_an_epoch_draws_each_piece_as_often_as_its_weight():
    weights, random = np.array([0, 1, 2.5, 0.5]), np.random.default_rng(0)
    epochs = [Counter(draw_by_weight(weights, random).tolist()) for _ in range(200)]
    assert {(e[0], e[1], e[2], e[3]) for e in epochs} == {(0, 1, 2, 1), (0, 1, 3, 0)}


def test_a_row_follows_from_its_number_whatever_was_drawn_before():
    examples = Examples.of(([1] * n, [False] + [True] * (n - 1)) for n in range(2, 9))
    deck = Deck(examples, 9, seed=1)
    in_order = [deck.row(n) for n in range(30)]
    assert [Deck(examples, 9, seed=1).row(n) for n in range(30)] == in_order
