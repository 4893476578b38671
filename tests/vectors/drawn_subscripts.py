"""Random subscripts, with the sizes and shapes that go with them."""

import math
from dataclasses import dataclass, field
from random import Random

import numpy as np
from vector import Array, Shape

# Some are operands' names too, and their order by code point is not the alphabet's.
LETTERS = "ijkabBZαé"
# The labels of the axes that `...` stands for. No spec can name them.
UNNAMED = "01"
# What each letter is called in a spec of words. They keep the letters' order, by which draws count.
WORDS = dict(
    zip(sorted(LETTERS), ["B", "Z_9", "a", "abs", "i", "in", "inf", "é", "αβ"], strict=True)
)


def spelled(labels: str, has_words: bool) -> str:
    """Subscripts, or what stands in brackets, with words in the place of the letters if asked."""
    if not has_words:
        return labels
    return "".join(f" {WORDS[each]} " if each in WORDS else each for each in labels).strip()


@dataclass
class Term:
    """The subscripts of one operand or of the output."""

    # An axis is one label, several in a group, or none for a unit axis.
    axes: list[str]
    has_ellipsis: bool
    ellipsis_place: int = 0  # the first of the axes that it stands for
    broadcast: set[str] = field(default_factory=set)  # labels that have size 1 here

    @property
    def labels(self) -> str:
        return "".join(self.axes)

    @property
    def groups(self) -> list[str]:
        return [axis for axis in self.axes if len(axis) > 1]

    def extents(self, sizes: dict[str, int], labels: str) -> Shape:
        return tuple(1 if label in self.broadcast else sizes[label] for label in labels)

    def shape(self, sizes: dict[str, int]) -> Shape:
        return tuple(math.prod(self.extents(sizes, axis)) for axis in self.axes)

    def text(self, unit: str) -> str:
        words = [f"({axis})" if len(axis) > 1 else axis or unit for axis in self.axes]
        words.insert(self.ellipsis_place, "..." * self.has_ellipsis)
        return "".join(word for word in words if word not in set(UNNAMED))


@dataclass
class Subscripts:
    """A value is an array with an axis for each label of `sizes`, of 1 where it does not vary."""

    sizes: dict[str, int]
    inputs: list[Term]
    output: Term
    is_implicit: bool = False
    has_words: bool = False

    @property
    def unnamed(self) -> str:
        return "".join(label for label in UNNAMED if label in self.sizes)

    @property
    def named(self) -> list[str]:
        return [label for label in self.sizes if label not in UNNAMED]

    def axis_of(self, label: str) -> int:
        return list(self.sizes).index(label)

    def shape_of(self, labels: str | set[str]) -> Shape:
        return tuple(size if label in labels else 1 for label, size in self.sizes.items())

    def positions(self, labels: str) -> Array:
        """The value that counts along these labels, the last one fastest."""
        position = np.zeros(self.shape_of(""), "int64")
        for label in labels:
            size = self.sizes[label]
            position = position * size + np.arange(size).reshape(self.shape_of(label))
        return position

    def value_of(self, term: Term, operand: Array) -> Array:
        split = operand.reshape(term.extents(self.sizes, term.labels))
        places = [self.positions("" if label in term.broadcast else label) for label in term.labels]
        return np.broadcast_to(split[tuple(places)], self.shape_of(term.labels))

    def result_of(self, value: Array) -> Array:
        labels = self.output.labels
        axes = [self.axis_of(label) for label in labels]
        repeated = np.broadcast_to(value, self.shape_of(labels))
        return np.moveaxis(repeated, axes, range(len(axes))).reshape(self.output.shape(self.sizes))


def draw_term(random: Random, labels: list[str], unnamed: str | None, is_plain: bool) -> Term:
    """`unnamed` is what its ellipsis stands for, if it has one. Plain terms are NumPy's."""
    axes: list[str] = []
    for label in labels:
        if axes and not is_plain and random.random() < 0.2:
            axes[-1] += label
        else:
            axes.append(label)
    while not is_plain and random.random() < 0.12:
        axes.insert(random.randint(0, len(axes)), "")
    place = random.randint(0, len(axes))
    axes[place:place] = unnamed or ""
    return Term(axes, unnamed is not None, place)


