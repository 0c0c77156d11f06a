"""Race bookloom's default `tiny` run against nanoGPT or nanochat, on one CPU thread.

    python benchmarks/training_race.py BUILD WORK nanogpt CHECKOUT --tokens 3M --ours 1M \\
        --rates 0.002 0.004

Both sides get the same tokenizer, tokens, depth, width, context and validation windows. The peer
tries every rate, batch and dropout on the first seed and keeps its best for the others. Finished
runs are remembered in WORK, so a race can be widened or taken up again. Give each `--shape`
a WORK of its own.
"""

import argparse
import json
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

import numpy as np
import torch
from training_peers import nanochat, nanogpt, train_peer

from manifests.files import write_json
from training.batches import Windows
from training.builds import read_build
from training.devices import open_hardware
from training.pretrain import prepare, pretrain
from training.runs import Run
from training.settings import TrainSettings, parse_assignments
from training.validation import Validation

VAL_TOKENS = 2**16


@dataclass(frozen=True)
class Result:
    parameters: int
    tokens: int
    epochs: float
    cpu_seconds: float
    bpb: float

    def __str__(self) -> str:
        return (
            f"{self.parameters:,} parameters, {self.tokens:,} tokens ({self.epochs:.2f} epochs), "
            f"{self.cpu_seconds:.1f} CPU s, {self.bpb:.4f} bits per byte"
        )


def race_settings(args: argparse.Namespace, tokens: str, seed: int) -> TrainSettings:
    shared = TrainSettings(
        size="tiny", device="cpu", threads=1, evaluations=1, val_tokens=VAL_TOKENS
    )
    given = {"tokens": tokens, "seed": seed, "fraction": args.fraction}
    return shared.override(given | parse_assignments(args.shape))


def run_ours(args: argparse.Namespace, tokens: str, seed: int) -> Result:
    run = Run(args.work / f"bookloom-{args.fraction}-{tokens}-{seed}-{args.untied}")
    settings = race_settings(args, tokens, seed).override({"tied": not args.untied})
    summary = pretrain(args.build, run.folder, settings, cache=args.work, report=lambda _: None)
    seconds = run.evaluations()[-1].cpu_seconds
    return Result(summary.parameters, summary.tokens, summary.epochs, seconds, summary.val_bpb)


def run_peer(args: argparse.Namespace, rate: float, rows: int, dropout: float, seed: int) -> Result:
    name = f"{args.peer}-{args.fraction}-{args.tokens}-{rate}-{rows}-{dropout}-{seed}"
    path = args.work / f"{name}.json"
    if not path.exists():
        write_json(path, asdict(_train(args, rate, rows, dropout, seed)))
    result = Result(**json.loads(path.read_text()))
    print(f"{args.peer}, rate {rate}, batch {rows}, dropout {dropout}, seed {seed}: {result}")
    return result


def _train(args: argparse.Namespace, rate: float, rows: int, dropout: float, seed: int) -> Result:
    settings = race_settings(args, args.tokens, seed)
    with open_hardware(settings) as hardware:
        unused = Run(args.work / "peer")
        ours = prepare(read_build(args.build), unused, settings, hardware, args.work, print)
        plan, shape = ours.record.plan, ours.record.plan.shape
        spans = [span for group in ours.mixture.groups.values() for span in group.spans]
        stream = np.concatenate([ours.tokens.ids[span.start : span.end] for span in spans])
        steps = plan.tokens // (rows * shape.context)
        random = np.random.default_rng(seed)
        torch.manual_seed(seed)

        def batch(_: int) -> Windows:
            starts = random.integers(len(stream) - shape.context, size=(rows, 1))
            return stream[starts + np.arange(shape.context + 1)].astype(np.int64)

        if args.peer == "nanogpt":
            peer = nanogpt(args.checkout, shape, hardware, steps, rate, dropout)
        else:
            peer = nanochat(args.checkout, shape, hardware, steps, rows * shape.context, rate)
        seconds = train_peer(peer, batch, steps, hardware)
        validation = Validation(ours.tokens, ours.tokenizer, shape.context, VAL_TOKENS)
        bpb = validation.score(peer.window_nats).bpb
    tokens = steps * rows * shape.context
    return Result(peer.parameters, tokens, tokens / len(stream), seconds, bpb)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("peer", choices=["nanogpt", "nanochat"])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--tokens", required=True, help="the peer's tokens")
    parser.add_argument("--ours", nargs="*", default=[], help="bookloom's tokens, a run each")
    parser.add_argument("--fraction", type=float, default=1.0, help="share of the training text")
    parser.add_argument("--shape", nargs="*", default=[], metavar="KEY=VALUE", help="for both")
    parser.add_argument("--untied", action="store_true", help="bookloom with tied = false")
    parser.add_argument("--rates", type=float, nargs="+", required=True, help="nanochat: a factor")
    parser.add_argument("--batches", type=int, nargs="+", default=[16])
    parser.add_argument("--dropouts", type=float, nargs="+", default=[0.0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    args = parser.parse_args()

    choices = product(args.rates, args.batches, args.dropouts)
    best = min(choices, key=lambda choice: run_peer(args, *choice, args.seeds[0]).bpb)
    for seed in args.seeds:
        theirs = run_peer(args, *best, seed)
        for tokens in args.ours:
            ours = run_ours(args, tokens, seed)
            print(
                f"bookloom, seed {seed}: {ours}; {ours.bpb - theirs.bpb:+.4f} against the peer "
                f"in {ours.cpu_seconds / theirs.cpu_seconds:.2f} of its time"
            )


if __name__ == "__main__":
    main()
