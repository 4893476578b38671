#include "tests/gpu/trace/lanes.h"

#include "tests/gpu/trace/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

struct content content_new(struct lane_pool *pool)
{
    struct lanes *lanes = pool->spare;
    if (!lanes)
        lanes = arena_allocate(&pool->arena, 1, sizeof *lanes + pool->count * sizeof *lanes->each);
    if (!lanes) {
        (void)fputs("out of host memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    pool->spare = lanes->next_spare;
    return (struct content){.lanes = lanes};
}

// Inlined with a constant code, so that the loops are vectorised.
__attribute__((always_inline)) static inline void fill(enum code code, int bits, int count,
                                                       struct content left, struct content right,
                                                       uint64_t *restrict result)
{
    if (left.lanes && right.lanes)
        for (int lane = 0; lane < count; lane++)
            result[lane] = calculate(code, bits, left.lanes->each[lane], right.lanes->each[lane]);
    else if (left.lanes)
        for (int lane = 0; lane < count; lane++)
            result[lane] = calculate(code, bits, left.lanes->each[lane], right.common);
    else if (right.lanes)
        for (int lane = 0; lane < count; lane++)
            result[lane] = calculate(code, bits, left.common, right.lanes->each[lane]);
}

struct content content_calculate(struct lane_pool *pool, enum code code, int bits,
                                 struct content left, struct content right)
{
    bool commutes = code == CODE_ADD || code == CODE_MULTIPLY || code == CODE_OR;
    if (commutes && !left.lanes) {
        struct content common = left;
        left = right;
        right = common;
    }
    if (commutes && !right.lanes && right.common == 0)
        return code == CODE_MULTIPLY ? right : left;
    bool divides = code == CODE_DIVIDE || code == CODE_REMAINDER;
    if ((divides || code == CODE_MULTIPLY) && !right.lanes && right.common != 0 &&
        (right.common & (right.common - 1)) == 0) {
        if (right.common == 1)
            return code == CODE_REMAINDER ? (struct content){0} : left;
        right.common =
            code == CODE_REMAINDER ? right.common - 1 : (uint64_t)__builtin_ctzll(right.common);
        code = code == CODE_REMAINDER ? CODE_AND : divides ? CODE_SHIFT_RIGHT : CODE_SHIFT_LEFT;
    }

    struct content result = content_new(pool);
#define FILL_FOR(known)                                                                            \
    case known:                                                                                    \
        fill(known, bits, pool->count, left, right, result.lanes->each);                           \
        break
    switch (code) {
        FILL_FOR(CODE_ADD);
        FILL_FOR(CODE_SUBTRACT);
        FILL_FOR(CODE_MULTIPLY);
        FILL_FOR(CODE_SHIFT_LEFT);
        FILL_FOR(CODE_SHIFT_RIGHT);
        FILL_FOR(CODE_AND);
        FILL_FOR(CODE_XOR);
        FILL_FOR(CODE_LESS);
    default:
        fill(code, bits, pool->count, left, right, result.lanes->each);
    }
    return result;
}
