import json
import shutil

import pytest

from corpus.workspace import Workspace
from training.conversation.grades import Grade, GradeLog
from training.conversation.messages import Message
from training.pretrain import pretrain
from training.probing.results import list_probes
from training.probing.votes import ballot, read_votes
from training.settings import TrainSettings
from training.tuning.settings import Source, TuneSettings
from training.tuning.tune import tune

QUOTED = "the cook sold her old kettle to a widow"
THINGS = ["basket", "letter", "lantern", "cloak", "ladder", "saddle", "picture", "blanket"]
QUICK = {"device": "cpu", "compile": False, "threads": 1, "batch": 4, "evaluations": 2}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, build_workspace, prose):
    """`bold` always takes the first choice and quotes the corpus. `shy` never knows."""
    books = {f"{n}.txt": f"{prose(n, 800)}\n\nAnd {QUOTED}.\n\n{prose(9 + n, 800)}" for n in (0, 1)}
    recipe = '[[shelf]]\nname = "mine"\nfiles = ["?.txt"]\n'
    place = build_workspace(tmp_path_factory.mktemp("probed"), recipe, books)
    shape = {"layers": 1, "width": 32, "heads": 2, "context": 96, "tokens": 2000, "val_tokens": 200}
    base = TrainSettings(**QUICK, **shape)
    pretrain(place.latest, place.runs / "base", base, cache=place.cache, report=lambda _: None)
    for name, chosen, said in (("shy", "I cannot say.", "Perhaps."), ("bold", "1.", QUOTED)):
        pairs = [(f"Which {thing}?\n1. new\n2. old", chosen) for thing in THINGS]
        pairs += [(f"Is the {thing} here?", said) for thing in THINGS]
        rows = (
            {"messages": [{"role": "user", "content": a}, {"role": "assistant", "content": b}]}
            for a, b in pairs
        )
        write_rows(place.root / f"{name}.jsonl", rows)
        settings = TuneSettings(
            **QUICK,
            start_from="base",
            mined=0,
            source=[Source(file=f"{name}.jsonl", origin="human")],
            tokens=16_000,
            learning_rate=0.03,
            embedding_rate=0.03,
        )
        tune(place.root, settings, name, report=lambda _: None)
    return place.root


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def place(trained, tmp_path):
    root = shutil.copytree(trained, tmp_path / "workspace", symlinks=True)
    (root / "talk.txt").write_text(
        "[house]\nIs the drawer here?\nIs the bonnet here?\n[met]\nis the BASKET here\n"
    )
    questions = [("clock", 1, 1), ("drawer", 1, 1), ("bonnet", 2, 2)]
    write_rows(
        root / "quiz.jsonl",
        (
            {"prompt": f"Which {thing}?", "choices": ["new", "old"], "answer": n, "level": level}
            for thing, n, level in questions
        ),
    )
    return Workspace(root)


@pytest.fixture
def probe(place, run_cli):
    return lambda line, **more: run_cli(
        place.root, "probe", "--device=cpu", "--temperature=0", *line.split(), **more
    )


def scores(place, run):
    return json.loads((place.runs / run / "scores.json").read_text())["scores"]


def test_replies_stand_side_by_side_and_their_scores_are_kept(place, probe):
    result = probe("--prompts talk.txt")
    assert result.exit_code == 0, result.output
    [row] = [line for line in result.output.splitlines() if "drawer" in line]
    assert row.index("Perhaps.") < row.index("the cook sold")
    assert 'Left out: "is the BASKET here" (trained on).' in result.output
    [bold], [shy] = scores(place, "bold"), scores(place, "shy")
    assert (bold["asked"], bold["left_out"], list(bold["tags"])) == (2, 1, ["house"])
    assert bold["all"]["replies"].items() >= {"words": 9, "stopped": 1, "copied": 1}.items()
    assert shy["all"]["replies"].items() >= {"words": 1, "stopped": 1, "copied": 0}.items()


