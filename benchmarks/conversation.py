"""Does a tuned model stop, vary its replies, and listen? Measured on books it never trained on.

python benchmarks/conversation.py WORKSPACE RUN[:STEP]
"""

import argparse
import json
import random
import statistics
import time
from itertools import pairwise
from pathlib import Path

import torch

from training.conversation.messages import Message, fold
from training.conversation.prompts import read_prompts
from training.conversation.replies import ReplySettings, Speaker, load_speaker
from training.runs import parse_reference
from training.tuning.courses import lay_out
from training.tuning.examples import Examples, answer
from training.tuning.mined import CONVERSATIONS_FILE

MOST_WORDS = 60
ROWS = 16


def held_out_exchanges(build: Path) -> list[tuple[str, str]]:
    """Every turn of the validation and test books with the turn after it, however long."""
    rows = map(json.loads, (build / CONVERSATIONS_FILE).read_bytes().splitlines())
    return [
        (prompt["text"], reply["text"])
        for row in rows
        if row["split"] != "train"
        for prompt, reply in pairwise(row["turns"])
    ]


def report_replies(speaker: Speaker, title: str, prompts: list[str]) -> None:
    started = time.process_time()
    replies = [
        speaker.reply([Message("user", prompt)], ReplySettings(seed=seed))
        for seed, prompt in enumerate(prompts)
    ]
    speed = sum(reply.tokens for reply in replies) / (time.process_time() - started)
    lengths = [len(reply.text.split()) for reply in replies]
    ended = sum(r.stopped and n <= MOST_WORDS for r, n in zip(replies, lengths, strict=True))
    print(
        f"{title}: of {len(replies)} replies, {ended} end by themselves within {MOST_WORDS} words, "
        f"{lengths.count(0)} are empty and {len({fold(r.text) for r in replies})} are distinct; "
        f"median {statistics.median(lengths):g} words; {speed:.0f} tokens a CPU second"
    )


@torch.no_grad()
def reply_nats(speaker: Speaker, exchanges: list[tuple[str, str]]) -> tuple[list[float], int]:
    """Each reply's loss, alone in its row, and the tokens scored. Each half is cut to fit."""
    model, template = speaker.writer.model, speaker.template
    half = model.shape.context // 2
    examples = Examples.of(
        answer(
            template.opening([Message("user", prompt)], half),
            template.turn(Message("assistant", reply))[1 : half + 1],
            model.shape.context,
        )
        for prompt, reply in exchanges
    )
    nats, by_length = torch.zeros(len(examples)), examples.lengths.argsort().tolist()
    for start in range(0, len(by_length), ROWS):
        some = by_length[start : start + ROWS]
        batch = lay_out(examples, [[n] for n in some], int(examples.lengths[some[-1]]) - 1)
        nats[some] = model(torch.from_numpy(batch.inputs), torch.from_numpy(batch.targets)).sum(1)
    return nats.tolist(), int(examples.scored.sum())


def report_listening(speaker: Speaker, exchanges: list[tuple[str, str]]) -> None:
    own, tokens = reply_nats(speaker, exchanges)
    swapped = [(exchanges[n - 1][0], reply) for n, (_, reply) in enumerate(exchanges)]
    shuffled, _ = reply_nats(speaker, swapped)
    gains = [other - mine for mine, other in zip(own, shuffled, strict=True)]
    error = statistics.stdev(gains) * len(gains) ** 0.5 / tokens
    print(
        f"{len(gains)} true replies: {sum(own) / tokens:.3f} nats a token after their own prompts, "
        f"{sum(shuffled) / tokens:.3f} after shuffled ones (standard error of the difference "
        f"{error:.4f}); lower for {sum(gain > 0 for gain in gains) / len(gains):.1%} of them"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("checkpoint")
    parser.add_argument("--replies", type=int, default=200)
    parser.add_argument("--exchanges", type=int, default=1000)
    args = parser.parse_args()
    run, step = parse_reference(args.workspace / "runs", args.checkpoint)
    speaker = load_speaker(run.folder, step, "cpu")
    exchanges = held_out_exchanges(args.workspace / "latest")
    random.Random(0).shuffle(exchanges)
    report_replies(speaker, "Held-out prompts", [p for p, _ in exchanges[: args.replies]])
    report_replies(speaker, "Shipped greetings", [prompt.text for prompt in read_prompts()])
    report_listening(speaker, exchanges[: args.exchanges])


if __name__ == "__main__":
    main()
