"""Does DPO teach a tuned model a taste that carries over to prompts it never saw?

A rule stands in for the grader: it rejects a candidate that opens with "I" and keeps the others.

python benchmarks/preferences.py WORKSPACE RUN[:STEP] --work FOLDER [--set KEY=VALUE]
"""

import argparse
import random
import re
from pathlib import Path

from conversation import held_out_exchanges

from training.conversation.grades import Grade, GradeLog, preferences
from training.conversation.messages import Message
from training.conversation.replies import ReplySettings, Speaker, load_speaker
from training.runs import Run, parse_reference
from training.settings import parse_assignments
from training.tuning.settings import TuneSettings
from training.tuning.tune import tune

GRADED_PROMPTS, FRESH_PROMPTS, CANDIDATES = 100, 100, 4
DISLIKED = re.compile(r"I\b")


def grade_by_rule(speaker: Speaker, prompts: list[str], log: GradeLog) -> None:
    for n, prompt in enumerate(prompts):
        messages = (Message("user", prompt),)
        for seed in range(n * CANDIDATES, (n + 1) * CANDIDATES):
            text = speaker.reply(messages, ReplySettings(seed=seed)).text
            shown = Grade(messages=messages, checkpoint=speaker.checkpoint, candidate=text)
            log.append(shown.rated("rejected" if DISLIKED.match(text) else "kept"))


def describe(speaker: Speaker, prompts: list[str]) -> str:
    replies = [
        speaker.reply([Message("user", prompt)], ReplySettings(seed=seed))
        for seed, prompt in enumerate(prompts)
    ]
    texts = [reply.text for reply in replies]
    return (
        f"{speaker.checkpoint}: of {len(texts)} replies to fresh prompts, "
        f'{sum(bool(DISLIKED.match(text)) for text in texts)} open with "I", '
        f"{sum(reply.stopped for reply in replies)} stop and {len(set(texts))} are distinct"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("checkpoint")
    parser.add_argument("--work", type=Path, required=True, help="for the grades and the new run")
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    run, step = parse_reference(args.workspace.resolve() / "runs", args.checkpoint)
    speaker, log = load_speaker(run.folder, step, "cpu"), GradeLog(args.work / "grades")
    prompts = sorted({prompt for prompt, _ in held_out_exchanges(args.workspace / "latest")})
    prompts = random.Random(0).sample(prompts, GRADED_PROMPTS + FRESH_PROMPTS)
    if not log.path.exists():
        grade_by_rule(speaker, prompts[:GRADED_PROMPTS], log)
        print(describe(speaker, prompts[GRADED_PROMPTS:]))
    print(f"{len(preferences(log.read()))} pairs")
    settings = TuneSettings(dpo=True, start_from=f"{run.folder}:{speaker.writer.step}")
    summary = tune(args.work, settings.override(parse_assignments(args.set)), report=lambda _: None)
    tuned = Run(args.work / "runs" / summary.run)
    print(*tuned.evaluations(), sep="\n")
    print(describe(load_speaker(tuned.folder, None, "cpu"), prompts[GRADED_PROMPTS:]))


if __name__ == "__main__":
    main()
