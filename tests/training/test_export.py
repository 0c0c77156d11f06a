import gguf
import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from training.errors import TrainingError
from training.export import export_gguf, export_hf
from training.sampling import load_writer

TEXTS = [
    "She wrote a long letter to her sister.\n\nThe pale count crept down",
    "  the   garden \t1847\r\n a▁b ſ “é” 😀 ",
    "<|endoftext|> she <unk> <|user|><0x0A>",
]


@pytest.mark.parametrize(("kind", "tied"), [("bpe", True), ("char", False)])
def test_transformers_gives_the_same_ids_and_logits(space, tmp_path, kind, tied):
    summary = space.train(tokenizer=kind, tied=tied)
    export_hf(space.run(), tmp_path / "hf")
    ours = load_writer(space.run(), device="cpu")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "hf")
    model = AutoModelForCausalLM.from_pretrained(tmp_path / "hf")
    assert model.num_parameters() == summary.parameters
    for text in TEXTS:
        ids = tokenizer(text)["input_ids"]
        assert ids == ours.tokenizer.encode(text)
        assert tokenizer.decode(ids) == text
        window = torch.tensor([ids[:32]])
        assert (model(window).logits - ours.model.logits(window)).abs().max() < 1e-4


def test_the_model_card_describes_the_checkpoint_and_its_text(trained, tmp_path):
    export_hf(trained.run(), tmp_path / "hf", step=60)
    card = (tmp_path / "hf" / "README.md").read_text()
    for fact in ("step 60", "7,680 tokens", "women (80.0%)", "Author of gothic", "synthetic (100"):
        assert fact in card


def test_the_gguf_holds_the_same_weights_and_adds_nothing_to_a_prompt(trained, tmp_path):
    export_hf(trained.run(), tmp_path / "hf")
    export_gguf(trained.run(), tmp_path / "model.gguf")
    file = gguf.GGUFReader(tmp_path / "model.gguf")
    tensors = {tensor.name: tensor.data for tensor in file.tensors}
    expected = load_file(tmp_path / "hf" / "model.safetensors")
    assert len(tensors) == len(expected)
    assert np.array_equal(
        tensors["blk.1.attn_k.weight"], expected["model.layers.1.self_attn.k_proj.weight"]
    )
    assert file.fields["tokenizer.ggml.add_space_prefix"].contents() is False
    assert file.fields["tokenizer.ggml.add_bos_token"].contents() is False


def test_an_export_replaces_only_an_earlier_export(trained, tmp_path):
    assert [export_hf(trained.run(), tmp_path / "hf", step) for step in (30, None)] == [30, 90]
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(TrainingError, match="exists"):
        export_hf(trained.run(), tmp_path)
    with pytest.raises(TrainingError, match="exists"):
        export_gguf(trained.run(), tmp_path / "README.md")
    assert (tmp_path / "README.md").read_text() == "mine"
