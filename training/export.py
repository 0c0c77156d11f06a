"""Export a checkpoint as stock Qwen3: a Hugging Face folder, or one GGUF file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
from safetensors.torch import save_file
from torch import Tensor

from manifests.files import replacing, write_bytes, write_json
from training.checkpoints import read_weights
from training.conversation.template import END, JINJA
from training.errors import TrainingError
from training.model import NORM_EPSILON, ROPE_BASE
from training.model_card import model_card
from training.plans import Shape
from training.runs import Run
from training.tokenizer import PAD, SEPARATOR, SPACE_MARK, Tokenizer

# Each of a block's parameters, and the names of the tensors that it stacks.
BLOCK_NAMES = {
    "attention_norm": ["input_layernorm"],
    "query_norm": ["self_attn.q_norm"],
    "key_norm": ["self_attn.k_norm"],
    "mlp_norm": ["post_attention_layernorm"],
    "qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "out": ["self_attn.o_proj"],
    "gate_up": ["mlp.gate_proj", "mlp.up_proj"],
    "down": ["mlp.down_proj"],
}
EXPORT_FORMAT = 1


def _qwen_tensors(weights: Mapping[str, Tensor], shape: Shape) -> Iterator[tuple[str, Tensor]]:
    yield "model.embed_tokens.weight", weights["embedding"]
    if not shape.tied:
        yield "lm_head.weight", weights["untied_head"]
    yield "model.norm.weight", weights["final_norm"]
    for layer in range(shape.layers):
        for ours, theirs in BLOCK_NAMES.items():
            stacked = weights[f"blocks.{layer}.{ours}"]
            for name, tensor in zip(
                theirs, stacked if stacked.ndim == 3 else [stacked], strict=True
            ):
                yield f"model.layers.{layer}.{name}.weight", tensor.clone()


def export_hf(run: Path, out: Path, step: int | None = None) -> int:
    """Write a folder for transformers and MLX. Returns the step exported."""
    stored = Run(run)
    shape, tokenizer = stored.record().plan.shape, stored.tokenizer()
    weights, step = read_weights(stored, step)
    config = out / "config.json"
    ours = config.is_file() and b'"bookloom_format"' in config.read_bytes()
    if out.exists() and not ours and (out.is_file() or any(out.iterdir())):
        raise TrainingError(f"{out} exists and is not an earlier export. Choose another --out.")
    converses = stored.record().converses
    stop = END if converses else SEPARATOR
    special = {
        "bos_token_id": tokenizer.separator,
        "eos_token_id": tokenizer.pieces.index(stop),
        "pad_token_id": tokenizer.pieces.index(PAD),
    }
    write_json(config, _config(shape) | special)
    write_json(out / "generation_config.json", special)
    write_json(out / "tokenizer.json", _tokenizer_json(tokenizer))
    write_json(
        out / "tokenizer_config.json",
        {
            # Without a class, transformers quietly takes Qwen's own tokenizer rules.
            "tokenizer_class": "PreTrainedTokenizerFast",
            "eos_token": stop,
            "pad_token": PAD,
            "model_max_length": shape.context,
            "model_input_names": ["input_ids", "attention_mask"],
            "clean_up_tokenization_spaces": False,
            # As in training, a control symbol's name inside a text is only text. But a chat is
            # rendered to one text, so there the template breaks the names that are typed.
            "split_special_tokens": not converses,
            **({"chat_template": JINJA} if converses else {}),
        },
    )
    write_bytes(out / "README.md", model_card(stored, step).encode())
    with replacing(out / "model.safetensors") as partial:
        save_file(dict(_qwen_tensors(weights, shape)), partial, {"format": "pt"})
    return step


def _config(shape: Shape) -> dict[str, Any]:
    return {
        "architectures": ["Qwen3ForCausalLM"],
        "model_type": "qwen3",
        "bookloom_format": EXPORT_FORMAT,
        "vocab_size": shape.vocab,
        "hidden_size": shape.width,
        "intermediate_size": shape.mlp,
        "num_hidden_layers": shape.layers,
        "num_attention_heads": shape.heads,
        "num_key_value_heads": shape.heads,
        "head_dim": shape.head_width,
        "max_position_embeddings": shape.context,
        "hidden_act": "silu",
        "attention_bias": False,
        "rms_norm_eps": NORM_EPSILON,
        "rope_theta": ROPE_BASE,
        "tie_word_embeddings": shape.tied,
        "dtype": "float32",
    }


def _token_type(tokenizer: Tokenizer, token: int) -> gguf.TokenType:
    if tokenizer.processor.is_byte(token):
        return gguf.TokenType.BYTE
    if tokenizer.processor.is_unknown(token):
        return gguf.TokenType.UNKNOWN
    if tokenizer.processor.is_control(token):
        return gguf.TokenType.CONTROL
    return gguf.TokenType.NORMAL


def _tokenizer_json(tokenizer: Tokenizer) -> dict[str, Any]:
    """SentencePiece's BPE as a merge list: a piece's id is the rank of the merges that make it.

    Pieces hold real spaces, so that a real U+2581 falls back to bytes as it does in training.
    """
    pieces = [piece.replace(SPACE_MARK, " ") for piece in tokenizer.pieces]
    types = [_token_type(tokenizer, token) for token in range(tokenizer.size)]
    learned = {piece: n for n, piece in enumerate(pieces) if types[n] == gguf.TokenType.NORMAL}
    matching = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": n, "content": piece, "special": True, **matching}
            for n, piece in enumerate(pieces)
            if not tokenizer.token_bytes[n]
        ],
        "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]},
        "model": {
            "type": "BPE",
            "byte_fallback": True,
            "vocab": {piece: n for n, piece in enumerate(pieces)},
            "merges": [
                [piece[:cut], piece[cut:]]
                for piece in learned
                for cut in range(1, len(piece))
                if piece[:cut] in learned and piece[cut:] in learned
            ],
        },
    }


def export_gguf(run: Path, out: Path, step: int | None = None) -> int:
    """Write one fp32 file for llama.cpp and Ollama, with the model card as its description."""
    stored = Run(run)
    shape, tokenizer = stored.record().plan.shape, stored.tokenizer()
    weights, step = read_weights(stored, step)
    if out.is_dir() or (out.exists() and out.suffix != ".gguf"):
        raise TrainingError(f"{out} exists and is not a .gguf file. Choose another --out.")
    with replacing(out) as partial:
        file = gguf.GGUFWriter(partial, "qwen3")
        file.add_name(stored.name)
        file.add_description(model_card(stored, step))
        file.add_file_type(gguf.LlamaFileType.ALL_F32)
        file.add_block_count(shape.layers)
        file.add_context_length(shape.context)
        file.add_embedding_length(shape.width)
        file.add_feed_forward_length(shape.mlp)
        file.add_head_count(shape.heads)
        file.add_head_count_kv(shape.heads)
        file.add_key_length(shape.head_width)
        file.add_value_length(shape.head_width)
        file.add_layer_norm_rms_eps(NORM_EPSILON)
        file.add_rope_freq_base(ROPE_BASE)
        _add_tokenizer(file, tokenizer, stored.record().converses)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.QWEN3, shape.layers)
        for name, tensor in _qwen_tensors(weights, shape):
            file.add_tensor(f"{names[name.removesuffix('.weight')]}.weight", tensor.numpy())
        file.write_header_to_file()
        file.write_kv_data_to_file()
        file.write_tensors_to_file()
        file.close()
    return step


def _add_tokenizer(file: gguf.GGUFWriter, tokenizer: Tokenizer, converses: bool) -> None:
    tokens = range(tokenizer.size)
    file.add_tokenizer_model("llama")  # llama.cpp's name for SentencePiece
    file.add_token_list(tokenizer.pieces)
    file.add_token_scores([tokenizer.processor.get_score(token) for token in tokens])
    file.add_token_types([_token_type(tokenizer, token) for token in tokens])
    file.add_unk_token_id(tokenizer.processor.unk_id())
    file.add_bos_token_id(tokenizer.separator)
    file.add_eos_token_id(tokenizer.pieces.index(END if converses else SEPARATOR))
    file.add_pad_token_id(tokenizer.pieces.index(PAD))
    file.add_add_bos_token(False)
    # llama.cpp otherwise puts a space before the text, which changes its first token.
    file.add_add_space_prefix(False)
    if converses:
        file.add_chat_template(JINJA)
