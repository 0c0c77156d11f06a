"""Writing with a trained model."""

import codecs
import math
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor

from training.builds import control_fields, control_line
from training.checkpoints import checkpoint_files, read_weights
from training.devices import find_device
from training.errors import TrainingError
from training.model import Model
from training.runs import Run
from training.tokenizer import Tokenizer

PENALTY_TOKENS = 64  # about a long sentence or two: far enough back to catch a loop
# A full window is cut to this share and read again, so the cache lasts for many more tokens.
KEPT_CONTEXT = 0.75


@dataclass(frozen=True)
class Sampling:
    tokens: int = 200
    temperature: float = 0.8
    """0 always takes the likeliest token."""
    top_p: float = 0.95
    repetition_penalty: float = 1.0
    """Divides a token's odds once for each recent use of it. 1 is off."""
    seed: int | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    """Values for the run's control line."""
    cached: bool = True

    def __post_init__(self) -> None:
        for holds, rule in (
            (self.tokens >= 1, "The number of tokens must be at least 1"),
            (0 <= self.temperature < math.inf, "The temperature must be 0 or more"),
            (0 < self.top_p <= 1, "top-p must be above 0 and at most 1"),
            (1 <= self.repetition_penalty < math.inf, "The repetition penalty must be 1 or more"),
            (0 <= (self.seed or 0) < 2**63, "The seed must be from 0 to 2**63 - 1"),
        ):
            if not holds:
                raise TrainingError(f"{rule}.")


USUAL = Sampling()


@dataclass(frozen=True)
class Writer:
    """A model with its tokenizer and control line, ready to continue a prompt."""

    model: Model
    tokenizer: Tokenizer
    control: str | None = None
    step: int = 0

    def write(self, prompt: str = "", sampling: Sampling = USUAL) -> str:
        """The prompt and its continuation."""
        return "".join(self.stream(prompt, sampling))

    def stream(self, prompt: str = "", sampling: Sampling = USUAL) -> Iterator[str]:
        """The prompt, then its continuation piece by piece, until the limit or a text's end."""
        # A space belongs to the word after it, so a prompt that ends in one would derail the model.
        prompt = prompt.rstrip(" ").encode(errors="replace").decode()
        heading = self._heading(sampling.fields)
        opening = [self.tokenizer.separator, *heading] if heading else []
        opening += self.tokenizer.encode(prompt if prompt or heading else "\n")
        if prompt:
            yield prompt
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        begun = bool(prompt)
        for token in self.generate(opening, sampling, heading):
            if token == self.tokenizer.separator and begun:
                return
            text = decoder.decode(self.tokenizer.token_bytes[token])
            if text := text if begun else text.lstrip():
                begun = True
                yield text

    def _heading(self, fields: Mapping[str, str]) -> list[int]:
        wanted = control_fields(self.control or "")
        if set(fields) != set(wanted):
            raise TrainingError(
                f"This run's control line is {self.control!r}. Give "
                + " ".join(f"--field {name}=..." for name in wanted)
                if wanted
                else "This run has no control line, so it takes no fields."
            )
        heading = self.tokenizer.encode(control_line(self.control, fields)) if self.control else []
        if len(heading) > self.model.shape.context // 2:
            raise TrainingError("These fields make a control line of over half the context.")
        return heading

    @torch.no_grad()
    def generate(
        self,
        opening: Sequence[int],
        sampling: Sampling,
        heading: Sequence[int] = (),
        bias: Callable[[Sequence[int]], Tensor | float] = lambda _: 0.0,
    ) -> Iterator[int]:
        """Tokens after `opening`. `heading` stays in front when the window moves on.

        `bias` gives what to add to the logits, from the tokens written so far.
        """
        model = self.model.eval()
        context, device = model.shape.context, model.embedding.device
        seed = secrets.randbits(63) if sampling.seed is None else sampling.seed
        random = torch.Generator().manual_seed(seed)
        window, cache = list(opening), model.new_cache()
        written: list[int] = []
        for _ in range(sampling.tokens):
            if len(window) > context:
                window = [*heading, *window[len(heading) - int(KEPT_CONTEXT * context) :]]
                cache = model.new_cache()
            unread = torch.tensor([window[cache[0].length :]], device=device)
            logits = model.logits(unread, cache if sampling.cached else None)[0, -1]
            token = choose_token(logits.cpu().double() + bias(written), written, sampling, random)
            window.append(token)
            written.append(token)
            yield token


def choose_token(
    logits: Tensor, written: Sequence[int], sampling: Sampling, random: torch.Generator
) -> int:
    recent = torch.tensor(written[-PENALTY_TOKENS:], dtype=torch.long)
    uses = torch.bincount(recent, minlength=len(logits))
    logits = logits - uses * math.log(sampling.repetition_penalty)
    if sampling.temperature == 0:
        return int(logits.argmax())
    scaled = (logits - logits.max()) / sampling.temperature
    chances, tokens = scaled.softmax(0).sort(descending=True, stable=True)
    chances = chances[chances.cumsum(0) - chances < sampling.top_p]
    return int(tokens[torch.multinomial(chances, 1, generator=random)])


def load_writer(run: Path, step: int | None = None, device: str = "auto") -> Writer:
    """A run's checkpoint at `step`: by default its champion, or else its newest."""
    stored = Run(run)
    record = stored.record()
    weights, step = read_weights(stored, step)
    model = Model(record.plan.shape)
    model.load_state_dict(weights)
    return Writer(model.to(find_device(device)).eval(), stored.tokenizer(), record.control, step)


def sample_grid(
    run: Path,
    temperatures: Sequence[float],
    prompt: str,
    sampling: Sampling,
    device: str = "auto",
    only_step: int | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """For each checkpoint, its step and a text at each temperature, all from one seed."""
    cells = [replace(sampling, temperature=t, seed=sampling.seed or 0) for t in temperatures]
    for step in checkpoint_files(Run(run)) if only_step is None else [only_step]:
        writer = load_writer(run, step, device)
        yield step, [writer.write(prompt, cell) for cell in cells]
