"""Train without Prefect, in a workspace or an unpacked `bookloom pack`. The same command resumes.

python -P -m training
python -P -m training --name night --build latest --size medium --set dropout=0.1
torchrun --standalone --nproc-per-node 4 -m training
"""

import argparse
import os
import sys
from pathlib import Path

from pydantic import ValidationError

from training.errors import TrainingError
from training.pack import JOB_FILE, Job
from training.pretrain import pretrain
from training.runs import run_folder
from training.settings import TrainSettings, parse_assignments


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -P -m training",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--name", help=f"the run, kept in runs/NAME (default: from {JOB_FILE})")
    parser.add_argument("--build", help=f"a build folder (default: from {JOB_FILE}, or latest)")
    parser.add_argument("--size")
    parser.add_argument("--tokens")
    parser.add_argument("--minutes")
    parser.add_argument("--from", dest="start_from", metavar="RUN[:STEP]")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    return parser.parse_args()


def _job(name: str | None) -> Job:
    if Path(JOB_FILE).exists():
        try:
            return Job.model_validate_json(Path(JOB_FILE).read_bytes())
        except ValidationError as error:
            raise TrainingError(f"{JOB_FILE} cannot be read: {error}") from None
    if not name:
        raise TrainingError(f"There is no {JOB_FILE} here. Give --name, or unpack `bookloom pack`.")
    return Job(name=name, build="latest", settings=TrainSettings())


def main() -> None:
    options = vars(_arguments())
    name, build, assignments = options.pop("name"), options.pop("build"), options.pop("set")
    try:
        job = _job(name)
        summary = pretrain(
            Path(build or job.build),
            run_folder(Path("runs"), name or job.name),
            job.settings.override(options | parse_assignments(assignments)),
            cache=Path("cache"),
            report=lambda event: print(event, flush=True),
        )
    except (TrainingError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    if os.environ.get("RANK", "0") == "0":
        print(summary)


if __name__ == "__main__":
    main()
