"""Check and time a device with bookloom, then time nanoGPT on it at the same shape and pass size.

python benchmarks/device_speed.py NANOGPT_CHECKOUT --size large --device cuda
"""

import argparse
import time
from pathlib import Path

import numpy as np
from training_peers import UNTIMED_STEPS, nanogpt, train_peer

from training.device_check import check_device
from training.devices import open_hardware
from training.settings import TrainSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--size", default="large")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--seconds", type=float, default=30)
    args = parser.parse_args()
    settings = TrainSettings().override({"size": args.size, "device": args.device})

    ours = check_device(settings, args.seconds, print)
    print(ours)
    shape = ours.plan.shape
    windows = np.random.default_rng(0).integers(
        shape.vocab, size=(ours.micro_batch, shape.context + 1)
    )
    pass_tokens = ours.micro_batch * shape.context
    steps = UNTIMED_STEPS + 1 + int(args.seconds * ours.tokens_per_second / pass_tokens)
    with open_hardware(settings) as hardware:
        peer = nanogpt(args.checkout, shape, hardware, steps, rate=6e-4, dropout=0.0)
        speed = (
            pass_tokens
            * steps
            / train_peer(peer, lambda _: windows, steps, hardware, time.monotonic)
        )
    print(
        f"nanoGPT, {peer.parameters:,} parameters: {speed:,.0f} tokens a second; "
        f"bookloom runs at {ours.tokens_per_second / speed:.2f} times that"
    )


if __name__ == "__main__":
    main()
