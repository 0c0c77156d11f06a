"""The hardware: which device, in what precision, how much at once, and with which peers."""

import ctypes
import os
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed

from training.errors import TrainingError
from training.plans import Plan, Shape
from training.settings import RunSettings

# Compiling costs a CPU about half a minute, which a run of this many operations earns back.
CPU_COMPILE_FLOPS = 2e13
# A CPU is fastest when a pass stays near its caches; a GPU gains nothing beyond the larger figure.
PASS_TOKENS = {"cpu": 2048, "mps": 8192, "cuda": 65536}
# The share of memory that a run plans to use. A Mac's is shared with everything else.
MEMORY_SHARE = {"cpu": 0.5, "mps": 0.6, "cuda": 0.8}
# An M1 or M2 gets a matrix product wrong, now and then and in silence, if it sums more terms than
# this (pytorch issue 195163). The backward pass sums over the vocabulary, and over a pass's tokens.
MPS_LONGEST_SUM = 32_766
# The other processes wait while the first encodes the corpus. NCCL would give up in ten minutes.
PEER_PATIENCE = timedelta(hours=1)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    rank: int = 0
    world: int = 1

    @property
    def kind(self) -> str:
        return self.device.type

    @property
    def leads(self) -> bool:
        """Of several processes, only the first reports and writes."""
        return self.rank == 0

    def __str__(self) -> str:
        name = self.kind
        if self.kind == "cuda":
            name = torch.cuda.get_device_name(self.device)
        elif self.kind == "cpu":
            name = f"cpu, threads: {torch.get_num_threads()}"
        precision = "bf16" if self.dtype == torch.bfloat16 else "fp32"
        return f"{f'{self.world} x ' if self.world > 1 else ''}{name}, {precision}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.kind, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def wait(self) -> None:
        if self.kind != "cpu":
            torch.accelerator.synchronize()

    def total(self, values: Tensor) -> Tensor:
        """The sum over all processes."""
        if self.world > 1:
            distributed.all_reduce(values)
        return values

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """The first process does the work, and the others then find it done."""
        if self.world > 1 and not self.leads:
            distributed.barrier()
        yield
        if self.world > 1 and self.leads:
            distributed.barrier()

    def memory_bytes(self) -> int:
        if self.kind == "cuda":
            return int(torch.cuda.get_device_properties(self.device).total_memory)
        if self.kind == "mps":
            return torch.mps.recommended_max_memory()
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def find_device(name: str) -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    found = [kind for kind, there in present.items() if there]
    if name != "auto" and name not in found:
        raise TrainingError(f"torch finds no {name} device here, only: {', '.join(found)}.")
    kind = found[0] if name == "auto" else name
    if kind == "cuda":
        return torch.device(kind, int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device(kind)


def _native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        # is_bf16_supported() also says yes to slow emulation.
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def keep_freed_memory() -> None:
    """glibc hands large blocks back after each pass, and faulting them in costs a fifth of it."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 2**30)
        mallopt(mmap_threshold, 2**25)  # the most it accepts


@contextmanager
def open_hardware(settings: RunSettings) -> Iterator[Hardware]:
    """The device that the settings ask for, joined to its peers if torchrun started us."""
    device = find_device(settings.device)
    bf16 = _native_bf16(device) if settings.precision == "auto" else settings.precision == "bf16"
    rank, world = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    threads = torch.get_num_threads()
    torch.set_num_threads(settings.threads or threads)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    elif device.type == "cpu":
        keep_freed_memory()
    if world > 1:
        backend = "nccl" if device.type == "cuda" else "gloo"
        distributed.init_process_group(backend, timeout=PEER_PATIENCE)
    try:
        yield Hardware(device, torch.bfloat16 if bf16 else torch.float32, rank, world)
    finally:
        torch.set_num_threads(threads)
        if world > 1:
            distributed.destroy_process_group()


def worth_compiling(plan: Plan, hardware: Hardware) -> bool:
    """Never on MPS, where it has given wrong losses, nor in fp32 on a CPU.

    There, matrix products are most of a step, and compiling makes them no faster.
    """
    if hardware.kind != "cpu" or hardware.dtype == torch.float32:
        return hardware.kind == "cuda"
    long_enough = plan.tokens * plan.shape.flops_per_token > CPU_COMPILE_FLOPS
    return long_enough and (plan.minutes or 3) >= 3 and shutil.which("g++") is not None


def memory_needed(shape: Shape, rows: int, hardware: Hardware) -> int:
    """An estimate in bytes, for passes of `rows` windows without the compiler."""
    # Weights, gradients, momentum, the average, and Muon's working copies.
    state = 20 * shape.parameters
    block = 24 * shape.width + hardware.dtype.itemsize * (8 * shape.width + 4 * shape.mlp)
    if hardware.kind == "mps":  # its attention keeps every score for the backward pass
        block += 8 * shape.heads * shape.context
    return state + rows * shape.context * (shape.layers * block + 14 * shape.vocab)


def check_sums(shape: Shape, rows: int, hardware: Hardware) -> None:
    """No default comes near the limit. The check against the CPU could miss a setting that does."""
    sums = {"`vocab`": shape.vocab, "`micro_batch` times `context`": rows * shape.context}
    for name, terms in sums.items():
        if hardware.kind == "mps" and terms > MPS_LONGEST_SUM:
            raise TrainingError(
                f"{name} is {terms:,}, and past {MPS_LONGEST_SUM:,} some Apple GPUs compute wrong "
                'gradients. Lower it, or set `device = "cpu"`.'
            )


def choose_micro_batch(plan: Plan, hardware: Hardware) -> int:
    """Windows in a pass: this process's part of the batch, halved until it fits."""
    room = MEMORY_SHARE[hardware.kind] * hardware.memory_bytes()
    rows = -(-plan.batch // hardware.world)
    while rows > 1 and (
        rows * plan.shape.context > PASS_TOKENS[hardware.kind]
        or memory_needed(plan.shape, rows, hardware) > room
    ):
        rows = -(-rows // 2)
    return rows
