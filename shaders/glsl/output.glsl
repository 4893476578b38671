// Writing tensor 0.
void store(uint at, Value value) {
#if BYTES == 1
    store_byte(Memory(ADDRESS_OF(0)), at, ENCODE(value));
#elif BYTES == 2
    Memory(ADDRESS_OF(0)).elements[at] = uint16_t(ENCODE(value));
#else
    Memory(ADDRESS_OF(0)).elements[at] = to_moved(ENCODE(value));
#endif
}

#if ON_LAVAPIPE && (BYTES == 2 || BYTES == 4)
// `at` is even.
void store_neighbours(uint at, Value first, Value second) {
#if BYTES == 2
    Memory_32(ADDRESS_OF(0)).elements[at / 2] = ENCODE(first) | ENCODE(second) << 16;
#else
    Memory_64(ADDRESS_OF(0)).elements[at / 2] = to_moved(uvec2(ENCODE(first), ENCODE(second)));
#endif
}
#endif

#if LANES > 1
#include "lavapipe/output_in_lanes.glsl"
#else
// Stores the first `remaining` elements of a run.
void store_run(uint at, uint stride, uint remaining, Fill fill, Value run[RUN]) {
#if ACCESS == RUN_WIDE && LOADS == LOADS_TEXEL && BYTES == 1
#include "lavapipe/store_bytes.glsl"
#elif ACCESS == RUN_WIDE && LOADS == LOADS_TEXEL
#include "lavapipe/store_pairs.glsl"
#elif ACCESS == RUN_WIDE
    if (remaining >= RUN) {
        const int AT_ONCE = HAS_WHOLE_WORDS != 0 ? 16 / BYTES : min(16 / BYTES, 4);
        UNROLL for (int first = 0; first < RUN; first += AT_ONCE) {
            uvec4 words = uvec4(0);
#if IS_F16 && CONVERTS_TO_F16
            UNROLL for (int place = 0; place < AT_ONCE; place += 2)
                words[place / 2] = packFloat2x16(f16vec2(run[first + place], run[first + place + 1]));
#else
            UNROLL for (int place = 0; place < AT_ONCE; place++)
                PACK(words, place, ENCODE(run[first + place]));
#endif
#if BYTES == 1 && !HAS_WHOLE_WORDS
            Memory_32(ADDRESS_OF(0)).elements[(at + first) / AT_ONCE] = words.x;
#elif BYTES == 2 && !HAS_WHOLE_WORDS
            Memory_64(ADDRESS_OF(0)).elements[(at + first) / AT_ONCE] = words.xy;
#else
            Memory_128(ADDRESS_OF(0)).elements[(at + first) / AT_ONCE] = to_moved(words);
#endif
        }
        return;
    }
#endif
    UNROLL for (int index = 0; index < RUN; index++)
        if (place_in_run(index) < remaining)
            store(at + place_in_run(index) * stride, run[index]);
}
#endif

#undef ENCODE
#include "tensor_end.glsl"
