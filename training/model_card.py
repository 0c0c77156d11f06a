"""The model card: what a model is, what it read, and how well it did."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from training.builds import Build
from training.runs import Run
from training.tokenizer import SEPARATOR

NAMES_LISTED = 200
CARD = """\
---
language: {language}
library_name: transformers
pipeline_tag: text-generation
tags: [bookloom]
---

# {name}

A base language model trained with bookloom on the corpus "{corpus}". It continues text, and has
not been tuned to converse or to follow instructions.

{facts}

## Training text

{text}

## Limits

It knows only its training text and repeats that text's outlook, prejudices included. It invents
facts freely, and may reproduce passages that it was trained on.
"""


def describe_corpus(build: Build) -> dict[str, Any]:
    """Words of training text by shelf, author, origin and rights, from the build's own records."""
    train = build.split("train")
    words: dict[str, Counter[str]] = {key: Counter() for key in ("shelf", "origin", "rights")}
    authors: Counter[str] = Counter()
    for document in train:
        for key, counter in words.items():
            counter[document.fact(key)] += document.words
        authors.update(dict.fromkeys(document.authors, document.words))
    return {
        "name": build.about["name"],
        "language": build.about["language"],
        "documents": len(train),
        "words": sum(document.words for document in train),
        "words_by": {
            key: dict(counter.most_common())
            for key, counter in (words | {"author": authors}).items()
        },
    }


def _shares(words: dict[str, int], most: int) -> str:
    total = max(1, sum(words.values()))
    named = [f"{name} ({count / total:.1%})" for name, count in list(words.items())[:most]]
    return ", ".join(named) + (f", and {len(words) - most} more" if len(words) > most else "")


def model_card(run: Run, step: int) -> str:
    """Markdown with the metadata header that the Hugging Face hub reads."""
    record = run.record()
    corpus, shape = record.corpus, record.plan.shape
    facts = {
        "Architecture": f"Qwen3, {shape.layers} layers, width {shape.width}, {shape.heads} heads",
        "Parameters": f"{shape.parameters:,}",
        "Context": f"{shape.context:,} tokens",
        "Vocabulary": f"{shape.vocab:,} SentencePiece pieces, lossless",
        "Checkpoint": f"step {step:,}",
        "Started from": record.started_from,
        "Control line": record.control and f"`{record.control}`, after `{SEPARATOR}`",
    }
    for evaluation in run.evaluations():
        if evaluation.step == step:
            epochs = evaluation.tokens / record.plan.train_tokens
            facts["Trained on"] = f"{evaluation.tokens:,} tokens ({epochs:.2f} epochs)"
            facts["Validation bits per byte"] = f"{evaluation.val_bpb:.3f}"
            for shelf, bpb in evaluation.shelves.items():
                facts[f"Validation bits per byte, {shelf}"] = f"{bpb:.3f}"
    text = {
        "Build": f"`{record.build_id}`",
        "Training split": f"{corpus['documents']:,} documents, {corpus['words']:,} words",
        "Share of it used": record.settings.fraction < 1 and f"{record.settings.fraction:.1%}",
    }
    for key, words in corpus["words_by"].items():
        text[f"Words by {key}"] = _shares(words, NAMES_LISTED)
    if record.summary and (record.settings.mix or record.settings.anneal_mix):
        for phase, shares in record.summary.shares.items():
            drawn = (f"{name} ({share:.1%})" for name, share in shares.items())
            text[f"Tokens drawn, {phase} phase"] = ", ".join(drawn)
    return CARD.format(
        language=json.dumps(corpus["language"]),
        name=run.name,
        corpus=corpus["name"],
        facts=_table(facts),
        text=_table(text),
    )


def _table(rows: Mapping[str, object]) -> str:
    cells = {name: str(value).replace("|", r"\|") for name, value in rows.items() if value}
    return "| | |\n| --- | --- |\n" + "\n".join(f"| {k} | {v} |" for k, v in cells.items())
