"""Score a green-light run (examples/green-light.toml) on the topics that it never saw.

python benchmarks/training_dial.py WORKSPACE RUN
"""

import argparse
import re
import statistics
from pathlib import Path

from training.runs import Run
from training.sampling import Sampling, Writer, load_writer

LEVELS = "12345"
CHARACTERS = 480  # the published study counts in this much of each story
SHORTEST_CONTENT_WORD = 4


def opening(writer: Writer, topic: str, level: str, seed: int) -> str:
    text = ""
    sampling = Sampling(CHARACTERS, seed=seed, fields={"topic": topic, "level": level})
    for piece in writer.stream("", sampling):
        text += piece
        if len(text) >= CHARACTERS:
            break
    return text[:CHARACTERS].lower()


def keeps_topic(topic: str, story: str) -> bool:
    words = [w for w in re.findall(r"\w+", topic.lower()) if len(w) >= SHORTEST_CONTENT_WORD]
    return bool(words) and 2 * sum(word in story for word in words) >= len(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("run")
    parser.add_argument("--stories", type=int, default=2, help="for each topic and level")
    args = parser.parse_args()
    run = Run(args.workspace / "runs" / args.run)
    build, writer = run.find_build(args.workspace / "latest"), load_writer(run.folder)
    seen = {document.fact("topic") for document in build.split("train")}
    topics = sorted({document.fact("topic") for document in build.split("val")} - seen)
    print(f"{len(topics)} unseen topics, {args.stories} stories for each at each level")
    for level in LEVELS:
        stories = [
            (topic, opening(writer, topic, level, seed))
            for seed, topic in enumerate(topics * args.stories)
        ]
        greens = [len(re.findall(r"\bgreen\b", story)) for _, story in stories]
        print(
            f'level {level}: "green" {statistics.mean(greens):.2f} times '
            f"(standard error {statistics.stdev(greens) / len(greens) ** 0.5:.2f}), "
            f"topic kept in {statistics.mean(keeps_topic(*story) for story in stories):.0%}"
        )


if __name__ == "__main__":
    main()