def draw_input(random: Random, named: list[str], unnamed: str | None, is_plain: bool) -> Term:
    labels = random.sample(named, min(len(named), random.choice([0, 1, 1, 2, 2, 2, 3, 3])))
    if labels and random.random() < 0.15:
        labels.insert(random.randint(0, len(labels)), random.choice(labels))
    if unnamed is not None:
        unnamed = random.choice([unnamed, unnamed, unnamed[1:], None])
    return draw_term(random, labels, unnamed, is_plain)


def draw_broadcasts(random: Random, subscripts: Subscripts) -> None:
    terms = [*subscripts.inputs, subscripts.output]
    grouped = "".join(group for term in terms for group in term.groups)
    for label in subscripts.sizes:
        holders = [term for term in subscripts.inputs if label in term.labels]
        random.shuffle(holders)
        for term in holders[1:]:
            if label not in grouped and random.random() < 0.3:
                term.broadcast.add(label)


def draw_subscripts(random: Random, count: int, has_formula: bool) -> Subscripts:
    named = random.sample(LETTERS, random.randint(2, 4))
    unnamed = UNNAMED[random.randint(0, 2) :] if random.random() < 0.35 else None
    is_implicit = not has_formula and random.random() < 0.5
    inputs = [draw_input(random, named, unnamed, is_implicit) for _ in range(count)]
    held = "".join(term.labels for term in inputs)
    unnamed = "".join(label for label in UNNAMED if label in held)
    if is_implicit:
        once = sorted(label for label in named if held.count(label) == 1)
        output = Term([*unnamed, *once], has_ellipsis=True)
    else:
        kept = [label for label in named if random.random() < (0.5 if label in held else 0.3)]
        has_ellipsis = any(term.has_ellipsis for term in inputs) and random.random() < 0.6
        output = draw_term(random, kept, unnamed if has_ellipsis else None, is_plain=False)
    sizes = {
        label: 0 if random.random() < 0.03 else random.choice([1, 2, 2, 2, 3, 3, 4])
        for label in [*named, *unnamed]
    }
    subscripts = Subscripts(
        sizes, inputs, output, is_implicit, not is_implicit and random.random() < 0.25
    )
    draw_broadcasts(random, subscripts)
    return subscripts


def draw_given(random: Random, subscripts: Subscripts, mentioned: str) -> list[str]:
    """The labels to give sizes for: those that no shape settles, and now and then another."""
    settled = {axis for term in subscripts.inputs for axis in term.axes if len(axis) == 1}
    groups = [group for term in subscripts.inputs for group in term.groups]
    given: list[str] = []
    for group in random.sample(groups, len(groups)):
        unknown = [label for label in group if label not in settled]
        if not unknown:
            continue
        quotient = random.choice(unknown)
        others = list(group)
        others.remove(quotient)
        can_divide = quotient not in others and all(subscripts.sizes[label] for label in others)
        given += [label for label in dict.fromkeys(unknown) if label != quotient or not can_divide]
        settled |= set(group)
    used = settled | set(subscripts.output.labels + mentioned)
    for label in subscripts.named:
        is_wanted = label not in settled or random.random() < 0.1
        if label in used and label not in given and is_wanted:
            given.append(label)
    return random.sample(given, len(given))


def subscripts_text(random: Random, subscripts: Subscripts, mentioned: str) -> str:
    """All of a spec but its formula, which names the labels `mentioned`."""
    unit = random.choice([" 1 ", "()", " . "]) if subscripts.has_words else " . "
    text = random.choice([",", ", "]).join(term.text(unit) for term in subscripts.inputs)
    if subscripts.is_implicit:
        return text
    text += random.choice(["->", " -> "]) + subscripts.output.text(unit)
    if subscripts.has_words:
        text = f"{{{spelled(text, True)}}}"
    for label in draw_given(random, subscripts, mentioned):
        text += f"; {spelled(label, subscripts.has_words)}={subscripts.sizes[label]}"
    return text
