"""Random formulas that docs/spec.md allows over given subscripts."""

from dataclasses import dataclass
from random import Random

from drawn_subscripts import UNNAMED, Subscripts
from drawn_tree import (
    COMPARISONS,
    EXTREMES,
    LOGIC,
    MEASURES,
    NORMALISED,
    POSITIONS,
    Node,
    apply,
    carried,
    has_open_draw,
    literal,
)

RING = ["+", "+", "-", "-", "*", "*", "negate", "^"]
ORDERED = ["compare", "compare", "abs", "minimum", "maximum", "where"]
PIECEWISE = ["relu", "clip", "sign", "//", "%", *LOGIC]
ROUNDING = ["floor", "ceil", "round", "isnan", "isfinite"]
FURTHER = ["sigmoid", "erf", "log1p", "expm1", "log2", "log10", "rsqrt", "tan", "sinh", "cosh"]
FURTHER += ["asin", "acos", "atan", "atan2", "angle"]
ELEMENTARY = ["sqrt", "exp", "log"]
PERIODIC = ["tanh", "sin", "cos"]
# By the kind of value. A name stands here as often as it should be drawn.
FUNCTIONS = {
    "whole": RING * 2 + ORDERED * 2 + PIECEWISE,
    "integer": RING * 3 + ORDERED * 2 + PIECEWISE + ROUNDING,
    "real": (RING * 3 + ORDERED * 2 + ELEMENTARY + ["/"] * 3) * 2
    + PERIODIC
    + PIECEWISE
    + ROUNDING
    + FURTHER,
    "complex": RING * 3 + ELEMENTARY + PERIODIC + LOGIC + ["/", "where", "conj"] * 3 + ["compare"],
}
FOLDS = {
    "integer": ["sum"] * 4 + ["prod", "nansum", "any", "all", *EXTREMES],
    "real": ["sum"] * 6
    + ["mean", "softmax"] * 2
    + ["prod", "logsumexp", "logsoftmax", "nansum", "nanmean", *MEASURES, *EXTREMES],
    "complex": ["sum"] * 3 + ["prod", "mean", "nansum", "nanmean"],
}
# Some rules show only where several rare things meet, so a formula may be rich in one.
FAVOURITES = {
    "integer": ["", "large"],
    "real": ["", "", "large", "draw", "draw", "powers", "root"],
    "complex": ["", "", "large", "root"],
}
ARITIES = {**dict.fromkeys(["+", "-", "*", "/", "minimum", "maximum"], 2), "where": 3, "clip": 3}
ARITIES |= dict.fromkeys(["//", "%", "and", "or", "atan2"], 2)
SMALL_LITERALS = ["0", "1", "1", "2", "2", "3", "5", "2.0", "1e1"]
FRACTIONS = ["0.5", "0.25", "1.5", "125e-3", "pi"]
# The first whole numbers that f16 and f32 lack, and the last that i32 has.
LARGE_LITERALS = [2**11 + 1, 2**24 + 1, 2**31 - 1]


