"""A formula as a tree: its text, and the labels that docs/spec.md gives each part of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from drawn_subscripts import UNNAMED, Subscripts, spelled

COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
POSITIONS = ["argmax", "argmin"]
EXTREMES = ["max", "min", "nanmax", "nanmin"]
NORMALISED = ["softmax", "logsoftmax"]
# These give real numbers for complex ones.
MEASURES = ["norm", "var", "std", "any", "all"]
REDUCTIONS = ["sum", "prod", "mean", "nansum", "nanmean", "logsumexp"]
REDUCTIONS += [*NORMALISED, *MEASURES, *EXTREMES, *POSITIONS]
DRAWS = ["uniform", "normal"]
LOGIC = ["or", "and", "not"]
# The operators, from the loosest to the tightest.
RANKS = [
    ["or"],
    ["and"],
    ["not"],
    COMPARISONS,
    ["+", "-"],
    ["*", "/", "//", "%"],
    ["negate"],
    ["^"],
]
LEVELS = {name: level for level, names in enumerate(RANKS) for name in names}
TIGHTEST = len(RANKS)


@dataclass(frozen=True)
class Node:
    name: str  # an operator, a word of the language, "negate", "operand" or "literal"
    parts: tuple["Node", ...] = ()
    labels: str = ""  # in brackets, or the argument of `index` or `size`
    number: int = 0  # of an operand, or a seed
    digits: str = ""  # of a literal

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def holds(self, *names: str) -> bool:
        return any(node.name in names for node in self.walk())


def apply(name: str, *parts: Node) -> Node:
    return Node(name, parts)


def literal(value: object) -> Node:
    digits = str(value)
    node = Node("literal", digits=digits.removeprefix("-"))
    return apply("negate", node) if digits.startswith("-") else node


def literal_value(node: Node) -> float:
    return math.pi if node.digits == "pi" else float(node.digits)


def written_whole(node: Node) -> int | None:
    """The value of a whole literal, with or without a sign."""
    sign, bare = (-1, node.parts[0]) if node.name == "negate" else (1, node)
    is_whole = bare.name == "literal" and literal_value(bare).is_integer()
    return sign * int(float(bare.digits)) if is_whole else None


def has_open_draw(node: Node) -> bool:
    """Whether it holds a draw without brackets, which varies along whatever is folded around it."""
    return any(each.name in DRAWS and not each.labels for each in node.walk())


def carried(node: Node, subscripts: Subscripts) -> set[str]:
    if node.name == "operand":
        return set(subscripts.inputs[node.number].labels)
    if node.name in ("index", *DRAWS):
        return set(node.labels)
    labels = {label for part in node.parts for label in carried(part, subscripts)}
    if node.name in NORMALISED:
        return labels | folded(node, subscripts)
    return labels - folded(node, subscripts) if node.name in REDUCTIONS else labels


def folded(reduction: Node, subscripts: Subscripts) -> set[str]:
    inside = carried(reduction.parts[0], subscripts)
    if not reduction.labels:
        return inside - set(subscripts.output.labels)
    # In brackets, `...` stands for as many of its axes as the argument has.
    lacking = set(UNNAMED) - inside if inside & set(UNNAMED) else set()
    return set(reduction.labels) - lacking


@dataclass
class Writer:
    """Writes trees as formulas."""

    random: Random
    has_words: bool
    has_names: bool
    names: dict[Node, str] = field(default_factory=dict)
    definitions: list[str] = field(default_factory=list)

    def formula(self, root: Node) -> str:
        text = self.text(root)
        return "".join(self.definitions) + text

    def text(self, node: Node, least_level: int = 0) -> str:
        """Gives some parts a name, which then serves wherever they recur."""
        if node not in self.names and self.has_names and self.random.random() < 0.3:
            text = self.written_out(node, 0)
            self.names[node] = self.random.choice(["x", "part_", "é"]) + str(len(self.names))
            self.definitions.append(f"let {self.names[node]} = {text}; ")
        return self.names.get(node) or self.written_out(node, least_level)

    def brackets(self, labels: str) -> str:
        """Brackets hold all of the ellipsis or none of it, so its last axis stands for it."""
        inside = labels.replace(UNNAMED[-1], "...").translate(dict.fromkeys(map(ord, UNNAMED)))
        return f"[{spelled(inside, self.has_words)}]" if labels else ""

    def written_out(self, node: Node, least_level: int) -> str:
        """With the parentheses that precedence needs, and rarely a pair more."""
        name, level = node.name, LEVELS.get(node.name, TIGHTEST)
        if name == "operand":
            text = self.random.choice(["abcdefgh"[node.number]] * 3 + [f"a{node.number}"])
        elif name == "literal":
            text = node.digits
        elif name in ("index", "size"):
            text = f"{name}({spelled(node.labels, self.has_words)})"
        elif name in ("add", "multiply"):
            text = f"{name}(...)"
        elif name in DRAWS:
            text = f"{name}{self.brackets(node.labels)}({node.number})"
        elif name in ("negate", "not"):
            text = ("not " if name == "not" else "-") + self.text(node.parts[0], level)
        elif name in LEVELS:
            left_level = level + (name == "^" or name in COMPARISONS)
            right_level = LEVELS["negate"] if name == "^" else level + 1
            words = [self.text(node.parts[0], left_level), self.text(node.parts[1], right_level)]
            text = self.random.choice([name] * (name not in LOGIC) + [f" {name} "] * 2).join(words)
        else:
            arguments = ", ".join(self.text(part) for part in node.parts)
            text = f"{name}{self.brackets(node.labels)}({arguments})"
        return f"({text})" if level < least_level or self.random.random() < 0.02 else text
