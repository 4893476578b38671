// The forms that values take in memory. Each layout has a pointer type (Memory), and functions that
// take an element out of 16 bytes of words or put one in.
// Each value type has decode and encode functions between its layout and itself.

// Mesa looks for repeats by comparing each load with all before it, which in an unrolled tile takes longer than
// the rest of compiling, and is never cached. It passes over volatile loads, and lavapipe emits those like any other.
#if LOADS_NEVER_REPEAT
#define ACCESSED volatile
#else
#define ACCESSED
#endif

layout(buffer_reference, std430, buffer_reference_align = 4) ACCESSED buffer Memory_32 { uint elements[]; };
uint to_stored(uint moved) { return moved; }
uint to_moved(uint stored) { return stored; }

#if ON_LAVAPIPE
#include "lavapipe/storage.glsl"
#else
#define Moved_64 uvec2
#define Moved_128 uvec4
uvec2 to_stored(uvec2 moved) { return moved; }
uvec4 to_stored(uvec4 moved) { return moved; }
uvec2 to_moved(uvec2 stored) { return stored; }
uvec4 to_moved(uvec4 stored) { return stored; }
#endif
layout(buffer_reference, std430, buffer_reference_align = 8) ACCESSED buffer Memory_64 { Moved_64 elements[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) ACCESSED buffer Memory_128 { Moved_128 elements[]; };

uint unpack_32(uvec4 words, int place) { return words[place]; }
uvec2 unpack_64(uvec4 words, int place) { return place == 0 ? words.xy : words.zw; }
uvec4 unpack_128(uvec4 words, int place) { return words; }

void pack_32(inout uvec4 words, int place, uint stored) { words[place] = stored; }
void pack_64(inout uvec4 words, int place, uvec2 stored) {
    words[2 * place] = stored.x;
    words[2 * place + 1] = stored.y;
}
void pack_128(inout uvec4 words, int place, uvec4 stored) { words = stored; }

// The 16 bytes that start `bytes` into two neighbouring sets of words.
uvec4 shift_words(uvec4 low, uvec4 high, uint bytes) {
    bool by_eight = (bytes & 8) != 0, by_four = (bytes & 4) != 0;
    uvec4 first = by_eight ? uvec4(low.zw, high.xy) : low;
    uvec2 rest = by_eight ? high.zw : high.xy;
    first = by_four ? uvec4(first.yzw, rest.x) : first;
    uvec4 next = uvec4(first.yzw, by_four ? rest.y : rest.x);
    uint bits = (bytes & 3) * 8;
    return first >> bits | next << 1 << 31 - bits;
}

#define decode_bits(stored) (stored)
#define encode_bits(value) (value)
#define decode_position(stored) (stored)
#define encode_position(value) (value)

float decode_f32(uint stored) { return uintBitsToFloat(stored); }
uint encode_f32(float value) { return floatBitsToUint(value); }
int decode_i32(uint stored) { return int(stored); }
uint encode_i32(int value) { return uint(value); }

#if USES_I64
int64_t decode_i64(uvec2 stored) { return int64_t(packUint2x32(stored)); }
uvec2 encode_i64(int64_t value) { return unpackUint2x32(uint64_t(value)); }
#endif

#if USES_F64
#define Memory_double Memory_64

double unpack_double(uvec4 words, int place) { return packDouble2x32(unpack_64(words, place)); }
void pack_double(inout uvec4 words, int place, double stored) {
    pack_64(words, place, unpackDouble2x32(stored));
}

Moved_64 to_moved(double stored) { return to_moved(unpackDouble2x32(stored)); }

double decode_f64(uvec2 stored) { return packDouble2x32(stored); }
double decode_f64(double stored) { return stored; }
double encode_f64(double value) { return value; }

#if USES_MOMENTS
// No way of loading but one element at a time knows this layout.
layout(buffer_reference, std430, buffer_reference_align = 32) ACCESSED buffer Memory_256 { dvec4 elements[]; };
dvec4 to_stored(dvec4 moved) { return moved; }
dvec4 to_moved(dvec4 stored) { return stored; }
#endif

dvec2 decode_two_doubles(uvec4 stored) { return dvec2(unpack_double(stored, 0), unpack_double(stored, 1)); }
uvec4 encode_two_doubles(dvec2 pair) { return uvec4(unpackDouble2x32(pair.x), unpackDouble2x32(pair.y)); }
#endif
