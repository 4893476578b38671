// Small integer helpers.
#pragma once

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

static inline int64_t smaller(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static inline int64_t larger(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

static inline int64_t magnitude(int64_t value)
{
    return value < 0 ? -value : value;
}

// For a value of zero or more and a positive divisor.
static inline int64_t divide_up(int64_t value, int64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline int64_t round_up(int64_t value, int64_t multiple)
{
    return divide_up(value, multiple) * multiple;
}

// The product of two counts, or INT64_MAX where it would overflow.
static inline int64_t saturating_product(int64_t left, int64_t right)
{
    int64_t product = 0;
    return __builtin_mul_overflow(left, right, &product) ? INT64_MAX : product;
}
