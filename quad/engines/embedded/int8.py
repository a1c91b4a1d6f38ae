"""Eight-bit matrix products on x86 processors: about twice as fast as bfloat16.

Weights get one scale a row and activations one a token, so a token's result does not depend on
its batch. Both are first turned by the same Hadamard matrix, which leaves their product unchanged
and spreads the few huge activations that would otherwise use up all eight bits.
"""

import math
import platform
from functools import cache
from typing import Any

import torch

_LARGEST_BLOCK = 128
_ZERO = 128


def available() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64") and hasattr(
        torch.ops.onednn, "qlinear_prepack"
    )


def activation_type() -> Any:
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


@cache
def _hadamard(size: int, dtype: Any) -> Any:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.to(dtype)


def _turn(rows: Any) -> Any:
    block = math.gcd(rows.shape[-1], _LARGEST_BLOCK)
    return (rows.reshape(-1, block) @ _hadamard(block, rows.dtype)).view(rows.shape)


def _scales(rows: Any, top: int) -> Any:
    return rows.abs().amax(-1, keepdim=True).float().clamp_(min=1e-12).div_(top)


class _Activations:
    """Quantises an input once for the projections that share it."""

    def __init__(self) -> None:
        self._source: Any = None
        self._quantised: tuple[Any, Any] = (None, None)

    def __call__(self, source: Any) -> tuple[Any, Any]:
        if source is not self._source:
            rows = _turn(source.reshape(-1, source.shape[-1]))
            scales = _scales(rows, 127)
            levels = rows.float().div_(scales).add_(_ZERO + 0.5).to(torch.int32).to(torch.uint8)
            self._source, self._quantised = source, (levels, scales)
        return self._quantised


class _Int8Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: Any, activations: _Activations) -> None:
        super().__init__()
        # Without VNNI, pairs of products are added in 16 bits, which 8-bit weights overflow.
        top = 127 if torch.cpu._is_vnni_supported() else 63
        levels = torch.empty(linear.weight.shape, dtype=torch.int8)
        scales = torch.empty(linear.out_features, 1)
        for start in range(0, linear.out_features, 256):
            part = slice(start, start + 256)
            rows = _turn(linear.weight[part].to(activation_type()))
            scales[part] = _scales(rows, top)
            levels[part] = rows.float().div_(scales[part]).round_()
        self._packed = torch.ops.onednn.qlinear_prepack(levels, [32, linear.in_features])
        self._scales = scales.flatten() / math.gcd(linear.in_features, _LARGEST_BLOCK)
        self._zeros = torch.zeros(linear.out_features, dtype=torch.int64)
        self._activations = activations
        self.bias = linear.bias

    def forward(self, source: Any) -> Any:
        levels, scales = self._activations(source)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, self._packed, self._scales, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        ).mul_(scales)  # fmt: skip
        if self.bias is not None:
            product += self.bias
        return product.to(source.dtype).view(*source.shape[:-1], -1)


def quantise(model: Any) -> None:
    """Replace every linear layer of `model`."""
    activations = _Activations()
    for parent in [module for module in model.modules() if next(module.children(), None)]:
        for name, child in list(parent.named_children()):
            if isinstance(child, torch.nn.Linear):
                setattr(parent, name, _Int8Linear(child, activations))
    model.to(activation_type())
