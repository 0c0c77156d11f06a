"""The model card: what a model is, what it read, and how well it did."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from manifests.markdown import Markdown, plain, table
from training.builds import Build
from training.conversation.template import END
from training.runs import Record, Run
from training.tokenizer import SEPARATOR
from training.tuning.settings import Tuning

NAMES_LISTED = 200
CARD = """\
---
language: {language}
library_name: transformers
pipeline_tag: text-generation
tags: [bookloom]
---

# {name}

{purpose}

{facts}

{sections}

## Limits

It knows only its training text and repeats that text's outlook, prejudices included. It invents
facts freely, and may reproduce passages that it was trained on.
"""
BASE = """\
A base language model trained with bookloom on the corpus "{corpus}". It continues text, and has
not been tuned to converse or to follow instructions."""
TUNED = """\
A language model trained with bookloom{on}, and tuned to converse.
Prompt it through its chat template. A reply ends at `{end}`."""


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
    corpus, shape, control = record.corpus, record.plan.shape, record.control
    facts = {
        "Architecture": f"Qwen3, {shape.layers} layers, width {shape.width}, {shape.heads} heads",
        "Parameters": f"{shape.parameters:,}",
        "Context": f"{shape.context:,} tokens",
        "Vocabulary": f"{shape.vocab:,} SentencePiece pieces, lossless",
        "Checkpoint": f"step {step:,}",
        "Started from": record.started_from,
        "Control line": control and Markdown(f"{plain(control)}, after `{SEPARATOR}`"),
    }
    for evaluation in run.evaluations():
        if evaluation.step == step:
            epochs = evaluation.tokens / record.plan.train_tokens
            amount = f"{evaluation.tokens:,} {'reply ' if record.tuning else ''}tokens"
            facts["Tuned on" if record.tuning else "Trained on"] = f"{amount} ({epochs:.2f} epochs)"
            facts["Validation bits per byte"] = f"{evaluation.val_bpb:.3f}"
            for shelf, bpb in evaluation.shelves.items():
                facts[f"Validation bits per byte, {shelf}"] = f"{bpb:.3f}"
            for name, figure in evaluation.measures.items():
                facts[f"Validation {name.replace('_', ' ')}"] = f"{figure:.3f}"
    purpose = BASE.format(corpus=plain(corpus.get("name")))
    if record.tuning:
        on = f' on the corpus "{plain(corpus["name"])}"' if corpus else " on files of conversations"
        purpose = TUNED.format(on=on, end=END)
    sections = [f"## Training text\n\n{_table(_training_text(record))}"] if corpus else []
    return CARD.format(
        language=json.dumps(corpus.get("language", [])),
        name=plain(run.name),
        purpose=purpose,
        facts=_table(facts),
        sections="\n\n".join(sections + _tuning_sections(record.tuning)),
    )


def _training_text(record: Record) -> dict[str, object]:
    corpus = record.corpus
    text: dict[str, object] = {
        "Build": record.build_id,
        "Training split": f"{corpus['documents']:,} documents, {corpus['words']:,} words",
        "Share of it used": record.settings.fraction < 1 and f"{record.settings.fraction:.1%}",
    }
    for key, words in corpus["words_by"].items():
        text[f"Words by {key}"] = _shares(words, NAMES_LISTED)
    if record.summary and (record.settings.mix or "anneal" in record.summary.shares):
        for phase, shares in record.summary.shares.items():
            drawn = (f"{name} ({share:.1%})" for name, share in shares.items())
            text[f"Tokens drawn, {phase} phase"] = ", ".join(drawn)
    return text | _tag_rows(record.anneal_tags)


def _tag_rows(tags: Mapping[str, tuple[float, float]]) -> dict[str, str]:
    return {
        f"Conversations tagged {tag}": f"{now:.1%} of the tokens, weighted from {was:.1%}"
        for tag, (was, now) in tags.items()
    }


def _tuning_sections(tuning: Tuning | None) -> list[str]:
    """Each round of tuning that led to this model, the first first."""
    if not tuning:
        return []
    dpo, origins = tuning.settings.dpo, defaultdict[str, float](float)
    rows: dict[str, object] = {"Mined from build": tuning.build_id}
    for portion in tuning.portions:
        origins[portion.origin] += portion.share
        # A card is published, and the folders of a file's path are the user's own business.
        name = f"Source {len(rows)}: {PurePath(portion.source).name} ({portion.origin})"
        rows[name] = f"{portion.replies:,} {'pairs' if dpo else 'replies'}, {portion.share:.1%}"
    rows["Reply tokens by origin"] = "; ".join(f"{k} ({v:.1%})" for k, v in origins.items())
    rows["Validation"] = not tuning.held_out and "on training data: there was too little to spare"
    heading = f"## {'DPO' if dpo else 'Supervised tuning'}: {plain(tuning.run)}"
    facts = _table(rows | _tag_rows(tuning.tags))
    return [*_tuning_sections(tuning.before), f"{heading}\n\n{facts}"]


def _table(rows: Mapping[str, object]) -> str:
    return table(["", ""], [row for row in rows.items() if row[1]])
