"""Translates a compute shader's SPIR-V into a CUDA kernel that is compiled, and never run.

It relies on glslang's order of blocks, in which a loop's all lie between its header and its merge.
"""

from __future__ import annotations

import expressions
from declarations import (
    LAID_OUT,
    Declarations,
    Instruction,
    Type,
    UnknownInstructionError,
    read_instructions,
)

BUILT_INS = {
    "LocalInvocationIndex": "threadIdx.x",
    "LocalInvocationId": "{threadIdx.x}",
    "WorkgroupId": "{blockIdx.x, blockIdx.y, blockIdx.z}",
    "SubgroupId": "threadIdx.x / 32",
    "SubgroupLocalInvocationId": "own_lane()",
    "SubgroupSize": "32",
    "NumSubgroups": "(THREADS + 31) / 32",
}
WITHOUT_CODE = {
    *("Capability", "Extension", "ExtInstImport", "MemoryModel", "ExecutionMode", "Source"),
    *("SourceExtension", "Name", "MemberName", "SelectionMerge", "LoopMerge", "MemoryBarrier"),
    *("Phi", "EntryPoint", "ModuleProcessed"),
}
UNROLLING = {"Unroll": "#pragma unroll", "DontUnroll": "#pragma unroll 1"}
SUBGROUP_SCOPE, RIGHT_OPERAND = "3", "1"


