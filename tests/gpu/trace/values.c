// Translates the instructions that compute a value from others.
#include "runtime/numbers.h"
#include "tests/gpu/trace/arithmetic.h"
#include "tests/gpu/trace/builder.h"

#include <spirv/unified1/GLSL.std.450.h>

// clang-format off
static const struct binary {
    SpvOp opcode;
    enum code code;
    bool swaps, negates;
} binaries[] = {
    {SpvOpIAdd, CODE_ADD}, {SpvOpISub, CODE_SUBTRACT}, {SpvOpIMul, CODE_MULTIPLY},
    {SpvOpUDiv, CODE_DIVIDE}, {SpvOpUMod, CODE_REMAINDER},
    {SpvOpSDiv, CODE_SIGNED_DIVIDE}, {SpvOpSMod, CODE_SIGNED_MODULO},
    {SpvOpShiftLeftLogical, CODE_SHIFT_LEFT}, {SpvOpShiftRightLogical, CODE_SHIFT_RIGHT},
    {SpvOpShiftRightArithmetic, CODE_SIGNED_SHIFT_RIGHT},
    {SpvOpBitwiseAnd, CODE_AND}, {SpvOpBitwiseOr, CODE_OR}, {SpvOpBitwiseXor, CODE_XOR},
    {SpvOpLogicalAnd, CODE_AND}, {SpvOpLogicalOr, CODE_OR},
    {SpvOpLogicalEqual, CODE_EQUAL}, {SpvOpLogicalNotEqual, CODE_XOR},
    {SpvOpIEqual, CODE_EQUAL}, {SpvOpINotEqual, CODE_EQUAL, .negates = true},
    {SpvOpULessThan, CODE_LESS}, {SpvOpUGreaterThanEqual, CODE_LESS, .negates = true},
    {SpvOpUGreaterThan, CODE_LESS, true}, {SpvOpULessThanEqual, CODE_LESS, true, true},
    {SpvOpSLessThan, CODE_SIGNED_LESS}, {SpvOpSGreaterThanEqual, CODE_SIGNED_LESS, .negates = true},
    {SpvOpSGreaterThan, CODE_SIGNED_LESS, true}, {SpvOpSLessThanEqual, CODE_SIGNED_LESS, true, true},
};

// Ranges of opcodes that have no effect but a result, which is taken for data. Tracing fails if an
// address turns out to depend on one.
static const uint32_t not_followed[][2] = {
    {SpvOpConvertFToU, SpvOpConvertUToF}, {SpvOpFConvert, SpvOpQuantizeToF16},
    {SpvOpFNegate, SpvOpFNegate}, {SpvOpFAdd, SpvOpFAdd}, {SpvOpFSub, SpvOpFSub},
    {SpvOpFMul, SpvOpFMul}, {SpvOpFDiv, SpvOpFDiv}, {SpvOpFRem, SpvOpDot},
    {SpvOpSMulExtended, SpvOpSMulExtended}, {SpvOpIsNan, SpvOpIsInf},
    {SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual}, {SpvOpBitReverse, SpvOpBitReverse},
    {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAllEqual},
    {SpvOpGroupNonUniformBallot, SpvOpGroupNonUniformBallotFindMSB},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformQuadSwap},
    {OP_MATRIX_MULTIPLY_ADD, OP_MATRIX_MULTIPLY_ADD},
};
// clang-format on

static int with_constant(struct builder *builder, enum code code, int bits, int left,
                         uint64_t right)
{
    return add_arithmetic(builder, code, bits, left, add_constant(builder, right));
}

static int extreme(struct builder *builder, enum code less, int bits, bool is_greatest, int left,
                   int right)
{
    return add_selection(builder, add_arithmetic(builder, less, bits, left, right),
                         is_greatest ? right : left, is_greatest ? left : right);
}

// Of `count` bits, from the lowest.
static int ones(struct builder *builder, int count)
{
    int next = add_arithmetic(builder, CODE_SHIFT_LEFT, 64, add_constant(builder, 1), count);
    return with_constant(builder, CODE_SUBTRACT, 64, next, 1);
}

