// The state of var and std for each real type in use.

#define Moments PER_TYPE(MomentsF32, MomentsF64)

#include "as_f32.glsl"
#include "moments_fold.glsl"
uvec4 encode_moments_f32(MomentsF32 x) { return floatBitsToUint(vec4(x.mean, x.mean_low, x.squares, x.count)); }
MomentsF32 decode_moments_f32(uvec4 stored) {
    vec4 parts = uintBitsToFloat(stored);
    return MomentsF32(parts.x, parts.y, parts.z, parts.w);
}

#if USES_F64
#include "as_f64.glsl"
#include "moments_fold.glsl"
dvec4 encode_moments_f64(MomentsF64 x) { return dvec4(x.mean, x.mean_low, x.squares, x.count); }
MomentsF64 decode_moments_f64(dvec4 stored) { return MomentsF64(stored.x, stored.y, stored.z, stored.w); }
#endif
