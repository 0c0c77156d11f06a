import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from corpus.dialogue import mining
from corpus.dialogue.mining import conversations_file
from manifests.reader import query

SCENE = "“Is the café open?” asked Mr. Vane.\n\n“It is,” said she, “till ten.”\n\n“Good.”"
SPOKEN = ["Is the café open?", "It is till ten.", "Good."]


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8", "\r\n"), ("cp1252", "\r"), ("utf-16", "\n")],
)
def test_offsets_point_into_the_file_as_python_reads_it(run_cli, tmp_path, encoding, line_end):
    book = tmp_path / "book.txt"
    book.write_text(f"\n\nTitle\n\n\n{SCENE}\n", encoding=encoding, newline=line_end)
    assert run_cli(tmp_path, "dialogue", "book.txt", "--out", "out.jsonl").exit_code == 0
    [row] = rows(tmp_path / "out.jsonl")
    assert [turn["text"] for turn in row["turns"]] == SPOKEN
    text = book.read_text(encoding=encoding)
    assert [text[turn["start"] : turn["end"]] for turn in row["turns"]] == [
        "Is the café open?",
        "It is,” said she, “till ten.",
        "Good.",
    ]


def test_offsets_hold_in_a_file_with_a_blank_line_after_every_line(run_cli, tmp_path):
    scene = (
        '"I have been waiting at the gate of the mill since the clock struck\n'
        'four, and I am cold," said Ann, who had been walking up and down\nthe lane.\n\n'
        '"I could not get away from the shop before the master had counted\nthe till," said he.'
    )
    (tmp_path / "book.txt").write_text(text := scene.replace("\n", "\n\n"))
    run_cli(tmp_path, "dialogue", "book.txt", "--out", "out.jsonl")
    [row] = rows(tmp_path / "out.jsonl")
    reply = row["turns"][1]
    assert reply["text"].endswith("had counted the till.")
    assert text[reply["start"] : reply["end"]].endswith("counted\n\nthe till,")


@pytest.mark.parametrize(
    ("file", "out", "cause"),
    [
        ("book.txt", "book.txt", "would replace the input"),
        ("book.txt", ".", "is a folder"),
        ("lost.txt", "out.jsonl", "does not exist"),
    ],
)
def test_bad_paths_are_refused_and_nothing_is_lost(run_cli, tmp_path, file, out, cause):
    (tmp_path / "book.txt").write_text(SCENE, encoding="utf-8")
    result = run_cli(tmp_path, "dialogue", file, "--out", out)
    assert result.exit_code == 1
    assert cause in result.output
    assert (tmp_path / "book.txt").read_text(encoding="utf-8") == SCENE


PIECES = [
    *'"""\'\'“”‘’,.?!;:—_()[]-\n \t\x0c\xa0é1',
    *[
        "\n\n",
        '\n\n"',
        '"\n\n',
        '," said ',
        '?" ',
        "--",
        "ANN. ",
        "TOM:\n",
        "\n\nANN. ",
        "\n\nTOM. ",
    ],
    *["said ", "he ", "she ", "I ", "Ann ", "Ann's ", "Mr. ", "the ", "to ", "was ", "thought "],
    *["you ", "'tis ", "Exit "],
]


@settings(max_examples=200)
@example('," said he. "Go."')
@given(st.lists(st.sampled_from(PIECES), min_size=20, max_size=80).map("".join))
def test_any_text_gives_turns_that_are_in_order_and_in_the_text(turns, noise):
    text = f'"Well?" said he.\n\n"{noise}'
    reached = 0
    for found in turns(text):
        assert len(found) >= 2
        for turn in found:
            assert reached <= turn.start < turn.end <= len(text)
            assert any(map(str.isalnum, turn.text))
            assert not turn.text.endswith((",", ";", ":"))
            reached = turn.end


@pytest.mark.parametrize(
    "unit", ['"', " '", " 'a", "a 'b c' ", '"a," said he, ', "ANN. [(", "'A' "]
)
def test_a_flood_of_marks_in_one_paragraph_ends(talk, unit):
    """Quadratic work on this many would outlast the suite."""
    scene = ["'Well?' said Ann.", "'No,' said he."] if "'" in unit else [SCENE]
    assert talk(*scene * 3, "II", unit * 20_000)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, build_workspace, prose):
    shelves = "".join(
        f'[[shelf]]\nname = "{name}"\nfiles = ["{name}.txt"]\nsplit = "{split}"\n'
        for name, split in (("old", "train"), ("new", "val"))
    )
    cut = '[[clean.rule]]\ncut = "Secret"\n'
    broken = '"Now?" said Ann.\n\n"Secret!" said he.\n\n"Very well."'
    files = {
        "old.txt": f"{prose(1, 300)}\n\n{SCENE}\n\n{prose(2, 300)}\n\n{broken}\n\n{prose(3, 300)}",
        "new.txt": f"{prose(4, 300)}\n\n{SCENE}\n\n{prose(5, 300)}",
    }
    return build_workspace(tmp_path_factory.mktemp("mined"), shelves + cut, files)


def test_a_build_gives_kept_speech_with_its_book_split_and_paragraph(workspace):
    found = rows(conversations_file(workspace.build()))
    assert sorted((row["book_id"], row["split"], row["tags"]["shelf"]) for row in found) == [
        ("file:new.txt", "val", "new"),
        ("file:old.txt", "train", "old"),
    ]
    for row in found:
        assert [turn["text"] for turn in row["turns"]] == SPOKEN
        assert [turn["sex"] for turn in row["turns"]] == ["male", "female", "male"]
        where = [row["book_id"], row["turns"][2]["n"]]
        sql = "SELECT text FROM paragraphs WHERE book_id = ? AND n = ?"
        assert query(workspace.build(), sql, where).rows == [('"Good."',)]


def test_a_build_is_mined_once_for_each_version_of_the_miner(workspace, monkeypatch):
    first = conversations_file(workspace.build()).stat().st_ino
    assert conversations_file(workspace.build()).stat().st_ino == first
    monkeypatch.setattr(mining, "_miner", lambda: "another version")
    assert conversations_file(workspace.build()).stat().st_ino != first


def test_mine_counts_by_split(workspace, run_cli):
    train, val = json.loads(run_cli(workspace.root, "mine", "--format", "json").output)
    counts = {"conversations": 1, "turns": 3, "words": 9, "female_turns": 1, "male_turns": 2}
    assert (train, val) == ({"split": "train"} | counts, {"split": "val"} | counts)


def test_talk_in_the_held_out_end_of_a_book_is_not_trained_on(tmp_path, build_workspace, prose):
    last = '"Is this the end?" said Ann.\n\n"It is the end," said he.'
    files = {"only.txt": f"{SCENE}\n\n{prose(1, 6000)}\n\n{last}"}
    built = build_workspace(tmp_path, '[[shelf]]\nname = "a"\nfiles = ["only.txt"]\n', files)
    found = rows(conversations_file(built.build()))
    assert [(row["split"], row["turns"][0]["text"]) for row in found] == [
        ("train", SPOKEN[0]),
        ("val", "Is this the end?"),
    ]


def test_the_deployment_mines_the_latest_build(served, workspace):
    (path := workspace.build() / "conversations.jsonl").unlink(missing_ok=True)
    run = served.launch("mine/default", workspace=str(workspace.root))
    assert served.outcome(run)["type"] == "COMPLETED"
    assert len(rows(path)) == 2
