import pytest
import torch

from training.batches import CONVERSATIONS
from training.checkpoints import read_weights
from training.conduct import read_parent
from training.conversation.messages import Message
from training.conversation.replies import ReplySettings, load_speaker
from training.conversation.seen import trained_prompts
from training.conversation.template import Template
from training.errors import TrainingError
from training.model_card import model_card
from training.settings import TrainSettings
from training.tuning.tune import _first_weights

TALK = [("she wrote a letter", "to her sister"), ("the pale count", "crept down")]


def ask(run, prompt):
    settings = ReplySettings(temperature=0, repetition_penalty=1, echo_penalty=1)
    return load_speaker(run.folder).reply([Message("user", prompt)], settings)


def interrupt(event):
    if hasattr(event, "val_loss"):
        raise KeyboardInterrupt


def same_weights(first, second):
    one, other = (read_weights(run, None)[0] for run in (first, second))
    return all(torch.equal(one[name], other[name]) for name in one)


def test_a_model_from_scratch_gives_each_prompt_its_whole_reply_and_stops(talking):
    run = talking.run("chat")
    for prompt, answer in talking.answers.items():
        reply = ask(run, prompt)
        assert (reply.text, reply.stopped) == (answer, True)
    last = run.evaluations()[-1]
    assert last.val_loss < last.measures["shuffled_loss"]
    card = model_card(run, last.step)
    assert "talk.jsonl (human) | 3 replies, 100.0%" in card
    assert "on training data" in card


def test_from_scratch_the_context_grows_to_fit_and_what_still_does_not_is_counted(bench):
    answers = {f"Q{n}": "a" * (400 if n == 0 else 150) for n in range(20)}
    bench.from_scratch(source=[bench.write(answers=answers)], context=None)
    assert bench.run("chat").record().plan.shape.context == 256
    assert any("1 of the files' 20 conversations are longer" in str(e) for e in bench.events)


def test_a_base_model_learns_mined_and_graded_replies_and_its_card_gives_the_shares(based):
    based.mine(*TALK * 4)
    based.mine(("a ruined stair", "at midnight"), split="val")
    based.grade("tea", "wolves", "written", "in the garden")
    based.tune(tokens=2500, learning_rate=0.02, embedding_rate=0.02, retype=0)
    run = based.run("tuned")
    assert ask(run, "the pale count").text == "crept down"
    assert ask(run, "tea").text == "in the garden"
    assert run.record().started_from == "run:90"
    assert trained_prompts(run.folder) == {"she wrote a letter", "the pale count", "tea"}
    card = model_card(run, run.kept_steps()[-1])
    assert "| Reply tokens by origin | proofread (75.0%); human (25.0%) |" in card
    assert "Words by shelf" in card


def test_a_stopped_run_resumes_on_the_data_it_began_with(based):
    based.mine(*TALK)
    based.tune("whole", tokens=300, evaluations=2)
    with pytest.raises(KeyboardInterrupt):
        based.tune("broken", interrupt, tokens=300, evaluations=2)
    based.grade("tea", "wolves", "kept")
    with pytest.raises(TrainingError, match=r"retype was 0\.3 and is now 0"):
        based.tune("broken", tokens=300, evaluations=2, retype=0)
    based.tune("broken", tokens=300, evaluations=2)
    assert same_weights(based.run("whole"), based.run("broken"))
    assert any("the data that it began with" in str(event) for event in based.events)


def test_new_grades_make_a_new_run_and_are_never_silently_ignored(based):
    based.mine(*TALK)
    first = based.tune(None, tokens=50)
    based.grade("tea", "wolves", "shown")
    assert based.tune(None, tokens=50).already_finished
    based.grade("tea", "wolves", "kept")
    second = based.tune(None, tokens=50)
    assert second.run != first.run
    assert based.run(second.run).record().started_from == "run:90"
    with pytest.raises(TrainingError, match="have changed since"):
        based.tune(first.run, tokens=50)


def test_a_run_remembers_the_prompts_of_the_one_it_started_from(talking):
    talking.grade("Who's there?", "Nobody.", "kept")
    talking.tune(tokens=20)
    assert trained_prompts(talking.run("tuned").folder) > {"whos there", "will you take tea"}


def test_synthetic_data_is_refused_unless_allowed(based):
    source = based.write() | {"origin": "synthetic"}
    with pytest.raises(TrainingError, match=r"talk\.jsonl has synthetic"):
        based.from_scratch(source=[source])
    based.mine(*TALK, origin="synthetic")
    with pytest.raises(TrainingError, match="mined has synthetic"):
        based.tune()
    assert not based.run("chat").folder.exists()
    based.from_scratch(source=[source], allow_synthetic=True)
    assert "synthetic (100.0%)" in model_card(based.run("chat"), 0)


def test_tuning_says_what_it_lacks(bench, based):
    with pytest.raises(TrainingError, match="Run `bookloom pretrain` first"):
        bench.tune()
    with pytest.raises(TrainingError, match="needs a file"):
        bench.from_scratch()
    with pytest.raises(TrainingError, match="nothing to tune on"):
        based.tune()
    with pytest.raises(TrainingError, match="made by `bookloom pretrain`"):
        based.tune("run")


def test_the_anneal_mixes_in_conversations_by_their_weights(trained, based):
    based.mine(
        ["the count", ("her sister", "female")], *[["the count", ("her sister", "male")]] * 3
    )
    settings = {"anneal": 0.5, "conversations": 0.25, "conversation_weights": {"sex.female": 3}}
    shares = trained.train("whole", **settings).shares
    assert (shares["main"][CONVERSATIONS], shares["anneal"][CONVERSATIONS]) == (0, 0.25)
    run = based.run("whole")
    assert run.record().converses
    assert trained_prompts(run.folder) == {"the count"}
    assert "sex.female | 50.0% of the tokens, weighted from 25.0%" in model_card(run, 24)
    with pytest.raises(KeyboardInterrupt):
        trained.train("broken", interrupt, **settings)
    based.mine(["wolves", "howled"])
    trained.train("broken", **settings)
    assert same_weights(run, based.run("broken"))


def test_an_untied_head_also_starts_the_stop_token_as_a_line_break(space):
    space.train(tied=False)
    parent = read_parent(space.folder / "runs", "run", TrainSettings())
    tokenizer = parent.run.tokenizer()
    weights, end = _first_weights(parent, tokenizer), Template(tokenizer).end
    for rows in (weights["embedding"], weights["untied_head"]):
        assert rows[end].equal(rows[tokenizer.encode("\n")[0]])
