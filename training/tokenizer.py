"""A lossless SentencePiece tokenizer: every text comes back byte for byte."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from training.errors import TrainingError

# Control symbols never match inside ordinary text, so a book cannot forge a chat role.
SEPARATOR = "<|endoftext|>"
PAD = "<|pad|>"
CONTROL_SYMBOLS = (SEPARATOR, PAD, "<|system|>", "<|user|>", "<|assistant|>", "<|end|>")
# SentencePiece writes a space as this character, and so cannot tell a real one from a space.
SPACE_MARK = "▁"
# Merges no longer change with more text than this, and training time is in proportion to it.
SAMPLE_BYTES = 24_000_000
# SentencePiece leaves longer lines out of training, so we cut them. Four bytes a character fit.
LINE_CHARACTERS = 4096


class Tokenizer:
    def __init__(self, model: bytes) -> None:
        import sentencepiece  # here, so that a run's records can be read without the `train` extra

        self.model = model
        self.digest = hashlib.sha256(model).hexdigest()
        self.processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.size: int = self.processor.get_piece_size()
        self.pieces: list[str] = self.processor.id_to_piece(list(range(self.size)))
        self.separator = self.pieces.index(SEPARATOR)
        self.token_bytes = [self._bytes_of(token) for token in range(self.size)]
        self._newline = self._byte_tokens("\n")
        self._space_mark = self._byte_tokens(SPACE_MARK)

    def _bytes_of(self, token: int) -> bytes:
        if self.processor.is_byte(token):
            return bytes([int(self.pieces[token][1:-1], 16)])
        if self.processor.is_control(token) or self.processor.is_unknown(token):
            return b""
        return self.pieces[token].replace(SPACE_MARK, " ").encode()

    def _byte_tokens(self, text: str) -> list[int]:
        return [self.pieces.index(f"<0x{byte:02X}>") for byte in text.encode()]

    def encode(self, text: str, threads: int = 1) -> list[int]:
        """No piece spans lines, so lines are encoded apart: that is faster, and parallel."""
        if "\n" not in text and SPACE_MARK not in text:  # a batch would start a thread for it
            return list(self.processor.encode(text))
        parts = (
            _join(self.processor.encode(part.split("\n"), num_threads=threads), self._newline)
            for part in text.split(SPACE_MARK)
        )
        return _join(parts, self._space_mark)

    def decode(self, tokens: Iterable[int]) -> str:
        return b"".join(self.token_bytes[token] for token in tokens).decode(errors="replace")


def _join(parts: Iterable[Sequence[int]], between: Sequence[int]) -> list[int]:
    return list(chain.from_iterable(chain(between, part) for part in parts))[len(between) :]


def train_tokenizer(texts: Iterable[str], total_bytes: int, kind: str, vocab: int) -> Tokenizer:
    """Learn at most `vocab` pieces, from lines spread evenly over the texts."""
    import sentencepiece

    lines = list(islice(_lines(texts), 0, None, total_bytes // SAMPLE_BYTES + 1))
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type=kind,
            vocab_size=vocab,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            add_dummy_prefix=False,
            split_digits=True,
            character_coverage=0.9999 if kind == "bpe" else 1.0,
            max_sentence_length=4 * LINE_CHARACTERS,
            control_symbols=list(CONTROL_SYMBOLS),
            bos_id=-1,
            eos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise TrainingError(
            f"No tokenizer of {vocab} pieces fits this text; try a larger `vocab`. ({error})"
        ) from None
    return Tokenizer(model.getvalue())


def _lines(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for line in text.split("\n"):
            for start in range(0, len(line), LINE_CHARACTERS):
                yield line[start : start + LINE_CHARACTERS]
