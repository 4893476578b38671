// The meaning of a routine's arithmetic. Cells hold their values without a sign.
#pragma once

#include "tests/gpu/trace/routine.h"

static inline uint64_t low_bits(uint64_t value, int bits)
{
    return value & UINT64_MAX >> (64 - bits);
}

static inline int64_t with_sign(uint64_t value, int bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t signed_modulo(int64_t left, int64_t right)
{
    int64_t remainder = right == 0 || right == -1 ? 0 : left % right;
    return remainder != 0 && (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

// Lanes that are not active compute too, so nothing may trap.
__attribute__((always_inline)) static inline uint64_t calculate(enum code code, int bits,
                                                                uint64_t left, uint64_t right)
{
    switch (code) {
    case CODE_ADD:
        return low_bits(left + right, bits);
    case CODE_SUBTRACT:
        return low_bits(left - right, bits);
    case CODE_MULTIPLY:
        return low_bits(left * right, bits);
    case CODE_DIVIDE:
        return right == 0 ? 0 : left / right;
    case CODE_REMAINDER:
        return right == 0 ? 0 : left % right;
    case CODE_SIGNED_DIVIDE:
        if (right == 0 || with_sign(right, bits) == -1)
            return low_bits(-left, bits);
        return low_bits(with_sign(left, bits) / with_sign(right, bits), bits);
    case CODE_SIGNED_MODULO:
        return low_bits(signed_modulo(with_sign(left, bits), with_sign(right, bits)), bits);
    case CODE_SHIFT_LEFT:
        return low_bits(left << right % 64, bits);
    case CODE_SHIFT_RIGHT:
        return low_bits(left >> right % 64, bits);
    case CODE_SIGNED_SHIFT_RIGHT:
        return low_bits(with_sign(left, bits) >> right % 64, bits);
    case CODE_AND:
        return left & right;
    case CODE_OR:
        return left | right;
    case CODE_XOR:
        return low_bits(left ^ right, bits);
    case CODE_EQUAL:
        return left == right;
    case CODE_LESS:
        return left < right;
    case CODE_SIGNED_LESS:
        return with_sign(left, bits) < with_sign(right, bits);
    case CODE_COUNT_BITS:
        return __builtin_popcountll(left);
    default:
        return low_bits(left == 0 ? -1 : 63 - __builtin_clzll(left), bits);
    }
}
