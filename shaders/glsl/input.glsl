// Reading tensor TENSOR: included once for each input, with LOAD and LOAD_RUN named after it.
// `ahead` is a constant added to `at`, which a compiler can fold into the instruction.
//
// A way of loading supplies READ_ELEMENT, which gives an element as it is stored. Where one invocation
// has a run to itself, it also supplies READ_WORDS, READ_HALF_WORDS and READ_WORD, for 16, 8 and 4
// aligned bytes.
#if LOADS == LOADS_UNIFORM
#include "lavapipe/input_uniform.glsl"
#elif LOADS == LOADS_TEXEL
#include "lavapipe/input_texel.glsl"
#else
#if BYTES == 1
#define READ_ELEMENT(at, ahead) (READ_WORD(((at) + (ahead)) / 4) >> ((at) + (ahead)) % 4 * 8)
#else
#define READ_ELEMENT(at, ahead) to_stored(WIDENED(Memory(ADDRESS_OF(TENSOR)).elements[(at) + (ahead)]))
#endif
#define READ_WORD(index) Memory_32(ADDRESS_OF(TENSOR)).elements[index]
#define READ_WORDS(index) Memory_128(ADDRESS_OF(TENSOR)).elements[index]
#define READ_HALF_WORDS(index) Memory_64(ADDRESS_OF(TENSOR)).elements[index]
#endif

#if BYTES == 2
#define WIDENED uint
#else
#define WIDENED
#endif

// A GPU converts either half of a word as it lies.
#if IS_F16 && UNPACKS_F16_EXACTLY && !ON_LAVAPIPE
#define TAKE(words, place) unpackHalf2x16(words[place / 2])[place % 2]
#else
#define TAKE(words, place) DECODE(UNPACK(words, place))
#endif

Value LOAD(uint at, uint ahead) {
#if IS_POSITIONS
    uint carry, low = uaddCarry(tensors[TENSOR].x, at + ahead, carry);
    return uvec2(low, tensors[TENSOR].y + carry);
#elif IS_TABLE
    return int(at + ahead);
#else
    return DECODE(READ_ELEMENT(at, ahead));
#endif
}

#if LANES > 1 && !IS_POSITIONS
#include "lavapipe/pick_in_lanes.glsl"
#endif
#if IS_TABLE
#include "table.glsl"
#endif

// Only the first `remaining` elements of the run mean anything. A wide load reads on past them,
// into the next row or the slack behind the buffer.
void LOAD_RUN(uint at, uint ahead, uint stride, uint remaining, out Value run[RUN]) {
#if HAS_EMPTY_RUNS
    remaining = max(remaining, 1);
#endif
#if ACCESS == RUN_REPEATED
    Value value = LOAD(at, ahead);
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = value;
#elif ACCESS == RUN_STRIDED && LANES > 1 && !IS_POSITIONS && !IS_TABLE
    UNROLL for (int index = 0; index < RUN; index++) {
        uint each[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++)
            each[lane] = at + min(index * LANES + lane, remaining - 1) * stride;
        run[index] = PICK(each, ahead);
    }
#elif ACCESS == RUN_STRIDED
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = LOAD(at + min(place_in_run(index), remaining - 1) * stride, ahead);
#elif IS_TABLE
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = LOAD(at, ahead + index * LANES);
#elif ACCESS == RUN_SPACED
    run[0] = LOAD_VECTOR(at, ahead, stride);
#elif ACCESS == RUN_ALTERNATE
#include "lavapipe/alternate_in_lanes.glsl"
#elif ACCESS == RUN_IN_ROWS
#include "lavapipe/rows_in_lanes.glsl"
#elif ACCESS == RUN_SHIFTED
    // Each of the words that are read holds an element of the run.
    const int AT_ONCE = min(16 / BYTES, RUN);
    UNROLL for (int first = 0; first < RUN; first += AT_ONCE) {
        uint start = at + ahead + min(first, remaining - 1), last = at + ahead + min(first + AT_ONCE, remaining) - 1;
        uvec4 words = shift_words(READ_WORDS(start / (16 / BYTES)), READ_WORDS(last / (16 / BYTES)), start * BYTES);
        UNROLL for (int place = 0; place < AT_ONCE; place++)
            run[first + place] = TAKE(words, place);
    }
#elif LANES > 1 && BYTES == 1
#include "lavapipe/bytes_in_lanes.glsl"
#elif LANES > 1 && PART_BYTES == 4
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = DECODE(word_pairs_in_lanes(Memory_32(addresses[TENSOR] + uint64_t(at) * BYTES), ahead + index * LANES));
#elif LANES > 1 && PART_BYTES == 8
    UNROLL for (int index = 0; index < RUN; index++) {
        dvec2 pair = double_pairs_in_lanes(Memory_64(addresses[TENSOR] + uint64_t(at) * BYTES), ahead + index * LANES);
        run[index] = Element(pair.x, pair.y);
    }
#elif LANES > 1
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = LOAD_VECTOR(at, ahead + index * LANES, 1);
#elif BYTES < 4 && !HAS_WHOLE_WORDS
    // Four elements are fewer than 16 bytes, and aligned only to their own size.
    UNROLL for (int first = 0; first < RUN; first += 4) {
#if BYTES == 1
        uvec4 words = uvec4(READ_WORD((at + ahead + first) / 4), 0, 0, 0);
#else
        uvec4 words = uvec4(READ_HALF_WORDS((at + ahead + first) / 4), 0, 0);
#endif
        UNROLL for (int place = 0; place < 4; place++)
            run[first + place] = TAKE(words, place);
    }
#else
    UNROLL for (int first = 0; first < RUN; first += 16 / BYTES) {
        uvec4 words = READ_WORDS(at / (16 / BYTES) + (ahead + first) / (16 / BYTES));
        UNROLL for (int place = 0; place < 16 / BYTES; place++)
            run[first + place] = TAKE(words, place);
    }
#endif
}

#undef Element
#undef WIDENED
#undef TAKE
#undef READ_ELEMENT
#undef READ_MOVED
#undef READ_WORD
#undef READ_WORDS
#undef READ_HALF_WORDS
#undef DECODE
#undef UNPACK
#undef LOAD
#undef LOAD_RUN
#undef TEXELS
#undef PICK
#undef LOAD_VECTOR
#include "tensor_end.glsl"