class Translator(Declarations):
    """A thread's private variables and the shader's functions become members of one struct."""

    def __init__(self, instructions: list[Instruction]) -> None:
        super().__init__()
        self.members: list[str] = []
        self.parameters: list[str] = []
        self.locals: list[str] = []
        self.body: list[str] = []
        self.function = Instruction("", "", [])
        self.block = ""
        self.open_loops: list[tuple[str, str]] = []  # header and merge
        self.loops: dict[str, list[str]] = {}
        self.phis: dict[str, list[str]] = {}  # what each block assigns as it ends
        for instruction in instructions:
            words = instruction.words
            if instruction.name == "Label":
                self.block = instruction.result
            elif instruction.name == "LoopMerge":
                self.loops[self.block] = words
            elif instruction.name == "Phi":
                for value, block in zip(words[1::2], words[2::2], strict=True):
                    self.phis.setdefault(block, []).append(f"{instruction.result} = {value};")

    def select(self, value: str, indices: list[str]) -> str:
        own = self.type_of[value]
        for index in indices:
            own, selector = own.part(index)
            value += selector
        return value

    def lanes_of(self, value: str) -> list[str]:
        own = self.type_of[value]
        if not own.has_lanes:
            return [value]
        return [f"{own.cuda}({value}){own.part(str(lane))[1]}" for lane in range(own.length)]

    def each_lane(self, target: str, own: Type, template: str, operands: list[str]) -> str:
        statements = []
        for lane in range(own.length if own.has_lanes else 1):
            parts = [lanes[lane % len(lanes)] for lanes in map(self.lanes_of, operands)]
            signed = {
                f"s{place}": f"(i{self.type_of[operand].scalar[1:]}){parts[place]}"
                for place, operand in enumerate(operands)
            }
            value = template.format(*parts, **signed, signed=f"i{own.scalar[1:]}")
            selector = own.part(str(lane))[1] if own.has_lanes else ""
            statements.append(f"{target}{selector} = ({own.scalar})({value});")
        return " ".join(statements)

    def places(self, own: Type, value: str, address: str, storage: str) -> list[tuple[str, str]]:
        """Pairs each vector or scalar of a value with where a decorated layout has it."""
        if own.kind not in ("Struct", "Array"):
            cast = f"in_global<{own.cuda}>" if storage.startswith("Phys") else f"({own.cuda} *)"
            return [(value, f"*{cast}({address})")]
        pairs = []
        for index in map(str, range(own.length)):
            part, selector = own.part(index)
            pairs += self.places(
                part, value + selector, f"{address} + {own.offset(index)}", storage
            )
        return pairs

    def reach(self, pointer: str, value: str) -> list[tuple[str, str]]:
        own = self.type_of[pointer]
        if own.detail in LAID_OUT:
            return self.places(own.parts[0], value, pointer, own.detail)
        return [(value, f"*{pointer}")]

    def chain(self, base: str, indices: list[str]) -> str:
        pointer = self.type_of[base]
        own, place, address = pointer.parts[0], f"&(*{base})", base
        for index in indices:
            index = self.literals[index] if own.kind == "Struct" else index
            address += f" + {own.offset(index)}"
            own, selector = own.part(index)
            place += selector
        return address if pointer.detail in LAID_OUT else place

    def matrix_place(self, pointer: str, matrix: Type, layout: str, stride: str) -> tuple[str, str]:
        """Its start and stride, and whether it lies otherwise than its registers hold it."""
        own = self.type_of[pointer]
        start = f"in_global<char>({pointer})" if own.detail in LAID_OUT else pointer
        is_transposed = (self.literals[layout] == "1") != (matrix.detail == RIGHT_OPERAND)
        return f"{start}, {stride} * sizeof({own.parts[0].cuda})", str(is_transposed).lower()

    def whole_value(self, name: str, own: Type, words: list[str]) -> str | None:
        match name:
            case "AccessChain" | "InBoundsAccessChain":
                return self.chain(words[0], words[1:])
            case "CompositeExtract" | "VectorExtractDynamic":
                return self.select(words[0], words[1:])
            case "CompositeConstruct" if own.kind == "Matrix":
                return f"filled_matrix({words[0]})"
            case "CompositeConstruct":
                lanes = [lane for word in words for lane in self.lanes_of(word)]
                return f"{own.cuda}{{{', '.join(lanes if own.has_lanes else words)}}}"
            case "VectorShuffle":
                lanes = self.lanes_of(words[0]) + self.lanes_of(words[1])
                return f"{own.cuda}{{{', '.join(lanes[int(word)] for word in words[2:])}}}"
            case "Bitcast" | "CopyLogical" | "CopyObject" | "ConvertUToPtr" | "ConvertPtrToU":
                return f"reinterpret<{own.cuda}>({words[0]})"
            case "Select" if not self.type_of[words[0]].has_lanes:
                return f"{words[0]} ? {words[1]} : {words[2]}"
            case "Any" | "All":
                return (" | " if name == "Any" else " & ").join(self.lanes_of(words[0]))
            case "Dot":
                return " + ".join(map("{} * {}".format, *map(self.lanes_of, words)))
            case "ExtInst" if words[1] in expressions.EXTENDED_WHOLE:
                return expressions.EXTENDED_WHOLE[words[1]].format(*words[2:], type=own.cuda)
            case "CooperativeMatrixLengthKHR":
                return str(self.types[words[0]].length)
            case "CooperativeMatrixMulAddKHR":
                return f"multiply_add({', '.join(words[:3])})"
            case "CooperativeMatrixLoadKHR":
                place, is_transposed = self.matrix_place(words[0], own, *words[1:3])
                is_shared = str(self.type_of[words[0]].detail == "Workgroup").lower()
                return f"load_matrix<{own.scalar}, {is_shared}, {is_transposed}>({place})"
        return None

    def lane_template(self, instruction: Instruction, own: Type) -> tuple[str, list[str]]:
        name, words = instruction.name, instruction.words[1:]
        collective = name.removeprefix("GroupNonUniform")
        if (
            instruction.result,
            "NoContraction",
        ) in self.decorations and name in expressions.PRECISE:
            return f"__{'d' if own.scalar == 'f64' else 'f'}{expressions.PRECISE[name]}", words
        if name in expressions.CORE:
            return expressions.CORE[name], words
        if name == "ExtInst" and words[1] in expressions.EXTENDED:
            return expressions.EXTENDED[words[1]], words[2:]
        if collective in expressions.SUBGROUP:
            return expressions.SUBGROUP[collective], words[1:]
        if collective in expressions.SUBGROUP_FOLDS and words[1].endswith("Reduce"):
            combine = f"[](auto a, auto b) {{{{ return {expressions.SUBGROUP_FOLDS[collective]}"
            lanes = self.literals[words[3]] if words[3:] else 32
            operand = "{s0}" if collective.startswith("S") else "+{0}"
            return f"fold_lanes({operand}, {combine}(a, b); }}}}, {lanes})", words[2:3]
        raise UnknownInstructionError(instruction)

    def compute(self, instruction: Instruction) -> str:
        name, result = instruction.name, instruction.result
        own, words = self.type_of[result], instruction.words[1:]
        if name == "FunctionCall":
            call = f"{words[0]}({', '.join(words[1:])});"
            return call if own.kind == "Void" else f"{result} = {call}"
        if name == "Load":
            return " ".join(f"{part} = {place};" for part, place in self.reach(words[0], result))
        if name == "CompositeInsert":
            return f"{result} = {words[1]}; {self.select(result, words[2:])} = {words[0]};"
        if name == "VectorInsertDynamic":
            return f"{result} = {words[0]}; {self.select(result, words[2:])} = {words[1]};"
        if name in expressions.WIDE:
            return " ".join(
                self.each_lane(f"{result}.member{half}", own.parts[half], template, words)
                for half, template in enumerate(expressions.WIDE[name])
            )
        if value := self.whole_value(name, own, words):
            return f"{result} = {value};"
        return self.each_lane(result, own, *self.lane_template(instruction, own))

    def go_to(self, block: str) -> str:
        return "continue;" if block in dict(self.open_loops[-1:]) else f"goto {block};"

    def act(self, instruction: Instruction) -> str:
        """For an instruction without a result."""
        words, leaving = instruction.words, " ".join(self.phis.get(self.block, []))
        match instruction.name:
            case "Store":
                return " ".join(f"{place} = {part};" for part, place in self.reach(*words[:2]))
            case "CooperativeMatrixStoreKHR":
                place = self.matrix_place(words[0], self.type_of[words[1]], *words[2:4])
                return f"store_matrix({', '.join(place)}, {words[1]});"
            case "ControlBarrier":
                return (
                    "__syncwarp();"
                    if self.literals[words[0]] == SUBGROUP_SCOPE
                    else "__syncthreads();"
                )
            case "Branch":
                return leaving + self.go_to(words[0])
            case "BranchConditional":
                return f"{leaving} if ({words[0]}) {self.go_to(words[1])} {self.go_to(words[2])}"
            case "Switch":
                pairs = zip(words[2::2], words[3::2], strict=True)
                tests = (
                    f"if ({words[0]} == {value}) {self.go_to(block)}" for value, block in pairs
                )
                return leaving + " ".join(tests) + self.go_to(words[1])
            case "Return" | "ReturnValue":
                return f"return {''.join(words)};"
            case "Unreachable":
                return "__builtin_unreachable();"
        raise UnknownInstructionError(instruction)

    def start_block(self, block: str) -> None:
        self.block = block
        if self.open_loops and self.open_loops[-1][1] == block:
            self.open_loops.pop()
            self.body.append("}")
        self.body.append(f"{block}:;")
        if loop := self.loops.get(block):
            self.open_loops.append((block, loop[0]))
            self.body += [UNROLLING.get(loop[2], ""), "while (true) {"]

    def declare_variable(self, instruction: Instruction) -> None:
        name, (_, storage, *given) = instruction.result, instruction.words
        cuda = self.type_of[name].parts[0].cuda
        if storage in LAID_OUT:
            self.lines.append(f"__constant__ __align__(16) char {name}[16384];")
            return
        self.lines.append(f"#define {name} (&{name}_variable)")
        if storage == "Workgroup" and (cuda, "Block") not in self.decorations:
            self.lines.append(f"__shared__ __align__(16) {cuda} {name}_variable;")
            return
        if storage == "Input" and (which := self.decorations[name, "BuiltIn"]) in BUILT_INS:
            given = [BUILT_INS[which]]
        elif storage not in ("Function", "Private"):
            raise UnknownInstructionError(instruction)
        declaration = f"{cuda} {' = '.join([f'{name}_variable', *given])};"
        (self.locals if storage == "Function" else self.members).append(declaration)

    def translate(self, instruction: Instruction) -> None:
        name, result, words = instruction.name, instruction.result, instruction.words
        if self.take(instruction):
            return
        if result and words and words[0] in self.types:
            self.type_of[result] = self.types[words[0]]
        if name == "Function":
            self.function, self.parameters, self.locals, self.body = instruction, [], [], []
        elif name == "FunctionParameter":
            self.parameters.append(f"{self.type_of[result].cuda} {result}")
        elif name == "FunctionEnd":
            own = self.function.result
            head = f"INLINE {self.type_of[own].cuda} {own}({', '.join(self.parameters)}) {{"
            self.members += [head, *self.locals, *self.body, "}"]
        elif name == "Variable":
            self.declare_variable(instruction)
        elif name == "Label":
            self.start_block(result)
        else:
            if result in self.type_of and self.type_of[result].kind != "Void":
                self.locals.append(f"{self.type_of[result].cuda} {result};")
            if name not in WITHOUT_CODE:
                self.body.append(self.compute(instruction) if result else self.act(instruction))


def cuda_from_spirv(text: str) -> str:
    """`text` is what `spirv-dis --raw-id` prints. The result includes prelude.cuh."""
    instructions = read_instructions(text)
    translator = Translator(instructions)
    for instruction in instructions:
        translator.translate(instruction)
    entry = next(each.words[1] for each in instructions if each.name == "EntryPoint")
    threads = next(each.words[2] for each in instructions if each.words[1:2] == ["LocalSize"])
    return "\n".join(
        [
            '#include "prelude.cuh"',
            f"#define THREADS {threads}",
            *translator.lines,
            "struct Thread {",
            *translator.members,
            "};",
            'extern "C" __global__ void __launch_bounds__(THREADS) shader()',
            f"{{ Thread thread; thread.{entry}(); }}\n",
        ]
    )
