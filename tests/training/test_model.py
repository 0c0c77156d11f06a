import pytest
import torch
from torch.nn import functional

from training.batches import IGNORED
from training.model import Model
from training.optimizer import Optimizer, orthogonalize
from training.plans import Shape, make_plan
from training.settings import TrainSettings

SHAPE = Shape(layers=2, width=32, heads=2, mlp=48, vocab=50, context=16)


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = Model(SHAPE)
    for weight in model.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    return model


@pytest.mark.parametrize("training", [True, False])
def test_a_token_changes_only_what_comes_after_it(model, training):
    inputs = torch.arange(16)[None]
    changed = inputs.clone()
    changed[0, 9] = 40
    before, after = (model.train(training).logits(ids)[0] for ids in (inputs, changed))
    assert torch.equal(before[:9], after[:9])
    assert (before[9:] != after[9:]).any(dim=1).all()


def test_the_cache_gives_the_logits_of_a_whole_pass(model):
    inputs, cache = torch.randint(50, (1, 16)), model.eval().new_cache()
    with torch.no_grad():
        pieces = [model.logits(piece, cache) for piece in inputs.split([5] + [1] * 11, dim=1)]
        torch.testing.assert_close(torch.cat(pieces, dim=1), model.logits(inputs))


def test_the_cpu_kernels_give_torchs_losses_and_gradients(model, monkeypatch):
    monkeypatch.setattr("training.cpu_kernels.CHUNK_LOGITS", 50 * 7)
    inputs, targets, scale = torch.randint(50, (3, 16)), torch.randint(50, (3, 16)), torch.randn(16)
    targets[1, 5:] = IGNORED
    ours = model.train()(inputs, targets)
    stock = functional.cross_entropy(model.eval().logits(inputs).mT, targets, reduction="none")
    torch.testing.assert_close(ours, stock)
    gradients = [torch.autograd.grad((x * scale).sum(), model.parameters()) for x in (ours, stock)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_a_pass_of_padding_alone_has_no_loss_and_no_gradient(model):
    losses = model.train()(torch.zeros(1, 16, dtype=torch.long), torch.full((1, 16), IGNORED))
    losses.sum().backward()
    assert not losses.any() and not any(weight.grad.any() for weight in model.parameters())


def test_the_losses_of_a_gpu_are_those_of_the_cpu(model, monkeypatch):
    inputs, targets = torch.randint(50, (2, 3, 16))
    targets[1, 5:] = IGNORED
    on_cpu = model.train()(inputs, targets)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    monkeypatch.delattr("training.model.head_losses")
    monkeypatch.delattr("training.model.short_attention")
    torch.testing.assert_close(model(inputs, targets), on_cpu)


def test_a_step_on_another_device_leaves_no_tensor_on_the_cpu(model):
    """The meta device computes nothing, but refuses a CPU tensor as a GPU does."""
    model.to("meta")
    plan = make_plan(TrainSettings(), "tiny", SHAPE, 1000, "cuda")
    optimizer = Optimizer(model, plan, torch.bfloat16)
    tokens = torch.zeros(2, 16, dtype=torch.long, device="meta")
    model(tokens, tokens).sum().backward()
    optimizer.step(1, 1.0)
    assert all(tensor.is_meta for tensor in optimizer.state.values())
    assert model.eval().logits(tokens[:1], model.new_cache()).is_meta


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("rows", [16, 144])
def test_muon_evens_out_singular_values(rows, dtype):
    torch.manual_seed(0)
    lopsided = torch.randn(1, rows, 3 * rows) * torch.logspace(0, 1.2, rows)[:, None]
    rank_one = torch.randn(1, rows, 1) * torch.randn(3 * rows)
    stack = torch.cat([lopsided, rank_one, 0 * lopsided]).to(dtype)
    values = torch.linalg.svdvals(orthogonalize(stack).float())
    assert values[0].min() > 0.6 and values.max() < 1.4 and not values[2].any()
