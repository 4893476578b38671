"""NumPy's functions and ufuncs on tensors. Those that we lack make NumPy raise TypeError."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy

import vkeinsum

from ._dtypes import COMPLEX
from ._tensor import Tensor

# Our names for NumPy's, where they differ.
_NAMES = {
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "arccos": "acos",
    "arcsin": "asin",
    "arctan": "atan",
    "arctan2": "atan2",
    "around": "round",
    "concatenate": "concat",
    "conjugate": "conj",
    "fabs": "abs",
    "invert": "bitwise_invert",
    "power": "pow",
    "rint": "round",
}
_REDUCTIONS = {
    "add": "sum",
    "logical_and": "all",
    "logical_or": "any",
    "maximum": "max",
    "minimum": "min",
    "multiply": "prod",
}


def _norm(x: Tensor, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    rank = x.ndim if axis is None else numpy.size(axis)
    if ord is not None and (ord, rank) not in ((2, 1), ("fro", 2)):
        raise TypeError(f"vkeinsum has only the Euclidean and Frobenius norms, not ord={ord!r}")
    return vkeinsum.vector_norm(x, axis=axis, keepdims=keepdims)


def _einsum_path(*operands: Any, **options: Any) -> Any:
    """NumPy's own, which looks only at shapes."""
    stand_ins = [
        numpy.broadcast_to(0.0, each.shape) if isinstance(each, Tensor) else each
        for each in operands
    ]
    return numpy.einsum_path(*stand_ins, **options)


_OTHERS: dict[Any, Callable[..., Any]] = {
    numpy.einsum_path: _einsum_path,
    numpy.iscomplexobj: lambda x: x._dtype_name in COMPLEX,
    numpy.isrealobj: lambda x: x._dtype_name not in COMPLEX,
    numpy.linalg.norm: _norm,
    numpy.ndim: lambda a: a.ndim,
    numpy.shape: lambda a: a.shape,
    numpy.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
}


def _counterpart(function: Any) -> Any:
    """Ours for what is in NumPy's main namespace. A submodule's namesake may mean another thing."""
    name = function.__name__
    is_numpys = getattr(numpy, name, None) is function
    # numpy.gradient takes differences of neighbours.
    return (
        getattr(vkeinsum, _NAMES.get(name, name), None)
        if is_numpys and name != "gradient"
        else None
    )


def call_function(function: Any, types: Any, arguments: Any, options: dict[str, Any]) -> Any:
    ours = _OTHERS.get(function) or _counterpart(function)
    if ours is None or not all(issubclass(each, Tensor | numpy.ndarray) for each in types):
        return NotImplemented
    return ours(*arguments, **options)


def call_ufunc(ufunc: Any, method: str, operands: Any, options: dict[str, Any]) -> Any:
    ours = _counterpart(ufunc)
    is_foreign = (
        hasattr(each, "__array_ufunc__") and not isinstance(each, Tensor | numpy.ndarray)
        for each in operands
    )
    if ours is None or any(is_foreign):
        return NotImplemented
    if "out" in options:
        (options["out"],) = options["out"]
    if method == "reduce" and ufunc.__name__ in _REDUCTIONS:
        given = {"axis": 0, **options}
        if given.get("dtype", "") is None:
            del given["dtype"]
        return getattr(vkeinsum, _REDUCTIONS[ufunc.__name__])(*operands, **given)
    if method == "outer":
        left, right = operands
        left = vkeinsum.asarray(left, device=vkeinsum._transfer.device_of(operands))
        return ours(left[(..., *[None] * numpy.ndim(right))], right, **options)
    return ours(*operands, **options) if method == "__call__" else NotImplemented
