"""The ways in which NumPy's einsum takes its subscripts and its path."""

import functools
import operator
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy

_POSITIONS = re.compile(r"@\s*(?:a(\d+)|([a-z]))")
_SIZE = re.compile(r"\s*\w+\s*=\s*\d+\s*")
_STRATEGIES = ("greedy", "optimal")


def _words(labels: Any) -> list[Any]:
    try:
        words = [label if label is Ellipsis else operator.index(label) for label in labels]
    except TypeError:
        raise TypeError(
            f"subscripts are a string, or lists of integers and ..., not {labels!r}"
        ) from None
    if any(label is not Ellipsis and label < 0 for label in words):
        raise ValueError(f"labels must be 0 or more, but there is {words}")
    return words


def position_operands(spec: str) -> set[int]:
    """Those that brackets read positions from, as in `[@b]`."""
    found = _POSITIONS.findall(spec)
    return {int(number) if number else ord(letter) - ord("a") for number, letter in found}


def spec_and_operands(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Of `(spec, a, b)`, or of `(a, labels, b, labels)` with or without the output's labels.
    The label 7 becomes the word i7."""
    if arguments and isinstance(arguments[0], str | bytes):
        spec = arguments[0]
        spec, operands = spec if isinstance(spec, str) else spec.decode(), [*arguments[1:]]
        # Another Python number would take the dtype of the operands beside it.
        for index in position_operands(spec):
            if index < len(operands) and type(operands[index]) is int:
                operands[index] = numpy.int64(operands[index])
        return spec, operands
    if len(arguments) < 2:
        raise ValueError("give a spec and operands, or operands that are each followed by labels")
    inputs = [_words(labels) for labels in arguments[1::2]]
    if len(arguments) % 2 == 1:
        output = _words(arguments[-1])
    else:
        counts = Counter(label for labels in inputs for label in labels)
        output = [Ellipsis] if counts.pop(Ellipsis, 0) else []
        output += sorted(label for label, count in counts.items() if count == 1)
    *terms, result = (
        " ".join("..." if label is Ellipsis else f"i{label}" for label in labels)
        for labels in [*inputs, output]
    )
    return f"{{{', '.join(terms)} -> {result}}}", arguments[: 2 * len(inputs) : 2]


@functools.lru_cache(maxsize=256)
def outline(spec: str) -> tuple[int, bool]:
    """How many results a spec has, and whether it is without a formula, as NumPy's are."""
    subscripts, *parts = spec.split(";")
    is_plain = "[" not in subscripts and all(map(_SIZE.fullmatch, parts))
    return subscripts.partition("->")[2].count(",") + 1, is_plain


def path_in(optimize: Any) -> Any:
    """The path that `optimize=` gives, or None if it leaves the order to us."""
    if optimize is None or isinstance(optimize, bool):
        return None
    first = optimize[0] if isinstance(optimize, list | tuple) and optimize else optimize
    if not isinstance(first, str | list | tuple):
        raise TypeError(f"optimize is a bool, the name of a strategy or a path, not {optimize!r}")
    if not isinstance(first, str) or first == "einsum_path":
        return optimize
    if first not in _STRATEGIES:
        raise ValueError(f"optimize={first!r} is unknown: give one of {_STRATEGIES}, or a path")
    return None


def pairs_of(path: Sequence[Any]) -> tuple[int, ...]:
    """Pairs of positions, one after another, for a path whose steps join any number of terms."""
    steps = [[*map(operator.index, step)] for step in path if not isinstance(step, str)]
    if all(len(step) == 2 for step in steps):
        return tuple(position for step in steps for position in step)
    # A step of one term moves it to the end of their list, and leaves ours as it is.
    theirs = [object() for _ in range(1 + sum(len(step) - 1 for step in steps))]
    ours = list(theirs)
    pairs: list[int] = []
    for step in steps:
        if not step or len(set(step)) < len(step) or not 0 <= min(step) <= max(step) < len(theirs):
            raise ValueError(f"the path's step {step} does not fit a list of {len(theirs)} terms")
        joined, *others = (theirs.pop(position) for position in sorted(step, reverse=True))
        for other in others:
            pairs += ours.index(joined), ours.index(other)
            ours.remove(other)
            ours.remove(joined)
            ours.append(joined)
        theirs.append(joined)
    return tuple(pairs)
