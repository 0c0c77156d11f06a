"""What a tuning would start from and learn, found and checked before any slow work."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from training.checkpoints import find_checkpoint
from training.conversation.grades import Grade, GradeLog, preferences, verdicts
from training.errors import TrainingError
from training.runs import Run, list_runs, parse_reference, run_folder
from training.settings import OPERATIONAL
from training.tuning.dialogues import Dialogue, read_source
from training.tuning.mined import CONVERSATIONS_FILE
from training.tuning.settings import TuneSettings


@dataclass(frozen=True)
class Job:
    """A tuning as it would begin now."""

    root: Path
    run: Run
    settings: TuneSettings
    parent: str | None
    """RUN or RUN:STEP."""
    build: Path | None
    """The build whose conversations it learns."""
    grades: list[Grade]
    dialogues: list[Dialogue]
    """Those of the files."""
    data: str
    allow_synthetic: bool
    notices: list[str]


def plan_job(
    root: Path,
    settings: TuneSettings,
    name: str | None = None,
    build: Path | None = None,
    allow_synthetic: bool = False,
) -> Job:
    """Read and check all that is quick to. By default the name follows from data and settings."""
    runs, log = root / "runs", GradeLog(root / "grades")
    files = [source.file for source in settings.source]
    if twice := [file for file in files if files.count(file) > 1]:
        raise TrainingError(f"{twice[0]} is given twice. Give it once, with a `weight`.")
    sources = () if settings.dpo else settings.source
    dialogues = [d for source in sources if source.weight != 0 for d in read_source(root, source)]
    refuse_synthetic(dialogues, allow_synthetic)
    graded = settings.dpo or (settings.graded != 0 and not settings.from_scratch)
    grades = verdicts(log.read()) if graded else []
    notices = [f"Line {n} of {log.path} is not whole, and is left out" for n in log.torn_lines]
    build = build if settings.mines else None
    parent = settings.start_from or _usual_parent(runs, settings)
    pairs = len(preferences(grades))
    if pairs and not settings.dpo:
        notices.append(
            f"The grades also make {pairs:,} pairs, for `bookloom tune --dpo` afterwards"
        )
    if settings.dpo and not pairs:
        raise TrainingError(
            "DPO needs a prompt with a rejected reply and a kept, edited or written one, and the "
            "grade log has none. Grade some replies in `bookloom studio`."
        )

    used = grades if settings.dpo else [grade for grade in grades if grade.approved]
    rated = [(g.messages, g.tags, g.rating, g.candidate, g.text) for g in used]
    data = hashlib.sha256(repr((dialogues, rated)).encode())
    if build and (build / CONVERSATIONS_FILE).exists():
        data.update((build / CONVERSATIONS_FILE).read_bytes())
    whole = data.copy()
    whole.update(settings.model_dump_json(exclude=set(OPERATIONAL)).encode())
    if parent:
        before, step = parse_reference(runs, parent)
        whole.update(find_checkpoint(before, step).name.encode() + before.record_file.read_bytes())
    name = name or f"{'dpo' if settings.dpo else 'chat'}-{whole.hexdigest()[:6]}"
    run, digest = Run(run_folder(runs, name)), data.hexdigest()
    return Job(
        root, run, settings, parent, build, grades, dialogues, digest, allow_synthetic, notices
    )


def refuse_synthetic(dialogues: list[Dialogue], allowed: bool) -> None:
    synthetic = next((d for d in dialogues if d.origin == "synthetic"), None)
    if synthetic and not allowed:
        raise TrainingError(
            f"{synthetic.source} has synthetic conversations. To train on machine-written text, "
            "set `allow_synthetic = true` at the top of the recipe."
        )


def _usual_parent(runs: Path, settings: TuneSettings) -> str | None:
    """Each round of tuning starts again from the base model, with all the grades so far."""
    if settings.from_scratch:
        return None
    records = [(run, run.record()) for run in list_runs(runs)]
    records.sort(key=lambda found: not found[1].summary)
    if settings.dpo:
        fit = [run for run, r in records if r.tuning and not r.tuning.settings.dpo]
    else:
        fit = [run for run, r in records if not r.tuning]
        fit += [run for run, r in records if r.tuning and r.tuning.settings.from_scratch]
    if not fit:
        needed = "`bookloom tune`" if settings.dpo else "`bookloom pretrain`"
        raise TrainingError(f"There is no model in {runs} to start from. Run {needed} first.")
    return fit[0].name
