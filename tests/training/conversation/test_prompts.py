import json

import pytest

from training.conversation.prompts import read_prompts
from training.errors import TrainingError


def read(tmp_path, name, contents):
    (tmp_path / name).write_bytes(
        contents if isinstance(contents, bytes) else json.dumps(contents).encode()
    )
    return read_prompts(tmp_path / name)


def test_the_shipped_greetings_are_period_and_modern():
    tags = {prompt.text: prompt.tags for prompt in read_prompts()}
    assert tags["Hello"] == tags["Hey! What's up?"] == ("modern", "greeting")
    assert tags["How do you do?"] == ("period", "greeting")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_has_a_prompt_a_line_under_its_tags(tmp_path, encoding):
    text = "Café?\r\n# a note\r\n\r\n [old, short] \r\n What’s that? \r\n[]\r\n[Aside] Hush.\r\n"
    assert [(p.text, p.tags) for p in read(tmp_path, "p.txt", text.encode(encoding))] == [
        ("Café?", ()),
        ("What’s that?", ("old", "short")),
        ("[Aside] Hush.", ()),
    ]


@pytest.mark.parametrize("answer", [2, "2", 2.0, "mary"])
def test_choices_are_numbered_in_the_prompt(tmp_path, answer):
    row = {"prompt": "Who?", "choices": ["Jane", "Mary"], "answer": answer, "level": 1}
    [prompt] = read(tmp_path, "p.jsonl", row | {"tags": "quiz", "expect": ["Mary"]})
    assert prompt.text == "Who?\n1. Jane\n2. Mary"
    assert (prompt.answer, prompt.level, prompt.tags, prompt.expect) == (
        2,
        "1",
        ("quiz",),
        ("Mary",),
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"\n", "has no prompts"),
        ({"promt": "Hi"}, "line 1: unknown key `promt`"),
        ({"tags": ["a"]}, "either `prompt` or `messages`"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, "must end with"),
        ({"prompt": "Who?", "choices": ["a", "b"], "answer": 0}, "from 1 to 2"),
        ({"prompt": "Who?", "choices": ["a", "b"]}, "`answer` must be"),
        ({"prompt": "Who?", "answer": 1}, "two or more `choices`"),
        ({"prompt": "1 + 1?", "choices": [2, 3], "answer": 2}, "could be"),
    ],
)
def test_a_bad_prompt_file_is_refused_with_the_cause(tmp_path, row, message):
    with pytest.raises(TrainingError, match=message):
        read(tmp_path, "p.jsonl", row)
