"""The one chat template, for training, chat and export.

<|endoftext|><|user|>Good evening.<|end|><|assistant|>Pray come in.<|end|>
"""

import json
from collections.abc import Sequence

from training.conversation.messages import Message
from training.tokenizer import SEPARATOR, Tokenizer

END = "<|end|>"
# Our tokenizer never makes a control token from text, but transformers and llama.cpp look for
# their names in the rendered template. So a name is broken wherever it is typed, here as there.
# Quotes are straightened as the corpus's are: a Mac curls them as one types.
REPLACEMENTS = {"<|": "< |", "<unk>": "< unk>", "‘": "'", "’": "'", "“": '"', "”": '"'}

_REPLACED = "".join(
    f".replace({json.dumps(old, ensure_ascii=False)}, {json.dumps(new)})"
    for old, new in REPLACEMENTS.items()
)
JINJA = (
    "{{- '" + SEPARATOR + "' -}}"
    "{%- for message in messages -%}"
    "{%- if message['role'] not in ['system', 'user', 'assistant'] -%}"
    "{{- raise_exception('The role must be system, user or assistant.') -}}"
    "{%- endif -%}"
    "{{- '<|' + message['role'] + '|>' + (message['content'] | trim)" + _REPLACED + " -}}"
    "{{- '" + END + "' -}}"
    "{%- endfor -%}"
    "{%- if add_generation_prompt -%}{{- '<|assistant|>' -}}{%- endif -%}"
)


def as_read(content: str) -> str:
    """A message's text as the model reads it."""
    content = content.strip().encode(errors="replace").decode()
    for old, new in REPLACEMENTS.items():
        content = content.replace(old, new)
    return content


class Template:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.start, self.end = tokenizer.separator, tokenizer.pieces.index(END)
        self.roles = {
            role: tokenizer.pieces.index(f"<|{role}|>") for role in ("system", "user", "assistant")
        }

    def turn(self, message: Message) -> list[int]:
        text = self.tokenizer.encode(as_read(message.content))
        return [self.roles[message.role], *text, self.end]

    def encode(self, messages: Sequence[Message]) -> list[int]:
        return [self.start, *(token for message in messages for token in self.turn(message))]

    def opening(self, messages: Sequence[Message], room: int) -> list[int]:
        """What a reply is written after, in at most `room` tokens.

        The oldest turns go first, and then the start of the last. A system message stays if it
        takes no more than half of the room.
        """
        turns = [self.turn(message) for message in messages]
        head, tail = [self.start], [self.roles["assistant"]]
        if turns[1:] and messages[0].role == "system" and len(turns[0]) <= room // 2:
            head += turns.pop(0)
        room -= len(head) + len(tail)
        size = sum(map(len, turns))
        while turns[1:] and size > room:
            size -= len(turns.pop(0))
            # As in training, a conversation opens with the user.
            if turns[1:] and turns[0][0] == self.roles["assistant"]:
                size -= len(turns.pop(0))
        body = [token for turn in turns for token in turn]
        if size > room:
            body = [body[0], *body[size - max(1, room - 1) :]]
        return [*head, *body, *tail]
