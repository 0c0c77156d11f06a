"""The commands that use a model. Each imports torch only when it runs."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bookloom.output import printable
from training.errors import TrainingError

if TYPE_CHECKING:
    from training.runs import Run
    from training.settings import TrainSettings

app = typer.Typer()

Checkpoint = Annotated[
    str, Argument(metavar="RUN[:STEP]", help="Without a step: its champion, or else its newest.")
]
Name = Annotated[str, Option(help="Kept in runs/NAME.")]
Size = Annotated[str | None, Option(help="tiny, mini, small, base, medium or large.")]
Tokens = Annotated[str | None, Option(help="Tokens to train on, such as 2.5M.")]
Minutes = Annotated[float | None, Option(help="Training time.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any pretrain setting.")
]


class Format(StrEnum):
    HF = "hf"
    GGUF = "gguf"


def _find(reference: str) -> tuple["Run", int | None]:
    from training.runs import parse_reference

    run, step = parse_reference(Path("runs"), reference)
    run.record()  # a mistyped name is refused before torch loads
    return run, step


def _settings(assignments: list[str] | None, **options: object) -> "TrainSettings":
    from corpus.recipe import load_recipe
    from training.settings import parse_assignments

    changes = options | parse_assignments(assignments or [])
    settings = load_recipe(Path.cwd()).pretrain.override(changes)
    if settings.conversations:
        from corpus.dialogue.mining import conversations_file
        from training.builds import read_build

        conversations_file(read_build(Path("latest")).folder)
    return settings


def _numbers(typed: str, option: str) -> list[float]:
    try:
        return [float(number) for number in typed.replace(",", " ").split()]
    except ValueError:
        raise TrainingError(f"{option} takes numbers between commas, not {typed!r}.") from None


def _fields(assignments: list[str]) -> dict[str, str]:
    if bad := [assignment for assignment in assignments if "=" not in assignment]:
        raise TrainingError(f"--field takes name=value, not {bad[0]!r}.")
    return dict(assignment.split("=", 1) for assignment in assignments)


@app.command()
def sample(
    checkpoint: Checkpoint,
    prompt: Annotated[str, Option("--prompt", "-p", help="Text to continue.")] = "",
    tokens: Annotated[int, Option(help="The most tokens to write.")] = 200,
    temperature: Annotated[float, Option(help="0 always takes the likeliest token.")] = 0.8,
    top_p: Annotated[
        float, Option(help="Choose among the tokens that make up this chance.")
    ] = 0.95,
    repetition_penalty: Annotated[
        float, Option(help="Divides a token's odds for each recent use. Try 1.3.")
    ] = 1.0,
    seed: Annotated[int | None, Option(help="The same seed gives the same text.")] = None,
    field: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A field of the run's control line.")
    ] = None,
    grid: Annotated[bool, Option("--grid", help="Every checkpoint at each temperature.")] = False,
    temperatures: Annotated[str, Option(help="The grid's columns.")] = "0.5,0.8,1.1",
    device: Device = "auto",
) -> None:
    """Write with a trained model.

    \b
    bookloom sample first --prompt "It was a dark night" --seed 1
    bookloom sample first --grid --tokens 60
    bookloom sample dial --field level=5 --field "topic=a snail"
    """
    run, step = _find(checkpoint)
    from training.sampling import Sampling, load_writer, sample_grid

    sampling = Sampling(tokens, temperature, top_p, repetition_penalty, seed, _fields(field or []))
    if not grid:
        for piece in load_writer(run.folder, step, device).stream(prompt, sampling):
            print(printable(piece), end="", flush=True)
        print()
        return
    columns = _numbers(temperatures, "--temperatures")
    _print_grid(run, columns, sample_grid(run.folder, columns, prompt, sampling, device, step))


def _print_grid(run: "Run", columns: list[float], rows: Iterable[tuple[int, list[str]]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    scores = {row.step: f"\n{row.val_bpb:.3f} bpb" for row in run.evaluations()}
    table = Table("step", *(f"temperature {t:g}" for t in columns), show_lines=True)
    for step, texts in rows:
        crown = "\nchampion" if step == run.champion() else ""
        table.add_row(f"{step}{scores.get(step, '')}{crown}", *map(Text, texts))
    Console().print(table)
    print(f"Name the one that reads best: bookloom champion {run.name}:STEP")


@app.command()
def champion(checkpoint: Annotated[str, Argument(metavar="RUN[:STEP]")]) -> None:
    """Name the checkpoint that sample, export and --from use. Without a step, list them.

    \b
    bookloom champion first
    bookloom champion first:1200
    """
    run, step = _find(checkpoint)
    from training.checkpoints import checkpoint_files, name_champion

    if step is not None:
        name_champion(run, step)
    scores = {row.step: f"  {row.val_bpb:.3f} bits per byte" for row in run.evaluations()}
    for kept in checkpoint_files(run):
        crown = "  champion" if kept == run.champion() else ""
        print(f"{run.name}:{kept}{scores.get(kept, '')}{crown}")


@app.command()
def export(
    checkpoint: Checkpoint,
    out: Annotated[Path, Option(help="A folder for hf, a file for gguf.")],
    format: Annotated[
        Format | None, Option(help="By default gguf if --out ends in .gguf, and else hf.")
    ] = None,
) -> None:
    """Export a model for transformers and MLX (hf), or for llama.cpp and Ollama (gguf).

    \b
    bookloom export first --format hf --out first-hf
    bookloom export first:1200 --format gguf --out first.gguf
    """
    run, step = _find(checkpoint)
    from training.export import export_gguf, export_hf

    as_gguf = format == Format.GGUF if format else out.suffix == ".gguf"
    step = (export_gguf if as_gguf else export_hf)(run.folder, out, step)
    print(f"Exported {run.name}:{step} to {out}")


@app.command()
def sweep(
    name: Annotated[str, Option(help="Runs are NAME-25, NAME-50 and so on.")] = "sweep",
    fractions: Annotated[str, Option(help="Shares of the training text.")] = "0.25,0.5,1",
    size: Size = None,
    tokens: Tokens = None,
    minutes: Minutes = None,
    assignments: Assignments = None,
) -> None:
    """Train on nested fractions of the corpus, and plot loss against data.

    \b
    bookloom sweep --size tiny --tokens 2M --fractions 0.01,0.1,1
    """
    settings = _settings(assignments, size=size, tokens=tokens, minutes=minutes)
    shares = _numbers(fractions, "--fractions")
    from training.runs import run_folder
    from training.sweep import sweep as run_sweep

    folder = run_folder(Path("runs"), name)
    points = run_sweep(Path("latest"), folder, settings, shares, cache=Path("cache"), report=print)
    print(*points, f"The plot: {folder / 'sweep.svg'}", sep="\n")


@app.command()
def pack(
    name: Name,
    out: Annotated[Path | None, Option(help="By default NAME.tar.gz.")] = None,
    size: Size = None,
    tokens: Tokens = None,
    minutes: Minutes = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="RUN[:STEP]", help="Start from this checkpoint.")
    ] = None,
    assignments: Assignments = None,
) -> None:
    """Pack the code, the build and the settings of a run, to train it on another machine.

    \b
    bookloom pack --name big --size large --tokens 450M
    """
    settings = _settings(
        assignments, size=size, tokens=tokens, minutes=minutes, start_from=start_from
    )
    from training.pack import pack as pack_run
    from training.runs import run_folder

    out = out or Path(f"{name}.tar.gz")
    pack_run(Path("latest"), run_folder(Path("runs"), name), settings, out)
    print(
        f"Packed {out} ({out.stat().st_size / 1e6:.1f} MB). On the other machine:\n"
        f"  tar xzf {out.name} && cd {name} && pip install . && python -P -m training\n"
        f"Then copy its runs/{name} into runs/ here."
    )


@app.command("check-device")
def check_device(
    size: Size = None,
    device: Device = "auto",
    seconds: Annotated[float, Option(help="How long to time it for.")] = 10,
    assignments: Assignments = None,
) -> None:
    """Check a device's training step against the CPU, and time it. Needs no workspace.

    \b
    bookloom check-device --size large --device cuda
    """
    from training.settings import TrainSettings, parse_assignments

    options = {"size": size, "device": device} | parse_assignments(assignments or [])
    settings = TrainSettings().override(options)
    from training.device_check import check_device as run_check

    check = run_check(settings, seconds, print)
    print(check)
    if not check.agreement.holds:
        raise typer.Exit(1)