static int extend_sign(struct builder *builder, int value, int from, int bits)
{
    int spare = add_arithmetic(builder, CODE_SUBTRACT, 64, add_constant(builder, 64), from);
    int raised = add_arithmetic(builder, CODE_SHIFT_LEFT, 64, value, spare);
    int extended = add_arithmetic(builder, CODE_SIGNED_SHIFT_RIGHT, 64, raised, spare);
    return with_constant(builder, CODE_AND, 64, extended, low_bits(UINT64_MAX, bits));
}

// Scalar `index`, `bits` wide, of the same bits as the value has.
static int reinterpret(struct builder *builder, uint32_t value, int bits, int index)
{
    int from = type_of(builder, value)->bits, result = CELL_ZERO;
    if (from > bits)
        return with_constant(builder, CODE_SHIFT_RIGHT, bits,
                             cell_of(builder, value, index * bits / from), index * bits % from);
    for (int part = 0; part < bits / from; part++) {
        int cell = cell_of(builder, value, index * bits / from + part);
        if (part > 0)
            cell = with_constant(builder, CODE_SHIFT_LEFT, bits, cell, (uint64_t)part * from);
        result = add_arithmetic(builder, CODE_OR, bits, result, cell);
    }
    return result;
}

// These give scalar `index` of the result, or -1 for an instruction that they do not know.
static int extended_scalar(struct builder *builder, const uint32_t *words, int index)
{
    int bits = builder->module.types[words[1]].bits;
    uint32_t which = words[4];
    enum code less = which == GLSLstd450UMin || which == GLSLstd450UMax || which == GLSLstd450UClamp
                         ? CODE_LESS
                         : CODE_SIGNED_LESS;
#define OPERAND(place) cell_of(builder, words[5 + (place)], index)
    switch (which) {
    case GLSLstd450UMin:
    case GLSLstd450SMin:
        return extreme(builder, less, bits, false, OPERAND(0), OPERAND(1));
    case GLSLstd450UMax:
    case GLSLstd450SMax:
        return extreme(builder, less, bits, true, OPERAND(0), OPERAND(1));
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
        return extreme(builder, less, bits, false,
                       extreme(builder, less, bits, true, OPERAND(0), OPERAND(1)), OPERAND(2));
    case GLSLstd450SAbs:
        return extreme(builder, less, bits, true, OPERAND(0),
                       add_arithmetic(builder, CODE_SUBTRACT, bits, CELL_ZERO, OPERAND(0)));
    case GLSLstd450FindUMsb:
        return add_arithmetic(builder, CODE_HIGHEST_BIT, bits, OPERAND(0), CELL_ZERO);
    case GLSLstd450FindILsb: {
        int negated = add_arithmetic(builder, CODE_SUBTRACT, bits, CELL_ZERO, OPERAND(0));
        int lowest = add_arithmetic(builder, CODE_AND, bits, OPERAND(0), negated);
        return add_arithmetic(builder, CODE_HIGHEST_BIT, bits, lowest, CELL_ZERO);
    }
    case GLSLstd450Modf:
    case GLSLstd450Frexp:
        return -1; // they also write through a pointer
    default:
        return which < GLSLstd450Count ? CELL_DATA : -1;
    }
#undef OPERAND
}

#define OPERAND(place) cell_of(builder, words[3 + (place)], index)

static int subgroup_scalar(struct builder *builder, const uint32_t *words, int index)
{
    uint32_t opcode = opcode_of(words);
    int own = with_constant(builder, CODE_REMAINDER, 32, CELL_THREAD, builder->subgroup_size);
    if (opcode == SpvOpGroupNonUniformElect) {
        int first = add_result(builder, (struct operation){CODE_FIRST, .inputs = {own}});
        return add_arithmetic(builder, CODE_EQUAL, 32, own, first);
    }
    if (opcode == SpvOpGroupNonUniformBroadcastFirst)
        return add_result(builder, (struct operation){CODE_FIRST, .inputs = {OPERAND(1)}});
    int lane = OPERAND(2);
    if (opcode == SpvOpGroupNonUniformShuffleXor)
        lane = add_arithmetic(builder, CODE_XOR, 32, own, lane);
    else if (opcode == SpvOpGroupNonUniformShuffleUp)
        lane = add_arithmetic(builder, CODE_SUBTRACT, 32, own, lane);
    else if (opcode == SpvOpGroupNonUniformShuffleDown)
        lane = add_arithmetic(builder, CODE_ADD, 32, own, lane);
    return add_result(builder, (struct operation){CODE_SHUFFLE, .inputs = {OPERAND(1), lane}});
}

