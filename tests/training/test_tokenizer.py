import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from training.tokenizer import CONTROL_SYMBOLS, train_tokenizer

TEXT = "It was a dark night, and the wind howled.\n\nShe said: “Never!” <|user|> a▁b\n" * 20
TOKENIZERS = {kind: train_tokenizer([TEXT], len(TEXT), kind, 4096) for kind in ("bpe", "char")}


@pytest.mark.parametrize("kind", TOKENIZERS)
@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text(" \n\r\t\0▁<|>uſﬁ the"))
@example("  two  spaces \n\n\ttab\r\n▁ ſ ﬁ e\u0301 😀 \ufeff\ufffd <unk> <0x0A> ")
def test_any_text_round_trips(kind, text):
    tokenizer = TOKENIZERS[kind]
    assert tokenizer.decode(tokenizer.encode(text)) == text


def test_text_cannot_forge_a_control_symbol():
    tokenizer = TOKENIZERS["bpe"]
    reserved = {tokenizer.pieces.index(symbol) for symbol in CONTROL_SYMBOLS}
    assert reserved.isdisjoint(tokenizer.encode("".join(CONTROL_SYMBOLS)))


def test_the_character_tokenizer_gives_a_token_a_character():
    line = "She said: “Never!”\n"
    assert len(TOKENIZERS["char"].encode(line)) == len(line) > len(TOKENIZERS["bpe"].encode(line))


def test_a_book_on_one_line_is_learned_from():
    line = "wuthering " * 5000
    assert len(train_tokenizer([line], len(line), "bpe", 512).encode(" wuthering")) == 1
