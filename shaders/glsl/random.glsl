// Random numbers as functions of a seed and a position, from Philox4x32-10 (Salmon, Moraes, Dror
// and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011). The seed is the key, and the
// counter holds the position and which distribution is asked for. Each type takes the same words,
// so an f32 number is the f64 one to its precision.

uvec4 philox(uvec2 key, uvec4 counter) {
    UNROLL for (int pass = 0; pass < 10; pass++) {
        uvec2 high, low;
        umulExtended(counter.zx, uvec2(0xcd9e8d57u, 0xd2511f53u), high, low);
        high ^= counter.yw ^ key;
        counter = uvec4(high.x, low.x, high.y, low.y);
        key += uvec2(0x9e3779b9u, 0xbb67ae85u);
    }
    return counter;
}

const float PER_WORD = 1.0 / 4294967296.0;

// In [0, 1): as many leading bits as the type holds exactly.
float uniform_f32(uvec2 seed, uvec2 position) {
    return float(philox(seed, uvec4(position, 0, 0)).x >> 8) * (256 * PER_WORD);
}

#if USES_F64
double uniform_f64(uvec2 seed, uvec2 position) {
    uvec4 words = philox(seed, uvec4(position, 0, 0));
    return fma(double(words.y >> 11), double(2048 * PER_WORD), double(words.x)) * PER_WORD;
}
#endif

#if USES_ELEMENTARY
#define normal_real PER_TYPE(normal_f32, normal_f64)
#include "as_f32.glsl"
#include "random_normal.glsl"
#if USES_F64
#include "as_f64.glsl"
#include "random_normal.glsl"
#endif
#endif
