"""NumPy's functions and ufuncs on tensors. Those that we lack raise TypeError."""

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
    "round_": "round",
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


def _refusal(name: str) -> TypeError:
    return TypeError(
        f"vkeinsum does not have {name}: to run it on the host, download with numpy.asarray first"
    )


def call_function(function: Any, types: Any, arguments: Any, options: dict[str, Any]) -> Any:
    if not all(issubclass(each, Tensor | numpy.ndarray) for each in types):
        return NotImplemented
    ours = _OTHERS.get(function) or _counterpart(function)
    if ours is None:
        raise _refusal(f"{function.__module__}.{function.__name__}")
    return ours(*arguments, **options)


def call_ufunc(ufunc: Any, method: str, operands: Any, options: dict[str, Any]) -> Any:
    for each in operands:
        if hasattr(each, "__array_ufunc__") and not isinstance(each, Tensor | numpy.ndarray):
            return NotImplemented
    ours = _counterpart(ufunc)
    if ours is None:
        raise _refusal(f"the ufunc {ufunc.__name__}")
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
    if method != "__call__":
        raise _refusal(f"{ufunc.__name__}.{method}")
    return ours(*operands, **options)