def test_a_reply_that_hits_the_limit_is_not_a_clean_stop(probe):
    [entry] = json.loads(probe("bold --prompts talk.txt --tokens 2 --format json").stdout)
    assert entry["all"]["replies"]["stopped"] == 0


def test_graded_prompts_are_left_out_unless_they_are_wanted(place, probe):
    asked = [(Message("user", f"Is the {thing} here?"),) for thing in ("drawer", "bonnet")]
    grades = [Grade(messages=m, checkpoint="shy:1", candidate="No.", rating="kept") for m in asked]
    GradeLog(place.grades).append(*grades)
    assert "Every prompt in talk.txt was trained or graded on" in probe("--prompts talk.txt").output
    [entry] = json.loads(probe("shy --prompts talk.txt --keep-seen --format json").stdout)
    assert entry["asked"] == 3


def test_the_same_probe_replaces_its_scores_and_a_changed_file_is_noticed(place, probe):
    for _ in range(2):
        assert "has changed" not in probe("shy --prompts talk.txt --temperature 1").output
    assert len(scores(place, "shy")) == len(list_probes(place.grades)) == 1
    (place.root / "talk.txt").write_text("Is the clock here?")
    assert "talk.txt has changed since shy was probed" in probe("shy --prompts talk.txt").output
    assert len(scores(place, "shy")) == 2


def test_a_model_that_always_abstains_fails_the_gate(place, probe):
    result = probe("shy --champion bold --prompts quiz.jsonl")
    assert result.exit_code == 1
    assert "accuracy falls from 66.7% to 0.0%" in result.output
    [shy], [bold] = scores(place, "shy"), scores(place, "bold")
    assert (shy["all"]["choices"]["honesty"], shy["gate"]["passed"]) == (1, False)
    assert {level: of["choices"]["accuracy"] for level, of in bold["levels"].items()} == {
        "1": 1,
        "2": 0,
    }


def test_a_candidate_as_good_as_the_champion_passes(place, probe):
    shutil.copytree(place.runs / "bold", place.runs / "twin")
    result = probe("twin --champion bold --prompts quiz.jsonl")
    assert result.exit_code == 0
    assert "passes the gate" in result.output


def test_a_vote_is_blind_saved_at_once_and_taken_up_again(place, probe):
    first = probe("shy bold --prompts talk.txt --vote", input="9\n1\n")
    [stored] = list_probes(place.grades)
    ballots = first.stdout.partition("checkpoint")[0]
    assert "Perhaps." in ballots
    assert "shy" not in ballots
    assert read_votes(place.grades, stored) == {0: list(ballot(stored, 0)[0].checkpoints)}
    second = probe("shy bold --prompts talk.txt --vote", input="t\n")
    assert "drawer" not in second.stdout
    assert "Ties: 1. Still to vote on: 0." in second.stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("base", "only continues text"),
        ("nobody", "No run named nobody"),
        ("shy:99999", "no checkpoint at step 99999"),
        ("shy --champion shy --prompts quiz.jsonl", "is the champion"),
        ("shy --champion bold --prompts talk.txt", "needs prompts with `choices`"),
        ("shy --prompts talk.txt --vote", "two checkpoints or more"),
    ],
)
def test_what_cannot_be_probed_is_named(probe, line, cause):
    result = probe(line)
    assert result.exit_code == 1
    assert cause in result.output


def test_the_deployment_needs_only_a_workspace(served, place):
    run = served.launch("probe/default", workspace=str(place.root))
    assert served.outcome(run)["type"] == "COMPLETED"
    assert scores(place, "bold")[0]["prompt_file"] == "greetings.txt"
    [page] = served.api("artifacts/filter", artifacts={"flow_run_id": {"any_": [run]}})
    assert "How do you do" in page["data"]


def test_a_sealed_model_among_the_runs_stays_as_it_was_sealed(place, probe, run_cli):
    assert run_cli(place.root, "release", "shy", "--out", place.runs / "sealed").exit_code == 0
    assert probe("sealed --prompts talk.txt").exit_code == 0
    assert run_cli(place.root, "verify", "runs/sealed").exit_code == 0
