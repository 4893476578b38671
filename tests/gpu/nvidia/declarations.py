"""Reads the text of spirv-dis, and declares a module's types and constants in CUDA."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field

# Memory whose layout is decorated, and which is therefore reached by byte.
LAID_OUT = ("Uniform", "PushConstant", "PhysicalStorageBuffer")
MATRIX_SIDE = 16


class UnknownInstructionError(Exception):
    def __init__(self, instruction: Instruction) -> None:
        super().__init__(f"no CUDA is known for Op{instruction.name} {' '.join(instruction.words)}")


@dataclass
class Instruction:
    result: str
    name: str
    words: list[str]


@dataclass
class Type:
    kind: str  # as in its opcode
    cuda: str
    parts: list[Type] = field(default_factory=list)  # a struct's members, or else one element
    length: int = 0
    offsets: list[int] = field(default_factory=list)  # decorated; an array has its stride
    detail: str = ""  # a pointer's storage class, or a matrix's use

    def part(self, index: str) -> tuple[Type, str]:
        """Its type, and what selects it."""
        if self.kind == "Struct":
            return self.parts[int(index)], f".member{index}"
        return self.parts[0], f"[{index}]" if self.kind == "Matrix" else f".at[{index}]"

    def offset(self, index: str) -> str:
        if self.kind == "Struct":
            return str(self.offsets[int(index)])
        stride = self.offsets[0] if self.offsets else f"sizeof({self.parts[0].cuda})"
        return f"(u64){index} * {stride}"

    @property
    def has_lanes(self) -> bool:
        return self.kind in ("Vector", "Matrix")

    @property
    def scalar(self) -> str:
        return self.parts[0].cuda if self.has_lanes else self.cuda


def read_instructions(text: str) -> list[Instruction]:
    instructions = []
    for line in text.replace("%", "id").splitlines():
        words = line.split()
        result, words = (words[0], words[2:]) if "=" in words[1:2] else ("", words)
        if words and words[0].startswith("Op"):
            instructions.append(Instruction(result, words[0].removeprefix("Op"), words[1:]))
    return instructions


def float_literal(text: str, cuda: str) -> str:
    """spirv-dis writes NaN and the infinities with an exponent that is one too large."""
    bits, largest = {"f16": (32, 15), "bf16": (32, 127), "f32": (32, 127), "f64": (64, 1023)}[cuda]
    if text.endswith(f"p+{largest + 1}"):
        value = float("nan" if "." in text else "-inf" if text.startswith("-") else "inf")
    else:
        value = float.fromhex(text) if "x" in text else float(text)
    word = int.from_bytes(struct.pack("<f" if bits == 32 else "<d", value), "little")
    return f"{cuda}(reinterpret<f{bits}>((u{bits}){word}ull))"


class Declarations:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.types: dict[str, Type] = {}
        self.type_of: dict[str, Type] = {}
        self.literals: dict[str, str] = {}
        self.decorations: dict[tuple[str, ...], str] = {}

    def read_type(self, instruction: Instruction) -> Type:
        kind, words = instruction.name.removeprefix("Type"), instruction.words
        name = instruction.result
        match kind:
            case "Void" | "Bool" | "Function":
                return Type(kind, kind.lower())
            case "Int":
                return Type(kind, f"u{words[0]}")
            case "Float":
                return Type(kind, "bf16" if "BFloat16KHR" in words else f"f{words[0]}")
            case "Vector" | "Array" | "RuntimeArray":
                part = self.types[words[0]]
                length = int(self.literals.get(words[1], words[1])) if words[1:] else 1
                stride = self.decorations.get((name, "ArrayStride"))
                cuda = f"{kind.removeprefix('Runtime')}<{part.cuda}, {length}>"
                return Type(kind, cuda, [part], length, [int(stride)] if stride else [])
            case "Struct":
                parts = [self.types[word] for word in words]
                members = (f"{part.cuda} member{index};" for index, part in enumerate(parts))
                self.lines.append(f"struct {name} {{ {' '.join(members)} }};")
                offsets = [
                    int(self.decorations.get((name, str(index), "Offset"), 0))
                    for index in range(len(parts))
                ]
                return Type(kind, name, parts, len(parts), offsets)
            case "Pointer":
                target = self.types[words[1]]
                cuda = "char *" if words[0] in LAID_OUT else f"{target.cuda} *"
                return Type(kind, cuda, [target], detail=words[0])
            case "CooperativeMatrixKHR" if all(
                int(self.literals[word]) == MATRIX_SIDE for word in words[2:4]
            ):
                part, use = self.types[words[0]], self.literals[words[4]]
                return Type("Matrix", f"Matrix<{part.cuda}>", [part], 8, detail=use)
        raise UnknownInstructionError(instruction)

    def read_constant(self, instruction: Instruction) -> str:
        own, words = self.types[instruction.words[0]], instruction.words[1:]
        match instruction.name:
            case "Constant" if own.kind == "Float":
                return float_literal(words[0], own.cuda)
            case "Constant":
                self.literals[instruction.result] = words[0]
                return f"({own.cuda}){words[0]}ull"
            case "ConstantTrue" | "ConstantFalse":
                return instruction.name.removeprefix("Constant").lower()
            case "ConstantComposite" if own.kind == "Matrix":
                return f"filled_matrix({words[0]})"
            case "ConstantComposite" | "ConstantNull" | "Undef":
                return f"{own.cuda}{{{', '.join(words)}}}"
        raise UnknownInstructionError(instruction)

    def take(self, instruction: Instruction) -> bool:
        """Returns whether the instruction is one that declares."""
        name, words = instruction.name, instruction.words
        if name in ("Decorate", "MemberDecorate"):
            count = 2 if name == "Decorate" else 3
            self.decorations[tuple(words[:count])] = "".join(words[count:]) or "set"
        elif name == "TypeForwardPointer":
            self.types[words[0]] = Type("Pointer", "char *")
        elif name.startswith("Type"):
            self.types[instruction.result] = self.read_type(instruction)
        elif name.startswith("Constant") or name == "Undef":
            self.type_of[instruction.result] = self.types[words[0]]
            self.lines.append(f"#define {instruction.result} ({self.read_constant(instruction)})")
        else:
            return False
        return True
