// Reading tensor TENSOR: included once for each input, with LOAD and LOAD_RUN named after it.
// `ahead` is a constant added to `at`, which a compiler can fold into the instruction.

#if LOADS == LOADS_UNIFORM
// The sum is made in 64 bits so that LLVM can see that neighbouring elements are neighbours.
#define ELEMENT(at, ahead) Memory(packUint2x32(tensors[TENSOR].xy) + uint64_t(at) * BYTES).elements[ahead]
#else
#define ELEMENT(at, ahead) Memory(tensors[TENSOR].xy).elements[(at) + (ahead)]
#endif

#if BYTES <= 4
#define Moved uint
#define READ(at, ahead) uint(ELEMENT(at, ahead))
#elif BYTES == 8
#define Moved uint64_t
#define READ ELEMENT
#else
#define Moved u64vec2
#define READ ELEMENT
#endif

#if LOADS == LOADS_TEXEL && !IS_POSITIONS
layout(set = 1, binding = TENSOR) uniform utextureBuffer TEXELS;
#define READ_WORDS(index) texelFetch(TEXELS, int(tensors[TENSOR].z + (index)))
#else
#define READ_WORDS(index) Memory_128(tensors[TENSOR].xy).elements[index]
#endif

Value LOAD(uint at, uint ahead) {
#if IS_POSITIONS
    uint carry, low = uaddCarry(tensors[TENSOR].x, at + ahead, carry);
    return uvec2(low, tensors[TENSOR].y + carry);
#elif LOADS == LOADS_TEXEL
    return DECODE(UNPACK(READ_WORDS((at + ahead) / (16 / BYTES)), int((at + ahead) % (16 / BYTES))));
#else
    return DECODE(to_stored(READ(at, ahead)));
#endif
}

// Only the first `remaining` elements of the run mean anything. A wide load reads on past them,
// into the next row or the slack behind the buffer.
void LOAD_RUN(uint at, uint ahead, uint stride, uint remaining, out Value run[RUN]) {
#if ACCESS == RUN_REPEATED
    Value value = LOAD(at, ahead);
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = value;
#elif ACCESS == RUN_STRIDED
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = LOAD(at + min(place_in_run(index), remaining - 1) * stride, ahead);
#elif LOADS == LOADS_UNIFORM
    // All lanes load all elements and keep their own, which LLVM turns into one vector load.
    UNROLL for (int index = 0; index < RUN; index++) {
        Moved own = READ(at, ahead + index * LANES);
        UNROLL for (int lane = 1; lane < LANES; lane++) {
            Moved other = READ(at, ahead + index * LANES + lane);
            own = is_lane[lane] ? other : own;
        }
        run[index] = DECODE(to_stored(own));
    }
#elif BYTES == 2
    // Four elements are half of a texel, and aligned only to that.
    UNROLL for (int first = 0; first < RUN; first += 4) {
        uint element = at + ahead + first;
#if LOADS == LOADS_TEXEL
        uvec4 words = READ_WORDS(element / 8);
        words.xy = element % 8 == 0 ? words.xy : words.zw;
#else
        uvec4 words = uvec4(Memory_64(tensors[TENSOR].xy).elements[element / 4], 0, 0);
#endif
        UNROLL for (int place = 0; place < 4; place++)
            run[first + place] = DECODE(UNPACK(words, place));
    }
#else
    UNROLL for (int first = 0; first < RUN; first += 16 / BYTES) {
        uvec4 words = READ_WORDS(at / (16 / BYTES) + (ahead + first) / (16 / BYTES));
        UNROLL for (int place = 0; place < 16 / BYTES; place++)
            run[first + place] = DECODE(UNPACK(words, place));
    }
#endif
}

#undef ELEMENT
#undef Moved
#undef READ
#undef READ_WORDS
#undef DECODE
#undef UNPACK
#undef LOAD
#undef LOAD_RUN
#undef TEXELS
#include "tensor_end.glsl"
