import json

import pytest

from training.errors import TrainingError
from training.tuning.dialogues import graded_dialogues, read_source
from training.tuning.lessons import supervised
from training.tuning.mined import mined_dialogues
from training.tuning.settings import Source, TuneSettings

ASK, REPLY = {"role": "user", "content": "Café?"}, {"role": "assistant", "content": "Yes."}
ROW = json.dumps({"messages": [ASK, REPLY]}, ensure_ascii=False)


def read(bench, contents, origin="human"):
    data = contents if isinstance(contents, bytes) else json.dumps(contents).encode()
    (bench.root / "talk.jsonl").write_bytes(data)
    return read_source(bench.root, Source(file="talk.jsonl", origin=origin))


def said(dialogues):
    return [[message.content for message in dialogue.messages] for dialogue in dialogues]


def mined(bench, context=128, **settings):
    settings = TuneSettings(**{"retype": 0} | settings)
    return list(mined_dialogues(bench.root / "latest", settings, context))


@pytest.mark.parametrize(
    "contents",
    [
        f"\ufeff{ROW}\r\n\r\n".encode(),
        ROW.encode("utf-16"),
        ROW.encode("cp1252"),
        ROW.replace("é", "e\u0301").replace("Yes.", "Yes.\xa0").encode(),
        json.dumps([json.loads(ROW)], indent=2).encode(),
        {"conversations": [{"from": "human", "value": "Café?"}, {"from": "gpt", "value": "Yes."}]},
        {"Messages": [ASK | {"role": "User"}, REPLY | {"content": [{"text": "Yes. "}]}]},
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(bench, contents):
    assert said(read(bench, contents)) == [["Café?", "Yes."]]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (f"{ROW}\n{ROW[:-9]}".encode(), "line 2: not valid JSON"),
        (b"", "no conversations"),
        (b"\0\1\2 binary", "not plain text"),
        ({"text": "Yes."}, "there is no `messages`"),
        ({"messages": [ASK, REPLY | {"weight": 0.5}]}, "must be 0 or 1"),
        ({"messages": [ASK]}, "no reply to learn"),
        ({"messages": [ASK, REPLY | {"content": " "}]}, "is empty"),
        ({"messages": [ASK, REPLY | {"role": "tool"}]}, "message 2: the role must be"),
        ({"messages": [ASK, REPLY], "origin": "llm"}, "`origin` must be one of"),
        ({"messages": [ASK, REPLY], "split": "later"}, "`split` must be"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_the_cause(bench, contents, message):
    with pytest.raises(TrainingError, match=message):
        read(bench, contents)


def test_each_row_needs_an_origin_and_synthetic_cannot_be_overruled(bench):
    row = {"messages": [ASK, REPLY]}
    with pytest.raises(TrainingError, match="does not say who wrote it"):
        read(bench, row, origin=None)
    assert read(bench, row | {"origin": "human"}, None)[0].origin == "human"
    assert read(bench, row | {"origin": "human"}, "synthetic")[0].origin == "synthetic"
    assert read(bench, row | {"origin": "synthetic"}, "human")[0].origin == "synthetic"


def test_a_message_of_weight_0_is_read_but_not_learned(bench):
    [dialogue] = read(bench, {"messages": [ASK, REPLY | {"weight": 0}, ASK, REPLY]})
    assert dialogue.learned == (False, False, False, True)


def test_a_large_file_holds_out_whole_prompts_and_a_small_one_none(bench):
    rows = [{"messages": [ASK | {"content": f"Q{n % 60}"}, REPLY]} for n in range(120)]
    held = [d.messages[0].content for d in read(bench, rows) if d.held_out]
    assert (len(held), len(set(held))) == (6, 3)
    assert not any(d.held_out for d in read(bench, rows[:30]))
    marked = read(bench, [rows[0] | {"split": "val"}, rows[1] | {"split": "test"}, *rows[2:]])
    assert [d.held_out for d in marked] == [True] + [False] * 118


def test_each_speaker_is_the_assistant_in_turn_and_test_books_are_left_alone(bench):
    bench.mine(["A.", ("B.", "female"), ("C.", "male"), "D.", "E."])
    bench.mine(["V.", "W."], split="val")
    bench.mine(["X.", "Y."], split="test")
    dialogues = mined(bench)
    assert said(dialogues) == [["A.", "B.", "C.", "D."], ["B.", "C.", "D.", "E."], ["V.", "W."]]
    assert [dict(d.tags)["sex"] for d in dialogues] == ["female", "male", "unknown"]
    assert [d.held_out for d in dialogues] == [False, False, True]


def test_a_speech_is_no_reply_and_only_its_end_is_a_prompt(bench):
    bench.mine(["Well?", "On and on " * 12 + "we went. Has Mr. Hale come?", "No."])
    assert said(mined(bench)) == [["Has Mr. Hale come?", "No."]]


def test_only_prompts_are_retyped(bench):
    bench.mine(*[["Is Tom in?", "He is."], ["Come in.", "I will."]] * 30)
    dialogues = said(mined(bench, retype=0.8))
    prompts = {"Is Tom in?", "is tom in?", "is tom in", "Come in.", "Come in", "come in"}
    assert {prompt for prompt, _ in dialogues} == prompts
    assert {reply for _, reply in dialogues} == {"He is.", "I will."}


def test_the_books_own_greetings_answer_modern_ones(bench):
    bench.mine(["Good day, Miss Hale.", "Good day, sir.", "How are you sure?"])
    bench.mine(["Who?", "Good evening."], split="val")
    extra = [d for d in mined(bench, salutations=["Hi"]) if d.source == "greetings"]
    assert said(extra) == [
        ["Good day, Miss Hale.", "Good day, sir."],
        ["good day, miss hale", "Good day, sir."],
        ["Good day, sir.", "How are you sure?"],
        ["good day, sir", "How are you sure?"],
        *([form, "Good day, sir."] for form in ("Hi", "hi", "Hi!")),
    ]
    assert {dialogue.source for dialogue in mined(bench, greetings=0)} == {"mined"}


def lesson(bench, template, **settings):
    dialogues = mined(bench) + graded_dialogues(bench.log.read())
    return supervised(dialogues, template, 64, TuneSettings(**settings), affordable=4000)


def test_tag_weights_change_the_shares_as_reported(bench, template):
    bench.mine(["Q", ("F", "female")], *[["Q", ("M", "male")]] * 3)
    made = lesson(bench, template, weights={"sex": {"female": 3}})
    assert made.tags == {"sex.female": (0.25, 0.5)}
    assert made.parts["train"].weights.tolist() == pytest.approx([2, 2 / 3, 2 / 3, 2 / 3])
    only = lesson(bench, template, weights={"sex.female": 1, "sex.*": 0})
    assert only.parts["train"].weights.tolist() == [1, 0, 0, 0]
    with pytest.raises(TrainingError, match=r"sex\.femal, but .* nearest: sex\.female"):
        lesson(bench, template, weights={"sex.femal": 2})
    with pytest.raises(TrainingError, match="leave nothing"):
        lesson(bench, template, weights={"shelf.women": 0})


def test_a_few_grades_are_not_drowned_by_the_books(bench, template):
    bench.mine(*[["Q", "123456789"]] * 1000)
    bench.grade("Tea?", "Nooo", "edited", "Yes, tea.")
    bench.grade("Tea?", "Never", "rejected")
    _, hers = lesson(bench, template).portions
    assert (hers.origin, hers.replies) == ("model, edited", 1)
    assert hers.share * 4000 == pytest.approx(40 * 10)
    assert lesson(bench, template, graded=1).portions[1].share == pytest.approx(1 / 1001)