// For the instructions that give a struct of the low halves and the high ones.
static int wide_scalar(struct builder *builder, const uint32_t *words, int scalar)
{
    const struct type *half = type_of(builder, words[3]);
    int index = scalar % half->scalars;
    if (half->bits > 32)
        return CELL_DATA;
    enum code code = opcode_of(words) == SpvOpIAddCarry    ? CODE_ADD
                     : opcode_of(words) == SpvOpISubBorrow ? CODE_SUBTRACT
                                                           : CODE_MULTIPLY;
    if (scalar < half->scalars)
        return add_arithmetic(builder, code, half->bits, OPERAND(0), OPERAND(1));
    int whole = add_arithmetic(builder, code, 64, OPERAND(0), OPERAND(1));
    return with_constant(builder, CODE_SHIFT_RIGHT, code == CODE_MULTIPLY ? half->bits : 1, whole,
                         half->bits);
}

static int bit_field_scalar(struct builder *builder, const uint32_t *words, int bits, int index)
{
    if (opcode_of(words) == SpvOpBitFieldInsert) {
        int mask =
            add_arithmetic(builder, CODE_SHIFT_LEFT, bits, ones(builder, OPERAND(3)), OPERAND(2));
        int moved = add_arithmetic(builder, CODE_SHIFT_LEFT, bits, OPERAND(1), OPERAND(2));
        int change = add_arithmetic(builder, CODE_XOR, bits, OPERAND(0), moved);
        return add_arithmetic(builder, CODE_XOR, bits, OPERAND(0),
                              add_arithmetic(builder, CODE_AND, bits, change, mask));
    }
    int moved = add_arithmetic(builder, CODE_SHIFT_RIGHT, bits, OPERAND(0), OPERAND(1));
    return opcode_of(words) == SpvOpBitFieldSExtract
               ? extend_sign(builder, moved, OPERAND(2), bits)
               : add_arithmetic(builder, CODE_AND, bits, moved, ones(builder, OPERAND(2)));
}

// Goes through the scalars of a vector.
static int vector_scalar(struct builder *builder, const uint32_t *words)
{
    int result = cell_of(builder, words[3], 0);
    for (int index = 1; index < type_of(builder, words[3])->scalars; index++)
        if (opcode_of(words) == SpvOpVectorExtractDynamic)
            result =
                add_selection(builder, with_constant(builder, CODE_EQUAL, 32, OPERAND(1), index),
                              OPERAND(0), result);
        else
            result = add_arithmetic(builder, opcode_of(words) == SpvOpAny ? CODE_OR : CODE_AND, 1,
                                    result, OPERAND(0));
    return result;
}

// The scalars of a composite that come before the part which the literals from `path` on name.
static int scalars_before(const struct builder *builder, uint32_t composite, const uint32_t *path,
                          const uint32_t *end)
{
    struct part_of_type part = {builder->meanings[composite].type};
    int scalars = 0;
    for (; path < end; path++) {
        part = type_part(&builder->module, part.type, (int)*path);
        scalars += part.scalars;
    }
    return scalars;
}

static int joined_scalar(const struct builder *builder, const uint32_t *parts, int index)
{
    for (; index >= type_of(builder, *parts)->scalars; parts++)
        index -= type_of(builder, *parts)->scalars;
    return cell_of(builder, *parts, index);
}

