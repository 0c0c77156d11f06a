"""A probe from start to end: choose checkpoints and prompts, ask, measure, and keep the scores."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from corpus.asking.tracing import trace
from corpus.asking.word_index import Index, open_index
from corpus.workspace import Workspace
from manifests.seal import is_sealed
from training.checkpoints import checkpoint_files, find_checkpoint
from training.conversation.chat import find_talker
from training.conversation.messages import fold
from training.conversation.prompts import GREETINGS, Prompt, read_prompts
from training.conversation.replies import ReplySettings, load_speaker
from training.conversation.seen import graded_prompts, trained_prompts
from training.errors import TrainingError
from training.probing.asking import ask
from training.probing.choices import Gate, gate
from training.probing.results import Asked, Probe, fingerprint, save_probe
from training.probing.scores import entry, read_scores, write_scores
from training.runs import Run, list_runs

# With none named, this many of the runs tuned last are compared: as many as fit side by side.
DEFAULT_RUNS = 3
Say = Callable[[str], object]


@dataclass(frozen=True)
class Request:
    checkpoints: Sequence[str] = ()
    prompts: Path | None = None
    champion: str | None = None
    tolerance: float = 0.0
    all_steps: bool = False
    keep_seen: bool = False
    settings: ReplySettings = ReplySettings(seed=0)  # noqa: RUF009 (it is frozen)
    device: str = "auto"


class Checkpoint(NamedTuple):
    run: Run
    step: int

    def __str__(self) -> str:
        return f"{self.run.name}:{self.step}"


def run_probe(workspace: Workspace, request: Request, say: Say) -> tuple[Probe, list[Gate]]:
    """Gives the replies, and with a champion, the verdict on each other checkpoint."""
    path = request.prompts or GREETINGS
    prompts = list(dict.fromkeys(read_prompts(path)))
    champion = _find(workspace, request.champion)[0] if request.champion else None
    chosen = _choose(workspace, request, champion)
    seen = {} if request.keep_seen else _seen(workspace, chosen, prompts)
    fresh = [prompt for prompt in prompts if prompt not in seen]
    if not fresh:
        raise TrainingError(
            f"Every prompt in {path} was trained or graded on. "
            "Write others, or ask them anyway with --keep-seen."
        )
    if champion:
        _check_gate(request, chosen, fresh)
    sha256 = fingerprint([asdict(prompt) for prompt in prompts])
    for name, run in {one.run.name: one.run for one in chosen}.items():
        earlier = {e["prompts_sha256"] for e in read_scores(run) if e["prompt_file"] == path.name}
        if earlier and sha256 not in earlier:
            say(f"{path.name} has changed since {name} was probed: its old scores don't compare.")

    asked = [Asked(prompt=prompt, answers={}) for prompt in fresh]
    for checkpoint in chosen:
        say(f"Asking {checkpoint} {len(fresh):,} prompts.")
        speaker = load_speaker(checkpoint.run.folder, checkpoint.step, request.device)
        index = _corpus(workspace, checkpoint.run, say) if _any_free(fresh) else None
        for one in asked:
            answer = ask(speaker, one.prompt, request.settings)
            copied = trace(index, answer.text, stretches=0).copied if index else None
            one.answers[str(checkpoint)] = answer.model_copy(update={"copied": copied})
    probe = Probe(
        prompt_file=path.name,
        prompts_sha256=sha256,
        settings=asdict(request.settings) | {"keep_seen": request.keep_seen},
        checkpoints=tuple(map(str, chosen)),
        asked=tuple(asked),
        left_out={prompt.text: why for prompt, why in seen.items()},
    )
    candidates = [name for name in probe.checkpoints if champion and name != str(champion)]
    gates = [gate(asked, name, str(champion), request.tolerance) for name in candidates]
    save_probe(workspace.grades, probe)
    for checkpoint in chosen:
        # A sealed model, or any other kept outside runs/, is only read.
        if checkpoint.run.folder.parent == workspace.runs and not is_sealed(checkpoint.run.folder):
            write_scores(checkpoint.run, entry(probe, str(checkpoint), gates))
    return probe, gates


def _choose(
    workspace: Workspace, request: Request, champion: Checkpoint | None
) -> list[Checkpoint]:
    references = request.checkpoints
    if not references:
        tuned = [run.name for run in list_runs(workspace.runs) if run.record().converses]
        references = tuned[: 1 if champion else DEFAULT_RUNS][::-1]
        if not references:
            raise TrainingError("No run here can converse yet. Run `bookloom tune` first.")
    found = [one for name in references for one in _find(workspace, name, request.all_steps)]
    chosen: dict[str, Checkpoint] = {}
    for one in [champion, *found] if champion else found:
        if not chosen.setdefault(str(one), one).run.folder.samefile(one.run.folder):
            raise TrainingError(f"Two of the folders are both named {one.run.name}. Rename one.")
    return list(chosen.values())


def _find(workspace: Workspace, reference: str, all_steps: bool = False) -> list[Checkpoint]:
    run, step = find_talker(workspace.runs, reference)
    file, files = find_checkpoint(run, step), checkpoint_files(run)
    return [Checkpoint(run, n) for n in files if files[n] == file or (all_steps and step is None)]


def _seen(
    workspace: Workspace, chosen: Sequence[Checkpoint], prompts: Sequence[Prompt]
) -> dict[Prompt, Literal["trained on", "graded"]]:
    """What any one checkpoint has met is left out for all, so that their scores compare."""
    trained = set[str]().union(*map(trained_prompts, {one.run.folder for one in chosen}))
    graded = graded_prompts(workspace.grades)
    seen: dict[Prompt, Literal["trained on", "graded"]] = {}
    for prompt in prompts:
        question = prompt.text.rsplit("\n", len(prompt.choices))[0]
        forms = {fold(prompt.text), fold(question)}
        if forms & graded or forms & trained:
            seen[prompt] = "graded" if forms & graded else "trained on"
    return seen


def _check_gate(request: Request, chosen: Sequence[Checkpoint], prompts: Sequence[Prompt]) -> None:
    if len(chosen) < 2:
        raise TrainingError(f"{chosen[0]} is the champion. Name another checkpoint to compare.")
    if not any(prompt.choices for prompt in prompts):
        raise TrainingError(
            "The gate needs prompts with `choices` and an `answer` that were not trained or graded "
            "on. Give a file of them with --prompts."
        )
    if not 0 <= request.tolerance < 1:
        raise TrainingError("The tolerance is a share: at least 0 and below 1, as in 0.02.")


def _any_free(prompts: Sequence[Prompt]) -> bool:
    return not all(prompt.choices for prompt in prompts)


def _corpus(workspace: Workspace, run: Run, say: Say) -> Index | None:
    """The build that the run was trained on, which need not be the latest."""
    build_id = run.record().build_id
    if build_id and (workspace.builds / build_id).is_dir():
        return open_index(workspace, workspace.builds / build_id, say)
    if build_id:
        say(f"Build {build_id} is not here, so what {run.name} copies from it is not measured.")
    return None
