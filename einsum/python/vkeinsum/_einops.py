"""A backend for einops, which finds it among the subclasses of its own AbstractBackend.

einops looks no further than those, so if it is installed it is imported here: then it does not
matter which of the two a program imports first. It imports no framework itself.
"""

from __future__ import annotations

import contextlib
from typing import Any

import numpy

import vkeinsum

from ._dtypes import WHOLE
from ._tensor import Tensor

with contextlib.suppress(ImportError):
    from einops._backends import AbstractBackend

    class Backend(AbstractBackend):
        """What einops does not already call as methods of a tensor."""

        framework_name = "vkeinsum"

        def is_appropriate_type(self, tensor: object) -> bool:
            return isinstance(tensor, Tensor)

        def is_float_type(self, x: Tensor) -> bool:
            return x._dtype_name not in WHOLE

        def from_numpy(self, x: Any) -> Tensor:
            return vkeinsum.asarray(x)

        def to_numpy(self, x: Tensor) -> Any:
            return numpy.asarray(x)

        def arange(self, start: int, stop: int) -> Tensor:
            return vkeinsum.arange(start, stop)

        def stack_on_zeroth_dimension(self, tensors: list[Tensor]) -> Tensor:
            return vkeinsum.stack(tensors)

        def concat(self, tensors: list[Tensor], axis: int) -> Tensor:
            return vkeinsum.concat(tensors, axis)

        def add_axis(self, x: Tensor, new_position: int) -> Tensor:
            return vkeinsum.expand_dims(x, new_position)

        def tile(self, x: Tensor, repeats: tuple[int, ...]) -> Tensor:
            return vkeinsum.tile(x, repeats)

        def einsum(self, pattern: str, *x: Tensor) -> Any:
            return vkeinsum.einsum(pattern, *x)
