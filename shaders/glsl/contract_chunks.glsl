// One f16 operand's way to the matrix units, OUTER × DEPTH elements at a time: left_locate(),
// left_fetch(), left_share() and left_matrix(), or the same for the right. It moves as bits, in chunks
// of eight elements, and lies in shared memory in the direction in which it is fetched. Indices
// beyond the operand are clamped; beyond the depth both operands become zero, which adds nothing.

#define IS_WIDE ((WIDE_TENSORS >> OPERAND & 1) != 0)
#define LOADS_PER_CHUNK (IS_WIDE ? 1 : 8)
#define LINE ((ALONG_DEPTH != 0 ? DEPTH : OUTER) / 8) // in chunks
#define CHUNKS (OUTER * DEPTH / 8)
#define FETCHES ((CHUNKS + THREADS - 1) / THREADS)
#define CHUNK(fetch) (gl_LocalInvocationIndex + (fetch) * THREADS)
#define ALONG(fetch, index) (CHUNK(fetch) % LINE * 8 + (index))
#define ACROSS(fetch) (CHUNK(fetch) / LINE)
#define OUTER_OF(fetch, index) (ALONG_DEPTH != 0 ? ACROSS(fetch) : ALONG(fetch, index))
#define DEPTH_OF(fetch, index) (ALONG_DEPTH != 0 ? ALONG(fetch, index) : ACROSS(fetch))
#define LAST(group, is_along) (size_of(group) - (IS_WIDE && (is_along) ? 8 : 1))

// A spare chunk in each line spreads the lines of a matrix over the banks.
shared uvec4 NAME(slice)[CHUNKS / LINE * (LINE + 1)];

uint NAME(offsets)[FETCHES][LOADS_PER_CHUNK];
#if IS_WIDE
uvec4 NAME(fetched)[FETCHES];
#else
uint NAME(fetched)[FETCHES][8];
#endif

void NAME(locate)(Offsets start, uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        UNROLL for (int index = 0; index < LOADS_PER_CHUNK; index++) {
            uint outer = min(first + OUTER_OF(fetch, index), LAST(OUTER_AXES, ALONG_DEPTH == 0));
            NAME(offsets)[fetch][index] = offset_in(locate(start, OUTER_AXES, outer), OPERAND);
        }
    }
}

void NAME(fetch)(uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        UNROLL for (int index = 0; index < LOADS_PER_CHUNK; index++) {
            uint depth = min(first + DEPTH_OF(fetch, index), LAST(DEPTH_AXES, ALONG_DEPTH != 0));
            uint at = NAME(offsets)[fetch][index] + offset_in(locate(NO_OFFSETS, DEPTH_AXES, depth), OPERAND);
#if IS_WIDE
            NAME(fetched)[fetch] = Memory_128(tensors[OPERAND].xy).elements[at / 8];
#else
            NAME(fetched)[fetch][index] = uint(Memory_16(tensors[OPERAND].xy).elements[at]);
#endif
        }
    }
}

void NAME(share)(uint first) {
    UNROLL for (int fetch = 0; fetch < FETCHES; fetch++) {
        uvec4 chunk = uvec4(0);
        UNROLL for (int index = 0; index < LOADS_PER_CHUNK; index++) {
            bool is_inside = first + DEPTH_OF(fetch, index) < size_of(DEPTH_AXES);
#if IS_WIDE
            chunk = is_inside ? NAME(fetched)[fetch] : chunk;
#else
            pack_16(chunk, index, is_inside ? NAME(fetched)[fetch][index] : 0);
#endif
        }
        if (CHUNKS % THREADS == 0 || CHUNK(fetch) < CHUNKS)
            NAME(slice)[CHUNK(fetch) + ACROSS(fetch)] = chunk;
    }
}

Matrix NAME(matrix)(uint outer, uint depth) {
    // The rows of a left matrix lie along the depth, and those of a right one across it.
    const int ORDER = (ALONG_DEPTH != 0) == (OPERAND == 1) ? gl_CooperativeMatrixLayoutRowMajor
                                                           : gl_CooperativeMatrixLayoutColumnMajor;
    uint first = ALONG_DEPTH != 0 ? outer * (LINE + 1) + depth / 8 : depth * (LINE + 1) + outer / 8;
    Matrix matrix;
    coopMatLoad(matrix, NAME(slice), first, LINE + 1, ORDER);
    return matrix;
}

#undef IS_WIDE
#undef LOADS_PER_CHUNK
#undef LINE
#undef CHUNKS
#undef FETCHES
#undef CHUNK
#undef ALONG
#undef ACROSS
#undef OUTER_OF
#undef DEPTH_OF
#undef LAST
#undef Matrix
#undef OPERAND
#undef OUTER_AXES
#undef OUTER
#undef ALONG_DEPTH
#undef NAME
