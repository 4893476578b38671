// One 16-bit operand's way to the matrix units, OUTER × INNER elements at a time, where the product
// sums over the inner side: left_locate(), left_fetch(), left_share() and left_matrix(), or the same
// under another name. It moves as bits, in chunks of eight elements, and lies in the pool from `base`
// on, in the direction in which it is fetched. Indices beyond the operand are clamped; beyond the inner
// side it becomes zero, which adds nothing.

#define IS_WIDE ((WIDE_TENSORS >> OPERAND & 1) != 0)
#define LOADS_PER_CHUNK (IS_WIDE ? 1 : 8)
#define LINE ((ALONG_INNER != 0 ? INNER : OUTER) / 8) // in chunks
#define CHUNKS (OUTER * INNER / 8)
#define FETCHES ((CHUNKS + THREADS - 1) / THREADS)
#define CHUNK(fetch) (gl_LocalInvocationIndex + (fetch) * THREADS)
#define ALONG(fetch, index) (CHUNK(fetch) % LINE * 8 + (index))
#define OUTER_OF(fetch, index) (ALONG_INNER != 0 ? NAME(line)(fetch) : ALONG(fetch, index))
#define INNER_OF(fetch, index) (ALONG_INNER != 0 ? ALONG(fetch, index) : NAME(line)(fetch))
#define LAST(group, is_along) (size_of(group) - 1 & (IS_WIDE && (is_along) ? ~7u : ~0u))

// A spare chunk in each line spreads the lines of a matrix over the banks.
const uint NAME(chunks) = CHUNKS / LINE * (LINE + 1);

// Eight threads store at once. Where lines are shorter, they take those whose banks then differ.
uint NAME(line)(int fetch) {
    const uint TOGETHER = LINE == 2 || LINE == 4 ? 8 / LINE : 1;
    uint line = CHUNK(fetch) / LINE;
    return line / 8 * 8 + line % TOGETHER * (8 / TOGETHER) + line % 8 / TOGETHER;
}

uint NAME(offsets)[FETCHES][LOADS_PER_CHUNK];
uvec4 NAME(fetched)[FETCHES];

void NAME(locate)(Offsets start, uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        UNROLL for (int index = 0; index < LOADS_PER_CHUNK; index++) {
            uint outer = min(first + OUTER_OF(fetch, index), LAST(OUTER_AXES, ALONG_INNER == 0));
            NAME(offsets)[fetch][index] = offset_in(locate(start, OUTER_AXES, outer), OPERAND);
        }
    }
}

void NAME(fetch)(uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        NAME(fetched)[fetch] = uvec4(0);
        UNROLL for (int index = 0; index < LOADS_PER_CHUNK; index++) {
            uint inner = min(first + INNER_OF(fetch, index), LAST(INNER_AXES, ALONG_INNER != 0));
            uint at = NAME(offsets)[fetch][index] + offset_in(locate(NO_OFFSETS, INNER_AXES, inner), OPERAND);
#if IS_WIDE
            NAME(fetched)[fetch] = Memory_128(tensors[OPERAND].xy).elements[at / 8];
#else
            pack_16(NAME(fetched)[fetch], index, uint(Memory_16(tensors[OPERAND].xy).elements[at]));
#endif
        }
    }
}

void NAME(share)(uint base, uint first) {
    if (IS_RAGGED != 0 && first + INNER > size_of(INNER_AXES)) {
        UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
            uvec4 kept = uvec4(0);
            UNROLL for (int index = 0; index < 8; index++)
                pack_16(kept, index, first + INNER_OF(fetch, index) < size_of(INNER_AXES) ? 0xffffu : 0);
            NAME(fetched)[fetch] &= kept;
        }
    }
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++)
        if (CHUNKS % THREADS == 0 || CHUNK(fetch) < CHUNKS)
            pool[base + NAME(line)(fetch) * (LINE + 1) + CHUNK(fetch) % LINE] = NAME(fetched)[fetch];
}

Matrix NAME(matrix)(uint base, uint outer, uint inner) {
    // The rows of a left matrix lie along the inner side, and those of a right one across it.
    const int ORDER = (ALONG_INNER != 0) == IS_LEFT ? BY_ROWS : BY_COLUMNS;
    uint first = ALONG_INNER != 0 ? outer * (LINE + 1) + inner / 8 : inner * (LINE + 1) + outer / 8;
    Matrix matrix;
    coopMatLoad(matrix, pool, base + first, LINE + 1, ORDER);
    return matrix;
}

#undef IS_WIDE
#undef LOADS_PER_CHUNK
#undef LINE
#undef CHUNKS
#undef FETCHES
#undef CHUNK
#undef ALONG
#undef OUTER_OF
#undef INNER_OF
#undef LAST
#undef IS_LEFT
#undef Matrix
#undef OPERAND
#undef OUTER_AXES
#undef OUTER
#undef INNER_AXES
#undef INNER
#undef IS_RAGGED
#undef ALONG_INNER
#undef NAME
