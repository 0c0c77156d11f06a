"""Test the defaults: one run as given, then one for each variation on it, on one CPU thread.

    python benchmarks/training_defaults.py BUILD WORK "size=tiny tokens=300k" \\
        batch=4 learning_rate=0.04 "dropout=0.1 weight_decay=0"

Finished runs are remembered in WORK.
"""

import argparse
import hashlib
from pathlib import Path

from training.pretrain import pretrain
from training.runs import Run
from training.settings import TrainSettings, parse_assignments

SHARED = TrainSettings(device="cpu", threads=1, compile=False, evaluations=1, val_tokens=2**15)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("base", help="KEY=VALUE settings, with spaces between")
    parser.add_argument("variations", nargs="*")
    args = parser.parse_args()
    for variation in ["", *args.variations]:
        settings = SHARED.override(parse_assignments(f"{args.base} {variation}".split()))
        run = Run(args.work / hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:12])
        pretrain(args.build, run.folder, settings, cache=args.work, report=lambda _: None)
        last, plan = run.evaluations()[-1], run.record().plan
        print(
            f"{variation or args.base}: {last.val_bpb:.4f} bits per byte, loss {last.val_loss:.4f} "
            f"(training {last.train_loss:.3f}), {last.step:,} steps, "
            f"{last.tokens / plan.train_tokens:.2f} epochs, {last.cpu_seconds:.0f} CPU s",
            flush=True,
        )


if __name__ == "__main__":
    main()