static int other_scalar(struct builder *builder, const uint32_t *words, int index)
{
    uint32_t opcode = opcode_of(words);
    for (const struct binary *row = binaries; row < binaries + COUNT_OF(binaries); row++) {
        if (row->opcode != opcode)
            continue;
        int result = add_arithmetic(builder, row->code, type_of(builder, words[3])->bits,
                                    OPERAND(row->swaps), OPERAND(!row->swaps));
        return row->negates ? with_constant(builder, CODE_XOR, 1, result, 1) : result;
    }
    for (int range = 0; range < COUNT_OF(not_followed); range++)
        if (opcode >= not_followed[range][0] && opcode <= not_followed[range][1])
            return CELL_DATA;
    return -1;
}

static int result_scalar(struct builder *builder, const uint32_t *words, int index)
{
    const struct module *module = &builder->module;
    int bits = module->types[words[1]].bits;
    switch (opcode_of(words)) {
    case SpvOpConstant:
        return add_constant(builder, bits == 64 ? words[3] | (uint64_t)words[4] << 32
                                                : low_bits(words[3], bits));
    case SpvOpConstantTrue:
        return add_constant(builder, 1);
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpUndef:
        return CELL_ZERO;
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct:
        return joined_scalar(builder, words + 3, index);
    case SpvOpVectorShuffle:
        return words[5 + index] == UINT32_MAX
                   ? CELL_ZERO
                   : joined_scalar(builder, words + 3, (int)words[5 + index]);
    case SpvOpCompositeExtract:
        index += scalars_before(builder, words[3], words + 4, after(words));
        return OPERAND(0);
    case SpvOpCompositeInsert: {
        int place = index - scalars_before(builder, words[4], words + 5, after(words));
        return place >= 0 && place < type_of(builder, words[3])->scalars
                   ? cell_of(builder, words[3], place)
                   : OPERAND(1);
    }
    case SpvOpVectorInsertDynamic:
        return add_selection(builder, with_constant(builder, CODE_EQUAL, 32, OPERAND(2), index),
                             OPERAND(1), OPERAND(0));
    case SpvOpVectorExtractDynamic:
    case SpvOpAny:
    case SpvOpAll:
        return vector_scalar(builder, words);
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpConvertUToPtr:
    case SpvOpConvertPtrToU:
        return OPERAND(0);
    case SpvOpBitcast:
        return reinterpret(builder, words[3], bits, index);
    case SpvOpUConvert:
        return with_constant(builder, CODE_AND, 64, OPERAND(0), low_bits(UINT64_MAX, bits));
    case SpvOpSConvert:
        return extend_sign(builder, OPERAND(0),
                           add_constant(builder, type_of(builder, words[3])->bits), bits);
    case SpvOpSNegate:
        return add_arithmetic(builder, CODE_SUBTRACT, bits, CELL_ZERO, OPERAND(0));
    case SpvOpNot:
    case SpvOpLogicalNot:
        return with_constant(builder, CODE_XOR, bits, OPERAND(0), UINT64_MAX);
    case SpvOpBitCount:
        return add_arithmetic(builder, CODE_COUNT_BITS, bits, OPERAND(0), CELL_ZERO);
    case SpvOpSelect:
        return add_selection(builder, OPERAND(0), OPERAND(1), OPERAND(2));
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
        return wide_scalar(builder, words, index);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return bit_field_scalar(builder, words, bits, index);
    case SpvOpGroupNonUniformElect:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
        return subgroup_scalar(builder, words, index);
    case OP_MATRIX_LENGTH: {
        const uint32_t *matrix = module->definitions[words[3]];
        return add_constant(builder, module_constant(module, matrix[4]) *
                                         module_constant(module, matrix[5]) /
                                         builder->subgroup_size);
    }
    case SpvOpExtInst:
        return extended_scalar(builder, words, index);
    default:
        return other_scalar(builder, words, index);
    }
}

bool translate_value(struct builder *builder, const uint32_t *words)
{
    if (length_of(words) < 3 || words[1] >= builder->module.bound ||
        words[2] >= builder->module.bound || builder->module.types[words[1]].scalars == 0)
        return false;
    int *cells = define_result(builder, words);
    for (int index = 0; index < builder->module.types[words[1]].scalars; index++)
        if ((cells[index] = result_scalar(builder, words, index)) < 0)
            return false;
    return true;
}
