"""CUDA for the SPIR-V instructions that work on each part of their operands alike.

In these templates {0}, {1} and so on are the operands, {s0} and so on the same with a sign.
{type} is the result's type, and {signed} that of one of its parts with a sign.
"""

COMPARISONS = {
    "Equal": "==",
    "NotEqual": "!=",
    "LessThan": "<",
    "LessThanEqual": "<=",
    "GreaterThan": ">",
    "GreaterThanEqual": ">=",
}

OPERATORS = {
    "+": "IAdd FAdd",
    "-": "ISub FSub",
    "*": "IMul FMul VectorTimesScalar MatrixTimesScalar",
    "/": "UDiv FDiv",
    "%": "UMod",
    "&": "BitwiseAnd LogicalAnd",
    "|": "BitwiseOr LogicalOr",
    "^": "BitwiseXor LogicalNotEqual",
    "<<": "ShiftLeftLogical",
    ">>": "ShiftRightLogical",
    "==": "IEqual LogicalEqual",
    "!=": "INotEqual FUnordNotEqual",
}

CORE = {
    **{name: f"{{0}} {sign} {{1}}" for sign, names in OPERATORS.items() for name in names.split()},
    **{f"U{name}": f"{{0}} {sign} {{1}}" for name, sign in COMPARISONS.items()},
    **{f"FOrd{name}": f"{{0}} {sign} {{1}}" for name, sign in COMPARISONS.items()},
    **{f"S{name}": f"{{s0}} {sign} {{s1}}" for name, sign in COMPARISONS.items()},
    **dict.fromkeys(["UConvert", "FConvert", "ConvertUToF", "ConvertFToU"], "{0}"),
    **dict.fromkeys(["SConvert", "ConvertSToF"], "{s0}"),
    **dict.fromkeys(["SNegate", "FNegate"], "-{0}"),
    "ConvertFToS": "({signed}){0}",
    "SDiv": "{s0} / {s1}",
    "SMod": "{s0} % {s1}",
    "ShiftRightArithmetic": "{s0} >> {1}",
    "Not": "~{0}",
    "LogicalNot": "!{0}",
    "Select": "{0} ? {1} : {2}",
    "IsNan": "isnan(+{0})",
    "IsInf": "isinf(+{0})",
    "BitCount": "__popc({0})",
    "BitReverse": "__brev({0})",
    "BitFieldUExtract": "{0} >> {1} & (u32)((1ull << {2}) - 1)",
    "BitFieldSExtract": "(i32)({0} << (32 - {1} - {2})) >> (32 - {2})",
    "BitFieldInsert": "{0} ^ (({0} ^ {1} << {2}) & (u32)((1ull << {3}) - 1) << {2})",
}

# For results that are decorated NoContraction.
PRECISE = {"FAdd": "add_rn({0}, {1})", "FSub": "sub_rn({0}, {1})", "FMul": "mul_rn({0}, {1})"}

# The low and the high halves.
WIDE = {
    "UMulExtended": ("{0} * {1}", "__umulhi({0}, {1})"),
    "IAddCarry": ("{0} + {1}", "{0} + {1} < {0}"),
    "ISubBorrow": ("{0} - {1}", "{0} < {1}"),
}

# Without their scope.
SUBGROUP = {
    "Elect": "own_lane() == __ffs(__activemask()) - 1",
    "All": "__all_sync(~0u, {0})",
    "Any": "__any_sync(~0u, {0})",
    "Broadcast": "__shfl_sync(~0u, {0}, {1})",
    "BroadcastFirst": "__shfl_sync(~0u, {0}, 0)",
    "Shuffle": "__shfl_sync(~0u, {0}, {1})",
    "ShuffleXor": "__shfl_xor_sync(~0u, {0}, {1})",
    "ShuffleUp": "__shfl_up_sync(~0u, {0}, {1})",
    "ShuffleDown": "__shfl_down_sync(~0u, {0}, {1})",
}

SUBGROUP_FOLDS = {
    **dict.fromkeys(["IAdd", "FAdd"], "sum"),
    **dict.fromkeys(["UMin", "SMin", "FMin"], "least"),
    **dict.fromkeys(["UMax", "SMax", "FMax"], "greatest"),
}

EXTENDED = {
    **{
        name: f"{name.lower()}(+{{0}})"
        for name in ("FAbs", "Floor", "Ceil", "Trunc", "Sqrt", "Exp", "Exp2", "Log", "Log2")
    },
    **{name: f"{name.lower()}(+{{0}})" for name in ("Sin", "Cos", "Tan", "Tanh")},
    **dict.fromkeys(["UMin", "FMin", "NMin"], "least({0}, {1})"),
    **dict.fromkeys(["UMax", "FMax", "NMax"], "greatest({0}, {1})"),
    **dict.fromkeys(["UClamp", "FClamp", "NClamp"], "least(greatest({0}, {1}), {2})"),
    **dict.fromkeys(["Round", "RoundEven"], "rint(+{0})"),
    "SMin": "least({s0}, {s1})",
    "SMax": "greatest({s0}, {s1})",
    "SClamp": "least(greatest({s0}, {s1}), {s2})",
    "SAbs": "abs({s0})",
    "SSign": "({s0} > 0) - ({s0} < 0)",
    "FSign": "({0} > 0) - ({0} < 0)",
    "Fract": "{0} - floor(+{0})",
    "InverseSqrt": "rsqrt(+{0})",
    "Pow": "pow(+{0}, +{1})",
    "Atan2": "atan2(+{0}, +{1})",
    "Fma": "fma(+{0}, +{1}, +{2})",
    "Ldexp": "ldexp(+{0}, {s1})",
    "FindUMsb": "31 - __clz({0})",
    "FindILsb": "__ffs({0}) - 1",
}

# These take and give whole values.
EXTENDED_WHOLE = {
    "PackHalf2x16": "pack_halves({0})",
    "UnpackHalf2x16": "unpack_halves({0})",
    "PackDouble2x32": "reinterpret<{type}>({0})",
    "UnpackDouble2x32": "reinterpret<{type}>({0})",
}
