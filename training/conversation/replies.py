"""Replies from a tuned checkpoint."""

import codecs
import math
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from training.conversation.messages import Message, words
from training.conversation.template import Template, as_read
from training.errors import TrainingError
from training.runs import Run
from training.sampling import Sampling, Writer, load_writer

# History takes at most this share of the context, so that most replies fit in the rest.
HISTORY_SHARE = 0.7
# A word that goes on with a run of the prompt's words is penalised again for each, up to this.
LONGEST_ECHO = 4


@dataclass(frozen=True)
class ReplySettings:
    tokens: int = 120
    """A reply that has not ended by now is cut off."""
    temperature: float = 0.6
    top_p: float = 0.9
    repetition_penalty: float = 1.2
    echo_penalty: float = 1.5
    """Divides the odds of a word of the prompt, and again for each before it in a copied run."""
    seed: int | None = None

    def __post_init__(self) -> None:
        self.sampling()
        if not 1 <= self.echo_penalty < math.inf:
            raise TrainingError("The echo penalty must be 1 (off) or more.")

    def sampling(self) -> Sampling:
        return Sampling(
            self.tokens, self.temperature, self.top_p, self.repetition_penalty, self.seed
        )


USUAL = ReplySettings()


@dataclass(frozen=True)
class Reply:
    text: str
    stopped: bool
    """It ended by itself, not at the token limit."""
    tokens: int
    settings: ReplySettings
    """With the seed that was used, so that they give this reply again."""


class Speaker:
    """A tuned model, ready to answer. Replies share no state."""

    def __init__(self, writer: Writer, name: str = "") -> None:
        self.writer, self.template = writer, Template(writer.tokenizer)
        self.checkpoint = f"{name}:{writer.step}"
        texts = [piece.decode(errors="replace") for piece in writer.tokenizer.token_bytes]
        self._blank = torch.tensor([not text.strip() for text in texts])
        self._control = torch.tensor([not text for text in texts])
        self._control[self.template.end] = False
        # Pieces that spell the same word share a number. Punctuation is 0, and never an echo.
        numbers = {"": 0}
        self._spelling = [numbers.setdefault("".join(words(t)), len(numbers)) for t in texts]
        self._spellings = torch.tensor(self._spelling)

    def reply(self, messages: Sequence[Message], settings: ReplySettings = USUAL) -> Reply:
        if settings.seed is None:
            settings = replace(settings, seed=secrets.randbits(32))
        tokens = list(self._tokens(messages, settings))
        text = self.writer.tokenizer.decode(tokens).strip()
        return Reply(text, tokens[-1] == self.template.end, len(tokens), settings)

    def stream(self, messages: Sequence[Message], settings: ReplySettings = USUAL) -> Iterator[str]:
        """The text of `reply`, piece by piece."""
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        for n, token in enumerate(self._tokens(messages, settings)):
            text = decoder.decode(self.writer.tokenizer.token_bytes[token])
            yield text if n else text.lstrip()
        if cut_short := decoder.decode(b"", final=True):  # in the middle of a character
            yield cut_short

    def opening(self, messages: Sequence[Message]) -> list[int]:
        """The tokens that the model reads before it replies."""
        if not messages or messages[-1].role != "user":
            raise TrainingError("A reply must answer a message of the user's.")
        return self.template.opening(messages, int(HISTORY_SHARE * self.writer.model.shape.context))

    def _tokens(self, messages: Sequence[Message], settings: ReplySettings) -> Iterator[int]:
        opening = self.opening(messages)
        prompt = self._spelled(self.writer.tokenizer.encode(as_read(messages[-1].content)))

        def bias(written: Sequence[int]) -> Tensor:
            echoes = self._echoes(prompt[-len(opening) :], self._spelled(written))
            barred = self._control if written else self._blank
            return (-math.log(settings.echo_penalty) * echoes).masked_fill(barred, -math.inf)

        for token in self.writer.generate(opening, settings.sampling(), bias=bias):
            yield token
            if token == self.template.end:
                return

    def _spelled(self, tokens: Sequence[int]) -> list[int]:
        return [self._spelling[token] for token in tokens if self._spelling[token]]

    def _echoes(self, prompt: list[int], written: list[int]) -> Tensor:
        """For each token, the length of the run of the prompt's words that it would end."""
        runs: dict[int, int] = {}
        for at, spelling in enumerate(prompt):
            most = min(at, len(written), LONGEST_ECHO - 1)
            before = max(
                n for n in range(most + 1) if prompt[at - n : at] == written[len(written) - n :]
            )
            runs[spelling] = max(runs.get(spelling, 0), before + 1)
        by_spelling = torch.zeros(len(self._spelling) + 1, dtype=torch.float64)
        by_spelling[list(runs)] = torch.tensor(list(runs.values()), dtype=torch.float64)
        return by_spelling[self._spellings]


def load_speaker(run: Path, step: int | None = None, device: str = "auto") -> Speaker:
    """A run's checkpoint at `step`: by default its champion, or else its newest."""
    return Speaker(load_writer(run, step, device), Run(run).name)
