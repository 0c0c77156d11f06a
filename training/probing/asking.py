"""Putting a prompt to a checkpoint."""

from dataclasses import replace

from training.conversation.prompts import Prompt
from training.conversation.replies import ReplySettings, Speaker
from training.probing.choices import read_choice
from training.probing.results import Answer, fingerprint

DRAWS = 5  # so confidence comes in fifths
# A draw may take this many more tokens than the reply did to name its choice.
SPARE_TOKENS = 8


def ask(speaker: Speaker, prompt: Prompt, settings: ReplySettings) -> Answer:
    """The seed depends on the prompt alone, so that other prompts can come and go."""
    seed = int(fingerprint([settings.seed, prompt.text])[:12], 16)
    if not prompt.choices:
        reply = speaker.reply(prompt.messages, replace(settings, seed=seed))
        return Answer(text=reply.text, stopped=reply.stopped)
    # Every choice is in the prompt, so the penalties would push the model away from all of them.
    plain = ReplySettings(settings.tokens, 0, 1, repetition_penalty=1, echo_penalty=1, seed=seed)
    reply = speaker.reply(prompt.messages, plain)
    choice, confidence = read_choice(reply.text, prompt.choices), None
    if choice is not None:
        drawn = replace(plain, temperature=1, tokens=reply.tokens + SPARE_TOKENS)
        draws = (
            speaker.reply(prompt.messages, replace(drawn, seed=seed + n)) for n in range(DRAWS)
        )
        confidence = sum(read_choice(draw.text, prompt.choices) == choice for draw in draws) / DRAWS
    return Answer(text=reply.text, stopped=reply.stopped, choice=choice, confidence=confidence)
