import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from training.conversation.grades import Grade, GradeLog, preferences, tally
from training.conversation.messages import Message
from training.conversation.seen import graded_prompts
from training.errors import TrainingError


@pytest.fixture
def log(tmp_path):
    return GradeLog(tmp_path / "grades")


def show(log, candidate, rating=None, text=None, prompt="Tea?", checkpoint="chat:1"):
    messages = (Message("user", prompt),)
    log.append(grade := Grade(messages=messages, checkpoint=checkpoint, candidate=candidate))
    if rating:
        log.append(grade.rated(rating, text))
    return grade


def test_a_new_rating_is_appended_and_an_edit_keeps_both_sides(log):
    grade = show(log, "Yes\u2028sir", "rejected")
    before = log.path.read_bytes()
    log.append(grade.rated("edited", "Yes, madam."))
    assert log.path.read_bytes().startswith(before)
    [last] = log.read()
    assert (last.rating, last.candidate, last.approved) == ("edited", "Yes\u2028sir", "Yes, madam.")


def test_a_line_torn_by_a_crash_costs_no_other_row(log):
    show(log, "One.", "kept")
    with log.path.open("ab") as file:
        file.write('{"format": 1, "candidate": "é'.encode()[:-1])
    show(log, "Two.", "kept")
    assert [grade.approved for grade in log.read()] == ["One.", "Two."]
    assert log.torn_lines == [3]


def test_writers_at_once_lose_nothing(log):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: show(GradeLog(log.path.parent), f"{n} " * 9000), range(24)))
    assert len(log.read()) == 24
    assert not log.torn_lines


def test_each_approved_reply_pairs_with_every_rejected_one_for_its_prompt(log):
    show(log, "Kept.", "kept")
    show(log, "Rough.", "edited", "Edited.")
    show(log, None, "written", "Written.")
    show(log, "Bad.", "rejected")
    show(log, "Bad.", "rejected")
    show(log, "Worse.", "rejected", checkpoint="chat:2")
    show(log, "Unrated.")
    show(log, "Elsewhere.", "rejected", prompt="Coffee?")
    assert [(p.chosen.approved, p.rejected.candidate) for p in preferences(log.read())] == [
        (chosen, rejected)
        for chosen in ("Kept.", "Edited.", "Written.")
        for rejected in ("Bad.", "Worse.")
    ]


def test_a_change_of_mind_stands_and_no_reply_is_preferred_to_itself(log):
    first = show(log, "Yes.")
    show(log, "Yes.", "kept")
    show(log, "No.", "kept")
    log.append(first.rated("rejected"))
    assert [(p.chosen.approved, p.rejected.candidate) for p in preferences(log.read())] == [
        ("No.", "Yes.")
    ]


def test_the_edit_rate_is_given_by_checkpoint(log):
    for candidate, text in (("A.", "B."), ("C.", "D."), ("E.", "F."), ("Same.", "Same. ")):
        show(log, candidate, "edited", text)
    show(log, "G.", "kept", checkpoint="chat:2")
    show(log, "H.", "rejected", checkpoint="chat:3")
    rates = {row.checkpoint: row.edit_rate for row in tally(log.read())}
    assert rates == {"chat:1": 0.75, "chat:2": 0, "chat:3": None}


def test_a_prompt_counts_as_graded_once_a_reply_is_rated(log):
    show(log, "A.", "rejected", prompt="What’s  UP?")
    show(log, "B.", prompt="Only shown")
    assert graded_prompts(log.path.parent) == {"whats up"}


def test_what_cannot_be_learned_or_read_is_refused(log):
    grade = show(log, "A.")
    with pytest.raises(TrainingError, match="empty reply"):
        grade.rated("edited", " ")
    log.path.write_text(json.dumps(grade.model_dump(mode="json") | {"format": 2}))
    with pytest.raises(TrainingError, match="cannot read: format"):
        log.read()


def test_a_pasted_reply_is_learned_as_a_typed_one(log):
    assert show(log, "No.").rated("edited", "Cafe\u0301\xa0noir. ").approved == "Café noir."