@dataclass
class Drawing:
    random: Random
    subscripts: Subscripts
    kind: str  # of the operands: "integer", "real" or "complex"
    has_tenths: bool  # the operands are rounded tenths, for comparing with literals

    def __post_init__(self) -> None:
        self.favourite = self.random.choice(FAVOURITES[self.kind])
        self.earlier: dict[str, list[Node]] = {}  # by kind

    def wants(self, rarity: str) -> bool:
        return self.chance(0.4 if rarity == self.favourite else 0.02)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def operand(self) -> Node:
        return Node("operand", number=self.random.randrange(len(self.subscripts.inputs)))

    def all_operands(self, name: str) -> Node:
        numbers = range(len(self.subscripts.inputs))
        return Node(name, tuple(Node("operand", number=number) for number in numbers))

    def brackets(self, labels: set[str]) -> str:
        """These labels in any order, with those of the ellipsis together."""
        words = sorted({self.subscripts.unnamed if each in UNNAMED else each for each in labels})
        return "".join(self.random.sample(words, len(words)))

    def some_of(self, labels: set[str]) -> set[str]:
        count = min(len(labels), self.random.choice([1, 1, 2, 3]))
        return set(self.random.sample(sorted(labels), count))

    def whole_leaf(self) -> Node:
        if self.chance(0.3):
            return literal(self.random.choice(SMALL_LITERALS))
        name = self.random.choice(["index", "index", "size"])
        return Node(name, labels=self.random.choice(self.subscripts.named))

    def large_whole(self) -> Node:
        """A small value by way of large ones, which only exact arithmetic gets right."""
        large = LARGE_LITERALS[-1] if self.kind == "integer" else self.random.choice(LARGE_LITERALS)
        grown = apply(
            self.random.choice("+*"), self.part("whole", self.random.randint(0, 1)), literal(large)
        )
        if self.chance(0.3):
            return apply(self.random.choice(["minimum", "maximum"]), grown, self.whole_leaf())
        name = self.random.choice(["-", self.random.choice(COMPARISONS)])
        return apply(name, grown, literal(large - self.random.randint(0, 2)))

    def signed_powers(self) -> Node:
        """Such as `-a^2` and `2^-a^2`, whose values depend on how they group."""
        node = self.whole_leaf() if self.chance(0.5) else self.leaf("real")
        for name in self.random.sample(["negate", "negate", "square", "raise"], 3):
            parts = {"negate": [node], "square": [node, literal(2)], "raise": [literal(2), node]}
            node = apply("negate" if name == "negate" else "^", *parts[name])
        return node

    def comparison_with_tenth(self) -> Node:
        element = self.operand()
        name = self.random.choice(["", "negate", "abs", "minimum", "where", "max"])
        if name == "max":
            element = self.reduction(self.random.choice(EXTREMES), element)
        elif name:
            element = apply(name, *(self.operand() for _ in range(ARITIES.get(name, 1))))
        sides = [element, literal(self.random.choice([-0.1, 0.1, 0.2, 0.3]))]
        name = self.random.choice(["==", "!="] * 2 + COMPARISONS)
        return apply(name, *self.random.sample(sides, 2))

    def random_number(self) -> Node:
        labels = self.brackets(self.some_of(set(self.subscripts.sizes))) if self.chance(0.4) else ""
        name = self.random.choice(["uniform"] * 3 + ["normal"])
        return Node(name, labels=labels, number=self.random.choice([1, 1, 7, 2**40 + 3]))

    def root_of_literal(self) -> Node:
        """Imaginary or NaN, by the type of what it joins."""
        return apply("sqrt", literal(self.random.choice([-1, -4])))

    def constant(self, kind: str) -> Node:
        if kind == "integer" or self.chance(0.5):
            return literal(self.random.choice(SMALL_LITERALS))
        if self.wants("root"):
            return self.root_of_literal()
        is_special = kind == "real" and self.chance(0.15)
        return literal(self.random.choice(["inf", "nan"] if is_special else FRACTIONS))

    def leaf(self, kind: str) -> Node:
        if kind == "whole" or self.chance(0.1 if self.subscripts.inputs else 0.8):
            return self.whole_leaf()
        if self.wants("large"):
            return self.large_whole()
        if self.kind == "real" and self.wants("draw"):
            return self.random_number()
        if self.kind == "real" and self.wants("powers"):
            return self.signed_powers()
        if self.kind == "complex" and self.wants("root"):
            return self.root_of_literal()
        if self.chance(0.12) or not self.subscripts.inputs:
            return self.constant(kind)
        if self.has_tenths:
            return self.comparison_with_tenth()
        if self.chance(0.1):
            return self.all_operands(self.random.choice(["add", "multiply"]))
        return self.operand()

    def power(self, kind: str, depth: int) -> Node:
        base = self.part(kind, depth - 1)
        if kind == "integer" and self.chance(0.3):
            return apply("^", base, self.part(kind, depth - 1))
        if kind == "real" and self.chance(0.3):
            positive = self.random.choice([literal(2), apply("+", apply("abs", base), literal(1))])
            return apply("^", positive, self.part(kind, depth - 1))
        negatives = [-1, -2] if kind in ("real", "complex") else []
        return apply("^", base, literal(self.random.choice([0, 1, 2, 2, 2, 3, *negatives])))

    def reduction(self, name: str, body: Node, labels: set[str] | None = None) -> Node:
        """Folds `labels`, or any. Where the body has none to fold, this is the body."""
        available = carried(body, self.subscripts)
        by_default = available - set(self.subscripts.output.labels)
        if has_open_draw(body):
            available = set(self.subscripts.sizes)
        if labels is None:
            labels = by_default if by_default and self.chance(0.5) else self.some_of(available)
        if not labels:
            return body
        is_bare = labels == by_default and self.chance(0.7)
        return Node(name, (body,), "" if is_bare else self.brackets(labels))

    def function(self, kind: str, depth: int) -> Node:
        name = self.random.choice(FUNCTIONS[kind])
        if name == "^":
            return self.power(kind, depth)
        count = 2 if name == "compare" else ARITIES.get(name, 1)
        if name == "compare":
            name = self.random.choice(COMPARISONS[:2] if kind == "complex" else COMPARISONS)
        # A real part may join complex ones.
        kinds = [kind] + ["real" if kind == "complex" and self.chance(0.3) else kind] * (count - 1)
        self.random.shuffle(kinds)
        return apply(name, *(self.part(each, depth - 1) for each in kinds))

    def part(self, kind: str, depth: int) -> Node:
        """Now and then one that the formula has already, in another setting."""
        earlier = self.earlier.setdefault(kind, [])
        if earlier and self.chance(0.1):
            return self.random.choice(earlier)
        earlier.append(node := self.new_part(kind, depth))
        return node

    def new_part(self, kind: str, depth: int) -> Node:
        is_leaf = depth <= 0 or self.chance(0.1)
        if (self.kind, kind) == ("complex", "real") and (is_leaf or self.chance(0.3)):
            if self.chance(0.2):
                return self.constant(kind)
            if self.chance(0.15):
                folded = self.reduction(
                    self.random.choice(MEASURES), self.part("complex", depth - 1)
                )
                return folded if folded.name in MEASURES else apply("abs", folded)
            name = self.random.choice(["abs", "real", "imag"] * 3 + ["angle", "isnan", "isfinite"])
            return apply(name, self.part("complex", depth - 1))
        if is_leaf:
            return self.leaf(kind)
        if kind != "whole" and self.chance(0.4):
            body = self.part(kind, depth - self.random.randint(0, 1))
            return self.reduction(self.random.choice(FOLDS[kind]), body)
        return self.function(kind, depth)

    def formula(self) -> Node:
        """A tree that leaves no label but the output's."""
        kind = "real" if self.kind == "complex" and self.chance(0.4) else self.kind
        root = self.part(kind, self.random.choice([2, 2, 3, 3]))
        output = set(self.subscripts.output.labels)
        if has_open_draw(root) and self.chance(0.5):
            # A draw counts along the folds around it in their order.
            further = sorted(set(self.subscripts.named) - output)
            for label in self.random.sample(further, len(further)):
                root = self.reduction(self.random.choice(FOLDS[kind]), root, {label})
        last = ""
        if kind != "complex" and self.chance(0.15):
            labels = carried(root, self.subscripts)
            candidates = sorted((labels - output or labels) - set(UNNAMED[:-1]))
            last = self.random.choice(candidates) if candidates else ""
        while left := carried(root, self.subscripts) - output - set(last):
            labels = self.some_of(left) if self.chance(0.3) else left
            root = self.reduction(self.random.choice(FOLDS[kind]), root, labels)
            if self.chance(0.25):
                root = apply(self.random.choice("+-*"), root, self.part(kind, 0))
        if last:
            return self.reduction(self.random.choice(POSITIONS), root, {last})
        if not root.holds(*FOLDS["real"]) and self.chance(0.2):
            # Only as the whole formula may a reduction have nothing to fold.
            name = self.random.choice([name for name in FOLDS[kind] if name not in NORMALISED])
            return apply(name, root)
        return root
