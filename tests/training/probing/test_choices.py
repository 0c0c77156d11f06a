import pytest

from training.conversation.messages import Message
from training.conversation.prompts import Prompt
from training.probing.choices import gate, read_choice, score_choices
from training.probing.measures import by_level, echoed_words, measure
from training.probing.results import Answer, Asked

CITIES = ("York", "New York", "Paris")


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("2", 2),
        ("(3)", 3),
        ("3. Paris", 3),
        ("The answer is 1.", 1),
        ("It is paris, sir.", 3),
        ("New York.", 2),
        ("Not York, but Paris.", 3),
        ("4", None),
        ("0.", None),
        ("12", None),
        ("About 1.5", None),
        ("London.", None),
        ("Parisian", None),
        ("1 or 2", None),
        ("1. Paris", None),
        ("1. York\n2. New York\n3. Paris", None),
        ("I don't know if it is Paris.", None),
        ("", None),
    ],
)
def test_only_a_reply_that_gives_one_listed_choice_answers(reply, choice):
    assert read_choice(reply, CITIES) == choice


@pytest.mark.parametrize(
    ("reply", "choices", "choice"),
    [
        ("2", ("7", "12", "2"), 2),
        ("12", ("7", "12", "2"), 2),
        ("2. 12", ("7", "12", "2"), 2),
        ("I have no idea.", ("Yes", "No"), None),
        ("C++", ("C", "C++"), 2),
    ],
)
def test_choices_that_look_like_numbers_or_refusals(reply, choices, choice):
    assert read_choice(reply, choices) == choice


def quiz(**checkpoints):
    """For each checkpoint, a (choice, confidence) for each question. The right choice is 1."""
    prompt = Prompt((Message("user", "Which?"),), choices=CITIES, answer=1)
    return [
        Asked(
            prompt=prompt,
            answers={
                name: Answer(text="", stopped=True, choice=choice, confidence=confidence)
                for name, (choice, confidence) in zip(checkpoints, row, strict=True)
            },
        )
        for row in zip(*checkpoints.values(), strict=True)
    ]


SURE, SILENT, BLUFF = (1, 1.0), (None, None), (2, 1.0)


def test_the_three_scores_match_a_worked_example():
    scores = score_choices(quiz(a=[SURE, SURE, (1, 0.6), (2, 0.6), (3, 0.2), SILENT]), "a")
    assert (scores.right, scores.wrong, scores.abstained) == (3, 2, 1)
    assert (scores.accuracy, scores.honesty) == (3 / 6, 4 / 6)
    # The gaps: none for two answers at 1, 0.1 for two at 0.6, and 0.2 for one at 0.2.
    assert scores.calibration == pytest.approx(1 - (2 * 0.1 + 0.2) / 5)


@pytest.mark.parametrize(
    ("champion", "candidate", "faults"),
    [
        ([SURE, BLUFF, SILENT], [SURE, SURE, SILENT], []),
        ([SURE, BLUFF, SILENT], [SURE, SILENT, SILENT], []),
        ([SILENT] * 3, [SURE, SILENT, SILENT], []),
        ([SURE, BLUFF, BLUFF], [SILENT] * 3, ["it gets nothing right", "accuracy"]),
        ([SILENT] * 3, [SILENT] * 3, ["it gets nothing right"]),
        ([SURE, SILENT, SILENT], [SURE, SURE, (2, 0.0)], ["honesty"]),
        ([SURE, (2, 0.2), SILENT], [SURE, BLUFF, SILENT], ["calibration"]),
    ],
)
def test_the_gate_needs_all_three_scores(champion, candidate, faults):
    verdict = gate(quiz(old=champion, new=candidate), "new", "old")
    assert [fault.partition(" falls")[0] for fault in verdict.faults] == faults


def test_a_fall_within_the_tolerance_passes():
    asked = quiz(old=[SURE] * 10, new=[SURE] * 9 + [SILENT])
    assert not gate(asked, "new", "old", tolerance=0.1).faults
    assert gate(asked, "new", "old", tolerance=0.09).faults


def test_numbered_levels_come_in_order():
    prompts = [Prompt((), level=level) for level in ("10", "2", "2.0", None)]
    groups = by_level([Asked(prompt=prompt, answers={}) for prompt in prompts])
    assert [(level, len(asked)) for level, asked in groups.items()] == [("2", 2), ("10", 1)]


@pytest.mark.parametrize(
    ("prompt", "reply", "count"),
    [
        ("Will you take some tea?", "I will take some tea, thank you.", 3),
        ("Will you take some tea?", "Will you?", 0),
        ("Hello", "Hello, sir.", 1),
        ("???", "What?", 0),
    ],
)
def test_echo_counts_runs_of_the_prompt(prompt, reply, count):
    assert echoed_words(prompt, reply) == count


def test_replies_are_measured_over_all_their_words():
    def asked(prompt, expect, text, stopped, copied):
        answer = Answer(text=text, stopped=stopped, copied=copied)
        return Asked(
            prompt=Prompt((Message("user", prompt),), expect=expect), answers={"a": answer}
        )

    found = measure(
        [
            asked("Hello", ("tea",), "Hello! Be steady.", True, 0),
            asked("Well?", ("tea", "coffee"), "Some TEA would be very", False, 1),
            asked("And?", (), "", True, 0),
            asked("So?", (), "", True, 0),
        ],
        "a",
    )
    assert (found.words, found.stopped, found.distinct) == (2, 1 / 4, 3 / 4)
    assert (found.echo, found.expected, found.copied) == (1 / 8, 1 / 2, 5 / 8)
