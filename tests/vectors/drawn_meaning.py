"""The value of a formula's tree, by the rules of docs/spec.md and nothing of the engine's."""

import math
from dataclasses import dataclass

import numpy as np
from drawn_arithmetic import (
    Value,
    apply_fold,
    apply_function,
    exactly,
    integer_power,
    random_numbers,
    require,
)
from drawn_subscripts import UNNAMED, Subscripts
from drawn_tree import (
    COMPARISONS,
    DRAWS,
    EXTREMES,
    LOGIC,
    MEASURES,
    POSITIONS,
    REDUCTIONS,
    Node,
    carried,
    folded,
    has_open_draw,
    literal_value,
    written_whole,
)
from vector import NUMPY_TYPES, Array, rounded

# The dtype that real values are computed in.
COMPUTED_IN = {"f16": "f32", "bf16": "f32", "c64": "f32", "c128": "f64"}
# These leave elements as they are.
SELECTIONS = ["negate", "abs", "where", "minimum", "maximum", "relu", "clip", *EXTREMES]
TAKE_COMPLEX = ["+", "-", "*", "/", "^", "negate", "==", "!=", "sqrt", "exp", "log", "conj"]
TAKE_COMPLEX += ["where", "sum", "prod", "mean", "add", "multiply", "nansum", "nanmean"]
TAKE_COMPLEX += ["sin", "cos", "tanh", *LOGIC]
MAKE_REAL = ["abs", "real", "imag", "angle", "isnan", "isfinite", *MEASURES]
# These are exact on whole numbers, as are products and whole powers.
KEEP_WHOLE = ["+", "-", "negate", "abs", "minimum", "maximum", "where", *COMPARISONS]
KEEP_WHOLE += ["//", "%", "relu", "clip", "sign", *LOGIC]
TAKE_INTEGERS = [*KEEP_WHOLE, "*", "operand", "index", "size", "add", "multiply", "sum", "prod"]
TAKE_INTEGERS += ["floor", "ceil", "round", "isnan", "isfinite", "nansum", "any", "all"]
TAKE_INTEGERS += [*EXTREMES, *POSITIONS]


def value_parts(node: Node) -> tuple[Node, ...]:
    return node.parts[1:] if node.name == "where" else node.parts


def whole_reach(node: Node) -> int | None:
    """How large a value of the exact kind could be, or None if it is not of that kind."""
    if node.name == "literal":
        return written_whole(node)
    if node.name in ("index", "size"):
        return 4
    reaches = [reach for part in node.parts if (reach := whole_reach(part)) is not None]
    if not reaches or len(reaches) < len(node.parts):
        return None
    if node.name == "^":
        exponent = written_whole(node.parts[1])
        return None if exponent is None or exponent < 0 else int(reaches[0] ** exponent)
    if node.name == "*":
        return math.prod(reaches)
    return sum(reaches) + 1 if node.name in KEEP_WHOLE else None


def needs_fractions(node: Node) -> bool:
    if node.name == "literal":
        return written_whole(node) is None
    if node.name == "^":
        return (written_whole(node.parts[1]) or 0) < 0
    return node.name not in TAKE_INTEGERS


def computed_dtype(promoted: str, root: Node) -> str:
    return "f64" if promoted[0] == "i" and any(map(needs_fractions, root.walk())) else promoted


def own_kind(node: Node) -> str | None:
    """In a complex formula: "complex", "real", or None if it takes the type of what it joins."""
    if node.name == "operand":
        return "complex"
    if node.name in MAKE_REAL:
        return "real"
    kinds = [own_kind(part) for part in value_parts(node)]
    if node.name == "where" and not any(kinds):
        return own_kind(node.parts[0])
    return "complex" if "complex" in kinds else "real" if "real" in kinds else None


