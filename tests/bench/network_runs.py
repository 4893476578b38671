"""What slices and a stripped exponent add to the time of a run, on networks that are made here."""

import functools
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import vkeinsum
from measure import best_times
from networks import Network, peer_value, print_row

SLICES = 64
TOLERANCE = 1e-3
ISING_COUPLING = 0.44


def circuit(rows: int, columns: int, depth: int) -> tuple[Network, list[Any]]:
    """One amplitude. Each layer turns every qubit, and then has a random gate on pairs of them."""
    generator = np.random.default_rng(1)
    count = rows * columns
    wires, fresh = list(range(count)), itertools.count(count)
    inputs, operands = [[wire] for wire in wires], [np.array([1, 0])] * count

    def apply(*qubits: int) -> None:
        parts = generator.normal(size=(2, 2 ** len(qubits), 2 ** len(qubits)))
        operands.append(np.linalg.qr(parts[0] + 1j * parts[1])[0].reshape([2] * 2 * len(qubits)))
        inputs.append([wires[qubit] for qubit in qubits])
        for qubit in qubits:
            wires[qubit] = next(fresh)
            inputs[-1].append(wires[qubit])

    for layer in range(depth):
        for qubit in range(count):
            apply(qubit)
        goes_down = rows > 1 and layer % 4 >= 2
        for qubit in range(count):
            place, end = (qubit // columns, rows) if goes_down else (qubit % columns, columns)
            if place % 2 == layer % 2 and place + 1 < end:
                apply(qubit, qubit + (columns if goes_down else 1))
    inputs += [[wire] for wire in wires]
    operands += operands[:count]
    network = Network(f"{rows}×{columns} qubits, depth {depth}", inputs, [], [2] * next(fresh))
    return network, [operand.astype("complex64") for operand in operands]


def ising(side: int) -> tuple[Network, list[Any]]:
    """The partition function of a square lattice, with a label for each spin."""
    sites = range(side * side)
    bonds = [[site, site + 1] for site in sites if site % side < side - 1]
    bonds += [[site, site + side] for site in sites[:-side]]
    weights = np.exp(ISING_COUPLING * np.array([[1, -1], [-1, 1]])).astype("float32")
    return Network(f"Ising {side}×{side}", bonds, [], [2] * len(sites)), [weights] * len(bonds)


def chain(length: int, side: int) -> tuple[Network, list[Any]]:
    inputs = [[place, place + 1] for place in range(length)]
    network = Network(f"{length} matrices of {side}²", inputs, [0, length], [side] * (length + 1))
    return network, list(np.random.default_rng(1).random((length, side, side), "float32"))


def time_beside_plain(case: tuple[Network, Sequence[Any]], rounds: int, **options: Any) -> None:
    """Checks the value of the plan with the options against opt_einsum's, in double precision."""
    network, operands = case
    plain = network.plan(dtype=operands[0].dtype)
    other = network.plan(dtype=operands[0].dtype, **options)
    tensors = [vkeinsum.asarray(operand) for operand in operands]
    times = best_times(
        [(functools.partial(plan, *tensors), plain.device.wait) for plan in (plain, other)], rounds
    )
    value = other(*operands)
    mantissa, exponent = value if isinstance(value, tuple) else (value, 0)
    try:
        widened = [
            operand.astype(np.promote_types(operand.dtype, "float64")) for operand in operands
        ]
        expected = peer_value(network, widened, plain)
        error = np.max(np.abs(mantissa / (expected * math.ldexp(1, -int(exponent))) - 1))
    except ImportError:
        note = "no opt_einsum"
    else:
        if not error <= TOLERANCE:
            raise RuntimeError(f"{network.name} is off by {error:.3g}")
        note = f"within {error:.0e}"
    work = other.multiply_adds / plain.multiply_adds
    print_row(network.name, [times[0] * 1e3, times[1] * 1e3, times[1] / times[0], work], note)


def measure_runs(only: str, rounds: int) -> None:
    if re.search(only, "slices"):
        print_row(f"in {SLICES} slices", ["whole, ms", "sliced, ms", "ratio", "of work"])
        for case in (circuit(1, 24, 14), circuit(2, 12, 14), circuit(3, 8, 14)):
            time_beside_plain(case, rounds, min_slices=SLICES)
    if re.search(only, "exponent"):
        print_row("with the exponent stripped", ["plain, ms", "its ms", "ratio", "of work"])
        for case in (chain(2, 1024), chain(6, 1024), circuit(3, 8, 14), ising(16), ising(20)):
            time_beside_plain(case, rounds, strip_exponent=True)
