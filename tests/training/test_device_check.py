from dataclasses import replace

import pytest
import torch

from training import optimizer
from training.device_check import check_device
from training.devices import PASS_TOKENS, Hardware, check_sums
from training.errors import TrainingError
from training.plans import SIZES


def test_bf16_agrees_with_fp32_and_is_timed(space):
    check = check_device(space.settings(precision="bf16"), 0, print)
    assert check.agreement.holds and check.agreement.gradient > 0
    assert check.tokens_per_second > 0


def test_a_device_with_a_wrong_kernel_is_caught(space, monkeypatch):
    right = optimizer.orthogonalize

    def wrong_in_bf16(matrices):
        return right(matrices.flip(1) if matrices.dtype == torch.bfloat16 else matrices)

    monkeypatch.setattr(optimizer, "orthogonalize", wrong_in_bf16)
    assert not check_device(space.settings(precision="bf16"), 0, print).agreement.holds


def test_a_failed_compilation_falls_back_to_eager(space, monkeypatch):
    def no_compiler(graph, inputs):
        raise OSError("no C++ compiler")

    compile_with = torch.compile
    monkeypatch.setattr(torch, "compile", lambda f, **_: compile_with(f, backend=no_compiler))
    assert space.train(compile=True).steps == 24
    assert any("Compiling failed" in str(event) for event in space.events)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_a_missing_device_is_named(space):
    with pytest.raises(TrainingError, match="no cuda device"):
        space.train(device="cuda")


def test_sums_too_long_for_an_apple_gpu_are_refused_there_alone():
    apple, cpu = (Hardware(torch.device(kind), torch.float32) for kind in ("mps", "cpu"))
    for shape in SIZES.values():
        check_sums(shape, PASS_TOKENS["mps"] // shape.context, apple)
    wide = replace(SIZES["tiny"], vocab=32_768)
    check_sums(wide, 256, cpu)
    with pytest.raises(TrainingError, match="`vocab` is 32,768"):
        check_sums(wide, 1, apple)
    with pytest.raises(TrainingError, match="`micro_batch` times `context` is 32,768"):
        check_sums(SIZES["tiny"], 256, apple)