@dataclass
class Meaning:
    subscripts: Subscripts
    dtype: str  # what the operands are converted to
    dtypes: list[str]
    operands: list[Array]

    def __post_init__(self) -> None:
        self.is_complex, self.is_integer = self.dtype[0] == "c", self.dtype[0] == "i"
        self.real_dtype = COMPUTED_IN.get(self.dtype, self.dtype)
        self.real_type = NUMPY_TYPES[self.real_dtype]
        self.epsilon = 0 if self.is_integer else float(np.finfo(self.real_type).eps)
        self.limits = (-math.inf, math.inf)
        if self.is_integer:
            self.limits = (np.iinfo(self.real_type).min, np.iinfo(self.real_type).max)
        self.specials_met = 0  # how many values so far held NaN or an infinity

    def widened(self, array: Array, is_complex: bool) -> Array:
        wide = "int64" if self.is_integer else np.clongdouble if is_complex else np.longdouble
        return array.astype(wide)

    def everywhere(self, number: float) -> Array:
        return np.full(self.subscripts.shape_of(""), number)

    def is_stored(self, node: Node) -> bool:
        """Whether its values are elements of operands of that dtype, but for their signs."""
        if node.name == "operand":
            return self.dtypes[node.number] == self.dtype
        return node.name in SELECTIONS and all(map(self.is_stored, value_parts(node)))

    def whole(self, node: Node) -> Value:
        require((whole_reach(node) or 0) < 2**62)
        if node.name == "index":
            return exactly(self.subscripts.positions(node.labels))
        if node.name == "size":
            return exactly(self.everywhere(self.subscripts.sizes[node.labels]))
        if node.name == "literal":
            return exactly(self.everywhere(int(float(node.digits))))
        return apply_function(node.name, [self.whole(part) for part in node.parts], 0)

    def reduction(self, node: Node, is_complex: bool, counted: list[str]) -> Value:
        labels = folded(node, self.subscripts)
        if UNNAMED[-1] in node.labels and has_open_draw(node):
            # Only a `...` that cannot mean fewer axes than all is settled beside a draw.
            inside = carried(node.parts[0], self.subscripts)
            require(inside >= set(self.subscripts.unnamed) or not node.holds("operand"))
        further = "".join(sorted(labels - set("".join(counted))))
        specials_before = self.specials_met
        body = self.value(node.parts[0], is_complex, [*counted, further])
        # Sums and products are reordered, and then NaN and infinities may arise elsewhere.
        is_in_order = node.name.startswith(("nan", "arg", "any", "all")) or (
            node.name in EXTREMES and node.parts[0].name in ("abs", "where", "minimum", "maximum")
        )
        require(is_in_order or self.specials_met == specials_before)
        shape = np.broadcast_shapes(body.array.shape, self.subscripts.shape_of(labels))
        body = Value(np.broadcast_to(body.array, shape), np.broadcast_to(body.error, shape))
        axes = tuple(sorted(map(self.subscripts.axis_of, labels)))
        return apply_fold(node.name, body, axes, self.epsilon, self.limits)

    def draw(self, node: Node, counted: list[str]) -> Value:
        if not node.labels:  # The axes of an ellipsis have no code points to be sorted by.
            require([len({label in UNNAMED for label in each}) < 2 for each in counted[1:]])
        positions = self.subscripts.positions(node.labels or "".join(counted))
        return random_numbers(node.name, node.number, positions, self.epsilon)

    def function(self, node: Node, is_complex: bool, counted: list[str]) -> Value:
        name, parts = node.name, node.parts
        arguments = [self.value(part, is_complex, counted) for part in parts]
        if name == "^" and (exponent := written_whole(parts[1])) is not None:
            arguments[1] = exactly(self.everywhere(exponent))
        elif name == "^" and self.is_integer:
            return exactly(integer_power(arguments[0].array, arguments[1].array))
        elif name == "^":
            require(arguments[0].array > arguments[0].error)
        elif name == "sqrt" and is_complex and written_whole(parts[0]):
            return Value(root := np.sqrt(arguments[0].array), 3 * self.epsilon * abs(root))
        elif name in COMPARISONS and self.dtype in ("f16", "bf16"):
            for side in (0, 1):
                is_literal = all(each.name in ("literal", "negate") for each in parts[side].walk())
                if is_literal and self.is_stored(parts[1 - side]):
                    stored = rounded(arguments[side].array, self.dtype)
                    arguments[side] = exactly(self.widened(stored, False))
        return apply_function(name, arguments, self.epsilon)

    def value(self, node: Node, joins_complex: bool, counted: list[str]) -> Value:
        """`counted` has the labels of the output, then the further ones of each fold around."""
        kind = own_kind(node) if self.is_complex else "real"
        is_complex = kind == "complex" or (kind is None and joins_complex)
        if self.is_complex and node.name in MAKE_REAL:
            require(own_kind(node.parts[0]) is not None)
        if node.name == "operand":
            term, operand = self.subscripts.inputs[node.number], self.operands[node.number]
            if operand.dtype.kind == "i":
                operand = operand.astype(self.real_type)
            return exactly(self.widened(self.subscripts.value_of(term, operand), is_complex))
        is_exact = not (self.is_integer and node.parts) or node.name in COMPARISONS
        if is_exact and whole_reach(node) is not None:
            value = exactly(self.widened(self.whole(node).array.astype(self.real_type), is_complex))
        elif node.name == "literal":
            number = self.everywhere(literal_value(node)).astype(self.real_type)
            value = exactly(self.widened(number, is_complex))
        elif node.name in DRAWS:
            value = self.draw(node, counted)
        else:
            require(not is_complex or node.name in TAKE_COMPLEX)
            compute = self.reduction if node.name in REDUCTIONS else self.function
            value = compute(node, is_complex, counted)
        if self.is_integer:
            return exactly(value.array.astype(self.real_type).astype("int64"))
        is_finite = np.isfinite(value.array)
        self.specials_met += not is_finite.all()
        require(is_finite | (not is_complex))
        # Long doubles overflow and underflow later than the device's numbers.
        size = abs(value.array[is_finite & (value.array != 0)])
        require((size < 2.0**60) & (size > 2.0**-60))
        return value

    def result(self, root: Node) -> tuple[Value, str]:
        """The result in the output's shape, and its dtype."""
        value = self.value(root, self.is_complex, [self.subscripts.output.labels])
        dtype = self.real_dtype if self.is_complex and own_kind(root) == "real" else self.dtype
        arranged = Value(*map(self.subscripts.result_of, (value.array, value.error)))
        return arranged, "i64" if root.name in POSITIONS else dtype
