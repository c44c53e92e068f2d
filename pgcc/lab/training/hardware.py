"""Where and in what precision a network trains."""

import os
from functools import cache

import torch
from joblib import cpu_count
from torch import nn

from pgcc.lab.training.settings import Hardware

_MOST_WORKERS = 16


def resolved(hardware: Hardware, network: nn.Module) -> Hardware:
    """With an accelerator and a precision that are known to work in place of ``auto``.

    Lightning would pick Apple's MPS, where channels-last batch normalisation gives wrong
    gradients (a bug in torch 2.13), and CUDA under a driver that torch cannot use.

    Some networks learn badly in bf16, and nothing but their loss shows it. So a network gets it
    only if it has a true ``learns_in_cpu_bf16``, and the CPU has instructions for it.
    """
    accelerator, precision = hardware.accelerator, hardware.precision
    if accelerator == "auto":
        accelerator = "cuda" if _cuda_works() else "cpu"
    if precision == "auto":
        proven = accelerator == "cpu" and getattr(network, "learns_in_cpu_bf16", False)
        precision = "bf16-mixed" if proven and _cpu_has_bf16() else "32-true"
    return Hardware(
        accelerator=accelerator,
        devices=hardware.devices,
        strategy=hardware.strategy,
        precision=precision,
    )


def batch_workers(device: torch.device, devices: int) -> int:
    """How many processes make batches for each device. A GPU would otherwise wait for them most of
    the time; on a CPU, the training needs the cores itself."""
    return 0 if device.type == "cpu" else min(max(cpu_count() // devices - 1, 0), _MOST_WORKERS)


def is_first_process() -> bool:
    """Under DDP Lightning starts the command again for each further device."""
    return os.environ.get("LOCAL_RANK", "0") == "0"


@cache
def _cuda_works() -> bool:
    if not torch.cuda.is_available():
        return False
    try:  # a card that this build of torch has no kernels for still counts as available
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError:
        return False
    return True


def _cpu_has_bf16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
