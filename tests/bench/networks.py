"""Orders the networks of a JSON file, and prints their costs beside the file's.

The file has `cases`, each with `name`, `inputs`, `output`, `sizes`, `greedy_log10` and
`reference_log10`. Networks that are cheap enough are also run, on random f64 operands, and their
values compared with opt_einsum's if that is installed.
"""

import ctypes
import importlib
import json
import math
import sys
import time
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

VKE_F64 = 3
NO_MEMORY_LIMIT = 2**64 - 1
MOST_CHECKED_WORK = 1e10
MOST_CHECKED_ELEMENTS = 3e7
TOLERANCE = 1e-9

Array: TypeAlias = NDArray[np.float64]


class Network(TypedDict):
    name: str
    inputs: list[list[int]]
    output: list[int]
    sizes: list[int]
    greedy_log10: float
    reference_log10: float


class PlanParams(ctypes.Structure):
    """The start of vke_plan_params."""

    _fields_ = (
        ("struct_size", c_size_t),
        ("spec", c_char_p),
        ("labels", POINTER(POINTER(c_int))),
        ("output_labels", POINTER(c_int)),
        ("output_rank", c_int),
        ("formula", c_char_p),
        ("operand_count", c_int),
        ("operands", c_void_p),
        ("ranks", POINTER(c_int)),
        ("shapes", POINTER(POINTER(c_int64))),
        ("dtype", c_int),
        ("effort_seconds", c_double),
        ("seed", c_uint64),
        ("path", POINTER(c_int)),
        ("path_length", c_int),
        ("memory_limit", c_uint64),
    )


class PlanInfo(ctypes.Structure):
    """The start of vke_plan_info."""

    _fields_ = (
        ("dtype", c_int),
        ("rank", c_int),
        ("shape", POINTER(c_int64)),
        ("path", POINTER(c_int)),
        ("path_length", c_int),
        ("multiply_adds", c_double),
        ("largest_intermediate", c_double),
    )


def c_array(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def shape_of(network: Network, labels: list[int]) -> list[int]:
    return [network["sizes"][label] for label in labels]


class Planner:
    """The library's plans, on one device."""

    def __init__(self, library_path: str) -> None:
        self.library = ctypes.CDLL(library_path)
        self.library.vke_last_error.restype = c_char_p
        self.library.vke_plan_get_info.restype = POINTER(PlanInfo)
        self.device = c_void_p()
        self.call("vke_device_open", None, byref(self.device))

    def call(self, function: str, *arguments: Any) -> None:
        if getattr(self.library, function)(*arguments) != 0:
            raise RuntimeError(self.library.vke_last_error().decode())

    def plan(self, network: Network, effort_seconds: float) -> c_void_p:
        inputs = network["inputs"]
        params = PlanParams(
            struct_size=ctypes.sizeof(PlanParams),
            labels=c_array(POINTER(c_int), [c_array(c_int, term) for term in inputs]),
            output_labels=c_array(c_int, network["output"]),
            output_rank=len(network["output"]),
            operand_count=len(inputs),
            ranks=c_array(c_int, [len(term) for term in inputs]),
            shapes=c_array(
                POINTER(c_int64), [c_array(c_int64, shape_of(network, term)) for term in inputs]
            ),
            dtype=VKE_F64,
            effort_seconds=effort_seconds,
            memory_limit=NO_MEMORY_LIMIT,
        )
        plan = c_void_p()
        self.call("vke_plan_create", self.device, byref(params), byref(plan))
        return plan

    def info(self, plan: c_void_p) -> PlanInfo:
        info: PlanInfo = self.library.vke_plan_get_info(plan).contents
        return info

    def run(self, plan: c_void_p, operands: list[Array]) -> Array:
        tensors = [c_void_p() for _ in operands]
        for operand, tensor in zip(operands, tensors, strict=True):
            shape = c_array(c_int64, operand.shape)
            data = c_void_p(operand.ctypes.data)
            self.call(
                "vke_tensor_from_host",
                self.device,
                VKE_F64,
                operand.ndim,
                shape,
                data,
                byref(tensor),
            )
        made = c_void_p()
        self.call("vke_plan_run", plan, len(tensors), c_array(c_void_p, tensors), None, byref(made))
        result = np.empty(self.info(plan).shape[: self.info(plan).rank])
        self.call("vke_tensor_to_host", made, c_void_p(result.ctypes.data), c_size_t(result.nbytes))
        for tensor in [*tensors, made]:
            self.library.vke_tensor_release(tensor)
        return result


def random_operands(network: Network) -> list[Array]:
    """Positive, so that nothing cancels, and scaled so that the result stays in range."""
    generator = np.random.default_rng(1)
    operands = []
    seen = set(network["output"])
    for term in network["inputs"]:
        scale = math.prod(shape_of(network, list(set(term) - seen)))
        operands.append(np.array(generator.uniform(0.5, 1.5, shape_of(network, term)) / scale))
        seen.update(term)
    return operands


def check_value(planner: Planner, network: Network, plan: c_void_p) -> str:
    """opt_einsum follows our path, as its own would be far too dear for some networks."""
    info = planner.info(plan)
    if info.multiply_adds > MOST_CHECKED_WORK or info.largest_intermediate > MOST_CHECKED_ELEMENTS:
        return "too large"
    try:
        opt_einsum = importlib.import_module("opt_einsum")
    except ImportError:
        return "no opt_einsum"
    operands = random_operands(network)
    start = time.perf_counter()
    actual = planner.run(plan, operands)
    seconds = time.perf_counter() - start
    *inputs, output = (
        "".join(map(opt_einsum.get_symbol, term))
        for term in [*network["inputs"], network["output"]]
    )
    path = [tuple(info.path[2 * pair : 2 * pair + 2]) for pair in range(info.path_length)]
    expected = opt_einsum.contract(f"{','.join(inputs)}->{output}", *operands, optimize=path)
    error = float(np.max(np.abs(actual / expected - 1)))
    if not error <= TOLERANCE:
        raise RuntimeError(f"{network['name']} is off by {error:.3g}")
    return f"within {error:.0e}, first run {seconds:.1f} s"


def print_row(name: str, figures: Sequence[float], note: str) -> None:
    print(f"{name:36}" + "".join(f"{figure:11.2f}" for figure in figures), "", note, flush=True)


def main(library_path: str, file: str, effort_seconds: float) -> None:
    with open(file, encoding="utf-8") as stream:
        networks: list[Network] = json.load(stream)["cases"]
    planner = Planner(library_path)
    headings = ["greedy", "reference", "default", "seconds", f"{effort_seconds:g} s"]
    print(
        f"{'log10 of the multiply-adds':36}" + "".join(f"{text:>11}" for text in headings), " value"
    )
    rows = []
    for network in networks:
        start = time.perf_counter()
        quick = planner.plan(network, 0)
        seconds = time.perf_counter() - start
        thorough = planner.plan(network, effort_seconds)
        default, best = (math.log10(planner.info(plan).multiply_adds) for plan in (quick, thorough))
        rows.append([network["greedy_log10"], network["reference_log10"], default, seconds, best])
        print_row(network["name"], rows[-1], check_value(planner, network, thorough))
        planner.library.vke_plan_release(quick)
        planner.library.vke_plan_release(thorough)
    worst = max(row[4] - row[1] for row in rows)
    print_row("mean", list(np.mean(rows, axis=0)), f"at worst {worst:+.2f} against the reference")
    planner.library.vke_device_release(planner.device)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
