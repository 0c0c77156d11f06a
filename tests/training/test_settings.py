import pytest

from training.errors import TrainingError
from training.settings import TrainSettings, parse_assignments


@pytest.mark.parametrize("typed", ["2.5M", "2,500,000", "2500k", "2.5e6", 2_500_000])
def test_token_counts_are_read_as_people_type_them(typed):
    assert TrainSettings(tokens=typed).tokens == 2_500_000


def test_a_size_can_be_named_by_its_parameters():
    assert TrainSettings(size="243M").size == "large"


def test_a_budget_on_the_command_line_replaces_the_recipes():
    settings = TrainSettings(minutes=1, seed=3).override({"tokens": 500, "size": None})
    assert settings == TrainSettings(tokens=500, seed=3)


def test_assignments_are_toml_or_plain_text():
    typed = ["dropout=0.1", "control=by {author}", "mix.a=0.2", "mix.b = 0.3", "compile=false"]
    assert parse_assignments(typed) == {
        "dropout": 0.1,
        "control": "by {author}",
        "mix": {"a": 0.2, "b": 0.3},
        "compile": False,
    }


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"droput": 0.1}, "droput: no such setting"),
        ({"tokens": "lots"}, "write a count"),
        ({"tokens": 0}, "greater than 0"),
        ({"minutes": float("nan")}, "finite"),
        ({"tokens": 5, "epochs": 2}, "not both"),
        ({"mix": {"a": 3}}, "mix.a"),
        ({"mix": {"a": 0.7, "b": 0.7}}, "more than 1"),
    ],
)
def test_a_bad_setting_is_named(changes, cause):
    with pytest.raises(TrainingError, match=cause):
        TrainSettings().override(changes)
